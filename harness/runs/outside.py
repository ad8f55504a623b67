"""Samples of other people's data. The ids and the digest are committed; each user fetches the text."""

from pathlib import Path

from harness.data.cases import canonical
from harness.data.importers import IMPORTERS, draw_sample, select
from harness.errors import InputError, RefusedError
from harness.runs.datasets import FOLDER, dataset_key
from harness.runs.studies import study_named
from harness.runs.workspace import Workspace
from harness.trust.digests import sha256
from harness.trust.files import write_atomically
from harness.trust.rulings import Pin


def fetch(workspace: Workspace, name: str, source: Path | None = None) -> Pin:
    """Rebuild a sample from the makers' file and hold it to its pin. With no pin yet, draw and pin it."""
    if name not in IMPORTERS:
        raise InputError(f"There is no importer for {name!r}. There are: {', '.join(IMPORTERS)}")
    pins, cases = workspace.pins, IMPORTERS[name].read(source)
    key, ids_key = dataset_key(study_named("meaning"), name), f"meaning/sample/{name}"
    reason = f"A sample of {name.upper()}, half kept and half broken, drawn by the digest of each id."
    if ids_key not in pins.pins:
        ids = "".join(f"{case}\n" for case in draw_sample(cases))
        pins.freeze(ids_key, f"{FOLDER}/meaning/{name}.ids", ids.encode(), reason=reason)
    data = canonical(select(cases, pins.read(ids_key).decode().split()))
    if key not in pins.pins:
        return pins.freeze(key, f"frozen/outside/{name}.jsonl", data, reason=reason, outside=True)
    pin = pins.pins[key]
    if (found := sha256(data)) != pin.sha256:
        raise RefusedError(
            f"The sample in {source or IMPORTERS[name].url} is not the one pinned for {pin.path}.\n"
            f"  pinned {pin.sha256}\n  found  {found}"
        )
    write_atomically(workspace.root / pin.path, data)
    return pin
