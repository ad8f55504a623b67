"""What an expression in a one-liner comes to: a path, a script or the words of a command."""

import posixpath
import re
from collections.abc import Iterator

from harness.guards.calls import quoted
from harness.guards.marks import ON_DISK, SOME, UNKNOWN
from harness.guards.policy import PROGRAMS
from harness.guards.programs.names import Names
from harness.guards.programs.tokens import Tokens, calls, entries, is_string, items, tokenise, until
from harness.guards.state import Shell
from harness.guards.walk import run_apart
from harness.guards.words import unescape

_DEEPEST = 8


class Values:
    def __init__(self, shell: Shell, language: str, tokens: Tokens, argv: list[str], stdin: str) -> None:
        self.shell, self.language, self.tokens, self.argv = shell, language, tokens, argv
        self.names = Names(shell, language, tokens, stdin)

    def turns(self, tokens: Tokens, done: frozenset[str] = frozenset()) -> Iterator[None]:
        """Pause once for each value that the loops and calls give to the names in `tokens`."""
        for name in self.names.reached(tokens):
            if name in self.names.each - done and (parts := entries(whole := self.names[name])):
                for part in parts:
                    self.names[name] = part
                    yield from self.turns(tokens, done | {name})
                self.names[name] = whole
                return
        yield

    def every(self, tokens: Tokens) -> list[str]:
        """All that an expression may be, or hold as a list."""
        return [value for _ in self.turns(tokens) for value in self.words(tokens)]

    def words(self, tokens: Tokens, depth: int = 0) -> list[str]:
        """The entries of lists that are joined, spread or nested, and both sides of a choice."""
        if depth >= _DEEPEST:
            return [UNKNOWN]
        tokens = self.names.plain(tokens[tokens[:1] == ["*"] :])
        left, chosen = until(tokens, 0, ("+",)), until(tokens, 0, ("if",))
        parts = entries(tokens)
        if left != tokens and entries(self.names.plain(left)) is not None:
            parts = [left, tokens[len(left) + 1 :]]
        elif chosen != tokens and "else" in tokens:
            parts = [chosen, tokens[tokens.index("else") + 1 :]]
        if parts is None:
            return [self.one(tokens, depth)]
        return [word for part in parts for word in self.words(part, depth + 1)]

    def one(self, tokens: Tokens, depth: int = 0) -> str:
        """Pieces are joined as a path, unless `+` or Perl's dot stands between them."""
        self.shell.step()
        if tokens and is_string(tokens[0]) and (tokens[1:2] == ["%"] or tokens[1:3] == [".", "format"]):
            inner = until(tokens, tokens.index("(") + 1) if "(" in tokens[2:4] else tokens[2:]
            fills = (self.one(item, depth + 1) for item in items(inner))
            return re.sub(
                r"%[\d]*[sd]|\{[\w:]*\}", lambda _: next(fills, UNKNOWN), self.text(tokens[0], depth)
            )
        if tokens[:3] == ["re", ".", "sub"]:
            return self.one([*items(until(tokens, 4)), [], [], []][2], depth + 1)
        if tokens[:1] == ["["] and depth < _DEEPEST and len(parts := entries(tokens) or []) == 1:
            return self.one(parts[0], depth + 1)
        if tokens[-5:-3] == [":", ":"]:  # A slice with a step.
            return UNKNOWN
        usual = "" if self.language.endswith("awk") else "/"
        value, glue, resume = "", usual, 0
        for at, token in enumerate(tokens):
            before, piece = tokens[max(at - 3, 0) : at], None
            if at < resume:
                continue
            if {"environ", "env", "ENV", "$ENV", "getenv"} & set(before) and (
                token.strip("'\"").isupper() or (is_string(token) and before[-1] in "[(")
            ):
                piece = self.shell.value(token.strip("'\""))
            elif is_string(token):
                piece = self.text(token, depth)
                piece = SOME + piece if "rglob" in before and piece != "*" else piece
            elif token in ("argv", "ARGV", "$ARGV", "$argv", "FILENAME"):
                index = until(tokens, at + 2) if tokens[at + 1 : at + 2] == ["["] else []
                piece, resume = self._argument(token, index), at + 2 + len(index) if index else 0
            elif (
                token in self.names
                and (before[-1:] != ["."] or token == "stdin" or self.language in ("perl", "php"))
                and token not in ("fs", "os")
                and not (token == "path" and tokens[at + 1 : at + 3] in ([".", "join"], [".", "resolve"]))
                and depth < _DEEPEST
            ):
                bound = self.names.pop(token)  # A name that leads back to itself is unknown there.
                piece = self.one(bound, depth + 1)
                self.names[token] = bound
            elif token in PROGRAMS["known_places"]:
                piece = self.shell.value(PROGRAMS["known_places"][token])
            elif token in calls("temporary"):
                return self.shell.value("TMPDIR") + "/tmp.XXXXXX"
            elif token == "executable":
                piece = "python"
            elif token in ("parent", "pardir", "parents"):
                level = "".join(tokens[at + 2 : at + 3]) if token == "parents" else "0"
                steps = "/.." * (int(level[:2]) + 1) if level.isdecimal() else ""
                value = self.shell.resolve((value or ".") + steps) if steps else UNKNOWN
            elif token in calls("listing"):
                names = SOME if {"if", "filter", "select"} & set(self.tokens) else "*"
                folder = self.one(items(until(tokens, at + 2) or ["'.'"])[0], depth + 1)
                if token in ("listdir", "readdirSync"):  # These give bare names.
                    return names
                return posixpath.join(value if token == "iterdir" else folder, names)
            elif token in calls("output") and (args := items(until(tokens, at + 2))) and depth < _DEEPEST:
                words = self.words(args[0], depth + 1)
                out = run_apart(self.shell, words[0] if len(words) == 1 else quoted(words))
                piece, resume = out.replace(ON_DISK, UNKNOWN).strip(), at + 2 + len(until(tokens, at + 2))
            elif token in calls("word") and tokens[at + 1 : at + 2] == ["("]:
                piece, resume = "1", at + 2 + len(until(tokens, at + 2))
            elif token == "+" or (token == "." and self.language in ("perl", "php")):
                glue = ""
            elif token.isdigit():
                piece = None if value or before[-1:] == ["["] else token
            elif (
                re.search(rf"[\w{UNKNOWN}]$", token) and token not in calls("transparent") and token != "$ENV"
            ):
                piece = None if "=" in tokens[max(at - 1, 0) : at + 2] else UNKNOWN
            if piece is not None and before[-2:] not in (["require", "("], ["__import__", "("]):
                value, glue = (posixpath.join(value, piece) if glue else value + piece), usual
        self.shell.step(len(value))
        if not value and not any(map(is_string, self.names.reached(tokens))):
            return UNKNOWN
        if "dirname" in tokens:
            return posixpath.dirname(value.removeprefix(UNKNOWN + "/")) or UNKNOWN
        expands = self.language == "R" or {"expanduser", "expand_path", "glob"} & set(tokens)
        return self.shell.value("HOME") + value[1:] if expands and value.startswith("~") else value

    def _argument(self, name: str, index: Tokens) -> str:
        """A whole list of arguments is known by the first of them that is guarded."""
        if len(index) == 1 and index[0].isdigit():
            place = int(index[0]) - name.endswith("argv")  # There, the program's own name comes first.
            return self.argv[place] if 0 <= place < len(self.argv) else UNKNOWN
        guarded = (path for path in self.argv if self.shell.places.deleted(self.shell.resolve(path)))
        return next(guarded, self.argv[0] if self.argv else UNKNOWN)

    def text(self, token: str, depth: int = 0) -> str:
        literal = token.lstrip("rbf")
        width = 3 if literal[:3] in ("'''", '"""') else 1
        text = unescape(literal[width:-width])
        if "f" in token[: -len(literal)]:
            slots = r"\{([^{}]+)\}"
        elif literal[0] != "'" and self.language != "python":
            slots = r"[$#]\{([^{}]+)\}|(\$ENV\{\w+\})"
            slots += r"|(\$(?!HOME\b)\w+)" * (self.language in ("perl", "php"))
        else:
            return re.sub(r"\$HOME|\$\{HOME\}", lambda _: self.shell.value("HOME"), text)
        return re.sub(slots, lambda slot: self.one(tokenise(slot[slot.lastindex or 0]), depth + 1), text)
