"""The package as a user installs it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from harness.runs.scaffold import shipped_files
from harness.runs.workspace import Workspace

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]
LOCAL = ("frozen/outside/hans.jsonl", "frozen/.rulings.jsonl.lock", "experiments/runs/ledger.jsonl")


def run(*command, cwd=None, status=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree as a repository of its own, with local files that must not ship."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *command, cwd=folder)
    for name in LOCAL:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("local")
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    """`build` makes the wheel from the sdist, so this tries both."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, checkout)
    return next(folder.glob("*.whl"))


def install(folder, *what):
    """A new environment that borrows this one's dependencies, but not its editable install."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *what)
    (next(folder.glob("lib/*/site-packages")) / "zz-borrowed.pth").write_text(sysconfig.get_path("purelib"))
    code = "from harness.runs.workspace import Workspace; print(Workspace.bundled().root)"
    return folder / "bin/harness", Path(run(python, "-c", code, cwd=folder).strip())


def test_the_wheel_bundles_what_init_copies_and_nothing_local(checkout, wheel):
    names = zipfile.ZipFile(wheel).namelist()
    bundled = {name.removeprefix("harness/bundled/") for name in names if name.startswith("harness/bundled/")}
    assert bundled == set(shipped_files(Workspace(checkout)))
    assert {"notebooks/report.ipynb", "experiments/designs/C2.toml", "frozen/provenance.toml"} <= bundled
    assert not bundled & set(LOCAL)
    assert all(name.startswith(("harness/", "meaning_harness-")) for name in names)


def test_an_editable_install_uses_the_checkout(checkout, tmp_path):
    _, bundled = install(tmp_path / "venv", "--editable", checkout)
    assert bundled == checkout.resolve()
    assert not list((tmp_path / "venv").rglob("bundled"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_journey(source, checkout, wheel, own_cases, tmp_path):
    harness, bundled = install(tmp_path / "venv", wheel if source == "wheel" else f"git+{checkout.as_uri()}")
    assert bundled.is_relative_to(tmp_path.resolve())
    work, cases = tmp_path / "work", tmp_path / "cases.jsonl"
    cases.write_text("".join(case.model_dump_json(exclude_none=True) + "\n" for case in own_cases))
    run(harness, "init", work)
    run(harness, "pins", "verify", cwd=work)
    run(harness, "freeze", cases, "--name", "own", "--reason", "A test.", cwd=work)
    scored = json.loads(run(harness, "ladder", "--design", "C2", "--dataset", "own", "--json", cwd=work))
    assert scored["n"] == len(own_cases) and scored["run_id"] in run(harness, "runs", cwd=work)
    run(harness, "report", cwd=work)
    assert scored["run_id"] in (work / "reports/report.html").read_text()
    assert (work / "reports/report.pdf").read_bytes().startswith(b"%PDF")
    texts = ("--reference", "The ferry leaves at 9.", "--rewrite", "The ferry leaves at 11.")
    assert json.loads(run(harness, "check", *texts, "--json", cwd=tmp_path, status=1))["verdict"] == "reject"
