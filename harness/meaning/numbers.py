"""Numbers in digits or words: 1,200; 3.5 million; two and a half; three quarters; twenty-first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from text_to_num import text2num

from harness.meaning.lexicon import Lexicon, alternatives, plain

DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
GAP = r"[\s-]"


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    value: float
    ordinal: bool = False
    fraction: bool = False


@cache
def _pattern(lexicon: Lexicon) -> re.Pattern[str]:
    words = lexicon.numbers
    small, scale = alternatives(words.cardinals), alternatives(words.scales)
    tens, ones = alternatives(words.cardinals[20:]), alternatives(words.cardinals[1:10])
    part, glyph = alternatives(words.fractions), alternatives(words.glyphs)
    power = alternatives(name for name in words.scales if name not in ("dozen", "grand"))
    below_100 = rf"(?:{tens}{GAP}{ones}|{small})"
    spelled = rf"(?:{below_100}|\ba(?=\s{power}))(?:{GAP}{power}(?:{GAP}(?:and\s)?{below_100})?)*"
    return re.compile(
        rf"""(?<![\w.])(?P<sign>minus\s|negative\s|(?<![\w%°)])[-−](?=\d))?(?:
            (?:(?P<whole>\d+)\s)?(?P<over>\d)/(?P<under>\d{{1,2}})(?![\d/])
          | (?P<nth>\d+)(?:st|nd|rd|th)\b
          | (?P<parts>{ones}|\ba){GAP}(?P<part>{part})
          | (?P<half>\bhalf\b)
          | (?:(?P<tens>{tens}){GAP})?(?P<ordinal>{alternatives(words.ordinals)})
          | (?:(?P<digits>{DIGITS})|(?P<spelled>{spelled})(?:\spoint\s(?P<tenths>{ones}))?|(?={glyph}))
            (?:\s?(?P<glyph>{glyph})|{GAP}and{GAP}(?P<extras>a|{ones}){GAP}(?P<extra>{part}))?
          | (?:\ba\s)?(?P<alone>dozen|hundred|thousand)\b
        )(?:(?:\sof)?(?:\sa)?{GAP}(?P<scale>{scale}))?""",
        re.IGNORECASE | re.VERBOSE,
    )


def _spelled(words: str) -> float:
    return text2num(re.sub(r"^a\b", "one", plain(words)), "en")


def _read(match: re.Match[str], lexicon: Lexicon) -> Number:
    words = lexicon.numbers
    number = Number(match.start(), match.end(), 0)
    if match["over"]:
        value = int(match["whole"] or 0) + int(match["over"]) / int(match["under"])
        return replace(number, value=value, fraction=True)
    if match["nth"]:
        return replace(number, value=float(match["nth"]), ordinal=True)
    if match["part"]:
        value = _spelled(match["parts"]) / words.fractions[plain(match["part"])]
        return replace(number, value=value, fraction=True)
    if match["half"]:
        return replace(number, value=0.5, fraction=True)
    if match["ordinal"]:
        tens = _spelled(match["tens"]) if match["tens"] else 0
        return replace(number, value=tens + words.ordinals[plain(match["ordinal"])], ordinal=True)
    if match["alone"]:
        return replace(number, value=words.scales[plain(match["alone"])])
    value = (
        _spelled(match["spelled"]) if match["spelled"] else float((match["digits"] or "0").replace(",", ""))
    )
    if match["tenths"]:
        value += _spelled(match["tenths"]) / 10
    if match["glyph"]:
        value += words.glyphs[match["glyph"]]
    if match["extra"]:
        value += _spelled(match["extras"]) / words.fractions[plain(match["extra"])]
    return replace(number, value=value)


def _scaled(match: re.Match[str] | None, lexicon: Lexicon) -> Number | None:
    if match is None:
        return None
    try:
        number = _read(match, lexicon)
        scale = lexicon.numbers.scales[plain(match["scale"])] if match["scale"] else 1
    except (ValueError, KeyError, ZeroDivisionError):
        return None
    value = number.value * scale * (-1 if match["sign"] else 1)
    return replace(number, value=value, fraction=number.fraction and scale == 1)


def find_numbers(text: str, lexicon: Lexicon) -> Iterator[Number]:
    """The numbers of `text`, in order. Words that spell no single number are passed over."""
    pattern, position = _pattern(lexicon), 0
    while match := pattern.search(text, position):
        # "Two hundred and three hundred" is two numbers.
        first_end = match.start() + len(match[0].partition(" and ")[0])
        number = _scaled(match, lexicon) or _scaled(pattern.match(text, match.start(), first_end), lexicon)
        position = max((number.end if number else match.end()), position + 1)
        if number:
            yield number
