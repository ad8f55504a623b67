"""Looking at results: MLflow and JupyterLab."""

import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def sync() -> None:
    """Log to MLflow every recorded run that it lacks."""
    from harness.runs import tracking, training
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    runs = workspace.runs()
    tracking.sync(workspace, runs, cards=training.cards(workspace))
    print(f"MLflow holds all {len(runs)} recorded runs.")


@commands.command()
def ui(port: Annotated[int, typer.Option(min=1, max=65535)] = 5000) -> None:
    """Compare runs in the MLflow UI, on loopback."""
    from harness.runs import tracking, training
    from harness.runs.tracking_store import server_uri
    from harness.runs.ui import comparison_links, serving
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    workspace.run("latest")  # With no runs, this says what to do.
    print("Bringing MLflow up to date with the records...", file=sys.stderr)
    experiments = tracking.sync(workspace, workspace.runs(), cards=training.cards(workspace))

    def print_links(base: str) -> None:
        for title, link in comparison_links(workspace, base, experiments).items():
            print(f"{title}:\n  {link}", flush=True)

    if (server := server_uri()) and server.startswith("http"):
        print_links(server)
        return
    with suppress(KeyboardInterrupt), serving(workspace, port=port) as (address, process):
        print_links(address)
        print("Ctrl-C stops the server.", file=sys.stderr)
        process.wait()


@commands.command()
def lab(port: Annotated[int, typer.Option(min=1, max=65535)] = 8888) -> None:
    """Open the workspace's notebooks in JupyterLab, on loopback."""
    from harness.runs.workspace import Workspace

    options = [
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--ServerApp.root_dir={Workspace.find().root}",
        "--LabApp.default_url=/lab/tree/notebooks/ladder.ipynb",
        # Each of these would reach the network.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    os.execve(sys.executable, [sys.executable, "-m", "jupyterlab", *options], environment)
