"""An adapter is one safetensors file: LoRA matrices under peft's names, a pair head and a token head.

Unlike peft, we leave the position projections unadapted, although they share the query and key weights.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveFloat, PositiveInt

from harness.errors import InputError, RunError
from harness.models.refs import ModelRef

if TYPE_CHECKING:
    from torch import Tensor

METADATA_KEY = "harness"


class AdapterInfo(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: Literal[1] = 1
    base: ModelRef
    rank: PositiveInt
    alpha: PositiveFloat
    first_layer: NonNegativeInt
    n_pair: PositiveInt
    n_token: PositiveInt

    @property
    def scale(self) -> float:
        return self.alpha / self.rank


def lora_names(module: str) -> tuple[str, str]:
    return f"base_model.model.{module}.lora_A.weight", f"base_model.model.{module}.lora_B.weight"


def adapter_info(adapter: bytes, *, base: ModelRef | None = None) -> AdapterInfo:
    """Read the header alone, which needs no torch. With `base`, refuse an adapter made for another model."""
    try:
        header = json.loads(adapter[8 : 8 + int.from_bytes(adapter[:8], "little")])
        info = AdapterInfo.model_validate_json(header["__metadata__"][METADATA_KEY])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("This is not an adapter of format 1; `make train` writes one.") from error
    if base and info.base.revision != base.revision:
        raise InputError(
            f"The adapter was trained on {info.base.name} at {info.base.revision}, "
            f"not on {base.name} at {base.revision}."
        )
    return info


def load_tensors(adapter: bytes) -> dict[str, "Tensor"]:
    from safetensors import SafetensorError
    from safetensors.torch import load

    try:
        return {name: tensor.float() for name, tensor in load(adapter).items()}
    except SafetensorError as error:
        raise InputError(f"The adapter is damaged or cut short: {error}") from error


def save_adapter(info: AdapterInfo, tensors: Mapping[str, "Tensor"]) -> bytes:
    from safetensors.torch import save

    halves = {name: tensor.detach().cpu().half().contiguous() for name, tensor in tensors.items()}
    if not all(tensor.isfinite().all() for tensor in halves.values()):
        raise RunError("The adapter holds a weight that is not finite: training diverged.")
    return save(halves, metadata={METADATA_KEY: info.model_dump_json()})
