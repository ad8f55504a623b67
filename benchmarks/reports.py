"""The time of `harness report` over 20 runs and over 200, each of another design or dataset."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from benchmarks.commands import HARNESS, Scratch
from harness.meaning.study import STUDY
from harness.runs.designs import DesignFile, pin_design, write_design
from harness.runs.runner import Run, new_id
from harness.runs.workspace import Workspace

DATASETS = ("holdout-1", "holdout-2", "holdout-3", "smoke")
PLUGIN = """def check(reference, rewrite, relation):
    return "accept" if len(reference + rewrite) % {} else "reject"
"""


def main(argv: Sequence[str] = ()) -> None:
    print("| runs | seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder))
        workspace, parent = Workspace(scratch.root), "N"
        shutil.rmtree(workspace.published.folder)
        for number in range(1, 51):  # Plug-ins, so that no model runs.
            name = f"plugin{number}"
            (scratch.root / f"{name}.py").write_text(PLUGIN.format(number + 1))
            file = DesignFile(
                parent=parent, hypothesis="A benchmark.", settings={"checker": f"{name}.py:check"}
            )
            write_design(workspace, STUDY, name, file)
            pin_design(workspace, STUDY, name, reason="A benchmark.")
            for dataset in DATASETS:
                with redirect_stderr(StringIO()):
                    run = Run(STUDY.name, name, dataset, workspace=workspace, run_id=new_id())
                    run.score()
                workspace.local.admit(run.id)
            parent = name
            if number in (5, 50):
                print(f"| {4 * number} | {scratch.cost(HARNESS, 'report').seconds:.1f} |", flush=True)
