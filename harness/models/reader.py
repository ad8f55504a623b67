"""Read pairs with an adapted model: logits for the pair, and for each token of both texts."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from harness.models.adapter import adapter_info
from harness.models.cache import Cache, cached
from harness.models.precision import ENGINE_VERSION, MARGINS, check_precision
from harness.models.refs import ModelRef

if TYPE_CHECKING:
    from harness.models.engine import Output

Pair = tuple[str, str]


class TokenLogits(NamedTuple):
    """`start` and `end` count characters of the token's own text."""

    start: int
    end: int
    logits: tuple[float, ...]


class Reading(NamedTuple):
    """No logit is further than `margin` from the fp32 reference's."""

    pair: tuple[float, ...]
    first: list[TokenLogits]
    second: list[TokenLogits]
    margin: float = 0.0


def _stored(output: "Output", margin: float) -> list[Any]:
    tokens = list(zip(output.encoded.sides, output.encoded.offsets, output.tokens, strict=True))
    texts = [[(*span, logits) for side, span, logits in tokens if side == text] for text in (0, 1)]
    return [output.pair, *texts, margin]


def _restored(value: list[Any]) -> Reading:
    pair, *texts, margin = value
    first, second = (
        [TokenLogits(start, end, tuple(logits)) for start, end, logits in text] for text in texts
    )
    return Reading(tuple(pair), first, second, margin)


class Reader:
    """Cheap to make: the adapter is merged, once per process, when a pair is not in the cache."""

    def __init__(
        self, model: ModelRef, adapter: bytes, *, cache: Cache | None = None, precision: str = "auto"
    ) -> None:
        self.model = model
        self.info = adapter_info(adapter, base=model)
        self.digest = hashlib.sha256(adapter).hexdigest()
        self.cache = cache
        self.precision = check_precision(precision)
        self._adapter = adapter

    def read(self, pairs: Sequence[Pair]) -> list[Reading | None]:
        """A reading of each pair; None for one longer than the model's window."""
        precision = self.precision

        def compute(missing: list[Pair]) -> list[list[Any] | None]:
            from harness.models.engine import load_adapted_engine

            engine = load_adapted_engine(self.model, self._adapter)
            used = engine.resolve(precision)
            outputs = engine.run(missing, precision=used)
            return [_stored(output, MARGINS[used]) if output else None for output in outputs]

        namespace = f"reader/{ENGINE_VERSION}/{self.model.revision}/{self.digest}/{precision}"
        return [
            _restored(value) if value else None for value in cached(self.cache, namespace, pairs, compute)
        ]
