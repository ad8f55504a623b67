"""Cases from a user's file."""

from pathlib import Path

from harness.data.cases import Case


def read_cases(path: Path) -> list[Case]:
    return [Case.model_validate_json(line) for line in path.read_bytes().splitlines() if line.strip()]
