"""What this machine is quickest at."""

import torch

from harness.errors import UnavailableError


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _has_bf16(device: torch.device) -> bool:
    """In hardware: emulated bf16 is far slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def resolve_precision(precision: str, device: torch.device, *, training: bool = False) -> str:
    """Turn "auto" into a precision. Training can bear int8's noise; a verdict would pay to rescore it."""
    if precision == "int8" and not has_int8(device):
        raise UnavailableError(
            "int8 needs an x86 CPU with AVX2 and no GPU in use; choose the precision auto."
        )
    if precision != "auto":
        return precision
    if _has_bf16(device):
        return "bf16"
    return "int8" if training and has_int8(device) else "fp32"
