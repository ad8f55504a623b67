"""The hook's input and output, apart from the command tree so that it starts quickly."""

import sys
from pathlib import Path

from harness.guards.hook import respond


def answer(policy: str | Path | None) -> None:
    print(respond(sys.stdin.buffer.read(), Path(policy) if policy else None), end="")
