"""Notices for a person who is waiting, such as the size of a download."""

import logging
from typing import Any


def show_notices() -> None:
    """Send them to standard error, unless the program has set up logging of its own."""
    log = logging.getLogger("harness")
    if not log.hasHandlers():
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
        log.propagate = False


def progress_bar(title: str, total: int, *, unit: str, initial: int = 0) -> Any:
    """Plain text on standard error, which reads the same in a terminal and through a notebook's kernel."""
    from tqdm import tqdm

    return tqdm(desc=title, total=total, unit=unit, initial=initial, ncols=88, mininterval=1, smoothing=0.05)
