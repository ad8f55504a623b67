"""Notices for a person who is waiting, such as the size of a download."""

import logging


def show_notices() -> None:
    """Send them to standard error, unless the program has set up logging of its own."""
    log = logging.getLogger("harness")
    if not log.hasHandlers():
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
        log.propagate = False
