"""The local folder of a model, downloaded on first use."""

from functools import cache
from pathlib import Path

from harness.errors import RefusedError, UnavailableError
from harness.models.hub import cached_snapshot, download
from harness.models.refs import ModelRef, folder_digest


@cache
def fetch(model: ModelRef) -> Path:
    """The folder that holds exactly this revision."""
    if not model.is_local:
        return cached_snapshot(model.name, model.revision) or download(model.name, model.revision)
    folder = Path(model.name)
    if not folder.is_dir():
        raise UnavailableError(f"The model folder {folder} does not exist; it may have been moved.")
    if (actual := folder_digest(folder)) != model.revision:
        raise RefusedError(f"The model in {folder} has changed: expected {model.revision}, found {actual}.")
    return folder
