"""The generation harness in a workspace: its sets, its disagreements, and one rewrite for a user."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from harness.errors import InputError
from harness.generation.audit import disagreements
from harness.generation.bench import Bench
from harness.generation.lockstep import required
from harness.generation.rendering import contract_of, render
from harness.generation.settings import Settings
from harness.generation.signals import Signal, own_signals
from harness.generation.study import STUDY, cases_of
from harness.generation.writing import Attempt
from harness.meaning.study import STUDY as MEANING
from harness.runs.checking import find_design
from harness.runs.datasets import dataset_pin, freeze_dataset, load_dataset
from harness.runs.variations import anywhere, changes_of
from harness.runs.workspace import Workspace
from harness.study import Row
from harness.trust.digests import json_line, sha256
from harness.trust.files import write_atomically
from harness.trust.records import Model
from harness.trust.rulings import Pin

DISAGREEMENTS = "disagreements.jsonl"


class Rewritten(Model):
    format: Literal[1] = 1
    rewrite: str | None  # None if the verifier accepted no attempt.
    design: str
    design_sha256: str
    attempts: tuple[Attempt, ...]


def rewrite(
    text: str,
    *,
    design: str | None = None,
    renderer: str | None = None,
    generator: str | None = None,
    retries: int | None = None,
    seed: int = 0,
    cache: bool = True,
) -> Rewritten:
    """`design` is the verifier, as for `harness check`. `renderer` is a design of this study."""
    [signal], verifier = own_signals([text]), find_design(design)
    _, rendering = anywhere(STUDY, renderer, changes_of(generator=generator, retries=retries))
    bench = Bench(
        Settings.model_validate(rendering.resolved.settings), rendering, cache=cache, verifier=verifier
    )
    [result] = bench.run(
        [render(bench.writer, signal.text, contract_of(bench, signal.text), "verified", sample=seed)]
    )
    attempts = required(result)
    return Rewritten(
        rewrite=None if attempts[-1].objections else attempts[-1].text,
        design=verifier.resolved.name,
        design_sha256=sha256(verifier.document),
        attempts=tuple(attempts),
    )


def freeze_references(
    workspace: Workspace, name: str, signals: Sequence[Signal], *, audit: str | None, reason: str
) -> Pin:
    """`audit` names a dataset of the meaning study, whose cases are copied in."""
    labelled: list[Row] = []
    if audit:
        pin = dataset_pin(workspace, MEANING, audit)
        if pin.blind or pin.outside or pin.training:
            raise InputError(f"{audit} is blind, outside or training data. Audit on an open evaluation set.")
        labelled = list(load_dataset(workspace, MEANING, audit).cases())
        if any(case["relation"] != "equivalent" for case in labelled):
            raise InputError(f"Renderings must be equivalent, and the cases of {audit} are not held to that.")
    lines = b"".join(map(json_line, cases_of(signals, labelled)))
    return freeze_dataset(workspace, STUDY, name, lines, reason=reason)


def export_disagreements(folder: Path, answers: Iterable[Row]) -> list[Row]:
    rows = list(disagreements(answers))
    write_atomically(folder / DISAGREEMENTS, b"".join(map(json_line, rows)))
    return rows
