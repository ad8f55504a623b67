"""Commands that change the shell itself."""

from harness.guards.calls import Call
from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.walk import run


def change_folder(call: Call) -> str:
    shell, operands = call.shell, call.options().operands
    here = shell.value("PWD")
    if call.name == "popd":
        target = shell.folders.pop() if shell.folders else here
    elif operands == ["-"]:
        target = shell.value("OLDPWD")
    else:
        target = operands[0] if operands else shell.value("HOME")
    if call.name == "pushd":
        shell.folders.append(here)
    shell.assign(OLDPWD=here, PWD=shell.resolve(target + "/") if target else here)
    return ""


def declare(call: Call) -> str:
    for name, equals, value in (arg.partition("=") for arg in call.args):
        if equals and call.name == "alias":
            call.shell.aliases[name] = value
        elif equals:
            call.shell.variables[name] = [value]
    return ""


def unset(call: Call) -> str:
    call.shell.variables |= {name: [] for name in call.options().operands}
    return ""


def positional(call: Call) -> str:
    variables = call.shell.variables
    if call.name == "shift" and variables.get("@", [UNKNOWN]) != [UNKNOWN]:
        variables["@"] = variables["@"][int(call.args[0]) if "".join(call.args).isdigit() else 1 :]
    elif "--" in call.args:
        variables["@"] = call.args[call.args.index("--") + 1 :]
    elif call.name == "set" and call.args and not call.args[0].startswith(("-", "+")):
        variables["@"] = call.args
    return ""


def read(call: Call) -> str:
    lines = call.stdin.replace(ON_DISK, UNKNOWN).splitlines() or [UNKNOWN]
    if call.name != "read":
        call.shell.variables["".join(call.args[-1:])] = lines
        return ""
    names = call.options().operands or ["REPLY"]
    fields = lines[0].split(None, len(names) - 1)
    call.shell.assign(**dict(zip(names, fields + [UNKNOWN] * len(names), strict=False)))
    return ""


def evaluate(call: Call) -> str:
    return run(call.shell, " ".join(call.args), call.stdin)


def source(call: Call) -> str:
    script = call.stdin if call.args[:1] == ["/dev/stdin"] else call.shell.read("".join(call.args[:1]))
    return run(call.shell, script.replace(ON_DISK, ""))


def trap(call: Call) -> str:
    if len(operands := call.options(stop=True).operands) > 1:
        call.shell.traps.append(operands[0])
    return ""
