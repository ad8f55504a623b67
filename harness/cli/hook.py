"""The hook's input and output, apart from the command tree so that it starts quickly."""

import gc
import signal
import sys
from pathlib import Path

from harness.guards.hook import respond

SECONDS = 10  # The agent would time the hook out and run the command, so the hook asks first.


def answer(policy: str | Path | None) -> None:
    gc.disable()  # The process is over in a moment, and collecting would be a tenth of its time.
    event = sys.stdin.buffer.read()
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(SECONDS)
    print(respond(event, Path(policy) if policy else None), end="")
    gc.freeze()


def _give_up(*_: object) -> None:
    raise TimeoutError(f"no verdict in {SECONDS} seconds")
