"""What a sentence's parse says of its ties to the sentences around it."""

from typing import Literal

from harness.meaning.documents.words import WORDS
from harness.meaning.facts import Text
from harness.meaning.lexicon import phrases
from harness.models.syntax import Token

PRONOUNS = (*WORDS.singular_pronouns, *WORDS.plural_pronouns)


def opens_by_leaning(sentence: str) -> bool:
    return bool(phrases(WORDS.openers).match(sentence) and not phrases(WORDS.not_openers).match(sentence))


def _is_dummy(pronoun: Token) -> bool:
    """As in "It is forbidden to smoke"."""
    verb = pronoun.head
    if pronoun.lower != "it" or verb is None or not pronoun.dep.startswith("nsubj"):
        return False
    return verb.lemma == "be" and bool(verb.kids("xcomp", "ccomp"))


def _could_stand_for(pronoun: Token, noun: Token) -> bool:
    if noun.pos not in ("NOUN", "PROPN") or noun.dep == "npadvmod":
        return False
    # In "The agent told him", "him" is not the agent.
    verb = pronoun.head.head if pronoun.dep == "pobj" and pronoun.head else pronoun.head
    if pronoun.dep in ("dobj", "dative", "pobj") and noun.dep.startswith("nsubj") and noun.head is verb:
        return False
    if pronoun.lower in WORDS.plural_pronouns:
        return noun.tag in ("NNS", "NNPS") or bool(noun.kids("conj")) or pronoun.dep == "poss"
    return noun.tag != "NNS"


def _after(pronoun: Token, subjects: list[Token]) -> list[Token]:
    """The subjects that a pronoun in an opening phrase can stand for, as in "Once she left, Ann rang"."""
    return [noun for noun in subjects if noun.index > pronoun.index and noun not in pronoun.ancestors()]


def has_loose_pronoun(text: Text) -> bool:
    """Whether a pronoun has nothing to stand for: no noun before it, nor the subject that it leads up to."""
    subjects = [noun for root in text.tree.roots for noun in root.kids("nsubj", "nsubjpass")]
    return any(
        token.lower in PRONOUNS
        and not _is_dummy(token)
        and not any(
            _could_stand_for(token, noun) for noun in (*text.tokens[: token.index], *_after(token, subjects))
        )
        for token in text.tokens
    )


def sequence_kind(text: Text) -> Literal["step", "event"] | None:
    """An instruction, or something told in the simple past: sentences whose order can carry meaning."""
    root = text.tree.roots[0]
    if phrases(WORDS.step_openers).match(text.raw):
        return "step"
    if not root.kids("nsubj", "nsubjpass", "expl", "csubj") or text.tokens[0].tag == "VB":
        return "step"
    verbs = [root, *root.kids("auxpass")]
    return "event" if root.lemma != "be" and any(verb.tag == "VBD" for verb in verbs) else None
