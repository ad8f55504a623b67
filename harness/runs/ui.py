"""The MLflow UI, light and on loopback."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from harness.errors import UnavailableError
from harness.runs.tracking_store import database, server_uri, sqlite_uri
from harness.runs.workspace import Workspace

HOST = "127.0.0.1"


def comparison_link(base: str, experiment: str) -> str:
    """Without these options a fresh browser opens on an overview that shows no runs."""
    query = urlencode({"workflowType": "machine_learning", "compareRunsMode": "CHART"})
    return f"{base.rstrip('/')}/#/experiments/{experiment}/runs?{query}"


@contextmanager
def serving(workspace: Workspace, *, port: int) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Yield the address once the server answers, and stop it afterwards."""
    import psutil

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
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    log = store.with_name("server.log")
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=store.parent, env=environment, stdout=output, stderr=output)
    try:
        while not _listening(port):
            if server.poll() is not None:
                raise UnavailableError(
                    f"The MLflow server stopped:\n{log.read_text(errors='replace')[-2000:]}"
                )
            time.sleep(0.2)
        yield f"http://{HOST}:{port}", server
    finally:
        if server.poll() is None:
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                process.terminate()
        server.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
