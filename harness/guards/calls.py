"""One call of a program: its options, and the handler that knows what it does.

A handler reports effects to the shell and returns what the program prints, or None if that is unknown.
Handlers are imported when they are needed, which keeps the hook's start short.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib import import_module

from harness.guards.marks import SOME, UNKNOWN
from harness.guards.policy import PROGRAMS, listed
from harness.guards.state import Shell

_HANDLERS = {name: handler for handler, names in PROGRAMS["handlers"].items() for name in names.split()}


class Options:
    """Arguments as getopt reads them. With `stop`, options end at the first operand, as for a wrapper."""

    def __init__(self, args: Sequence[str], program: str, *, stop: bool = False) -> None:
        valued = listed(PROGRAMS["same_options"].get(program, program), "valued")
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.paths = "--" in args[:-1]  # Whether some operands are marked as paths.
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.operands += rest
            elif arg.startswith("--"):
                name, equals, value = arg.partition("=")
                self.given.append((name, next(rest, "") if name in valued and not equals else value))
            elif arg.startswith("-") and arg != "-":
                for at, letter in enumerate(arg[1:], 2):
                    takes_value = f"-{letter}" in valued
                    self.given.append((f"-{letter}", (arg[at:] or next(rest, "")) if takes_value else ""))
                    if takes_value:
                        break
            else:
                self.operands += [arg, *rest] if stop else [arg]

    def has(self, *names: str) -> bool:
        """Long options may be cut short, as in `--recur`."""
        return any(
            name == given or (len(given) > 3 and name.startswith(given))
            for given, _ in self.given
            for name in names
        )

    def values(self, *names: str) -> list[str]:
        return [value for given, value in self.given if given in names]


class Call:
    def __init__(self, shell: Shell, name: str, args: list[str], stdin: str) -> None:
        self.shell, self.name, self.args, self.stdin = shell, name, args, stdin

    def options(self, *, stop: bool = False) -> Options:
        return Options(self.args, self.name, stop=stop)


def quoted(argv: Sequence[str]) -> str:
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in argv)


def invoke(shell: Shell, argv: Sequence[str], stdin: str = "") -> str:
    from harness.guards.walk import run, run_apart

    shell.step()
    if not argv:
        return ""
    program, *args = argv
    if program in shell.aliases:
        return run(shell, f"{shell.aliases.pop(program)} {quoted(args)}", stdin)
    if program in shell.functions:
        return _function(shell, program, args, stdin)
    if "/" in program and (script := shell.files.get(shell.resolve(program))):
        if (shebang := re.match(r"#!(.*)", script)) and not shebang[1].strip().endswith("sh"):
            return invoke(shell, [*shebang[1].split(), program, *args], stdin)
        shell = shell.fork()
        shell.variables["@"] = args
        return run_apart(shell, script, stdin)
    name = program.rpartition("/")[2]
    if UNKNOWN in name or (name not in ("[", "[[") and set(name) & {*"*?[", SOME}):
        shell.unresolved(f"which program {program} is")
        return UNKNOWN
    if args[:1] in (["--help"], ["--version"]) or (args[-1:] == ["--help"] and "-c" not in args):
        return UNKNOWN
    if name in listed("settings_printers") and not {"run", "exec"} & set(args):
        return ""
    _listed_commands(shell, name, args)
    # python3.12 is python, mkfs.ext4 is mkfs and rimraf@5 is rimraf.
    name = name if name in _HANDLERS else re.sub(r"[\d.]+$|@.*|(?<=fs)[._].*", "", name)
    if name not in _HANDLERS:
        return UNKNOWN
    module, function = _HANDLERS[name].split(".")
    out = getattr(import_module(f"harness.guards.programs.{module}"), function)(
        Call(shell, name, args, stdin)
    )
    return UNKNOWN if out is None else str(out)


def _function(shell: Shell, name: str, args: list[str], stdin: str) -> str:
    """While a function runs, its name means the program, so that a wrapper or a recursion ends."""
    body, outer = shell.functions.pop(name), shell.variables.get("@", [UNKNOWN])
    shell.variables["@"] = args
    shell.hidden.append({"@": outer})
    out = body(shell, stdin)
    shell.functions[name] = body
    shell.variables |= shell.hidden.pop()
    return str(out)


def _listed_commands(shell: Shell, name: str, args: list[str]) -> None:
    if {"--dry-run", "--dryRun", "--analyze"} & set(args):
        return
    for rule, commands in shell.policy["commands"].items():
        for command in commands:
            program, *globs = command.split()
            named = name == program or ("*" in program and fnmatchcase(name, program))
            if named and all(any(fnmatchcase(arg, glob) for arg in args) for glob in globs):
                shell.report(rule, f"the policy lists `{command}`")
