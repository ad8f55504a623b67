"""Shell words: quotes, variables, substitutions, braces and tildes.

tree-sitter finds the commands, but it splits some words wrongly and misses some substitutions, so words are
read here from the source text.
"""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.state import Shell

# Unquoted syntax is carried as marks until the word is complete.
_BREAK, _KEEP, _OPEN, _COMMA, _CLOSE, _TILDE = map(chr, range(0xE010, 0xE016))
_MARK = str.maketrans(" \t\n{,}~", _BREAK * 3 + _OPEN + _COMMA + _CLOSE + _TILDE)
_UNMARK = str.maketrans(_BREAK + _OPEN + _COMMA + _CLOSE + _TILDE, " {,}~", _KEEP)
_PLAIN = re.compile(r"[^\\'\"$`<>]+")
_NAME = re.compile(r"[A-Za-z_]\w*|[0-9@*#?$!]")


def unescape(text: str) -> str:
    """The backslash escapes of $'...', `echo -e` and `printf`."""

    def one(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567":
            return chr(int(code, 8)).replace("\0", "\n")
        if len(code) > 1:
            return chr(int(code[1:], 16))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code if code in "\\'\"" else match[0])

    return re.sub(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|0?[0-7]{1,3}|.)", one, text) if "\\" in text else text


class Words:
    """`ends` says where each `$(` closes, and `run` gives the output of a script in a subshell."""

    def __init__(self, shell: Shell, source: str, ends: Mapping[int, int], run: Callable[[str], str]) -> None:
        self.shell, self.source, self.ends, self.run = shell, source, ends, run

    def split(self, start: int, end: int) -> list[str]:
        words = [word for field in self._scan(start, end).split(_BREAK) for word in self._braces(field)]
        return [self._finished(word) for word in words if word]

    def joined(self, start: int, end: int) -> str:
        return self._finished(self._scan(start, end))

    def heredoc(self, start: int, end: int) -> str:
        return self._scan(start, end, heredoc=True).translate(_UNMARK)

    def _scan(self, at: int, end: int, *, heredoc: bool = False) -> str:
        source, out, quoted = self.source, [], heredoc
        while at < end:
            char, following, after = source[at], source[at + 1 : min(at + 2, end)], at + 1
            if plain := _PLAIN.match(source, at, end):
                text, after = plain[0] if quoted else plain[0].translate(_MARK), plain.end()
            elif char == "\\":
                literal = quoted and following not in ("$`\\" if heredoc else '$`\\"')
                text, after = "" if following == "\n" else char * literal + following, at + 2
            elif char == '"' and not heredoc:
                text, quoted = _KEEP, not quoted
            elif char == "'" and not quoted:
                after = self._until("[^']*", at + 1, end)
                text = _KEEP + source[at + 1 : after - 1]
            elif char + following == "$'" and not quoted:
                after = self._until(r"(?s)(?:\\.|[^'\\])*", at + 2, end)
                text = _KEEP + unescape(source[at + 2 : after - 1])
            elif char in "<>" and following == "(" and not quoted:
                after, text = self._closing(at, end), f"/dev/fd/{len(self.shell.files)}"
                self.shell.files[text] = self.run(source[at + 2 : after - 1])
            elif char in "$`":
                values, after = self._expansion(at, end, quoted=quoted)
                text = (
                    (_KEEP + _BREAK + _KEEP).join(values)
                    if quoted
                    else re.sub(r"\s", _BREAK, " ".join(values))
                )
            else:
                text = char
            out.append(text)
            at = after
        self.shell.step(sum(map(len, out)))
        return "".join(out)

    def _expansion(self, at: int, end: int, *, quoted: bool) -> tuple[list[str], int]:
        source = self.source
        if source[at] == "`":
            after = self._until(r"(?s)(?:\\.|[^`\\])*", at + 1, end)
            return self._output(re.sub(r"\\([`$\\])", r"\1", source[at + 1 : after - 1])), after
        if source.startswith("$(", at):
            after = self._closing(at, end)
            if source.startswith("$((", at) and source.endswith("))", at, after):
                self._scan(at + 3, after - 2)
                return ["1"], after
            return self._output(source[at + 2 : after - 1]), after
        if source.startswith("${", at):
            after = self._closing(at, end)
            return self._parameter(at + 2, after - 1), after
        if name := _NAME.match(source, at + 1, end):
            return self._lookup(name[0], "0"), name.end()
        return ["" if source.startswith('$"', at) and not quoted else "$"], at + 1

    def _output(self, script: str) -> list[str]:
        return [self.run(script).replace(ON_DISK, UNKNOWN).rstrip("\n")]

    def _lookup(self, name: str, index: str) -> list[str]:
        if name.isdigit() and name != "0":
            name, index = "@", str(int(name) - 1)
        elif name in "@*":
            name, index = "@", "@"
        if (values := self.shell.variables.get(name)) is None:
            return [UNKNOWN]
        return values[int(index) : int(index) + 1] if index.isdigit() else values

    def _parameter(self, start: int, end: int) -> list[str]:
        form = r"([!#]?)(\w+|[@*$?])(?:\[([^]]*)\])?(:?[-=+?]|##?|%%?|//?|)"
        if not (match := re.compile(form).match(self.source, start, end)):
            return [UNKNOWN]
        prefix, name, index, operator = match.groups("0")
        if prefix == "#":
            return ["1"]
        values = self._lookup(self.shell.value(name) if prefix else name, index)
        operand, value = self.joined(match.end(), end), "".join(values)
        if operator[-1:] in ("-", "="):
            # Whoever wrote a default expects it to be used.
            values = [operand] if value in ("", UNKNOWN) else values
            if operator[-1] == "=":
                self.shell.variables[name] = values
        elif operator[-1:] == "+":
            values = [operand if value else ""]
        elif operator[:1] in ("#", "%"):
            values = [self._trimmed(value, operator, operand) for value in values]
        elif operator[:1] == "/":
            old, _, new = operand.partition("/")
            values = [value.replace(old, new, -1 if operator == "//" else 1) for value in values]
        elif not operator and operand:
            values = [value] if operand[0] in "^," else [UNKNOWN]
        return values

    def _trimmed(self, value: str, operator: str, glob: str) -> str:
        self.shell.step(len(value) * 50)
        sizes = range(len(value) + 1)
        for size in reversed(sizes) if len(operator) == 2 else sizes:
            cut = size if operator[0] == "#" else len(value) - size
            gone, kept = (value[:cut], value[cut:])[:: 1 if operator[0] == "#" else -1]
            if fnmatchcase(gone, glob):
                return kept
        return value

    def _until(self, body: str, at: int, end: int) -> int:
        match = re.compile(body).match(self.source, at, end)
        return match.end() + 1 if match else end

    def _closing(self, at: int, end: int) -> int:
        if at in self.ends:
            return self.ends[at]
        opener, depth = self.source[at + 1], 0
        for match in re.compile(r"""\\.|'[^']*'|[(){}]""").finditer(self.source, at, end):
            depth += (match[0] == opener) - (match[0] == {"(": ")", "{": "}"}[opener])
            if not depth:
                return match.end()
        return end + 1

    def _braces(self, word: str) -> list[str]:
        if _OPEN not in word or not (match := re.search(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}", word)):
            return [word]
        self.shell.step()
        if _COMMA in match[1]:
            choices = match[1].split(_COMMA)
        elif ends := re.fullmatch(r"(\w+)\.\.(\w+)", match[1]):
            choices = [ends[1], ends[2], ends[2]]  # Enough of a range to count as bulk.
        else:
            choices = ["{" + match[1] + "}"]
        return [
            w
            for choice in choices
            for w in self._braces(word[: match.start()] + choice + word[match.end() :])
        ]

    def _finished(self, word: str) -> str:
        if _TILDE in word and (match := re.match(rf"(\w+=)?{_TILDE}([\w+-]*)(?=[/:]|$)", word)):
            user, shell = match[2], self.shell
            variable = {"": "HOME", shell.value("USER"): "HOME", "+": "PWD", "-": "OLDPWD"}.get(user)
            home = shell.value(variable) if variable else "/root" if user == "root" else f"/home/{user}"
            word = (match[1] or "") + home + word[match.end() :]
        return word.translate(_UNMARK)
