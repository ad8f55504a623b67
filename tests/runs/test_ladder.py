"""The main job through the real command, notebook and MLflow."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest

from harness.runs.tracking import sync
from harness.runs.tracking_store import open_tracker
from harness.runs.ui import comparison_links, serving
from harness.runs.workspace import Workspace


def ladder(design):
    return "ladder", "--design", design, "--dataset", "own"


def tracked(workspace):
    with open_tracker(workspace) as tracker:
        runs = tracker.client.search_runs([tracker.experiment("meaning")])
        return tracker.client, {run.data.tags["harness.run_id"]: run for run in runs}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def rewrite_notebook(workspace, last_cell):
    """Keep the notebook up to its scoring, without figures, and end it with `last_cell`."""
    path = workspace.root / "notebooks/ladder.ipynb"
    notebook = nbformat.read(path, 4)
    start = "from harness.runs.runner import Run\nrun = Run('meaning', design, dataset, run_id=run_id)"
    parameters = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    notebook.cells = [*parameters, *map(nbformat.v4.new_code_cell, (start, last_cell))]
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def climbed(new_workspace, tmp_path_factory, cli):
    """Two ladders, started at once in a new workspace whose path is awkward."""
    workspace = new_workspace(tmp_path_factory.mktemp("climbed") / "a {b} é")
    commands = [(*ladder("all"), "--json"), (*ladder("tiny2"), "--require-pass")]
    with ThreadPoolExecutor() as pool:
        return workspace, *pool.map(lambda command: cli(*command, cwd=workspace.root), commands)


def test_both_ladders_finish_and_print_their_results(climbed, cli):
    workspace, as_json, as_table = climbed
    assert (as_json.returncode, as_table.returncode) == (0, 1), as_json.stderr + as_table.stderr
    results = [json.loads(line) for line in as_json.stdout.splitlines()]
    assert [(r["design"], r["dataset"], r["n"], r["n_broken"]) for r in results] == [
        ("tiny", "own", 12, 6),
        ("tiny2", "own", 12, 6),
    ]
    assert results[0]["gates"]["false_accept_upper"] is False
    assert "too small to pass" in as_table.stderr
    assert "12/12" in as_table.stderr
    for part in ("at most 1%", "FAIL", "published bar", "harness ui"):
        assert part in as_table.stdout
    assert len(workspace.runs()) == 3
    assert cli("pins", "verify", cwd=workspace.root / "notebooks").returncode == 0


def test_a_run_folder_is_whole_and_names_no_machine_or_user(climbed):
    workspace = climbed[0]
    folder = workspace.run("latest").folder
    assert {"ladder.ipynb", "outcomes.jsonl", "record.json", "figures"} <= {f.name for f in folder.iterdir()}
    for file in (workspace.local.ledger, *folder.glob("*.*")):
        for secret in (str(workspace.root.parent), sys.prefix, f'"{getpass.getuser()}"'):
            assert secret not in file.read_text()


def test_mlflow_holds_what_the_record_holds(climbed):
    workspace = climbed[0]
    client, logged = tracked(workspace)
    run = next(run for run in workspace.runs() if run.record.ladder_id and run.record.design == "tiny2")
    found, record = logged[run.id], run.record
    assert len(logged) == 4
    assert found.info.status == "FINISHED"
    assert found.data.metrics["false_accept_upper"] == record.metrics["false_accept_upper"]
    assert found.data.params["setting.literal_checks"] == "true"
    assert found.data.tags["mlflow.parentRunId"] == logged[record.ladder_id].info.run_id
    assert found.data.tags["sha256.design"] == record.config_sha256
    assert (found.data.tags["gate.all"], found.data.tags["model.nli.licence"]) == ("fail", "apache-2.0")
    assert record.dataset_sha256 in [tag.value for tag in found.inputs.dataset_inputs[0].tags]
    artifacts = {artifact.path for artifact in client.list_artifacts(found.info.run_id)}
    assert {"cases.json", "figures", "ladder.ipynb"} <= artifacts


def test_a_moved_workspace_rebuilds_its_store_once(climbed, tmp_path):
    moved = Workspace(shutil.copytree(climbed[0].root, tmp_path / "moved"))
    for _ in range(2):
        sync(moved, moved.runs())
    client, logged = tracked(moved)
    run = logged[moved.run("latest").id]
    assert len(logged) == 4
    assert run.info.artifact_uri.startswith(moved.root.as_uri())
    assert client.list_artifacts(run.info.run_id)


def test_a_repeated_run_by_hand_loads_no_model_and_records_itself(climbed, tmp_path):
    copy = Workspace(shutil.copytree(climbed[0].root, tmp_path / "copy"))
    script = (
        "import sys; from harness.runs.runner import Run; run = Run('meaning', 'tiny2', 'own'); run.score();"
        "assert not {'torch', 'spacy'} & set(sys.modules); print(run.finish())"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=copy.root, capture_output=True, text=True)
    assert done.stdout.strip() == copy.run("latest").id, done.stderr
    assert done.stdout.strip() in tracked(copy)[1]


def test_a_real_server_is_used_when_named_and_a_dead_one_loses_no_run(climbed, workspace, monkeypatch, cli):
    source = climbed[0]
    sync(workspace, [])
    with serving(workspace, port=free_port()) as (address, _):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        sync(source, source.runs())
        client, logged = tracked(source)
        assert client.list_artifacts(logged[source.run("latest").id].info.run_id)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    rewrite_notebook(workspace, "run.score()")
    done = cli(*ladder("tiny"))
    assert (done.returncode, len(workspace.runs())) == (0, 1)
    assert "harness sync" in done.stderr


@pytest.mark.parametrize(
    ("last_cell", "message"),
    [
        ("run.score(); run.finish(); 1 / 0", "ZeroDivisionError"),
        ("import os; run.score(); os._exit(9)", "kernel of notebooks/ladder.ipynb died"),
        ("import sys; sys.exit(0)", "ended before it had scored"),
    ],
)
def test_a_notebook_that_fails_leaves_no_run(climbed, workspace, cli, last_cell, message):
    rewrite_notebook(workspace, last_cell)
    done = cli(*ladder("tiny"))
    assert done.returncode == 2
    assert message in done.stderr
    assert not list(workspace.local.folder.rglob("*.json*"))


def test_ctrl_c_leaves_no_run(climbed, workspace):
    rewrite_notebook(workspace, "import time; run.score(); open('scored', 'w').close(); time.sleep(100)")
    command = [sys.executable, "-m", "harness", *ladder("tiny")]
    # As from a terminal: a test run in the background would hand down "ignore Ctrl-C".
    terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **terminal) as process:
        while not (workspace.root / "scored").exists():
            assert process.poll() is None
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Traceback" not in errors, errors
    assert not list(workspace.local.folder.rglob("*.json*"))


def test_no_network_and_no_model_gives_one_sentence(workspace, cli, tmp_path):
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    done = cli(*ladder("tiny"), "--no-cache", env=os.environ | offline)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert "nli-deberta-v3-small is not on this machine" in done.stderr.splitlines()[-1]


@pytest.mark.full
def test_the_link_opens_on_a_comparison_of_the_rungs(climbed):
    from playwright.sync_api import expect, sync_playwright

    workspace = climbed[0]
    experiments = sync(workspace, workspace.runs())
    with serving(workspace, port=free_port()) as (address, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(comparison_links(workspace, address, experiments)["meaning on own"])
        for text in ("tiny on own", "tiny2 on own", "gated/false_accept_upper"):
            expect(page.get_by_text(text).first).to_be_visible(timeout=60_000)
    assert not [url for url in requests if url.startswith("http") and not url.startswith(address)]
