"""One training of an adapter: the steps that the training notebook narrates."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import ValidationError

from harness.errors import InputError, RefusedError, RunError
from harness.meaning.study import STUDY
from harness.meaning.training.leakage import overlapping
from harness.meaning.training.recipe import Recipe
from harness.models.adapter import adapter_info
from harness.models.refs import model_ref
from harness.notices import progress_bar, show_notices
from harness.runs.datasets import dataset_key, dataset_names, dataset_pin, load_dataset
from harness.runs.provenance import current_code
from harness.runs.record import Code
from harness.runs.workspace import Workspace, check_name
from harness.study import Row
from harness.trust.digests import json_line, sha256
from harness.trust.records import Model, explain, now

BASE = "cross-encoder/nli-deberta-v3-base"
ADAPTERS = "meaning/adapter/"
CARDS = "meaning/adapter-card/"

log = logging.getLogger("harness")


class Card(Model):
    """How an adapter was made. It is pinned beside the adapter."""

    format: Literal[1] = 1
    name: str
    sha256: str
    recipe: Recipe
    cases: int
    losses: tuple[float, ...]
    finished: str
    seconds: float  # Of the last sitting, if the training was resumed.
    code: Code


def cards(workspace: Workspace) -> list[Card]:
    return [Card.from_bytes(workspace.pins.read(CARDS + n), source=n) for n in workspace.pins.names(CARDS)]


def training_sets(workspace: Workspace) -> list[str]:
    """Those that are here to be read."""
    pins = {name: dataset_pin(workspace, STUDY, name) for name in dataset_names(workspace, STUDY)}
    return [
        n for n, pin in pins.items() if pin.training and not workspace.pins.not_fetched(dataset_key(STUDY, n))
    ]


class Training:
    """Making one checks pins and leakage. `fit` trains or resumes, and `finish` pins the adapter."""

    def __init__(
        self,
        name: str,
        datasets: Sequence[str],
        *,
        start: str | None = None,
        base: str | None = None,
        options: Mapping[str, Any] | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        show_notices()
        self.name, self.workspace = check_name(name), workspace or Workspace.find()
        adapters = self.workspace.pins.names(ADAPTERS)
        if name.casefold() in map(str.casefold, adapters):
            raise InputError(f"The adapter {name} is frozen already. Choose another name.")
        if start and start not in adapters:
            raise InputError(f"There is no adapter {start!r}. The adapters are: {', '.join(adapters)}")
        self._start = self.workspace.pins.read(ADAPTERS + start) if start else None
        names = dict.fromkeys(datasets or training_sets(self.workspace))
        sets = [load_dataset(self.workspace, STUDY, n) for n in names]
        for dataset in sets:
            if not dataset.training:
                raise RefusedError(
                    f"{dataset.name} is an evaluation set. Train on cases frozen with --training."
                )
        if not sets:
            raise InputError("There is no training set. Freeze one: harness freeze FILE --training ...")
        # A set may also be part of a union that is named beside it.
        self.cases = list({json_line(case): case for dataset in sets for case in dataset.cases()}.values())
        self._refuse_leakage()
        settings: dict[str, Any] = {"datasets": {dataset.name: dataset.sha256 for dataset in sets}}
        if self._start:
            info = adapter_info(self._start)
            settings |= info.model_dump(include={"base", "rank", "first_layer"})
            settings["start"] = sha256(self._start)
        if base or not self._start:
            settings["base"] = model_ref(base or BASE)
        try:
            self.recipe = Recipe.model_validate({**settings, **(options or {})})
        except ValidationError as error:
            raise InputError(f"These are not valid training options: {explain(error)}") from None
        plan = sha256(self.recipe.to_bytes() + " ".join(self.recipe.datasets).encode())  # Their order counts.
        self._checkpoint = self.workspace.root / "experiments" / "checkpoints" / f"{plan}.pt"
        self._fitted: tuple[bytes, Card] | None = None

    def fit(self) -> Card:
        from harness.meaning.training.loop import Trainer

        clock = time.monotonic()
        trainer = Trainer(self.cases, self.recipe, start=self._start, checkpoint=self._checkpoint)
        with progress_bar(
            self.name, len(trainer.batches), unit="step", initial=len(trainer.losses)
        ) as progress:
            for _ in trainer.steps():
                recent = trainer.losses[-50:]
                progress.set_postfix(loss=f"{sum(recent) / len(recent):.3f}", refresh=False)
                progress.update()
        adapter = trainer.model.adapter_bytes()
        card = Card(
            name=self.name,
            sha256=sha256(adapter),
            recipe=self.recipe,
            cases=len(self.cases),
            losses=tuple(round(loss, 4) for loss in trainer.losses),
            finished=now(),
            seconds=round(time.monotonic() - clock),
            code=current_code(),
        )
        self._fitted = adapter, card
        return card

    def finish(self) -> str:
        """Pin the adapter and its card, and log them to MLflow."""
        from harness.runs.tracking import track

        if self._fitted is None:
            raise RunError("The adapter has not been trained, so there is nothing to pin.")
        adapter, card = self._fitted
        pins, stem = self.workspace.pins, f"frozen/adapters/{self.name}"
        reason = f"Trained on {', '.join(self.recipe.datasets)}."
        files = [
            (CARDS + self.name, f"{stem}.json", card.to_bytes()),
            (ADAPTERS + self.name, f"{stem}.safetensors", adapter),
        ]
        _, pin = pins.freeze_all(files, reason=reason)
        self._checkpoint.unlink(missing_ok=True)
        track(self.workspace, cards=[card])
        return pin.path

    def _refuse_leakage(self) -> None:
        for name in dataset_names(self.workspace, STUDY):
            pin = dataset_pin(self.workspace, STUDY, name)
            if pin.training:
                continue
            if self.workspace.pins.not_fetched(dataset_key(STUDY, name)):
                log.warning(f"{name} is not fetched, so the training set was not checked against it.")
                continue
            shared: list[Row] = overlapping(
                self.cases, load_dataset(self.workspace, STUDY, name).cases_to_score()
            )
            if shared:  # Naming a case would show what a blind set holds.
                example = "" if pin.blind else f", such as {shared[0]['id']}"
                raise RefusedError(
                    f"{len(shared)} training cases share a sentence with the evaluation set {name}{example}."
                )
