"""PowerShell one-liners, read as a row of simple commands. Its variables are not followed."""

import re

from harness.guards.calls import Call, invoke
from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.policy import listed
from harness.guards.state import Shell

_WORD = r"""(?:'[^']*'|"[^"]*"|\([^()]*\)|[^\s'";|{},])+"""


def powershell(call: Call) -> None:
    shell, flags = call.shell.fork(), [arg.lower() for arg in call.args]
    if {"-e", "-ec", "-enc", "-encodedcommand"} & set(flags[:3]):
        shell.unresolved(f"what {call.name} is told to run")
    start = next((at + 1 for at, flag in enumerate(flags) if flag in ("-c", "-command")), len(flags))
    script = " ".join(call.args[start:]).removeprefix("-") or call.stdin.replace(ON_DISK, "")
    for statement in re.findall(rf"(?:{_WORD}|[ \t,])+", script):
        if words := re.findall(_WORD, statement):
            _statement(shell, words[0], [_expanded(shell, word) for word in words[1:]])


def _expanded(shell: Shell, word: str) -> str:
    word = re.sub(r"(?i)^~|\$(env:)?HOME\b", lambda _: shell.value("HOME"), re.sub("['\"]", "", word))
    return re.sub(r"\$[\w:.]+|\(.*\)", UNKNOWN, word)


def _statement(shell: Shell, name: str, args: list[str]) -> None:
    verb, flags = name.lower(), [arg.lower() for arg in args]
    paths = [
        arg
        for flag, arg in zip(["", *flags], args, strict=False)
        if not arg.startswith("-") and flag not in listed("powershell_value_options")
    ] or [UNKNOWN]
    if "-whatif" in flags:
        return
    if verb in listed("powershell_removes"):
        for path in paths:
            shell.delete(path, by=name, bulk=path == UNKNOWN or any(flag[:2] == "-r" for flag in flags))
    elif verb in listed("powershell_writes"):
        shell.write(paths[0], by=name, append="-append" in flags)
    elif verb in ("iex", "invoke-expression", UNKNOWN):
        shell.unresolved("what PowerShell is told to run")
    elif re.fullmatch(r"[\w./-]+", name):
        invoke(shell, ["cd" if verb == "set-location" else name, *args])
