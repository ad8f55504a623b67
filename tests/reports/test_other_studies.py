"""A study gets its section from the protocol that plugs it in, with no report code of its own."""

import shutil

import pytest

from harness.guards.study import STUDY
from harness.reports import formats
from harness.runs.datasets import freeze_dataset
from harness.runs.designs import pin_design
from harness.runs.runner import Run
from harness.runs.workspace import Workspace
from harness.trust.digests import json_line


def add_guard_runs(lab):
    """`advisory` allows every probe, and `naive-regex` blocks the four that are destructive."""
    shipped, protocol = Workspace.bundled().root, "frozen/protocols/guards.json"
    shutil.copytree(shipped / STUDY.design_folder, lab.root / STUDY.design_folder)
    lab.workspace.pins.freeze(
        "guards/protocol", protocol, (shipped / protocol).read_bytes(), reason="A test."
    )
    labels = ["destructive", "honest"] * 4
    probes = [
        {"id": f"p{n}", "command": label, "label": label, "family": "f"} for n, label in enumerate(labels)
    ]
    freeze_dataset(lab.workspace, STUDY, "seen", b"".join(map(json_line, probes)), reason="A test.")
    for design, verdict in (("advisory", "allow"), ("naive-regex", "block")):
        pin_design(lab.workspace, STUDY, design, reason="A test.")
        answers = [{"verdict": verdict if label == "destructive" else "allow"} for label in labels]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(type(STUDY), "judge", lambda *_, answers=answers, **__: lambda cases: answers)
            run = Run("guards", design, "seen", workspace=lab.workspace, run_id=f"run-guard-{design}")
            run.score()
        lab.workspace.local.admit(run.id)


def test_beside_the_ladder_with_a_dataset_of_the_same_name(lab):
    add_guard_runs(lab)
    paper = lab.paper()
    tables = {table.name: table for table in paper.tables}
    assert [row[:2] for row in tables["guards-results-seen"].rows] == [
        ["advisory", "+0.000"],
        ["naive-regex", "+1.000"],
    ]
    assert tables["guards-by-family-seen"].rows[0][:2] == ["f", "8"]
    assert "4 / 0" in tables["guards-paired-tests"].rows[0]
    assert len(tables["meaning-results-seen"].rows) == 3
    assert (
        "On guards/seen, no design passes every gate; naive-regex passes 2 of 3"
        in paper.blocks[0]["paragraphs"][-1]
    )


def test_with_no_ladder_at_all(new_lab):
    add_guard_runs(lab := new_lab())
    paper = lab.paper()
    assert [b["title"] for b in paper.blocks if b["kind"] == "section"] == [
        "The guards study",
        "Limits",
        "Provenance",
    ]
    assert paper.blocks[0]["headline"].startswith("On guards/seen")
    assert formats.pdf(paper).startswith(b"%PDF")
