"""The verifier on a user's own text."""

import os
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.layout import Columns, Encoding, GivenRelation, Sheet, assignments
from harness.cli.options import Json, NoCache
from harness.errors import InputError

commands = typer.Typer()

EXIT_CODES = {"reject": 1, "abstain": 3, "accept": 0}
DesignName = Annotated[
    str | None, typer.Option("--design", help="A pinned design. Default: the recommended one.")
]


@commands.command()
def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="A table of pairs, or a reference and its rewrite."),
    ] = None,
    reference: Annotated[str | None, typer.Option(help="The original text.")] = None,
    rewrite: Annotated[str | None, typer.Option(help="The text that should keep its facts.")] = None,
    relation: GivenRelation = None,
    contract: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file from `harness contract`.")
    ] = None,
    design: DesignName = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="A .jsonl, .json or .csv file.")] = None,
    as_json: Json = False,
    every: Annotated[bool, typer.Option("--all", help="Also show what was proved.")] = False,
    require_pass: Annotated[
        bool, typer.Option("--require-pass", help="For a table: exit as for its worst verdict.")
    ] = False,
    column: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    no_cache: NoCache = False,
) -> None:
    """Did a rewrite keep the facts? A pair exits 0 on accept, 1 on reject and 3 on abstain."""
    from harness.cli.verdicts import FORMATS, as_json_lines, show
    from harness.data.files import read_text
    from harness.data.reading import Entry, Layout, read_pairs
    from harness.meaning.records import Pair
    from harness.notices import progress_bar
    from harness.runs.checking import Checking
    from harness.trust.files import write_atomically

    files, texts = files or [], [text for text in (reference, rewrite) if text is not None]
    if (len(files), len(texts)) not in ((0, 2), (1, 0), (2, 0)):
        raise InputError("Give --reference and --rewrite, or two text files, or one table of pairs.")
    if out and (out.suffix.lower() not in FORMATS or not out.parent.is_dir()):
        raise InputError(f"--out must end in {', '.join(FORMATS)} and be in a folder that exists: {out}")
    if out and out.exists() and any(map(out.samefile, files)):
        raise InputError(f"--out would overwrite the input, {out}.")
    if table := len(files) == 1:
        layout = Layout(
            columns=assignments("--column", column), relation=relation, sheet=sheet, encoding=encoding
        )
        entries = read_pairs(files[0], layout)
    else:
        first, second = texts or [read_text(file, encoding=encoding) for file in files]
        entries = [Entry("pair-1", first, second, relation or "equivalent")]

    pairs = [Pair(entry.reference, entry.rewrite, entry.relation) for entry in entries]
    checking, results = Checking(design, cache=not no_cache), {}
    stream = zip(entries, checking.check_many(pairs, contract=contract), strict=True)
    with progress_bar(checking.name, len(pairs), unit="pair") if table else nullcontext() as progress:
        for entry, checked in stream:
            results[entry.id] = checked
            if progress is not None:
                progress.update()

    if out:
        write_atomically(out, FORMATS[out.suffix.lower()](results).encode())
    if as_json:
        sys.stdout.write(as_json_lines(results))
    elif not (table and out):
        for name, checked in results.items():
            if every or not (table and checked):
                show(checked, name=name if table else None, every=every)
    counts: Counter[str] = Counter(checked.verdict for checked in results.values())
    if table:
        summary = ", ".join(f"{counts[verdict]} {verdict}" for verdict in reversed(EXIT_CODES))
        print(f"{len(results)} checked: {summary}.", file=sys.stderr if as_json else sys.stdout)
    if require_pass or not table:
        raise typer.Exit(next(code for verdict, code in EXIT_CODES.items() if verdict in counts))


@commands.command()
def contract(
    text: Annotated[str | None, typer.Argument(help="The reference.")] = None,
    file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A text file that holds the reference.")
    ] = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="A new file. Default: print it.")] = None,
    design: DesignName = None,
    encoding: Encoding = None,
    no_cache: NoCache = False,
) -> None:
    """Write the locked facts of a reference as a file to edit."""
    from harness.data.files import read_text
    from harness.runs.checking import Checking

    if (text is None) == (file is None):
        raise InputError("Give the reference as text, or with --file.")
    if text and os.path.isfile(text):  # noqa: PTH113  Unlike Path.is_file, this takes text of any length.
        raise InputError(f"That is the name of a file. For its contents: harness contract --file {text}")
    if out and out.exists():
        raise InputError(f"{out} exists, and may hold your edits. Remove it, or choose another name.")
    reference = read_text(file, encoding=encoding) if file else text
    drafted = Checking(design, cache=not no_cache).draft(reference or "").encode()
    if out:
        out.write_bytes(drafted)
        print(f"Wrote {out}. Edit it, then give it to `harness check` as --contract.")
    else:
        sys.stdout.buffer.write(drafted)  # TOML is UTF-8, whatever the terminal is.
