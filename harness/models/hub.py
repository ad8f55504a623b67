"""Everything that touches the Hugging Face hub or its cache."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from harness.errors import InputError, UnavailableError

log = logging.getLogger("harness")

# Weights, configuration and tokenizer. Never pickles or code.
VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
NEEDED = (
    *VOCABULARIES,
    "model*.safetensors",
    "model.safetensors.index.json",
    "*config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    "chat_template.jinja",
)
TIMEOUT_SECONDS = 15


def is_needed(filename: str) -> bool:
    return "/" not in filename and any(fnmatchcase(filename, pattern) for pattern in NEEDED)


def _client() -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants

    # The variable is read once, and another library may have imported the client before us.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn the client's failures into one sentence."""
    from huggingface_hub import errors

    try:
        yield
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise InputError(f"{name!r} is neither a folder nor a model that the hub offers you.") from error
    except Exception as error:  # The client's transport errors share no base class.
        raise UnavailableError(
            f"{name} is not on this machine and could not be downloaded ({type(error).__name__}): "
            "connect to the network once, or give a local folder instead."
        ) from error


def cached_snapshot(name: str, revision: str) -> Path | None:
    """The folder of a complete earlier download, ours or another program's. Makes no network call."""
    root = Path(_client().constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    folder = root / "snapshots" / revision
    index = folder / "model.safetensors.index.json"
    shards = (
        json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ["model.safetensors"]
    )
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in VOCABULARIES)
    complete = has_tokenizer and all((folder / file).is_file() for file in {"config.json", *shards})
    return folder if complete else None


def describe(name: str) -> tuple[str, str]:
    """The current commit and the licence of a hub model."""
    hub = _client()
    with _explained(name):
        info = hub.model_info(name, timeout=TIMEOUT_SECONDS)
    return info.sha, str((info.card_data or {}).get("license") or "unknown")


def download(name: str, revision: str) -> Path:
    """Announce the size, then fetch the needed files, with progress on standard error."""
    from tqdm import tqdm

    def bar(file: str) -> Any:
        """The client's own bar is not drawn from inside a notebook's kernel."""
        return partial(tqdm, disable=file not in weights, ncols=88, mininterval=1)

    hub = _client()
    with _explained(name):
        info = hub.model_info(name, revision=revision, timeout=TIMEOUT_SECONDS)
    needed = [file.rfilename for file in info.siblings if is_needed(file.rfilename)]
    weights = sorted(file for file in needed if ".safetensors" in file)
    if not weights:
        raise InputError(f"{name} has no safetensors weights; no other format is loaded.")
    with _explained(name):
        urls = [hub.hf_hub_url(name, file, revision=revision) for file in weights]
        size = sum(hub.get_hf_file_metadata(url, timeout=TIMEOUT_SECONDS).size or 0 for url in urls)
        log.info("Downloading %s (%.0f MB), once.", name, size / 1e6)
        # Weights come last, so that an interrupted download never looks complete.
        for file in [file for file in needed if file not in weights] + weights:
            path = hub.hf_hub_download(name, file, revision=revision, tqdm_class=bar(file))
    return Path(path).parent
