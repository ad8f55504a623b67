"""HANS, PAWS and SummEdits, from their makers' files to our cases. Their text is never committed."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.data.cases import Case
from harness.errors import InputError, UnavailableError
from harness.trust.digests import sha256

SAMPLE_SIZE = 1600


def _untokenised(text: str) -> str:
    """Both sets put a space before punctuation, which no user's text has."""
    return re.sub(r" +([.,;:!?)]|'s\b)", r"\1", " ".join(text.split())).replace("( ", "(")


def _hans(row: Mapping[str, Any]) -> Case:
    if "pairID" in row:  # The makers' columns. Otherwise the row is in our case format already.
        label = {"entailment": "kept", "non-entailment": "broken"}[row["gold_label"]]
        texts = {"reference": row["sentence1"], "rewrite": row["sentence2"]}
        row = {"id": f"hans-{row['pairID']}", "label": label, "heuristic": row["heuristic"], **texts}
    return Case(
        id=row["id"],
        reference=_untokenised(row["reference"]),
        rewrite=_untokenised(row["rewrite"]),
        label=row["label"],
        relation="supported",
        domain=row["heuristic"],
    )


def _paws(row: Mapping[str, Any]) -> Case:
    return Case.model_validate(
        {
            "id": f"paws-{row['id']}",
            "reference": _untokenised(row["sentence1"]),
            "rewrite": _untokenised(row["sentence2"]),
            "label": {"1": "kept", "0": "broken"}[str(row["label"])],
        }
    )


def _summedits(row: Mapping[str, Any]) -> Case:
    domain = Path(row["file"]).stem.removeprefix("summedits_")
    return Case.model_validate(
        {
            "id": f"summedits-{domain}-{row['id']}",
            "reference": row["doc"],
            "rewrite": row["summary"],
            "label": {1: "kept", 0: "broken"}[row["label"]],
            "relation": "supported",
            "domain": domain,
        }
    )


@dataclass(frozen=True)
class Importer:
    """With `files`, the data is those files in one folder, and `url` is the folder's."""

    url: str
    convert: Callable[[Mapping[str, Any]], Case]
    files: tuple[str, ...] = ()

    def read(self, path: Path | None) -> list[Case]:
        """Every case in the makers' file or folder: the one at `path`, or else a download."""
        if self.files:
            parts = ((Importer(f"{self.url}/{name}", self.convert), name) for name in self.files)
            return [case for part, name in parts for case in part.read(path and path / name)]
        if path and not path.is_file():
            raise InputError(f"{path} is not a file. It should be a copy of {self.url}.")
        name, data = (path.name, path.read_bytes()) if path else (self.url, self._download())
        try:
            return [self.convert({**row, "file": name}) for row in _rows(name, data)]
        except (KeyError, ValueError, AttributeError, TypeError) as error:
            raise InputError(f"{name} is not in the form of {self.url} ({error!r}).") from None

    def _download(self) -> bytes:
        import httpx

        try:
            return httpx.get(self.url, follow_redirects=True, timeout=60).raise_for_status().content
        except httpx.HTTPError as error:
            raise UnavailableError(
                f"Could not download {self.url} ({error}); give the path of a copy."
            ) from None


IMPORTERS = {
    "hans": Importer(
        "https://raw.githubusercontent.com/tommccoy1/hans/master/heuristics_evaluation_set.txt", _hans
    ),
    "paws": Importer(
        "https://huggingface.co/datasets/google-research-datasets/paws/resolve/"
        "161ece9501cf0a11f3e48bd356eaa82de46d6a09/labeled_final/validation-00000-of-00001.parquet",
        _paws,
    ),
    "summedits": Importer(
        "https://raw.githubusercontent.com/salesforce/factualNLG/master/data/summedits",
        _summedits,
        ("summedits_ectsum.json", "summedits_scitldr.json"),
    ),
}


def draw_sample(cases: Sequence[Case], *, size: int = SAMPLE_SIZE) -> list[str]:
    """Up to half of `size` from each label, by the digest of the id: no seed to choose."""
    ranked = sorted(cases, key=lambda case: sha256(case.id.encode()))
    halves = (
        [case.id for case in ranked if case.label == label][: size // 2] for label in ("kept", "broken")
    )
    return sorted(case for half in halves for case in half)


def select(cases: Sequence[Case], ids: Sequence[str]) -> list[Case]:
    by_id = {case.id: case for case in cases}
    if missing := [case for case in ids if case not in by_id]:
        raise InputError(f"The file lacks {len(missing)} cases of the frozen sample, such as {missing[0]}.")
    return [by_id[case] for case in ids]


def _rows(name: str, data: bytes) -> Iterable[Mapping[str, Any]]:
    if name.endswith(".parquet"):
        import pyarrow.parquet

        return list(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist())
    if name.endswith(".json"):
        return list(json.loads(data))
    if name.endswith(".jsonl"):
        return map(json.loads, data.splitlines())
    return csv.DictReader(
        io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter="\t", quoting=csv.QUOTE_NONE
    )
