"""One step of writing: ask, and ask again with the findings while there is something to object to."""

from dataclasses import dataclass

from harness.data.vocabulary import Relation
from harness.generation.lockstep import Loop
from harness.generation.overlap import is_copy
from harness.meaning.records import Pair, Result
from harness.models.generators.prompts import Prompts
from harness.models.generators.requests import Request, seed_of
from harness.trust.records import Model

FINDINGS_SHOWN = 3


class Attempt(Model):
    task: str
    text: str
    objections: tuple[str, ...] = ()


def token_limit(text: str) -> int:
    """About twice the tokens of the text: a reply that runs past it is no rewrite."""
    return 24 + len(text.encode()) // 2


@dataclass(frozen=True)
class Writer:
    prompts: Prompts
    temperature: float
    retries: int

    def write(
        self,
        task: str,
        text: str,
        *,
        seed: int,
        facts: str = "",
        limit: int | None = None,
        verify: Relation | None = None,
    ) -> Loop[list[Attempt]]:
        """Every attempt. The last has no objections, unless the retries ran out."""
        attempts: list[Attempt] = []
        advice: tuple[str, ...] = ()
        for number in range(1 + self.retries):
            values = {"text": text, "facts": facts, "findings": "; ".join(advice), "limit": str(limit or "")}
            written = yield Request(
                messages=self.prompts.messages(task, values),
                seed=seed_of(seed, number),
                temperature=self.temperature,
                max_tokens=token_limit(text),
            )
            objections: tuple[str, ...] = ()
            if limit and len(written.split()) > limit:
                objections = advice = (self.prompts.objections.too_long,)
            elif verify and is_copy(text, written):
                objections = advice = (self.prompts.objections.same_words,)
            elif verify:
                result = yield Pair(text, written, verify)
                objections, advice = objections_of(result), self._advice(result)
            attempts.append(Attempt(task=task, text=written, objections=objections))
            if not objections:
                break
        return attempts

    def _advice(self, result: Result) -> tuple[str, ...]:
        """The words that had to stay. Wrong words come only as a last resort: a small model repeats them."""
        wording = self.prompts.objections
        grounds = result.grounds + [finding for finding in result.findings if finding.status == "unknown"]
        lost = [f'{wording.lost} "{span.text}"' for finding in grounds for span in finding.reference_spans]
        added = [f'{wording.added} "{span.text}"' for finding in grounds for span in finding.rewrite_spans]
        return tuple(dict.fromkeys(lost or added))[:FINDINGS_SHOWN]


def objections_of(result: Result) -> tuple[str, ...]:
    """An abstention is no accept, so it too has objections."""
    if result.verdict == "accept":
        return ()
    return tuple(dict.fromkeys(finding.reason for finding in result.grounds)) or (result.verdict,)
