"""A user's file as bytes or text, within a stated limit."""

import json
from pathlib import Path

from harness.errors import InputError

MAX_BYTES = 100_000_000


def within_limit(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than {MAX_BYTES // 10**6} MB, which is the limit. Split it.")


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    within_limit(len(data), path)
    return data


def read_text(path: Path, *, encoding: str | None = None) -> str:
    """UTF-8, or the Unicode form that a byte order mark names. Every line ends in a line feed."""
    data = read_bytes(path)
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Windows usually saves cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not {error.encoding} text. Save it as UTF-8, or name its "
            "encoding, such as --encoding cp1252."
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
