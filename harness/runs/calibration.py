"""Calibrating a design: score labelled cases, choose thresholds, and write them as a new design."""

from dataclasses import replace
from pathlib import Path

from harness.errors import InputError, RefusedError, RunError
from harness.meaning.study import STUDY
from harness.meaning.training.leakage import overlapping
from harness.meaning.training.thresholds import choose_thresholds
from harness.runs.datasets import load_dataset
from harness.runs.designs import DesignFile, require_new, write_design
from harness.runs.inputs import Inputs, checked_inputs
from harness.runs.scoring import judged
from harness.runs.training import training_sets
from harness.runs.workspace import Workspace
from harness.study import Row

_PASSES = 6


def calibrate(workspace: Workspace, design: str, dataset: str, *, name: str, **risks: float) -> Path:
    """`risks` are those of `choose_thresholds`."""
    require_new(workspace, STUDY, name)
    inputs = checked_inputs(workspace, STUDY, design, dataset)
    settings = inputs.design.resolved.settings
    if not settings.get("adapter"):
        raise InputError(f"{design} has no adapter, and the thresholds are an adapter's.")
    if inputs.dataset.blind:
        raise RefusedError(f"{dataset} is a blind set, and nothing is tuned to one.")
    for trained in training_sets(workspace):
        if shared := overlapping(inputs.dataset.cases(), load_dataset(workspace, STUDY, trained).cases()):
            raise RefusedError(
                f"{len(shared)} cases of {dataset} share a sentence with the training set {trained}."
            )
    relation, thresholds = next(inputs.dataset.cases())["relation"], settings.get("thresholds", {})
    # Scores are exact only near the thresholds in force, so choose again until the choice stands.
    for _ in range(_PASSES):
        cuts = choose_thresholds(_outcomes(inputs, thresholds), **risks)
        chosen = thresholds | {relation: cuts.model_dump() | {"chosen_on": inputs.dataset.sha256}}
        if chosen == thresholds:
            break
        thresholds = chosen
    else:
        raise RunError(f"The thresholds did not settle in {_PASSES} passes.")
    hypothesis = (
        f"On cases like those of {dataset}, these thresholds for `{relation}` keep the share of groups with "
        f"a false accept under {risks['accept_risk']:.2%} and with a false reject under "
        f"{risks['reject_risk']:.2%}, each with {risks['confidence']:.0%} confidence."
    )
    file = DesignFile(parent=design, hypothesis=hypothesis, settings={"thresholds": thresholds})
    return write_design(workspace, STUDY, name, file)


def _outcomes(inputs: Inputs, thresholds: Row) -> list[Row]:
    resolved = inputs.design.resolved
    trial = resolved.model_copy(update={"settings": resolved.settings | {"thresholds": thresholds}})
    design = replace(inputs.design, document=trial.to_bytes(), resolved=trial)
    return [outcome for _, _, outcome in judged(replace(inputs, design=design), cache=True)]
