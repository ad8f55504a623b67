"""Samples of other people's data. The ids and the digest are committed; each user fetches the text."""

from collections.abc import Callable, Sequence
from pathlib import Path

from harness.data.cases import Case, canonical
from harness.data.importers import IMPORTERS, draw_sample, select
from harness.errors import InputError, RefusedError
from harness.meaning.study import STUDY
from harness.meaning.training.leakage import overlapping
from harness.runs.datasets import FOLDER, dataset_key
from harness.runs.workspace import Workspace
from harness.trust.digests import sha256
from harness.trust.files import write_atomically
from harness.trust.rulings import Pin

_PAWS_TRAINING_SIZE = 3000


def fetch(workspace: Workspace, name: str, source: Path | None = None) -> list[Pin]:
    """Rebuild samples from the makers' file and hold them to their pins. With no pin yet, draw and pin."""
    if name not in IMPORTERS:
        raise InputError(f"There is no importer for {name!r}. There are: {', '.join(IMPORTERS)}")
    cases = IMPORTERS[name].read(source)
    sample = _sample(workspace, name, cases, lambda: draw_sample(cases))
    pins = [_hold(workspace, name, sample)]
    if name == "paws":
        rest = _sample(workspace, "paws-train", cases, lambda: _draw_apart(cases, sample))
        pins.append(_hold(workspace, "paws-train", rest, training=True))
    return pins


def _draw_apart(cases: Sequence[Case], sample: Sequence[Case]) -> list[str]:
    shared = {row["id"] for row in overlapping(map(dict, cases), map(dict, sample))}
    return draw_sample([case for case in cases if case.id not in shared], size=_PAWS_TRAINING_SIZE)


def _sample(
    workspace: Workspace, name: str, cases: Sequence[Case], draw: Callable[[], list[str]]
) -> list[Case]:
    key = f"{STUDY.name}/sample/{name}"
    if key not in workspace.pins.pins:
        ids = "".join(f"{case}\n" for case in draw()).encode()
        workspace.pins.freeze(key, f"{FOLDER}/{STUDY.name}/{name}.ids", ids, reason=_reason(name))
    return select(cases, workspace.pins.read(key).decode().split())


def _hold(workspace: Workspace, name: str, cases: Sequence[Case], *, training: bool = False) -> Pin:
    pins, key, data = workspace.pins, dataset_key(STUDY, name), canonical(cases)
    if key not in pins.pins:
        path = f"frozen/outside/{name}.jsonl"
        return pins.freeze(key, path, data, reason=_reason(name), outside=True, training=training)
    pin = pins.pins[key]
    if (found := sha256(data)) != pin.sha256:
        raise RefusedError(
            f"These are not the cases pinned for {pin.path}.\n  pinned {pin.sha256}\n  found  {found}"
        )
    write_atomically(workspace.root / pin.path, data)
    return pin


def _reason(name: str) -> str:
    return f"The sample {name}, drawn from each label by the digest of the id."
