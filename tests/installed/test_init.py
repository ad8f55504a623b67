"""`harness init`."""

import os
import subprocess

import pytest

from harness.errors import InputError
from harness.runs.scaffold import scaffold, shipped_files
from harness.runs.workspace import Workspace


def files(root):
    return {file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file()}


@pytest.fixture
def source(workspace, monkeypatch):
    """A small checkout to copy from, with all that gathers in one."""
    for name in (
        "frozen/outside/hans.jsonl",
        "frozen/private.pem",
        "experiments/runs/1/record.json",
        "experiments/mlflow/mlflow.db",
        "notebooks/.ipynb_checkpoints/ladder.ipynb",
        "experiments/guards/mine/.hooks/run",
    ):
        (workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.root / name).write_text("x")
    (workspace.root / name).chmod(0o755)
    monkeypatch.setattr(Workspace, "bundled", lambda: workspace)
    return workspace


def test_a_new_workspace_verifies_and_so_does_a_clone_that_would_change_line_endings(cli, tmp_path):
    made, clone = tmp_path / "a {new} folder", tmp_path / "clone"
    assert cli("init", made).returncode == 0
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=true"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"], ["clone", ".", clone]):
        subprocess.run([*git, *command], cwd=made, capture_output=True, check=True)
    done = cli("pins", "verify", cwd=clone)
    assert done.returncode == 0, done.stderr
    assert (
        "ok          meaning/design/C2 " in done.stdout and "not fetched meaning/dataset/hans" in done.stdout
    )
    again = cli("init", made)
    assert again.returncode == 2 and "already" in again.stderr


def test_local_files_stay_behind(source, tmp_path):
    assert scaffold(tmp_path / "new") == {}
    assert files(source.root) - files(tmp_path / "new") == {
        "frozen/outside/hans.jsonl",
        "frozen/private.pem",
        "frozen/.rulings.jsonl.lock",
        "experiments/runs/1/record.json",
        "experiments/mlflow/mlflow.db",
        "notebooks/.ipynb_checkpoints/ladder.ipynb",
    } & files(source.root)
    assert os.access(tmp_path / "new/experiments/guards/mine/.hooks/run", os.X_OK)


@pytest.mark.parametrize("name", ["notebooks/ladder.ipynb", "frozen"])
def test_a_file_in_the_way_stops_it_before_anything_is_written(source, tmp_path, name):
    mine = tmp_path / "new" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(InputError, match="nothing is overwritten"):
        scaffold(tmp_path / "new")
    assert files(tmp_path / "new") == {name} and mine.read_text() == "mine"


def test_a_folders_own_git_files_are_kept_and_what_they_lack_is_named(source, tmp_path):
    (tmp_path / ".gitattributes").write_text("*.png binary\n")
    assert scaffold(tmp_path) == {".gitattributes": ["* -text"]}
    assert (tmp_path / ".gitattributes").read_text() == "*.png binary\n"


def test_an_interrupted_copy_can_be_repeated(source, tmp_path):
    scaffold(tmp_path / "new")
    whole = files(tmp_path / "new")
    for name in shipped_files(source)[-5:]:
        (tmp_path / "new" / name).unlink()
    scaffold(tmp_path / "new")
    assert files(tmp_path / "new") == whole
