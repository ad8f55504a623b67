"""Everything that a run rests on, checked against its pins before any model loads."""

from dataclasses import dataclass

from harness.runs.datasets import Dataset, load_dataset
from harness.runs.designs import load_design
from harness.runs.workspace import Workspace
from harness.stats.gates import Protocol
from harness.study import Design, Study


@dataclass(frozen=True)
class Inputs:
    study: Study
    design: Design
    dataset: Dataset
    protocol_document: bytes
    protocol: Protocol


def protocol_key(study: Study) -> str:
    return f"{study.name}/protocol"


def checked_inputs(workspace: Workspace, study: Study, design: str, dataset: str) -> Inputs:
    loaded, cases = load_design(workspace, study, design), load_dataset(workspace, study, dataset)
    document = workspace.pins.read(protocol_key(study))
    return Inputs(study, loaded, cases, document, Protocol.from_bytes(document, source="The protocol"))
