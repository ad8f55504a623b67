"""The texts that the generating studies start from."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from harness.errors import InputError
from harness.generation.overlap import words
from harness.trust.digests import json_line
from harness.trust.records import Model, explain

MAX_CHARACTERS = (
    1500  # Twice this still fits the verifier's limit and, with the original, the oracle's window.
)


class Signal(Model):
    id: str = Field(min_length=1)
    text: str = Field(max_length=MAX_CHARACTERS)
    kind: str = "own"

    @field_validator("text")
    @classmethod
    def _has_words(cls, text: str) -> str:
        if not words(text):
            raise ValueError("it has no words")
        return text.strip()


def signal(place: str, **fields: object) -> Signal:
    try:
        return Signal.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{place} is not a valid signal: {explain(error)}") from None


def own_signals(texts: Sequence[str]) -> list[Signal]:
    return [signal(f"Text {n}", id=f"signal-{n}", text=text) for n, text in enumerate(texts, 1)]


def read_signals(path: Path) -> list[Signal]:
    """A .txt file with a signal on each line, or a table with `text`, and maybe `id` and `kind`."""
    from harness.data.files import read_text
    from harness.data.tables import folded, is_blank, read_records

    if path.suffix.lower() == ".txt":
        signals = own_signals([line for line in read_text(path).split("\n") if line.strip()])
    else:
        signals = []
        for number, (place, cells) in enumerate(read_records(path, ["text"]), 1):
            given = {folded(name): str(cell) for name, cell in cells.items() if not is_blank(cell)}
            known = {name: given[name] for name in Signal.model_fields if name in given}
            signals.append(signal(f"{path}, {place},", **{"id": f"signal-{number}"} | known))
    if not signals:
        raise InputError(f"{path} holds no signals.")
    for field in ("id", "text"):  # A text that came twice would narrow every interval.
        value, count = Counter(getattr(each, field) for each in signals).most_common(1)[0]
        if count > 1:
            raise InputError(f"{path} has the {field} {value!r} {count} times.")
    return signals


def canonical(signals: Sequence[Signal]) -> bytes:
    return b"".join(json_line(each.model_dump()) for each in signals)
