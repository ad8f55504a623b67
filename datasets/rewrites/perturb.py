"""Writes perturbed/programmatic.txt: broken cases made from kept ones, by changing shared words."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from sources import read_folder

from harness.data.cases import Case
from harness.models.cache import Cache
from harness.models.parser import Parser, ParserRef
from harness.models.syntax import Token, Tree

Span = tuple[int, int]


@dataclass(frozen=True)
class Edit:
    """Replace each span of the rewrite by its new text."""

    dimension: str
    changes: dict[Span, str]


@dataclass(frozen=True)
class Site:
    case: Case
    tree: Tree
    nouns: Sequence[str]  # Of the same domain.
    chance: random.Random

    def in_reference(self, span: Span) -> Span | None:
        """Where the reference has these words of the rewrite, if each text has them just once."""
        pattern = re.compile(
            rf"(?<![\w-]){re.escape(self.case.rewrite[slice(*span)].strip())}(?![\w-])", re.I
        )
        found = list(pattern.finditer(self.case.reference))
        return found[0].span() if len(found) == len(pattern.findall(self.case.rewrite)) == 1 else None

    def shared(self, *parts_of_speech: str) -> list[Token]:
        tokens = [t for t in self.tree.tokens if t.pos in parts_of_speech and t.text.isalnum() and t.index]
        return [token for token in tokens if self.in_reference((token.start, token.end))]


def look_alike(site: Site) -> Iterator[Edit]:
    for token in site.shared("PROPN"):
        if len(token.text) > 5 and not token.text.endswith(("day", "ber", "ary")):
            ending = site.chance.choice(["ton", "ley", "wick", "mer", "ard", "ina", "sen", "ow"])
            yield Edit("entity", {(token.start, token.end): token.text[:-3] + ending})


def other_noun(site: Site) -> Iterator[Edit]:
    for token in site.shared("NOUN"):
        other = site.chance.choice(site.nouns)
        if token.tag == "NN" and (other[0] in "aeiou") == (token.lower[0] in "aeiou"):
            yield Edit("entity", {(token.start, token.end): other})


def dropped_word(site: Site) -> Iterator[Edit]:
    for token in site.shared("ADJ", "ADV", "NOUN", "VERB"):
        manner = token.dep == "advmod" and token.lower.endswith("ly")
        after_article = site.tree.tokens[token.index - 1].lower in ("a", "an")
        if (manner or token.dep in ("amod", "compound")) and not token.children and not after_article:
            yield Edit("scope", {(token.start - 1, token.end): ""})


def dropped_phrase(site: Site) -> Iterator[Edit]:
    for token in site.tree.tokens[1:]:
        words = token.subtree()
        if token.dep == "prep" and token.lower not in ("of", "to", "as", "than") and 2 <= len(words) <= 6:
            yield Edit("scope", {(words[0].start - 1, words[-1].end): ""})


def swapped(site: Site) -> Iterator[Edit]:
    for one, other in combinations(site.shared("PROPN", "NOUN", "NUM"), 2):
        if one.tag == other.tag and not {one.dep, other.dep} & {"conj", "compound", "attr"}:
            changes = {(one.start, one.end): other.text, (other.start, other.end): one.text}
            yield Edit("value" if one.pos == "NUM" else "role", changes)


KINDS: dict[Callable[[Site], Iterator[Edit]], int] = {
    look_alike: 250,
    dropped_phrase: 700,
    dropped_word: 800,
    swapped: 500,
    other_noun: 300,
}


def perturbations(cases: Sequence[Case], parser: Parser) -> Iterator[str]:
    """At most one for each kept case, and for each kind at most its number in KINDS."""
    kept = [case for case in cases if case.label == "kept" and case.relation == "equivalent"]
    trees, chance, nouns = parser.parse([case.rewrite for case in kept]), random.Random(0), defaultdict(list)
    for case, tree in zip(kept, trees, strict=True):
        nouns[case.domain] += [
            token.lower for token in tree.tokens if token.tag == "NN" and token.text.isalpha()
        ]
    sites = [Site(case, tree, nouns[case.domain], chance) for case, tree in zip(kept, trees, strict=True)]
    chance.shuffle(sites)
    left = dict(KINDS)
    for site in sites:
        for kind in filter(left.get, KINDS):
            if edits := [edit for edit in kind(site) if all(map(site.in_reference, edit.changes))]:
                left[kind] -= 1
                yield _source_lines(site, chance.choice(edits))
                break


def _source_lines(site: Site, edit: Edit) -> str:
    text, words = site.case.rewrite, [site.case.rewrite[slice(*span)].strip() for span in edit.changes]
    for (start, end), new in sorted(edit.changes.items(), reverse=True):
        text = text[:start] + (new and f"[{new}]") + text[end:]
    return f"R {site.case.reference}\nB {edit.dimension} | {' ~ '.join(words)} | {text}\n"


if __name__ == "__main__":
    here = Path(__file__).parent
    settings = tomllib.loads((here / "../../experiments/designs/N.toml").read_text())["settings"]
    groups = perturbations(
        read_folder(here / "train"), Parser(ParserRef(**settings["parser"]), cache=Cache.default())
    )
    (here / "perturbed" / "programmatic.txt").write_text("\n".join(groups), encoding="utf-8")
