"""Running designs through their study's notebook, as `harness ladder` does."""

import shutil
from collections.abc import Iterator, Sequence

from harness.errors import RunError
from harness.runs.inputs import checked_inputs
from harness.runs.store import StoredRun
from harness.runs.workspace import Workspace
from harness.study import Study
from harness.trust import ledger


def launch(
    workspace: Workspace, study: Study, designs: Sequence[str], dataset: str, *, cache: bool = True
) -> Iterator[StoredRun]:
    """Yield each run as it finishes. Every pin is checked before the first one starts."""
    for design in designs:
        checked_inputs(workspace, study, design, dataset)
    workspace.runs()  # A broken ledger is refused now, not after the work.

    from harness.runs.notebooks import execute_notebook
    from harness.runs.runner import new_id
    from harness.runs.tracking import track

    ladder_id = new_id() if len(designs) > 1 else None
    for design in designs:
        run_id = new_id()
        folder = workspace.local.unfinished(run_id)
        parameters = {"design": design, "dataset": dataset, "cache": cache}
        try:
            notebook = execute_notebook(
                workspace, study.notebook, parameters | {"run_id": run_id, "ladder_id": ladder_id}
            )
            if not (folder / ledger.RECORD).exists():
                raise RunError(f"notebooks/{study.notebook}.ipynb ended before it had scored {design}.")
            (folder / f"{study.notebook}.ipynb").write_bytes(notebook)
            run = workspace.local.admit(run_id)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        track(workspace, [run])
        yield run
