"""The three ways to have a reference reworded."""

from harness.generation.bench import Bench
from harness.generation.lockstep import Loop
from harness.generation.settings import Condition
from harness.generation.writing import Attempt, Writer
from harness.meaning.drafting import FactReader
from harness.meaning.wording import Wording
from harness.models.generators.requests import seed_of


def contract_of(bench: Bench, reference: str) -> str:
    """The facts that `harness contract` locks, on one line."""
    wording, facts = Wording(reference), FactReader(bench.verifier.checker).read(reference).facts
    terms = (f"{wording.whole(fact.span).text} ({fact.dimension})" for fact in facts if fact.locked)
    return "; ".join(dict.fromkeys(terms))


def render(
    writer: Writer, reference: str, contract: str, condition: Condition, *, sample: int
) -> Loop[list[Attempt]]:
    """The seed ignores the condition, so `verified` starts from the very rendering of `contract`."""
    return writer.write(
        "render",
        reference,
        seed=seed_of(sample, reference),
        facts="" if condition == "prompt" else contract,
        verify="equivalent" if condition == "verified" else None,
    )
