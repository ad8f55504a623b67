import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tomli_w

from harness.data.cases import Case, canonical
from harness.meaning.study import STUDY
from harness.models.cache import cache_dir
from harness.models.refs import model_ref
from harness.runs.datasets import freeze_dataset
from harness.runs.designs import pin_design
from harness.runs.workspace import Workspace

ROOT = Path(__file__).parents[1]

# Each reference has a kept rewrite and a broken one.
OWN = [
    ("The ferry leaves at 9.", "At 9 the ferry departs.", "At 11 the ferry departs.", "value"),
    ("Mira paid Tom.", "Tom was paid by Mira.", "Mira was paid by Tom.", "role"),
    ("Guests must sign in.", "Guests have to sign in.", "Guests may sign in.", "modality"),
    ("The shop is not open today.", "Today the shop is closed.", "Today the shop is open.", "polarity"),
    ("All rooms have a desk.", "Every room has a desk.", "Some rooms have a desk.", "scope"),
    ("Send the form to Oduya.", "Send Oduya the form.", "Send Odell the form.", "entity"),
]


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests start with an empty inference cache, and share the machine's downloads."""
    parsers, folder = cache_dir() / "parsers", tmp_path_factory.mktemp("cache")
    parsers.mkdir(parents=True, exist_ok=True)
    (folder / "parsers").symlink_to(parsers)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_CACHE_DIR", str(folder))
        for name in ("MLFLOW_TRACKING_URI", "RAY_ADDRESS", "MAKELEVEL"):
            patch.delenv(name, raising=False)
        yield folder


@pytest.fixture(scope="session")
def own_cases():
    return [
        Case(id=f"own-{n}-{label}", reference=reference, rewrite=rewrite, label=label, domain="own", **extra)
        for n, (reference, kept, broken, dimension) in enumerate(OWN)
        for label, rewrite, extra in (("kept", kept, {}), ("broken", broken, {"dimension": dimension}))
    ]


@pytest.fixture(scope="session")
def new_workspace(own_cases):
    """Makes a workspace with the dataset `own`, and the designs `tiny` and `tiny2` on the small model."""

    def make(root):
        for folder in ("notebooks", "frozen/lexicons"):
            shutil.copytree(ROOT / folder, root / folder)
        workspace, designs = Workspace(root), root / STUDY.design_folder
        protocol = "frozen/protocols/meaning.json"
        workspace.pins.freeze("meaning/protocol", protocol, (ROOT / protocol).read_bytes(), reason="A test.")
        freeze_dataset(workspace, STUDY, "own", canonical(own_cases), reason="A test.")
        settings = tomllib.loads((ROOT / "experiments/designs/N.toml").read_text())["settings"]
        small = {"nli": model_ref("cross-encoder/nli-deberta-v3-small").model_dump()}
        files = {
            "tiny": {"hypothesis": "A baseline.", "settings": settings | small},
            "tiny2": {"parent": "tiny", "hypothesis": "Checks help.", "settings": {"literal_checks": True}},
        }
        designs.mkdir(parents=True)
        for name, file in files.items():
            (designs / f"{name}.toml").write_text(tomli_w.dumps(file))
            pin_design(workspace, STUDY, name, reason="A test.")
        return workspace

    return make


@pytest.fixture
def workspace(new_workspace, tmp_path, monkeypatch):
    """A new workspace, which is also the current folder."""
    workspace = new_workspace(tmp_path / "workspace")
    monkeypatch.chdir(workspace.root)
    return workspace


@pytest.fixture(scope="session")
def cli():
    """Runs the real command."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "harness", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
