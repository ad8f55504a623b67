"""The training loop: seeded, and resumable from its checkpoint to the same weights."""

import io
import math
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch.nn import functional

from harness.errors import InputError
from harness.meaning.heads import PAIR_OUTPUTS, TOKEN_CLASSES
from harness.meaning.training.examples import UNKNOWN, Example, example_of
from harness.meaning.training.recipe import Recipe
from harness.models.trainable import Trainable
from harness.study import Row
from harness.trust.files import write_atomically

CHECKPOINT_SECONDS = 60
_WARM_UP = 0.04
_UNMARKED_LOGIT = 5.0  # About 1 token in 20 is part of a difference; the token head starts there.


def schedule(cases: Sequence[Row], recipe: Recipe) -> list[list[Example]]:
    """Every batch of the run. A group stays together, so a kept rewrite meets its broken twin in one step."""
    chance, groups = random.Random(recipe.seed), defaultdict(list)
    for case in cases:
        groups[case["group"]].append(case)
    first_flip = {group: chance.random() < 0.5 for group in groups}
    examples = [
        example_of(case, flip=first_flip[group] != bool(epoch % 2))
        for epoch in range(math.ceil(recipe.epochs))
        for group in chance.sample(list(groups), len(groups))
        for case in groups[group]
    ][: math.ceil(recipe.epochs * len(cases))]
    return [examples[at : at + recipe.batch] for at in range(0, len(examples), recipe.batch)]


class Trainer:
    def __init__(
        self, cases: Sequence[Row], recipe: Recipe, *, start: bytes | None, checkpoint: Path
    ) -> None:
        self.batches = schedule(cases, recipe)
        torch.manual_seed(recipe.seed)
        self.model = model = Trainable(
            recipe.base,
            rank=recipe.rank,
            alpha=2 * recipe.rank,
            n_pair=len(PAIR_OUTPUTS),
            n_token=len(TOKEN_CLASSES),
            first_layer=recipe.first_layer,
            start=start,
        )
        for case in cases:
            if len(model.encode([(case["reference"], case["rewrite"])])[0]) > model.window:
                raise InputError(f"Case {case['id']} is longer than the model's {model.window} tokens.")
        if start is None:
            model.token_head.bias.data[0] = _UNMARKED_LOGIT
        self.losses: list[float] = []  # The pair loss of each step, on cases not yet learned from.
        self._recipe, self._checkpoint = recipe, checkpoint
        self._optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.01)
        if checkpoint.exists():
            state = torch.load(checkpoint, map_location=model.device, weights_only=True)
            model.load_state_dict(state["model"])
            self._optimiser.load_state_dict(state["optimiser"])
            self.losses = state["losses"]

    def steps(self) -> Iterator[float]:
        """Train on the batches that are left, yielding each one's loss."""
        saved = time.monotonic()
        for step in range(len(self.losses), len(self.batches)):
            done = (step + 0.5) / len(self.batches)
            rate = self._recipe.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            self._optimiser.param_groups[0]["lr"] = rate
            self.losses.append(self._step(self.batches[step]))
            if time.monotonic() - saved >= CHECKPOINT_SECONDS or step == len(self.batches) - 1:
                self._save()
                saved = time.monotonic()
            yield self.losses[-1]

    def _step(self, batch: Sequence[Example]) -> float:
        model = self.model
        encoded = model.encode([example.texts for example in batch])
        pair_logits, token_logits = model(encoded)
        pairs = torch.tensor([example.pair_targets for example in batch], device=model.device)
        tokens = [t for example, one in zip(batch, encoded, strict=True) for t in example.token_targets(one)]
        known = pairs != UNKNOWN
        pair_loss = functional.binary_cross_entropy_with_logits(pair_logits[known], pairs[known].float())
        token_loss = functional.cross_entropy(
            token_logits, torch.tensor(tokens, device=model.device), ignore_index=UNKNOWN, reduction="sum"
        )
        (pair_loss + self._recipe.token_weight * token_loss / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return float(pair_loss.item())

    def _save(self) -> None:
        state = {
            "model": self.model.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "losses": self.losses,
        }
        buffer = io.BytesIO()
        torch.save(state, buffer)
        write_atomically(self._checkpoint, buffer.getvalue())
