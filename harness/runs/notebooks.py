"""Executing a workspace's notebook with papermill, in this very environment."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

import nbformat
import papermill
from ipykernel.kernelspec import write_kernel_spec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from harness import errors
from harness.runs.workspace import Workspace


class QuietKernelManager(AsyncKernelManager):
    """What cells print arrives as messages. The process's own streams carry only its death throes."""

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options | {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL})


def execute_notebook(workspace: Workspace, name: str, parameters: Mapping[str, Any]) -> bytes:
    """Run `notebooks/NAME.ipynb` and return the executed copy. Its standard error reaches ours."""
    source = f"notebooks/{name}.ipynb"
    if not (workspace.root / source).is_file():
        raise errors.InputError(f"{source} is missing from the workspace.")
    # papermill reads braces in a path as a template, so it is given a relative one.
    with chdir(workspace.root), tempfile.TemporaryDirectory() as scratch:
        # On an unknown parameter papermill only warns, and would run the notebook on its defaults.
        if unknown := parameters.keys() - papermill.inspect_notebook(source).keys():
            raise errors.InputError(f"The `parameters` cell of {source} lacks {', '.join(sorted(unknown))}.")
        _register_kernel(Path(scratch))
        try:
            notebook = papermill.execute_notebook(
                source,
                None,
                parameters=dict(parameters),
                kernel_name="harness",
                language="python",
                progress_bar=False,
                kernel_manager_class=QuietKernelManager,
                stderr_file=sys.stderr,
                config=Config({"KernelManager": {"transport_encryption": "auto"}}),
            )
        except papermill.PapermillExecutionError as error:
            raise _as_ours(error, source) from None
        except DeadKernelError:
            raise errors.RunError(f"The kernel of {source} died, perhaps for lack of memory.") from None
    for cell in notebook.cells:  # Progress and warnings are not results, and may name this machine's paths.
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    notebook.metadata.kernelspec.name = "python3"
    return str(nbformat.writes(notebook)).encode()


def _register_kernel(folder: Path) -> None:
    """A kernel named `python3` could belong to another environment."""
    write_kernel_spec(folder / "kernels" / "harness")
    os.environ["JUPYTER_PATH"] = str(folder)


def _as_ours(error: Any, source: str) -> BaseException:
    """Raise here what the kernel raised there."""
    if error.ename == "KeyboardInterrupt":
        return KeyboardInterrupt()
    if isinstance(kind := getattr(errors, error.ename, None), type):
        return kind(error.evalue)
    trace = "\n".join(error.traceback)
    return errors.RunError(
        f"Cell {error.exec_count} of {source} failed: {error.ename}: {error.evalue}\n{trace}"
    )
