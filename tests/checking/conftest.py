import pytest
from typer.testing import CliRunner

from harness.cli.app import app
from harness.errors import HarnessError
from harness.meaning.study import STUDY
from harness.runs.designs import pin_design
from harness.runs.new_designs import new_design

STEPS = {
    "claims": ("representation", "claims"),
    "proof": ("combination", "proof"),
    "values": ("normalise", True),
    "C3": ("applicability", "parse"),
}


@pytest.fixture(scope="session")
def small_ladder(new_workspace, tmp_path_factory):
    """A workspace whose C3 has the shipped rung's settings, on the small model."""
    workspace, parent = new_workspace(tmp_path_factory.mktemp("checking") / "workspace"), "tiny2"
    for name, change in STEPS.items():
        new_design(workspace, name, parent=parent, hypothesis="A test.", change=change)
        pin_design(workspace, STUDY, name, reason="A test.")
        parent = name
    return workspace


@pytest.fixture
def small(small_ladder, monkeypatch):
    monkeypatch.chdir(small_ladder.root)
    monkeypatch.setattr("harness.runs.checking.DEFAULT_DESIGN", "C3")


@pytest.fixture
def command():
    """Runs a command in this process, where the models are loaded already. Gives its code and output."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)))
        if isinstance(result.exception, HarnessError):
            return result.exception.exit_code, str(result.exception)
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        return result.exit_code, result.stdout

    return run
