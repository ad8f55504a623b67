"""Entity: names and codes. Whether two common nouns mean the same is left to the model."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from harness.meaning.comparing import Comparison, Pairing, finding, missing
from harness.meaning.facts import Fact, Text
from harness.meaning.lexicon import alternatives
from harness.meaning.quantities import unit_reader
from harness.meaning.records import Finding
from harness.models.syntax import Token

CODE = re.compile(
    r"""(?<![\w$£€.,-])(?:
        [A-Z][A-Za-z]{0,3}-?\d+[A-Za-z\d]*(?:[-./][A-Z\d]+[a-z]?\b)*
      | [a-z]+\d+(?:[.]\d+)*\w*
      | \d+(?:-\d+)*-?[A-Z]{1,3}\d*(?:-[A-Z\d]+)*
      | \d+(?:\.\d+){2,}
    )(?!\w)""",
    re.VERBOSE,
)
LOOK_ALIKE = 0.6


def _folded(word: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", word.casefold()))


def find_codes(text: Text) -> Iterator[Fact]:
    """Identifiers that mix letters and digits, and single letters after a word such as "Gate"."""
    units, not_codes = unit_reader(text.lexicon).units, text.lexicon.words.not_codes
    label = rf"(?i:{alternatives(text.lexicon.words.labels)})s?\s"
    lettered = re.finditer(rf"{label}(\d+[A-Z]|[A-HJ-Z])(?![\w-])", text.raw)
    places = {match.span(1) for match in lettered} | {
        match.span()
        for match in CODE.finditer(text.raw)
        if match[0].lower().lstrip("0123456789-") not in (*units, *not_codes)
        and match[0].lower() not in not_codes
        and not re.fullmatch(r"\d\d?\.\d\d?\.\d{4}", match[0])
    }
    for start, end in sorted(places):
        span = text.span(start, end)
        yield Fact(dimension="entity", check="entity.code", span=span, form=_folded(span.text))


def _is_name(token: Token, text: Text) -> bool:
    calendar = text.lexicon.calendar
    if not token.text[0].isupper() or len(token.text) < 2 or not re.fullmatch(r"[^\W\d][^\d.]*", token.text):
        return False
    if token.lower in text.lexicon.words.titles or token.lower in unit_reader(text.lexicon).units:
        return False
    if any(token.lower in names for names in (*calendar.weekdays, *calendar.months)):
        return False
    opens = re.search(r"(?:^|[.!?:\"“‘(\n])\s*$", text.raw[: token.start]) is not None
    return token.pos == "PROPN" or (not opens and token.pos in ("NOUN", "ADJ"))


def facts(text: Text) -> Iterator[Fact]:
    codes = list(find_codes(text))
    yield from codes
    taken = {token for code in codes for token in text.under(code.span)}
    for token in text.tokens:
        if token not in taken and _is_name(token, text):
            yield Fact(
                dimension="entity", check="entity.name", span=text.cover([token]), form=_folded(token.text)
            )


def _absent(facts: list[Fact], other: Text) -> tuple[list[Finding], list[Fact]]:
    """Split distinct facts by whether `other` spells them anywhere, in any case."""
    words = [_folded(word) for word in re.findall(r"[^\W_]+", other.raw)]
    spelled = {"".join(words[i : i + n]) for i in range(len(words)) for n in range(1, 5)}
    distinct = {fact.form: fact for fact in reversed(facts)}.values()
    present = [
        finding("proved", fact.check, f'"{fact.span.text}" is in both texts', [fact], [])
        for fact in distinct
        if fact.form in spelled
    ]
    return present, sorted((f for f in distinct if f.form not in spelled), key=lambda f: f.span.start)


def _derived(old: Fact, new: Fact, text: Text) -> bool:
    """Whether one could be the other's adjective, plural or abbreviation."""
    short, long = sorted((old.form, new.form), key=len)
    if old.span.text.isupper() != new.span.text.isupper():
        return True
    stems = (short, short[:-1], short[:-2]) if "ADJ" in {t.pos for t in text.under(new.span)} else (short,)
    return any(long == stem + ending for stem in stems for ending in text.lexicon.words.name_endings)


def compare(comparison: Comparison) -> Iterator[Finding]:
    reference, rewrite = comparison.reference.text, comparison.rewrite.text

    def surely_named(fact: Fact, text: Text) -> bool:
        token = text.under(fact.span)[0]
        opens = token.index == 0 or text.tokens[token.index - 1].text in '.!?:"“'
        return token.pos == "PROPN" and not (opens and token.dep == "compound")

    def replaces(old: Fact, new: Fact) -> bool:
        if old.check == "entity.code":
            return True
        adjective = "ADJ" in (reference.top(old.span).pos, rewrite.top(new.span).pos)
        if adjective or _derived(old, new, rewrite):
            return False
        alike = SequenceMatcher(None, old.form, new.form).ratio() >= LOOK_ALIKE
        return alike or (surely_named(old, reference) and surely_named(new, rewrite))

    for check in ("entity.code", "entity.name"):
        old, new = comparison.facts(check)
        present, dropped = _absent(old, rewrite)
        left = Pairing(dropped, _absent(new, reference)[1])
        yield from present
        yield from left.changed(replaces)
        if check == "entity.name":
            yield from left.rest(comparison)
            continue
        # A code has no paraphrase, though its digits alone may stand for it.
        for fact in [] if comparison.may_drop else left.old:
            yield missing(fact, None, violates=_omission(fact, rewrite))
        for fact in left.new:
            yield missing(None, fact, violates=_omission(fact, reference))


def _omission(code: Fact, other: Text) -> str | None:
    digits = re.findall(r"\d+", code.span.text)
    return "entity.omission" if len(code.form) > 2 and not any(run in other.raw for run in digits) else None
