"""Did this rewrite keep the facts, and how sure may I be?"""

from harness import telemetry

telemetry.switch_off()

# Each public name and its module. They load on first use, so that `import harness` costs nothing.
_PUBLIC = {
    "assert_kept": "harness.runs.integrations",
    "check": "harness.runs.checking",
    "mlflow_scorer": "harness.runs.integrations",
    "recursion_test": "harness.runs.stability",
    "compression_sweep": "harness.runs.stability",
    "false_accept_rate": "harness.meaning.outcomes",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _PUBLIC:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return __all__
