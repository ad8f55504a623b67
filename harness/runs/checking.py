"""A pinned design on a user's own text. No workspace is needed, and nothing is recorded."""

import threading
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from harness.data.vocabulary import RELATIONS, Relation
from harness.errors import InputError
from harness.meaning.checked import Checked
from harness.meaning.contract import Contract
from harness.meaning.drafting import FactReader, draft
from harness.meaning.honouring import ContractVerifier
from harness.meaning.records import Pair
from harness.meaning.study import STUDY, verifier_of
from harness.meaning.verifier import Verifier
from harness.notices import show_notices
from harness.runs.designs import design_names, load_design
from harness.runs.workspace import Workspace
from harness.study import Design
from harness.trust.digests import sha256

DEFAULT_DESIGN = "D11"
BATCH = 64

ContractSource = Contract | str | PathLike[str] | None

_verifiers: dict[tuple[str, bool], Verifier] = {}
_one_at_a_time = threading.RLock()  # MLflow calls a scorer from several threads, and the models are shared.


def find_design(name: str | None) -> Design:
    """The nearest workspace's design of this name, or else the one that ships. Its pins are checked."""
    wanted = name or DEFAULT_DESIGN
    places = [place for place in (Workspace.nearest(), Workspace.bundled()) if place]
    for workspace in places:
        if wanted in design_names(workspace, STUDY):
            design = load_design(workspace, STUDY, wanted)
            if name is None and (code := design.resolved.settings.get("checker")):
                raise InputError(
                    f"In {workspace.root}, the default design runs the workspace's own code ({code}). "
                    f"If you trust that code, name the design: --design {wanted}"
                )
            return design
    names = dict.fromkeys(name for workspace in places for name in design_names(workspace, STUDY))
    raise InputError(f"There is no design {wanted!r}. The designs are: {', '.join(names)}")


def _require_text(*texts: object) -> None:
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"A reference or a rewrite must be a str, not {type(text).__name__}.")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"Character {error.start + 1} of a text is not valid Unicode.") from None


class Checking:
    """One design, ready for pairs. Its verifier stays loaded for later instances."""

    def __init__(self, design: str | None = None, *, cache: bool = True) -> None:
        show_notices()
        found = find_design(design)
        self.name, self.sha256 = found.resolved.name, sha256(found.document)
        with _one_at_a_time:
            if (self.sha256, cache) not in _verifiers:
                _verifiers[self.sha256, cache] = verifier_of(found, cache=cache)
        self._verifier = _verifiers[self.sha256, cache]
        self._facts = FactReader(self._verifier.checker)

    def draft(self, reference: str) -> str:
        """The text of a contract file."""
        _require_text(reference)
        if not reference.strip():
            raise InputError("The reference is empty.")
        with _one_at_a_time:
            return draft(self._facts.read(reference))

    def check_many(self, pairs: Sequence[Pair], *, contract: ContractSource = None) -> Iterator[Checked]:
        for pair in pairs:
            _require_text(pair.reference, pair.rewrite)
            if pair.relation not in RELATIONS:
                raise InputError(f"There is no relation {pair.relation!r}. Use {' or '.join(RELATIONS)}.")
        verifier: Verifier | ContractVerifier = self._verifier
        if contract is not None:
            terms = contract if isinstance(contract, Contract) else Contract.read(Path(contract))
            terms.require_fit([pair.reference for pair in pairs])
            verifier = ContractVerifier(self._verifier, self._facts, terms)
        for start in range(0, len(pairs), BATCH):
            batch = pairs[start : start + BATCH]
            with _one_at_a_time:
                results = verifier.check_many(batch)
            for pair, result in zip(batch, results, strict=True):
                yield Checked(
                    **dict(result),
                    design=self.name,
                    design_sha256=self.sha256,
                    relation=pair.relation,
                    reference=pair.reference,
                    rewrite=pair.rewrite,
                )


def check(
    reference: str,
    rewrite: str,
    *,
    relation: Relation = "equivalent",
    contract: ContractSource = None,
    design: str | None = None,
    cache: bool = True,
) -> Checked:
    """Did the rewrite keep the facts of the reference? `contract` is a file from `harness contract`."""
    [checked] = Checking(design, cache=cache).check_many(
        [Pair(reference, rewrite, relation)], contract=contract
    )
    return checked
