"""Calibrating a design: score labelled cases, choose thresholds, and write them as a new design."""

import shutil
from pathlib import Path

from harness.errors import InputError, RefusedError
from harness.meaning.study import STUDY
from harness.meaning.training.thresholds import choose_thresholds
from harness.runs.datasets import dataset_pin
from harness.runs.designs import DesignFile, require_new, write_design
from harness.runs.runner import Run
from harness.runs.workspace import Workspace


def calibrate(
    workspace: Workspace,
    design: str,
    dataset: str,
    *,
    name: str,
    accept_risk: float,
    reject_risk: float,
    confidence: float,
) -> Path:
    require_new(workspace, STUDY, name)
    run = Run(STUDY.name, design, dataset, workspace=workspace)
    settings, relation = run.inputs.design.resolved.settings, next(run.inputs.dataset.cases())["relation"]
    if not settings.get("adapter"):
        raise InputError(f"{design} has no adapter, and the thresholds are an adapter's.")
    if run.inputs.dataset.blind or dataset_pin(workspace, STUDY, dataset).training:
        raise RefusedError(
            f"{dataset} is a blind or a training set. Calibrate on cases kept apart from both."
        )
    run.score()
    shutil.rmtree(run.folder)
    thresholds = choose_thresholds(
        run.outcomes, accept_risk=accept_risk, reject_risk=reject_risk, confidence=confidence
    )
    hypothesis = (
        f"Thresholds for `{relation}`, chosen on {dataset} by Learn-then-Test, "
        f"hold the share of groups with a false accept under {accept_risk:.2%} and with a false reject under "
        f"{reject_risk:.2%}, each with {confidence:.0%} confidence, on cases like those."
    )
    change = {"thresholds": settings.get("thresholds", {}) | {relation: thresholds.model_dump()}}
    return write_design(
        workspace, STUDY, name, DesignFile(parent=design, hypothesis=hypothesis, settings=change)
    )
