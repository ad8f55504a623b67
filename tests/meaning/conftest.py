import tomllib
from pathlib import Path

import pytest

from harness.meaning.settings import Settings
from harness.meaning.verifier import Verifier
from harness.models.cache import Cache
from harness.models.refs import model_ref

ROOT = Path(__file__).parents[2]


def _resolved(name):
    design = tomllib.loads((ROOT / "experiments" / "designs" / f"{name}.toml").read_text("utf-8"))
    return (_resolved(design["parent"]) if "parent" in design else {}) | design["settings"]


@pytest.fixture(scope="session")
def rung(tmp_path_factory):
    """Builds a rung's verifier on the small NLI model. All of them share one fresh cache."""
    cache = Cache(tmp_path_factory.mktemp("meaning") / "cache.sqlite")

    def build(name, **changes):
        small = {"nli": model_ref("cross-encoder/nli-deberta-v3-small")}
        settings = Settings(**_resolved(name) | small | changes)
        files = {key: (ROOT / path).read_bytes() for key, path in settings.files().items()}
        return Verifier(settings, files, cache=cache)

    return build


@pytest.fixture(scope="session")
def checker(rung):
    return rung("C3").checker
