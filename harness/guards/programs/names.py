"""The names that a one-liner binds, each with the expression that it stands for."""

import re

from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.programs.tokens import (
    ENDS,
    Tokens,
    calls,
    entries,
    is_name,
    is_string,
    items,
    listing,
    receiver,
    until,
)
from harness.guards.state import Shell

_DECLARATIONS = ("const", "let", "var")


class Names(dict[str, Tokens]):
    def __init__(self, shell: Shell, language: str, tokens: Tokens, stdin: str) -> None:
        self.shell, self.language, self.tokens = shell, language, tokens
        self.each: set[str] = set()  # These stand for each entry of their list in turn, not for the list.
        lines = stdin.replace(ON_DISK, UNKNOWN).splitlines() or [UNKNOWN]
        for name in calls("input"):
            self._visit(name, listing([[repr(line)] for line in dict.fromkeys(lines)]))
        # A function uses constants that are set below it, and a comprehension binds its name after using it.
        for at in reversed(range(len(tokens))):
            constant = tokens[at + 1 : at + 2] == ["="] and any(map(is_string, tokens[at + 2 : at + 5]))
            if constant or tokens[at] in ("for", "foreach"):
                self.bind(at)

    def bind(self, at: int) -> None:
        """Note the names that the token at `at` binds."""
        tokens, token = self.tokens, self.tokens[at]
        following = "".join(tokens[at + 1 : at + 2])
        if following == "=":
            self._assignment(at)
        elif token in ("for", "foreach"):
            self._loop(at)
        elif token in ("each", "forEach", "map"):
            words = (
                word for word in tokens[at + 1 : at + 5] if is_name(word) and word not in ("do", "async")
            )
            self._visit(next(words, ""), receiver(tokens, at))
        elif token in ("def", "function") and tokens[at + 2 : at + 3] == ["("]:
            self._parameters(at + 1, at + 3)
        elif token == "as" and tokens[at - 1] == ")":
            self._set(following, receiver(tokens, at + 1))
        elif token in ("as", ":") and tokens[at - 1] in calls("remove_tree") | calls("remove"):
            self._set(following, [tokens[at - 1]])  # An import under another name.

    def reached(self, tokens: Tokens) -> Tokens:
        """These tokens, and those that their names stand for."""
        found = list(dict.fromkeys(tokens))
        for token in filter(self.__contains__, found):
            self.shell.step(len(found))
            found += [word for word in dict.fromkeys(self[token]) if word not in found]
        return found

    def plain(self, tokens: Tokens) -> Tokens:
        """The expression behind a lone name."""
        for _ in self:
            if len(tokens) != 1 or tokens[0] not in self:
                break
            tokens = self[tokens[0]]
        return tokens

    def _set(self, name: str, value: Tokens) -> None:
        if name in value and name in self:  # As in `p = Path(p)`.
            earlier = f"{name}_{len(self)}"
            self[earlier] = self[name]
            self.each |= {earlier} if name in self.each else set()
            value = [earlier if word == name else word for word in value]
        self[name] = value
        self.each.discard(name)

    def _visit(self, name: str, visited: Tokens) -> None:
        self._set(name, self.plain(visited))
        self.each.add(name)

    def _assignment(self, at: int) -> None:
        tokens, start = self.tokens, at
        while start > 1 and tokens[start - 1] in (",", ":") and is_name(tokens[start - 2]):
            start -= 2
        targets, value = tokens[start : at + 1], until(tokens, at + 2, ENDS)
        opens_statement = start == 0 or tokens[start - 1] in ENDS
        if tokens[at - 1] in _DECLARATIONS:
            for declaration in items([tokens[at], "=", *value]):
                self._set("".join(declaration[:1]), declaration[2:])
        elif opens_statement and "," in targets:
            for name, part in zip(targets[::2], items(value) * len(targets), strict=False):
                self._set(name, part)
        elif opens_statement and targets[1:2] == [":"] and targets[0] not in ("else", "try", "finally"):
            self._set(targets[0], value)  # After the colon stands a type.
        elif tokens[at][0] == "$" or tokens[at - 1] not in ("(", ","):
            self._set(tokens[at], value)
        if value[:1] == ["("] and value[2 + len(until(value, 1)) :][:1] == ["=>"]:
            self._parameters(at, at + 3)

    def _parameters(self, name: int, start: int) -> None:
        """A parameter stands for every argument that the code gives it."""
        tokens = self.tokens
        self.shell.step(len(tokens))
        sites = [
            [self._as_of(at, arg) for arg in items(until(tokens, at + 2))]
            for at in range(len(tokens))
            if at != name and tokens[at : at + 2] == [tokens[name], "("] and tokens[at - 1] != "."
        ]
        for place, parameter in enumerate(items(until(tokens, start)) if sites else ()):
            if parameter[:1] == ["*"]:
                self._visit(parameter[-1], listing([listing(args[place:]) for args in sites]))
            elif parameter:
                given = [args[place] if place < len(args) else parameter[-1:] for args in sites]
                given = [arg[2:] if arg[1:2] == ["="] else arg for arg in given]
                self._visit(parameter[0], listing(given))

    def _as_of(self, at: int, arg: Tokens) -> Tokens:
        """A function's body is read before its calls, when their arguments' names are not bound yet."""
        self.shell.step(at)
        assigned = (start for start in reversed(range(at)) if self.tokens[start : start + 2] == [*arg, "="])
        return next((until(self.tokens, start + 2, ENDS) for start in assigned), arg)

    def _loop(self, at: int) -> None:
        tokens, head = self.tokens, self.tokens[at + 1 : at + 13]
        if word := next((token for token in head if token in ("in", "of")), None):
            visited = until(tokens, at + head.index(word) + 2, (":", "\n", "if", "for"))
            names = [name for name in head[: head.index(word)] if is_name(name) and name not in _DECLARATIONS]
            rows = self._rows(visited) if len(names) > 1 else []
            for place, name in enumerate(names):
                self._visit(
                    name, listing([row[min(place, len(row) - 1)] for row in rows]) if rows else visited
                )
        elif self.language == "php":
            visited = until(tokens, at + 2, ("as",))
            self._visit("".join(tokens[at + 3 + len(visited) :][:1]), visited)
        elif self.language == "perl":
            start = at + 1 + (head[:1] == ["my"])
            name = "".join(tokens[start : start + 1])
            if re.match(r"\$\w", name) and tokens[start + 1 : start + 2] == ["("]:
                self._visit(name, until(tokens, start + 2))
            else:
                self._visit("$_", until(tokens, start + (name == "("), ENDS))

    def _rows(self, visited: Tokens) -> list[list[Tokens]]:
        """The tuples of a list, or the pairs of a map, if the code spells them out."""
        if visited[-4:] == [".", "items", "(", ")"] and (pairs := self.plain(visited[:-4]))[:1] == ["{"]:
            keys = [(until(pair, 0, (":",)), pair) for pair in items(until(pairs, 1)) if pair]
            return [[key, pair[len(key) + 1 :]] for key, pair in keys]
        return [entries(entry) or [entry] for entry in entries(self.plain(visited)) or ()]
