import tomllib
from pathlib import Path

import pytest

from harness.meaning.settings import Settings
from harness.meaning.verifier import Verifier
from harness.models.cache import Cache
from harness.models.refs import model_ref

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Rung C3 on the small model, with any further settings."""
    cache = Cache(tmp_path_factory.mktemp("documents") / "cache.sqlite")
    settings = {}
    for name in ("N", "A", "C", "C2", "C2v2", "C3"):
        settings |= tomllib.loads((ROOT / f"experiments/designs/{name}.toml").read_text("utf-8"))["settings"]
    settings["nli"] = model_ref("cross-encoder/nli-deberta-v3-small")

    def verifier(**changes):
        chosen = Settings(**settings | changes)
        return Verifier(
            chosen, {key: (ROOT / path).read_bytes() for key, path in chosen.files().items()}, cache=cache
        )

    return verifier


@pytest.fixture(scope="session")
def verifier(build):
    return build(documents={})
