"""Ending a program that we started, with all that it started."""

import subprocess
from contextlib import suppress


def end(process: subprocess.Popen[bytes]) -> None:
    import psutil

    if process.poll() is None:
        parent = psutil.Process(process.pid)
        for member in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
