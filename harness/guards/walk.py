"""Following a script's structure. Each statement takes the text on its input and returns what it prints."""

from collections.abc import Sequence
from itertools import groupby

from tree_sitter import Node

from harness.guards.calls import invoke
from harness.guards.marks import UNKNOWN
from harness.guards.state import Shell
from harness.guards.syntax import SIMPLE, SUBSTITUTIONS, parse
from harness.guards.words import Words

_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


def run(shell: Shell, source: str, stdin: str = "") -> str:
    """Follow `source` in this shell."""
    shell.step(len(source))
    root, ends = parse(source)
    if root.has_error:
        shell.unresolved("how this command parses")
    return Script(source, ends).walk(shell, root, stdin)


def run_apart(shell: Shell, source: str, stdin: str = "") -> str:
    """Follow `source` in a subshell, to its exit."""
    child = shell.fork()
    return run(child, source, stdin) + _leave(child)


def _leave(shell: Shell) -> str:
    return "".join(run(shell, trap) for trap in tuple(shell.traps))


class Script:
    def __init__(self, source: str, ends: dict[int, int]) -> None:
        self.source, self.ends = source, ends

    def walk(self, shell: Shell, node: Node, stdin: str, redirects: Sequence[Node] = ()) -> str:
        shell.step()
        kind, parts = node.type, [child for child in node.named_children if child.type != "comment"]
        if kind == "redirected_statement":
            own = [part for part in parts if part.type in _REDIRECTS]
            if (body := node.child_by_field_name("body")) is None:
                return self._redirected(shell, None, stdin, own)
            return self.walk(shell, body, stdin, [*own, *redirects])
        # The grammar hangs a redirect on a whole chain, where bash gives it to the last command.
        if kind == "pipeline":
            for part in parts:
                stdin = self.walk(shell.fork(), part, stdin, redirects if part == parts[-1] else ())
            return stdin
        if kind == "list":
            out = self.walk(shell, parts[0], stdin)
            if node.children[1].type != "||":
                return out + self.walk(shell, parts[-1], stdin, redirects)
            fallback = shell.fork()
            other = self.walk(fallback, parts[-1], stdin, redirects)
            shell.merge([shell.fork(), fallback])
            return out or other
        if redirects or kind in SIMPLE:
            own = [part for part in parts if part.type in _REDIRECTS and kind in SIMPLE]
            return self._redirected(shell, node, stdin, [*own, *redirects])
        return self._compound(shell, node, parts, stdin)

    def _compound(self, shell: Shell, node: Node, parts: list[Node], stdin: str) -> str:
        kind, body = node.type, node.child_by_field_name("body")
        if kind == "variable_assignment":
            self._assign(shell, node)
        elif kind == "function_definition" and body:
            shell.functions[self._text(parts[0])] = lambda caller, fed: self.walk(caller, body, fed)
        elif kind == "subshell":
            child = shell.fork()
            return self._each(child, parts, stdin) + _leave(child)
        elif kind == "for_statement" and body:
            given = node.children_by_field_name("value")
            values = self._split(shell, given) if given else shell.variables.get("@", [UNKNOWN])
            return "".join(self._turn(shell, body, self._text(parts[0]), value, stdin) for value in values)
        elif kind == "while_statement" and body:
            lines = dict.fromkeys(stdin.splitlines()) or [UNKNOWN]
            return "".join(self._each(shell, parts, line) for line in lines)
        elif kind in ("if_statement", "case_statement"):
            return self._branches(shell, parts, stdin)
        elif kind in SUBSTITUTIONS or kind == "string":
            self._split(shell, [node])
        elif kind == "file_redirect":  # As in $(<file).
            return shell.read("".join(self._split(shell, parts[-1:])))
        else:
            return self._each(shell, parts, stdin)
        return ""

    def _each(self, shell: Shell, nodes: Sequence[Node], stdin: str) -> str:
        out = "".join(self.walk(shell, node, stdin) for node in nodes)
        shell.step(len(out))
        return out

    def _turn(self, shell: Shell, body: Node, name: str, value: str, stdin: str) -> str:
        shell.variables[name] = [value]
        return self.walk(shell, body, stdin)

    def _branches(self, shell: Shell, parts: list[Node], stdin: str) -> str:
        others = [part for part in parts if part.type in ("elif_clause", "else_clause", "case_item")]
        branches = [[part for part in parts if part not in others], *([other] for other in others)]
        if not any(other.type == "else_clause" for other in others):
            branches.append([])
        forks = [shell.fork() for _ in branches]
        out = "".join(self._each(fork, branch, stdin) for fork, branch in zip(forks, branches, strict=True))
        shell.merge(forks)
        return out

    def _redirected(self, shell: Shell, node: Node | None, stdin: str, redirects: list[Node]) -> str:
        outputs: list[tuple[str, bool, bool]] = []
        strays: list[str] = []  # The grammar takes arguments after a redirect for more of its targets.
        sequels: list[Node] = []  # And it puts the rest of a heredoc's line inside the redirect.
        for redirect in redirects:
            if redirect.type == "heredoc_redirect":
                stdin = self._heredoc(shell, redirect)
                redirects += redirect.children_by_field_name("redirect")
                strays += self._split(shell, redirect.children_by_field_name("argument"))
                sequels += [child for child in redirect.children if child.type == "pipeline"]
                sequels += redirect.children_by_field_name("right")
            elif redirect.type == "herestring_redirect":
                stdin = " ".join(self._split(shell, redirect.named_children[-1:])) + "\n"
            elif targets := self._split(shell, redirect.children_by_field_name("destination")):
                operator = next(child.type for child in redirect.children if not child.is_named)
                strays += targets[1:]
                if operator == "<":
                    stdin = shell.read(targets[0])
                elif ">" in operator and not (operator == ">&" and targets[0].isdigit()):
                    outputs.append((targets[0], ">>" in operator, not self._text(redirect).startswith("2")))
        if node is None:
            out = "" if outputs else stdin
        elif node.type in SIMPLE:
            out = self._simple(shell, node, strays, stdin)
        else:
            out = self.walk(shell, node, stdin)
        for target, append, takes_output in outputs:
            shell.write(target, by="a redirect", content=out if takes_output else "", append=append)
            out = "" if takes_output else out
        for sequel in sequels:
            out = self.walk(shell, sequel, out if sequel.type == "pipeline" else "")
        return out

    def _heredoc(self, shell: Shell, node: Node) -> str:
        parts = {child.type: child for child in node.children}
        if (body := parts.get("heredoc_body")) is None:
            return ""
        if set(self._text(parts["heredoc_start"])) & set("'\"\\"):
            return self._text(body)
        return self._words(shell).heredoc(body.start_byte, min(body.end_byte, len(self.source)))

    def _simple(self, shell: Shell, node: Node, strays: list[str], stdin: str) -> str:
        argv: list[str] = []
        settings = shell.fork() if node.children[0].type == "variable_assignment" else shell
        known = dict(shell.variables)
        if node.children[0].type == "local" and shell.hidden:
            for name in (self._text(part).partition("=")[0] for part in node.named_children):
                shell.hidden[-1].setdefault(name, known.get(name, [UNKNOWN]))
        for is_word, run_of in groupby(
            node.children, lambda n: n.type not in (*_REDIRECTS, "variable_assignment")
        ):
            nodes = list(run_of)
            if is_word:
                argv += self._split(shell, nodes)
            for assignment in (n for n in nodes if n.type == "variable_assignment"):
                self._assign(settings, assignment)
        # Settings before a command reach that command alone.
        changed = settings.variables.items() if settings is not shell else ()
        own = {name: value for name, value in changed if value is not known.get(name)}
        before = {name: shell.variables.get(name, [UNKNOWN]) for name in own}
        shell.variables |= own
        out = invoke(shell, argv + strays, stdin)
        shell.variables |= before | {"_": argv[-1:]}
        return out

    def _assign(self, shell: Shell, node: Node) -> None:
        name, operator = self._text(node.children[0]).partition("[")[0], node.children[1]
        value, old = node.child_by_field_name("value"), shell.variables.get(name, [UNKNOWN])
        if value and value.type == "array":
            items = self._split(shell, [item for item in value.named_children if item.type != "comment"])
            shell.variables[name] = old + items if operator.type == "+=" else items
        else:
            text = self._words(shell).joined(operator.end_byte, node.end_byte)
            shell.variables[name] = ["".join(old[:1]) + text if operator.type == "+=" else text]
        shell.step(sum(map(len, shell.variables[name])))

    def _split(self, shell: Shell, nodes: Sequence[Node]) -> list[str]:
        if not nodes:
            return []
        return self._words(shell).split(nodes[0].start_byte, min(nodes[-1].end_byte, len(self.source)))

    def _words(self, shell: Shell) -> Words:
        return Words(shell, self.source, self.ends, lambda script: run_apart(shell, script))

    def _text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte]
