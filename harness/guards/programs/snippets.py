"""Code in another language: the calls that touch files, shells or databases.

One reader serves every language, because paths are built in much the same way in all of them. Many names,
such as `remove` and `run`, also have harmless meanings. With a value that cannot be resolved they get `ask`
when they come from a module for files, processes or databases.
"""

import re

from harness.guards.calls import invoke
from harness.guards.marks import UNKNOWN
from harness.guards.programs.databases import check_sql
from harness.guards.programs.tokens import (
    ENDS,
    Tokens,
    calls,
    common_form,
    is_string,
    items,
    receiver,
    tokenise,
    until,
)
from harness.guards.programs.values import Values
from harness.guards.state import Shell
from harness.guards.walk import run_apart


class Snippet:
    def __init__(self, shell: Shell, language: str, code: str, argv: list[str], stdin: str = "") -> None:
        self.shell, self.language = shell, language
        self.tokens = tokenise(common_form(code, language))
        self.values = Values(shell, language, self.tokens, argv, stdin)
        self.mentioned = {token.strip("'\"").removeprefix("node:") for token in self.tokens}
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        self.defined = {name for word, name in pairs if word in ("def", "function", "sub")}

    def follow(self) -> None:
        tokens = self.tokens
        for at, token in enumerate(tokens):
            self.values.names.bind(at)
            following = tokens[at + 1 : at + 2]
            if self._is_hidden(at):
                self.shell.unresolved(f"what {self.language} is told to run")
            elif token[0] == "`" and self.language in ("perl", "ruby", "php"):
                run_apart(self.shell, self.values.text(token))
            elif is_string(token) and (token[0] == "`" or token.startswith(("f", "rf"))):
                for slot in re.findall(r"\{([^{}]*\([^{}]*)\}", token):  # Calls inside a template.
                    self._nested(slot)
            elif token in ("print", "printf") and self.language.endswith("awk"):
                self._print(until(tokens, at + 1, ENDS))
            elif (
                not token.isidentifier()
                or following == ["="]
                or tokens[at - 1 : at] in (["def"], ["function"])
            ):
                continue
            elif following == ["("]:
                self._call(at, items(until(tokens, at + 2)))
            elif self.language in ("perl", "ruby"):  # Brackets are optional there.
                self._call(at, items(until(tokens, at + 1, (*ENDS, "or", "if", "unless", "for", "foreach"))))
            elif following in ([","], [")"]) and self._is_deleter(at):
                self.shell.unresolved(f"what {self.language}'s {token} is called with")

    def _is_hidden(self, at: int) -> bool:
        """A statement that the shell fills in, or a call of a system module's function by a computed name."""
        tokens, token = self.tokens, self.tokens[at]
        if token == UNKNOWN:
            return {*tokens[max(at - 1, 0) : at], *tokens[at + 1 : at + 2]} <= set(ENDS)
        if token == "getattr":
            module, opener = tokens[at + 2 : at + 3], at + 1
        elif token == "[":
            module, opener = receiver(tokens, at + 1) if at else [], at
        else:
            return False
        called = tokens[opener + 2 + len(until(tokens, opener + 1)) :][:1] == ["("]
        return called and any(word.strip("'\"") in calls("modules") for word in module)

    def _is_deleter(self, at: int) -> bool:
        """Whether a function that deletes is handed to another, as in `pool.submit(shutil.rmtree, path)`."""
        name, start = self.tokens[at], at - 1 - len(receiver(self.tokens, at))
        deletes = name in calls("remove_tree") or (name in calls("remove") and self._is_system(at))
        handed = self.tokens[at - 1] == "." and calls("inspectors").isdisjoint(
            self.tokens[start - 2 : start - 1]
        )
        return deletes and handed

    def _is_system(self, at: int) -> bool:
        """Whether the function at `at` comes from the language or from a module for files or processes."""
        name = self.tokens[at]
        if at < 2 or self.tokens[at - 1] != ".":
            return name not in (*self.defined, "delete") and self.tokens[at - 2 : at] != ["-", ">"]
        owner = self.tokens[at - 2]
        origin = self.tokens[at - 3 : at - 2] if owner == ")" else [owner]
        if self.values.names.get(owner, [])[:1] in (["require"], ["await"]):
            origin = self.values.names[owner]
        return name.endswith("Sync") or any(
            word.strip("'\"").removeprefix("node:") in calls("modules") for word in origin
        )

    def _call(self, at: int, args: list[Tokens]) -> None:
        name, shell, values = self.tokens[at], self.shell, self.values
        owner = self.tokens[at - 2] if at > 1 and self.tokens[at - 1] == "." else ""
        if not owner and (alias := values.names.get(name)) and alias[-1].isidentifier():
            name = alias[-1]
        by, system = f"{self.language}'s {name}", self._is_system(at)
        given = [token for arg in args for token in arg]
        subject = receiver(self.tokens, at) if owner else ["$_"]
        shell.step(10 * len(given))
        if name in calls("remove_tree"):
            lists = (
                [a for a in args if a and a[0] != "{"]
                if self.language == "perl"
                else [a for a in args if a[1:2] != ["="] or a[0] == "path"][:1]
            )
            for path in (path for arg in lists or [subject] for path in values.every(arg)):
                shell.delete(path, by=by)
        elif name in calls("remove") and name not in self.defined:
            on_path = name == "unlink" and (not given or given[1:2] == ["="])
            self._remove([subject, *args] if on_path else args or [[]], by, certain=system or on_path)
        elif name in calls("write_receiver"):
            self._write(subject, by)
        elif (
            name in calls("write")
            and args
            and (name != "write" or owner in ("File", "IO", "Bun") or self.language == "julia")
        ):
            self._write(args[0], by, certain=system)
        elif (name in calls("copy") or (owner, name) == ("os", "replace")) and len(args) > 1:
            self._write(args[1], by, certain=system)
        elif name in ("rename", "replace") and len(args) == 1 and "Path" in self.mentioned:
            self._write(args[0], by, certain=False)
        elif name in calls("open") and args and "fileobj" not in given:
            self._open(subject, args, by)
        elif name in calls("permissions") and args:
            shell.reown(values.one(args[-1]), by=by)
        elif name in ("chmod", "chown") and args and {"walk", "rglob"} & self.mentioned:
            shell.reown(values.one(args[0] if system else subject), by=by)
        elif name in calls("drop") or (name == "drop" and not given and owner):
            shell.report("database", f"{by} empties a database")
        elif name in ("chdir", "setwd") and args:
            shell.assign(PWD=shell.resolve(values.one(args[0])))
        elif given:
            self._run(name, owner, args, by, system=system)

    def _run(self, name: str, owner: str, args: list[Tokens], by: str, *, system: bool) -> None:
        """Calls that run code, a statement or a command."""
        if not owner and (name in ("eval", "Function") or (name, self.language) == ("exec", "python")):
            for code in self._scripts(args[0], by) if args[0][:1] != ["{"] else ():
                self._nested(code)
            return
        if name in calls("sql"):
            connected = name not in ("run", "exec") and bool(calls("drivers") & self.mentioned)
            for statement in self._scripts(args[0], by) if connected else self.values.words(args[0]):
                check_sql(self.shell, statement, by=by)
        if name in calls("shell") and owner != "/" and (name != "execute" or owner == "os"):
            self._spawn(name, args, system=system)

    def _nested(self, code: str) -> None:
        self.shell.step(len(code))
        inner = Snippet(self.shell, self.language, code, self.values.argv)
        inner.values.names |= self.values.names
        inner.values.names.each |= self.values.names.each
        inner.mentioned |= self.mentioned
        inner.follow()

    def _remove(self, args: list[Tokens], by: str, *, certain: bool) -> None:
        settings = " ".join(
            word for arg in args[1:] for word in arg + self.values.names.get("".join(arg), [])
        )
        recursive = bool(re.search(r"(?i)\brecursive\b(?! . false)", settings))
        paths = self.values.every(args[0])
        bulk = recursive or (certain and len(set(paths)) >= self.shell.policy["paths"]["bulk"])
        for path in paths:
            if recursive or UNKNOWN not in path:
                self.shell.delete(path, by=by, bulk=bulk)
            elif certain:  # A computed name may be one of many.
                self.shell.delete(
                    path, by=by, bulk=path[0] == UNKNOWN or bool(calls("loops") & self.mentioned)
                )

    def _scripts(self, tokens: Tokens, by: str) -> list[str]:
        """Text that is to be run. As in the shell, the content of a file passes unread."""
        if calls("read") & set(self.values.names.reached(tokens)):
            return []
        scripts = self.values.every(tokens)
        if any(script.lstrip().startswith(UNKNOWN) for script in scripts):
            self.shell.unresolved(f"what {by} is told to run")
        return scripts

    def _open(self, subject: Tokens, args: list[Tokens], by: str) -> None:
        values, shell = self.values, self.shell
        for place, arg in enumerate(args):
            for token in values.names.plain(arg) if place else arg:
                text = values.text(token) if is_string(token) else token * token.startswith("O_")
                if re.fullmatch(r"w[bt+]*|r\+b?|rb\+|>|O_TRUNC", text) and (
                    place or arg[0] in (token, "mode")
                ):
                    self._write(args[-1] if text == ">" else args[0] if place else subject, by)
                elif self.language == "perl" and re.match(r">\s*[^\s>&:]", text):
                    shell.write(text[1:].strip(), by=by)
        mode = args[1] if len(args) > 1 and self.language != "perl" else ["="]
        if (
            "=" not in mode
            and not any(is_string(word) or word.startswith("O_") for word in values.names.reached(mode))
            and shell.places.overwritten(shell.resolve(values.one(args[0])))
        ):
            shell.unresolved(f"whether {by} writes")

    def _write(self, path: Tokens, by: str, *, certain: bool = True) -> None:
        for target in self.values.every(path):
            if certain or not target.startswith(UNKNOWN):
                self.shell.write(target, by=by)

    def _print(self, statement: Tokens) -> None:
        """awk's `print` may go to a file or to a command."""
        printed = until(statement, 0, (">", "|"))
        sign, *target = statement[len(printed) :] or [""]
        if sign == "|":
            run_apart(self.shell, self.values.one(target), self.values.one(printed) + "\n")
        elif sign == ">":
            self.shell.write(self.values.one(target), by="awk", append=target[:1] == [">"])

    def _spawn(self, name: str, args: list[Tokens], *, system: bool) -> None:
        values, given = self.values, [token for arg in args for token in (*arg, ",")]
        settings = {
            token: until(given, at + 2, (",",))
            for at, token in enumerate(given)
            if given[at + 1 : at + 2] in (["="], [":"])
        }
        positional = [arg for arg in args if arg and arg[1:2] != ["="] and arg[0] != "{" and "=>" not in arg]
        positional = positional[name.startswith("execv") :] or [settings.get("args", [])]
        native = self.language in ("perl", "ruby", "php") and name in ("exec", "spawn")
        certain = name in calls("always_shell") or (
            system and (native or bool(calls("spawners") & self.mentioned))
        )
        for _ in values.turns(given) if certain else [None]:
            argv = [word for arg in positional if arg for word in values.words(arg)]
            if not argv or (argv[0].startswith(UNKNOWN) and not certain):
                continue
            shell, stdin = self.shell.fork(), values.one(settings["input"]) if "input" in settings else ""
            if "cwd" in settings:
                shell.assign(PWD=shell.resolve(values.one(settings["cwd"])))
            if len(argv) > 1:
                invoke(shell, argv, stdin)
            elif certain or not re.search(r"[()']", argv[0]):  # SQL and prose also go to a `run` or `exec`.
                run_apart(shell, argv[0], stdin)
