"""The studies that the runner knows. Each module has a `STUDY`."""

from importlib import import_module

from harness.errors import InputError
from harness.study import Study

MODULES = {
    "meaning": "harness.meaning.study",
    "guards": "harness.guards.study",
    "stability": "harness.conservation.study",
    "generation": "harness.generation.study",
}


def study_named(name: str) -> Study:
    if name not in MODULES:
        raise InputError(f"There is no study {name!r}. The studies are: {', '.join(MODULES)}")
    study: Study = import_module(MODULES[name]).STUDY
    return study
