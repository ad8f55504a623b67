"""Everything that decides an adapter's weights."""

from pydantic import Field

from harness.models.refs import ModelRef
from harness.trust.records import Model


class Recipe(Model):
    base: ModelRef
    datasets: dict[str, str]  # The digest of each training set.
    start: str | None = None  # The digest of the adapter to go on from.
    epochs: float = Field(default=1, gt=0, le=100)
    seed: int = 0
    learning_rate: float = Field(default=7e-4, gt=0, lt=1)
    batch: int = Field(default=16, gt=0)
    rank: int = Field(default=16, gt=0)
    first_layer: int = Field(
        default=4, ge=0
    )  # Adapting the layers below it gained nothing, and took a fifth longer.
    token_weight: float = Field(default=0.15, ge=0)
