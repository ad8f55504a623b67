"""The MLflow UI, light and on loopback."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import quote, urlencode

from harness.errors import UnavailableError
from harness.runs.tracking_store import database, server_uri, sqlite_uri
from harness.runs.workspace import Workspace
from harness.trust.processes import end

HOST = "127.0.0.1"
_UNNEEDED = ("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "MLFLOW_ENABLE_AI_GATEWAY")


def comparison_links(workspace: Workspace, base: str, experiments: Mapping[str, str]) -> dict[str, str]:
    """A link for each study and dataset that has runs, the user's latest first.

    Without these options a fresh browser opens on an overview that shows no runs, or on parent runs
    whose rungs are folded away.
    """
    links = {}
    published = sorted(workspace.published.runs(), key=lambda run: run.entry.dataset != "holdout")
    for run in (*reversed(workspace.local.runs()), *published):
        study, dataset = run.entry.study, run.entry.dataset
        options = {"workflowType": "machine_learning", "compareRunsMode": "CHART"}
        options |= {"orderByKey": "params.`design`", "orderByAsc": "true"}
        query = urlencode(options | {"searchFilter": f'params.dataset = "{dataset}"'}, quote_via=quote)
        links[f"{study} on {dataset}"] = f"{base.rstrip('/')}/#/experiments/{experiments[study]}/runs?{query}"
    return links


@contextmanager
def serving(workspace: Workspace, *, port: int) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Yield the address once the server answers, and stop it afterwards."""
    if _listening(port):
        raise UnavailableError(f"Port {port} is in use. Choose another: harness ui --port {port + 1}")
    store = database(workspace)
    options = {
        "--backend-store-uri": server_uri() or sqlite_uri(store),
        "--host": HOST,
        "--port": str(port),
        "--workers": "1",
    }
    command = [sys.executable, "-m", "mlflow", "server", *(word for item in options.items() for word in item)]
    environment = os.environ | dict.fromkeys(_UNNEEDED, "false")
    folder = None if server_uri() else store.parent  # A URI of the user's may be relative.
    log = store.with_name("server.log")
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        while not _listening(port):
            if server.poll() is not None:
                raise UnavailableError(
                    f"The MLflow server stopped:\n{log.read_text(errors='replace')[-2000:]}"
                )
            time.sleep(0.2)
        yield f"http://{HOST}:{port}", server
    finally:
        end(server)


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
