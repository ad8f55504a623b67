"""Where each dataset came from and who labelled it, as the workspace's provenance table states it."""

from typing import Literal

from harness.runs.workspace import Workspace
from harness.trust.records import Model
from harness.trust.toml_records import parse_toml

PATH = "frozen/provenance.toml"
NOT_STATED = "not stated"


class Origin(Model):
    """Datasets are named in full: a pattern would lend our description to a user's set of a like name."""

    study: str = "meaning"
    datasets: tuple[str, ...] = ()
    origin: str = NOT_STATED
    labelled_by: str = NOT_STATED
    model_labelled: bool = False
    licence: str = NOT_STATED
    relation: str | None = None  # For the sets whose cases a report does not read.
    fitted: bool = False  # Thresholds were chosen on it, so a result there is no test.


class Origins(Model):
    format: Literal[1] = 1
    sources: tuple[Origin, ...] = ()

    def of(self, study: str, dataset: str) -> Origin:
        return next((s for s in self.sources if s.study == study and dataset in s.datasets), Origin())


def read_origins(workspace: Workspace) -> Origins:
    file = workspace.root / PATH
    if not file.exists():
        return Origins()
    return parse_toml(file.read_bytes(), Origins, source=PATH, noun="provenance table")
