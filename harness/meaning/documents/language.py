"""Is a text plainly in another language? In doubt it counts as English: invented names look foreign."""

import re

from harness.meaning.documents.words import WORDS

_ENGLISH_SHARE = 0.1  # Of the words. With this many English function words, the classifier is not asked.
_MARGIN = 2.0  # How far the best language must lead English, in log-odds per root of the length in bytes.


def foreign_language(text: str) -> str | None:
    """The code of the language that the text seems to be in, unless that may be English."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    if sum(word in WORDS.english for word in words) >= _ENGLISH_SHARE * len(words):
        return None
    import py3langid

    sample = " ".join(words)
    ranking = py3langid.rank(sample)
    language, best = ranking[0]
    lead = (best - dict(ranking)["en"]) / len(sample.encode()) ** 0.5
    return str(language) if lead > _MARGIN and language != "zxx" else None
