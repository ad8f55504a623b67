"""Code in another language, read as tokens: the calls that touch files, shells or databases.

One reader serves every language, because paths are built in much the same way in all of them.
"""

import posixpath
import re
from functools import cache

from harness.guards.calls import invoke
from harness.guards.marks import SOME, UNKNOWN
from harness.guards.policy import PROGRAMS, listed
from harness.guards.programs.databases import check_sql
from harness.guards.state import Shell
from harness.guards.walk import run_apart
from harness.guards.words import unescape

_TOKEN = r"""(?sx) [rbf]{0,2}(?: '{3}.*?'{3} | "{3}.*?"{3} | '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*" )
    | `[^`]*` | (?:\#|(?<!\S)//)[^\n]* | \$?\w+ | => | == | \S | \n"""
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
Tokens = list[str]


@cache
def _calls(kind: str) -> frozenset[str]:
    return frozenset(listed(kind, "calls"))


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] in "'\"`"


def _until(tokens: Tokens, start: int, stops: tuple[str, ...]) -> Tokens:
    """From `start` to a stop outside brackets, or to the bracket that closes around them."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in _OPENERS) - (tokens[at] in _CLOSERS)
        if depth < 0 or (depth == 0 and tokens[at] in stops):
            return tokens[start:at]
    return tokens[start:]


def _items(tokens: Tokens) -> list[Tokens]:
    items, at = [], 0
    while at < len(tokens):
        item = _until(tokens, at, (",",))
        items.append([token for token in item if token != "\n"])
        at += len(item) + 1
    return items


class Snippet:
    def __init__(self, shell: Shell, language: str, code: str, argv: list[str]) -> None:
        self.shell, self.language, self.argv = shell, language, argv
        code = re.sub(r"(?:%x|\bqx)[({]([^)}]*)[)}]", r"`\1`", code)
        if language == "perl":
            code = re.sub(r"<([/~][^<>\s]*)>", r"glob('\1')", code)
            code = re.sub(r"\bs([/|#])(?:\\.|[^\\\n])*?\1(?:\\.|[^\\\n])*?\1", "", code)
        code = re.sub(r"""array_map\(\s*['"](\w+)['"]\s*,""", r"\1(", code)
        for name, alias in re.findall(r"\bimport (\w+) as (\w+)", code):
            code = re.sub(rf"(?<![\w.'\"/-]){alias}(?=[.(])", name, code)
        self.tokens = [token for token in re.findall(_TOKEN, code) if not token.startswith(("#", "//"))]
        self.names: dict[str, Tokens] = {}

    def follow(self) -> None:
        tokens = self.tokens
        loops = [at for at, token in enumerate(tokens) if token in ("for", "foreach")]
        for at in reversed(loops):  # A comprehension binds its name after using it.
            self._loop(at)
        for at, token in enumerate(tokens):
            following = tokens[at + 1 : at + 2]
            if following == ["="] and tokens[at - 1] not in ("(", ","):
                self.names[token] = _until(tokens, at + 2, (";", "\n"))
            elif token in ("for", "foreach"):
                self._loop(at)
            elif token in ("each", "forEach", "map"):
                name = next(
                    (word for word in tokens[at + 1 : at + 5] if word.isidentifier() and word != "do"), ""
                )
                self.names[name] = self._receiver(at)
            elif token[0] == "`" and self.language in ("perl", "ruby", "php"):
                run_apart(self.shell, self._text(token))
            elif token == ">" and self.language.endswith("awk") and following and _is_string(following[0]):
                self.shell.write(self._text(following[0]), by="awk", append=tokens[at - 1] == ">")
            elif following == ["("] and token.isidentifier():
                self._call(token, at, _items(_until(tokens, at + 2, ())))
            elif token.isidentifier() and self.language in ("perl", "ruby"):  # Brackets are optional there.
                self._call(token, at, _items(_until(tokens, at + 1, (";", "\n", "or", "if", "for"))))

    def _loop(self, at: int) -> None:
        """Each name that a loop binds stands for all that the loop visits."""
        head = self.tokens[at + 1 : at + 9]
        if not (word := next((token for token in head if token in ("in", "of")), None)):
            return
        items = _until(self.tokens, at + head.index(word) + 2, (":", "\n", "if", "for"))
        for name in filter(str.isidentifier, head[: head.index(word)]):
            self.names[name] = items

    def _call(self, name: str, at: int, args: list[Tokens]) -> None:
        shell, by = self.shell, f"{self.language}'s {name}"
        owner = self.tokens[at - 2] if at > 1 and self.tokens[at - 1] == "." else ""
        given = [token for arg in args for token in arg]
        shell.step(10 * len(given))
        if name in _calls("remove_tree"):
            lists = [a for a in args if a and a[0] != "{"] if self.language == "perl" else args[:1]
            for path in (path for arg in lists or [self._receiver(at)] for path in self._values(arg)):
                shell.delete(path, by=by)
        elif name in _calls("remove"):
            recursive = "recursive" in given
            on_path = name == "unlink" and (not given or "=" in given)
            for path in self._values(self._receiver(at) if on_path else args[0] if args else []):
                if recursive or UNKNOWN not in path:  # Lists and maps have a `remove` too.
                    shell.delete(path, by=by, bulk=recursive)
        elif name in _calls("write_receiver"):
            self._write(self._receiver(at), by)
        elif name in _calls("write") and args and (name != "write" or owner in ("File", "IO", "Bun")):
            self._write(args[0], by)
        elif (name in _calls("copy") or (owner, name) == ("os", "replace")) and len(args) > 1:
            self._write(args[1], by)
        elif name in _calls("open") and args:
            self._open(at, args, by)
        elif name in _calls("permissions") and args:
            shell.reown(self._value(args[-1]), by=by)
        elif name in ("chmod", "chown") and args and "walk" in self.tokens:
            shell.reown(self._value(args[0]), by=by)
        elif name in _calls("drop") or (name == "drop" and not given and owner):
            shell.report("database", f"{by} empties a database")
        elif name == "chdir" and args:
            shell.assign(PWD=shell.resolve(self._value(args[0])))
        elif given:
            if name in _calls("sql"):
                check_sql(shell, self._value(args[0]), by=by)
            if name in _calls("shell") and owner != "/" and (name != "execute" or owner == "os"):
                self._spawn(name, owner, args)

    def _open(self, at: int, args: list[Tokens], by: str) -> None:
        texts = [[self._text(token) for token in arg if _is_string(token)] for arg in args]
        for place, text in ((place, text) for place, found in enumerate(texts) for text in found):
            if re.fullmatch(r"w[bt+]*|r\+b?|rb\+|>", text):
                path = args[-1] if text == ">" else args[0] if place else self._receiver(at)
                self._write(path, by)
            elif re.match(r">\s*[/~]", text):
                self.shell.write(text[1:].strip(), by=by)

    def _write(self, path: Tokens, by: str) -> None:
        for target in self._values(path):
            if not target.startswith(UNKNOWN):  # Nearly every script writes to some computed name.
                self.shell.write(target, by=by)

    def _spawn(self, name: str, owner: str, args: list[Tokens]) -> None:
        positional = [arg for arg in args if arg and arg[1:2] != ["="] and arg[0] != "{" and "=>" not in arg]
        argv = [word for arg in positional for word in self._values(arg)]
        certain = name in _calls("always_shell") or owner in ("subprocess", "os") or "shell" in self.tokens
        if not argv or (argv[0].startswith(UNKNOWN) and not certain):
            return
        if len(argv) > 1:
            invoke(self.shell.fork(), argv)
        elif certain or not re.search(r"[()']", argv[0]):  # SQL, code and prose also go to a `run` or `exec`.
            run_apart(self.shell, argv[0])
        elif name == "exec" and self.language == "python":
            Snippet(self.shell, "python", argv[0], self.argv).follow()

    def _receiver(self, at: int) -> Tokens:
        """The expression before `.name`."""
        start, depth = at - 1, 0
        while start > 0:
            token = self.tokens[start - 1]
            depth += (token in _CLOSERS) - (token in _OPENERS)
            joined = "." in (token, self.tokens[start]) or self.tokens[start] == "("
            if depth < 0 or (depth == 0 and token not in _OPENERS and not (joined and token not in ";\n:=,")):
                break
            start -= 1
        return self.tokens[start : max(at - 1, 0)]

    def _values(self, tokens: Tokens, depth: int = 0) -> list[str]:
        if len(tokens) == 1 and tokens[0] in self.names and depth < 8:
            return self._values(self.names[tokens[0]], depth + 1)
        if tokens[:1] == ["["] or (tokens[:1] == ["("] and len(_items(_until(tokens, 1, ()))) > 1):
            return [self._value(item) for item in _items(_until(tokens, 1, ()))]
        return [self._value(tokens)]

    def _value(self, tokens: Tokens, depth: int = 0) -> str:
        """Pieces are joined as a path, unless `+` or Perl's dot stands between them."""
        self.shell.step()
        if tokens and _is_string(tokens[0]) and (tokens[1:2] == ["%"] or tokens[1:3] == [".", "format"]):
            inner = _until(tokens, tokens.index("(") + 1, ()) if "(" in tokens[2:4] else tokens[2:]
            fills = (self._value(item, depth + 1) for item in _items(inner))
            return re.sub(r"%s|\{\w*\}", lambda _: next(fills, UNKNOWN), self._text(tokens[0], depth))
        value, glue = "", "/"
        for at, token in enumerate(tokens):
            before, piece = tokens[max(at - 3, 0) : at], None
            if {"environ", "env", "ENV", "$ENV", "getenv"} & set(before) and token.strip("'\"").isupper():
                piece = self.shell.value(token.strip("'\""))
            elif _is_string(token):
                piece = self._text(token, depth)
                piece = SOME + piece if "rglob" in before and piece != "*" else piece
            elif token in ("argv", "ARGV", "$ARGV"):
                return self.argv[0] if self.argv else UNKNOWN
            elif (
                token in self.names
                and before[-1:] != ["."]
                and token not in ("path", "fs", "os")
                and depth < 8
            ):
                piece = self._value(self.names[token], depth + 1)
            elif token in PROGRAMS["known_places"]:
                piece = self.shell.value(PROGRAMS["known_places"][token])
            elif token in ("mkdtemp", "mkdtempSync", "mktmpdir", "tempdir"):
                return self.shell.value("TMPDIR") + "/tmp.XXXXXX"
            elif token == "executable":
                piece = "python"
            elif token == "parent":
                value = posixpath.dirname(self.shell.resolve(value))
            elif token in _calls("listing"):
                entries = SOME if {"if", "filter", "select"} & set(self.tokens) else "*"
                folder = self._value(_items(_until(tokens, at + 2, ()) or ["'.'"])[0], depth + 1)
                if token in ("listdir", "readdirSync"):  # These give bare names.
                    return entries
                return posixpath.join(value if token == "iterdir" else folder, entries)
            elif token == "+" or (token == "." and self.language in ("perl", "php")):
                glue = ""
            elif token[-1].isalnum() and token not in _calls("transparent") and token != "$ENV":
                piece = None if "=" in tokens[max(at - 1, 0) : at + 2] else UNKNOWN
            if piece is not None and before[-2:] not in (["require", "("], ["__import__", "("]):
                value, glue = (posixpath.join(value, piece) if glue else value + piece), "/"
        self.shell.step(len(value))
        if "dirname" in tokens:
            return posixpath.dirname(value.removeprefix(UNKNOWN + "/")) or UNKNOWN
        expands = {"expanduser", "expand_path", "glob"} & set(tokens)
        return self.shell.value("HOME") + value[1:] if expands and value.startswith("~") else value

    def _text(self, token: str, depth: int = 0) -> str:
        literal = token.lstrip("rbf")
        width = 3 if literal[:3] in ("'''", '"""') else 1
        text = unescape(literal[width:-width])
        if "f" in token[: -len(literal)]:
            slots = r"\{([^{}]+)\}"
        elif literal[0] != "'" and self.language != "python":
            slots = r"[$#]\{([^{}]+)\}|(\$ENV\{\w+\})"
        else:
            return text.replace("$HOME", self.shell.value("HOME"))
        return re.sub(
            slots, lambda slot: self._value(re.findall(_TOKEN, slot[slot.lastindex or 0]), depth + 1), text
        )
