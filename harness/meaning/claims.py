"""Claim extraction: what a text asserts, one statement at a time, and who does what in each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.meaning.facts import Text
from harness.meaning.records import Span
from harness.models.syntax import Token

SUBJECTS = ("nsubj", "nsubjpass", "expl", "csubj")
RELATIVE = {"WP", "WDT"}


@dataclass(frozen=True)
class Claim:
    """A statement that can stand alone, and the part of the text that it came from."""

    statement: str
    span: Span


@dataclass(frozen=True)
class Frame:
    """A predicate and its participants, the same for the active, the passive and the nominal form."""

    predicate: Token
    roles: dict[str, Token]


def _object_of(head: Token, *prepositions: str) -> Token | None:
    links = (link for link in head.kids("prep", "agent", "dative") if link.lower in prepositions)
    return next((noun for link in links for noun in link.kids("pobj")), None)


def _is_passive(verb: Token) -> bool:
    if verb.kids("auxpass", "nsubjpass", "agent"):
        return True
    inherits = verb.dep == "conj" and verb.head and not verb.kids("aux", "nsubj", "dobj")
    return verb.tag == "VBN" and (
        verb.dep == "acl" or bool(inherits and verb.head and _is_passive(verb.head))
    )


def _subject(verb: Token) -> Token | None:
    """The verb's own subject, or the one that it shares with the clause or noun above it."""
    if own := verb.kids("nsubj", "nsubjpass"):
        return own[0]
    if verb.head is None:
        return None
    if verb.dep == "acl" and not verb.kids("aux") and verb.tag in ("VBN", "VBG"):
        return verb.head
    if verb.dep == "xcomp":
        return next(iter(verb.head.kids("dobj")), None) or _subject(verb.head)
    return _subject(verb.head) if verb.dep == "conj" else None


def _antecedent(noun: Token, verb: Token) -> Token:
    """The noun that "who", "which" or "that" stands for."""
    return verb.head if noun.tag in RELATIVE and verb.dep == "relcl" and verb.head else noun


def _roles(head: Token) -> dict[str, Token | None]:
    if head.pos == "NOUN":
        agent = _object_of(head, "by") or next(iter(head.kids("poss")), None)
        return {"agent": agent, "patient": _object_of(head, "of")} if agent and _object_of(head, "of") else {}
    subject, direct = _subject(head), next(iter(head.kids("dobj")), None)
    if head.lemma == "be":
        return {"theme": subject, "attribute": next(iter(head.kids("attr", "acomp")), None)}
    indirect = next((kid for kid in head.kids("dative") if kid.pos != "ADP"), None)
    roles = {
        "recipient": indirect or _object_of(head, "to") or (direct and _object_of(direct, "to")),
        "source": _object_of(head, "from") or (direct and _object_of(direct, "from")),
    }
    if not _is_passive(head):
        return roles | {"agent": subject, "patient": direct}
    if direct:  # "She was sent the bill."
        return roles | {"agent": _object_of(head, "by") or _object_of(direct, "by"), "recipient": subject}
    return roles | {"agent": _object_of(head, "by"), "patient": subject}


def find_frames(text: Text) -> Iterator[Frame]:
    for head in text.tokens:
        if head.pos in ("VERB", "NOUN") or (head.lemma == "be" and not head.dep.startswith("aux")):
            roles = {role: _antecedent(noun, head) for role, noun in _roles(head).items() if noun}
            if roles:
                yield Frame(head, roles)


def phrase(noun: Token) -> list[Token]:
    """The words that identify a participant: its noun phrase, without clauses and prepositions."""
    parts = noun.kids("compound", "amod", "nummod", "nmod", "poss", "appos", "conj")
    return [noun, *(token for part in parts for token in phrase(part))]


def _words(text: Text, tokens: Sequence[Token]) -> str:
    """The tokens as prose, spaced as they were, without the commas and conjunctions left at either end."""
    tokens = list(tokens)
    for end in (0, -1):
        while tokens and (
            tokens[end].text in ",;:." or tokens[end].dep == "cc" or tokens[end].pos == "SPACE"
        ):
            tokens.pop(end)
    return "".join(
        " " * text.raw[token.start - 1 : token.start].isspace() + token.text for token in tokens
    ).strip()


def _claim(text: Text, tokens: Sequence[Token], *, about: Sequence[Token] = ()) -> Claim:
    words = f"{_words(text, about)} {_words(text, tokens)}".strip()
    return Claim(words[:1].upper() + words[1:] + "." * (not words.endswith(("?", "!"))), text.cover(tokens))


def _points_back(text: Text, tokens: Sequence[Token]) -> bool:
    pointers = text.lexicon.words.back_pointers
    return any(token.lower in pointers and token.dep not in ("mark", "expl") for token in tokens)


def _conjuncts(text: Text, root: Token) -> list[Token]:
    """The coordinated clauses that hold by themselves.

    None does if a condition, a negation, a modal or an opening phrase could reach over it.
    """
    words, subjects = root.subtree(), root.kids(*SUBJECTS)
    joined = {token.lower for token in root.kids("cc")} <= {"and", "but"}
    if not subjects or subjects[0].subtree()[0] is not words[0] or not joined or text.turns(words):
        return []
    if any(token.dep in ("mark", "advcl", "ccomp") for token in words):
        return []
    return [
        verb
        for verb in root.kids("conj")
        if verb.pos in ("VERB", "AUX")
        and not _points_back(text, verb.subtree())
        and (
            verb.kids(*SUBJECTS)
            or (verb.tag in ("VBD", "VBZ") and root.kids("dobj") and not root.kids("aux"))
        )
    ]


def _asides(text: Text, root: Token) -> list[Token]:
    """Relative clauses between commas that describe the subject, and so assert something of their own."""
    return [
        verb
        for subject in root.kids(*SUBJECTS)
        if not subject.kids("prep", "conj", "appos")
        for verb in subject.kids("relcl")
        if (first := verb.subtree()[0]).tag in RELATIVE
        and first in verb.kids(*SUBJECTS)
        and text.tokens[first.index - 1].text == ","
        and not _points_back(text, verb.subtree())
    ]


def _sentence_claims(text: Text, root: Token) -> list[Claim]:
    conjuncts, asides = _conjuncts(text, root), _asides(text, root)
    if not conjuncts and not asides:
        span = text.cover(root.subtree())
        return [Claim(span.text.strip(), span)]
    subject = root.kids(*SUBJECTS)[0]
    commas = [
        text.tokens[index]
        for words in (aside.subtree() for aside in asides)
        for index in (words[0].index - 1, words[-1].index + 1)
        if index < len(text.tokens) and text.tokens[index].text == ","
    ]
    about = subject.subtree(without=[*asides, *commas])
    return [
        _claim(text, root.subtree(without=[*conjuncts, *asides, *commas])),
        *(_claim(text, verb.subtree()[1:], about=about) for verb in asides),
        *(_claim(text, verb.subtree(), about=() if verb.kids(*SUBJECTS) else about) for verb in conjuncts),
    ]


def find_claims(text: Text) -> list[Claim]:
    """Claims that together cover the text.

    A sentence that points back ("It is $180 a day"), or that has no verb, stays with the one before it.
    """
    passages: list[list[Token]] = []
    for root in text.tree.roots:
        words = root.subtree()
        follows_stop = re.search(r"[.!?]\W*$", text.raw[: words[0].start])
        if passages and (_points_back(text, words) or root.pos not in ("VERB", "AUX") or not follows_stop):
            passages[-1].append(root)
        else:
            passages.append([root])
    claims = []
    for roots in passages:
        span = text.cover([token for root in roots for token in root.subtree()])
        claims += _sentence_claims(text, roots[0]) if len(roots) == 1 else [Claim(span.text.strip(), span)]
    return [claim for claim in claims if any(character.isalnum() for character in claim.statement)]
