"""Frozen datasets: JSON Lines under a pin, compressed when blind, or a pinned union of other sets."""

import gzip
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from harness.errors import InputError, RefusedError
from harness.runs.workspace import Workspace, check_name
from harness.study import Row, Study
from harness.trust.digests import sha256
from harness.trust.records import Model
from harness.trust.rulings import Pin

FOLDER = "frozen/datasets"
_UNION = ".union.json"


class Union(Model):
    format: Literal[1] = 1
    parts: dict[str, str]  # Each part's name and digest.
    order: tuple[str, ...]


@dataclass(frozen=True)
class Dataset:
    """The bytes that were hashed. Cases are parsed from them as they are needed."""

    name: str
    sha256: str
    blind: bool
    spent: bool
    training: bool
    lines: bytes

    def __len__(self) -> int:
        return self.lines.count(b"\n")

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self)} cases)"

    def cases(self) -> Iterator[Row]:
        if self.blind and not self.spent:
            raise RefusedError(
                f"{self.name} is blind: it can be scored and nothing else. Showing its cases spends it:\n"
                f'  harness reveal {self.name} --reason "..." --out FILE'
            )
        return map(json.loads, io.BytesIO(self.lines))

    def cases_to_score(self) -> Iterator[Row]:
        """For the runner and the leakage check alone. A blind set comes in an order that hides its ids."""
        return map(json.loads, sorted(io.BytesIO(self.lines), key=sha256)) if self.blind else self.cases()


def dataset_key(study: Study, name: str) -> str:
    return f"{study.name}/dataset/{name}"


def dataset_names(workspace: Workspace, study: Study) -> list[str]:
    return sorted(workspace.pins.names(dataset_key(study, "")))


def dataset_pin(workspace: Workspace, study: Study, name: str) -> Pin:
    if name not in (names := dataset_names(workspace, study)):
        raise InputError(f"There is no dataset {name!r}. The datasets are: {', '.join(names)}")
    return workspace.pins.pins[dataset_key(study, name)]


def load_dataset(workspace: Workspace, study: Study, name: str) -> Dataset:
    pin = dataset_pin(workspace, study, name)
    if workspace.pins.not_fetched(dataset_key(study, name)):
        raise RefusedError(f"{pin.path} is not fetched yet:\n  harness fetch {name.removesuffix('-train')}")
    data = workspace.pins.read(dataset_key(study, name))
    if pin.path.endswith(_UNION):
        union = Union.from_bytes(data, source=pin.path)
        parts = [load_dataset(workspace, study, part) for part in union.order]
        if {part.name: part.sha256 for part in parts} != union.parts:
            raise RefusedError(
                f"{pin.path} joins sets whose pins have moved since: {', '.join(union.order)}."
            )
        lines = b"".join(part.lines for part in parts)
    else:
        lines = gzip.decompress(data) if pin.path.endswith(".gz") else data
    return Dataset(name, sha256(data), pin.blind, pin.spent, pin.training, lines)


def freeze_dataset(
    workspace: Workspace,
    study: Study,
    name: str,
    lines: bytes,
    *,
    reason: str,
    blind: bool = False,
    training: bool = False,
) -> Pin:
    """Pin canonical JSON Lines under a new name.

    Freezing the same cases again changes nothing, except that a set which has never been scored may
    become a training set.
    """
    if blind and training:
        raise InputError("A set cannot be both blind and for training.")
    if existing := _taken(workspace, study, name):
        pin = dataset_pin(workspace, study, existing.name)
        if (existing.name, existing.lines, existing.blind) != (name, lines, blind):
            raise _frozen_already(existing)
        if training and not pin.training:
            if workspace.exposures(pin.sha256):
                raise InputError(f"Designs have been scored on {name}, so it stays an evaluation set.")
            pin = pin.model_copy(update={"training": True})
            workspace.pins.rule(dataset_key(study, name), pin, reason=reason)
        return pin
    packed = blind or len(lines) > 2**20
    path = f"{FOLDER}/{study.name}/{name}.jsonl{'.gz' if packed else ''}"
    data = gzip.compress(lines, mtime=0) if packed else lines
    key = dataset_key(study, name)
    return workspace.pins.freeze(key, path, data, reason=reason, blind=blind, training=training)


def freeze_union(workspace: Workspace, study: Study, name: str, parts: Sequence[str], *, reason: str) -> Pin:
    if existing := _taken(workspace, study, name):
        raise _frozen_already(existing)
    sets = [load_dataset(workspace, study, part) for part in parts]
    cases = [case for dataset in sets for case in dataset.cases()]
    if len({case["id"] for case in cases}) < len(cases):
        raise InputError(f"{', '.join(parts)} share ids, so they cannot be joined.")
    if len({case.get("relation") for case in cases}) > 1:
        raise InputError(f"{', '.join(parts)} differ in their relation, and relations are never pooled.")
    if len({dataset.training for dataset in sets}) > 1:
        raise InputError(f"{', '.join(parts)} are not all training sets or all evaluation sets.")
    union = Union(parts={dataset.name: dataset.sha256 for dataset in sets}, order=tuple(parts))
    path = f"{FOLDER}/{study.name}/{name}{_UNION}"
    return workspace.pins.freeze(
        dataset_key(study, name), path, union.to_bytes(), reason=reason, training=sets[0].training
    )


def reveal(workspace: Workspace, study: Study, name: str, *, reason: str) -> bytes:
    """The cases of a blind set, once a ruling has marked it spent."""
    dataset = load_dataset(workspace, study, name)
    if not dataset.blind:
        raise InputError(f"{name} is not blind: read {dataset_pin(workspace, study, name).path}")
    spent = dataset_pin(workspace, study, name).model_copy(update={"spent": True})
    workspace.pins.rule(dataset_key(study, name), spent, reason=reason)
    return dataset.lines


def _taken(workspace: Workspace, study: Study, name: str) -> Dataset | None:
    """Names that differ only in case would share a file on some systems."""
    wanted = check_name(name).casefold()
    twins = [other for other in dataset_names(workspace, study) if other.casefold() == wanted]
    return load_dataset(workspace, study, twins[0]) if twins else None


def _frozen_already(existing: Dataset) -> InputError:
    return InputError(
        f"{existing.name} is frozen already, and frozen data never changes. Choose another name."
    )
