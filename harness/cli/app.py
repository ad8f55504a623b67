"""The command tree, and the one place where errors become messages and exit codes."""

import atexit
import gc
import os
import signal
import sys

import typer

from harness.cli import (
    checking,
    conform,
    datasets,
    designs,
    generation,
    guards,
    init,
    ladder,
    pins,
    reports,
    rulings,
    seals,
    stability,
    training,
    viewing,
)
from harness.errors import HarnessError
from harness.notices import show_notices

app = typer.Typer(
    help="Did this rewrite keep the facts, and how sure may I be?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(init.commands)
app.add_typer(ladder.commands)
app.add_typer(reports.commands)
app.add_typer(checking.commands)
app.add_typer(designs.commands)
app.add_typer(viewing.commands)
app.add_typer(datasets.commands)
app.add_typer(pins.commands)
app.add_typer(rulings.commands)
app.add_typer(conform.commands)
app.add_typer(seals.commands)
app.add_typer(training.commands)
app.add_typer(stability.commands)
app.add_typer(generation.commands)
app.add_typer(guards.commands)


def run() -> None:
    # Pydantic's search for plugins and the garbage collector would be a quarter of a quick command's time.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    show_notices()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as on Ctrl-C.
    try:
        app(prog_name="harness")
    except HarnessError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
        sys.exit(2)
