"""The manual's links lead somewhere, and its commands exist. No command is run."""

import re
import shlex
import subprocess
from collections import Counter
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from harness.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MAKEFILE = (ROOT / "Makefile").read_text(encoding="utf-8")
HARNESS = typer.main.get_command(app)
ASSIGNMENT = re.compile(r"[A-Z_]+=")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    """Blocks, each followed by its inline parts."""
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page):
    """As GitHub makes them: a repeated heading gets a number."""
    found, seen = tokens(page), Counter()
    for index, token in enumerate(found):
        if token.type == "heading_open":
            title = "".join(part.content for part in found[index + 1].children)
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    for link in filter(None, (token.attrGet("href") or token.attrGet("src") for token in tokens(page))):
        scheme, _, path, _, anchor = map(unquote, urlsplit(link))
        target = page.parent / path if path else page
        if scheme:
            continue
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            yield link


def shell_lines(page):
    """Of a console block, only the lines with a prompt: the others are output."""
    for token in tokens(page):
        if token.type in ("fence", "code_block") and token.info in ("", "sh", "bash", "shell", "console"):
            for line in token.content.replace("\\\n", " ").splitlines():
                if token.info != "console" or line.startswith("$ "):
                    yield line.removeprefix("$ ")


def calls(line):
    """The words of each call of `harness` or `make` in a line of shell. Brackets mark optional words."""
    if not re.search(r"\b(harness|make) ", line):
        return
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = list(lexer)
    words = words[: words.index("#")] if "#" in words else words
    for _, part in groupby(words, key=lambda word: set(word) <= set(lexer.punctuation_chars)):
        call = [word.strip("[]") for word in part]
        while call and ASSIGNMENT.match(call[0]):
            del call[0]
        if call and call[0] in ("harness", ".venv/bin/harness", "make"):
            yield [Path(call[0]).name, *call[1:]]


def harness_faults(words):
    """Typer's own parser reads the words. It converts no value, so the files need not exist."""
    command = HARNESS
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    try:
        given, extra, _ = command.make_parser(typer.Context(command)).parse_args(list(words))
    except typer.TyperException as error:
        return [error.format_message()]
    needed = [] if given.get("help") else [param for param in command.params if param.required]
    missing = [f"{param.opts[0]} is missing" for param in needed if not given.get(param.name)]
    return [f"{extra[0]} is no command or argument"] if extra else missing


def make_faults(words):
    """A dry run shows the `harness` command behind a target, so what ARGS holds is checked too."""
    names = [word.partition("=")[0] for word in words if ASSIGNMENT.match(word)]
    unused = [f"{name} is no variable of the Makefile" for name in names if f"$({name})" not in MAKEFILE]
    targets = [word for word in words if not ASSIGNMENT.match(word)]
    if unknown := [target for target in targets if f"\n{target}:" not in MAKEFILE]:
        return [f"{unknown[0]} is no target"]
    recipe = subprocess.check_output(["make", "--dry-run", *words], cwd=ROOT, text=True).splitlines()
    return unused + [fault for line in recipe if line.startswith(".venv/") for fault in faults(line)]


def faults(line):
    checks = {"harness": harness_faults, "make": make_faults}
    return [fault for program, *words in calls(line) for fault in checks[program](words)]


@every_page
def test_links_and_anchors_resolve(page):
    assert list(broken_links(page)) == []


@every_page
def test_commands_exist(page):
    assert {line: found for line in shell_lines(page) if (found := faults(line))} == {}


def test_the_tutorials_commands_are_found():
    found = {tuple(call[:2]) for line in shell_lines(ROOT / "docs/tutorial.md") for call in calls(line)}
    assert found >= {("make", "ladder"), ("harness", "init"), ("harness", "check"), ("harness", "verify")}


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `run` step, again\n\n```\n# Comment\n```\n")
    good = ["other.md", "other.md#the-run-step-again", "#top", "#top-1", "https://example.org/absent"]
    bad = ["absent.md", "other.md#comment", "#top-2"]
    page = tmp_path / "page.md"
    links = "".join(f"| [a link]({link}) |\n" for link in good + bad)
    page.write_text(f"# Top\n\n## Top\n\n| links |\n|---|\n{links}\n![a figure](absent.svg)\n")
    assert list(broken_links(page)) == [*bad, "absent.svg"]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("harness climb", "climb is no command"),
        ("harness pins check", "check is no command"),
        ("cd work && harness ladder --design C2 --fast  # A comment.", "--fast"),
        ("RAY_ADDRESS=head:6379 harness ladder", "--design is missing"),
        ("harness runs [--design NAME] [--csv]", "--csv"),
        ("harness compare A B C > out.txt", "C is no command or argument"),
        ("make climb", "climb is no target"),
        ("make ladder RUNG=C2", "RUNG is no variable"),
        ('make ui ARGS="--host 127.0.0.1"', "--host"),
    ],
)
def test_a_wrong_command_is_found(line, fault):
    [found] = faults(line)
    assert fault in found
