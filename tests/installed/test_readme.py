"""The README's commands, run for real."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text("utf-8")


def command(start):
    return shlex.split(re.search(rf"^{start} .*$", README, re.MULTILINE)[0], comments=True)


def test_check_prints_what_the_readme_shows(cli, tmp_path):
    done = cli(*command("harness check")[1:], cwd=tmp_path)
    assert done.returncode == 1
    assert f"```text\n{done.stdout}```" in README


def test_the_shipped_seal_verifies(cli):
    done = cli(*command("harness verify")[1:], cwd=ROOT)
    assert done.returncode == 0
    assert done.stdout.startswith("authentic: true\nchecks_passed: true")


@pytest.mark.full
def test_make_ladder_runs_to_its_result(cli, tmp_path):
    """On `smoke`, and in the environment that is set up already."""
    assert cli("init", tmp_path / "new").returncode == 0
    options = [
        "--file",
        ROOT / "Makefile",
        "READY=ready",
        "--old-file=ready",
        f"BIN={Path(sys.executable).parent}",
    ]
    arguments = [*command("make ladder"), "DATASET=smoke", *options]
    done = subprocess.run(arguments, cwd=tmp_path / "new", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "C2 on smoke, 60 cases" in done.stdout
