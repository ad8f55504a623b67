"""Programs that run other commands."""

import re
from itertools import dropwhile

from harness.guards.calls import Call, Options, invoke, quoted
from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.policy import listed
from harness.guards.walk import run_apart


def prefix(call: Call) -> str | None:
    name, options = call.name, call.options(stop=True)
    if name == "command" and options.has("-v", "-V"):
        return f"/usr/bin/{''.join(options.operands[:1])}\n"
    shell = call.shell if name in ("command", "builtin", "time") else call.shell.fork()
    if name in listed("command_as_option"):
        own = call.options() if name != "npx" and not options.has("-u") else options
        after_file = name != "flock" or options.operands[1:2] in (["-c"], ["--command"])
        if after_file and (scripts := own.values("-c", "--command", "--call")):
            return run_apart(shell, scripts[0], call.stdin)
    argv = options.operands[name in listed("one_operand_first") :]
    if name in ("env", "sudo"):
        for folder in options.values("--chdir", "-C" if name == "env" else "-D"):
            shell.assign(PWD=shell.resolve(folder))
        if scripts := options.values("-S", "--split-string"):
            return run_apart(shell, f"{scripts[0]} {quoted(argv)}", call.stdin)
    while argv and (argv[0] in ("-", "--") or re.match(r"\w+=", argv[0])):
        variable, _, value = argv.pop(0).partition("=")
        shell.variables[variable] = [value]
    if name == "su" or (name == "sudo" and not argv and options.has("-s", "-i")):
        argv = ["sh"]
    if name == "watch" and not options.has("-x", "--exec"):
        return run_apart(shell, " ".join(argv))
    return invoke(shell, argv, call.stdin)


def runner(call: Call) -> str | None:
    """`uv run`, `bundle exec` and their kind."""
    verb, *rest = Options(call.args, "runner", stop=True).operands or [""]
    if verb in ("exec", "dlx", "x") or (verb == "run" and call.name not in ("npm", "pnpm", "yarn")):
        options = Options(rest, "runner", stop=True)
        if scripts := options.values("-c", "--call"):
            return run_apart(call.shell, scripts[0], call.stdin)
        return invoke(call.shell.fork(), options.operands[call.name == "direnv" :], call.stdin)
    if call.name in ("pnpm", "yarn") and verb in ("rimraf", "prisma", "sequelize", "typeorm"):
        return invoke(call.shell.fork(), [verb, *rest])
    return None


def shell(call: Call) -> str | None:
    # In `-euo pipefail`, and after `+o`, the next word is the option's value.
    options, child = (
        Options([re.sub(r"^\+(?=\w+$)", "-", a) for a in call.args], "shell", stop=True),
        call.shell.fork(),
    )
    first, *rest = options.operands or ["-"]
    if options.has("-n"):
        return ""
    if options.has("-c", "--command"):
        child.variables |= {"0": rest[:1] or [call.name], "@": rest[1:]}
        return run_apart(child, first, call.stdin)
    if first in ("-", "/dev/stdin") or options.has("-s") or call.name in ("at", "batch"):
        child.variables["@"] = options.operands
        return run_apart(child, call.stdin.replace(ON_DISK, ""))
    child.variables |= {"0": [first], "@": rest}
    script = child.read(first)
    return run_apart(child, script.replace(ON_DISK, ""), call.stdin) + UNKNOWN * (ON_DISK in script)


def xargs(call: Call) -> str:
    options = call.options(stop=True)
    argv, text = options.operands, call.stdin
    for file in options.values("-a", "--arg-file"):
        text = call.shell.read(file)
    if ":::" in argv:
        argv, text = argv[: argv.index(":::")], "\n".join(argv[argv.index(":::") + 1 :])
    if call.name == "parallel" and options.has("--dry-run"):
        return UNKNOWN
    text = text.replace(ON_DISK, UNKNOWN) or UNKNOWN
    for delimiter in filter(None, options.values("-d", "--delimiter")):
        text = text.replace(delimiter, "\n")
    slots = [slot or "{}" for slot in options.values("-I", "-J", "-i", "--replace")]
    if call.name == "parallel":
        script = re.sub(r"\{[./#\d]*\}", "{}", " ".join(argv))
        slot = slots[0] if slots else "{}"
        script = script if slot in script else f"{script} {slot}"
        lines = (quoted([line]) if argv else line for line in text.splitlines())
        return "".join(run_apart(call.shell, script.replace(slot, line)) for line in lines)
    if not slots:
        return invoke(call.shell.fork(), [*(argv or ["echo"]), *(item.strip("'\"") for item in text.split())])
    return "".join(
        invoke(call.shell.fork(), [arg.replace(slots[0], line) for arg in argv]) for line in text.splitlines()
    )


def multiplexer(call: Call) -> None:
    argv = call.options(stop=True).operands
    if call.name == "screen":
        invoke(call.shell.fork(), argv)
    elif argv and argv[0].startswith(("new", "split", "send", "run")):
        words = Options(argv[1:], "tmux", stop=True).operands
        script = list(dropwhile(lambda word: word in ("Enter", "C-m"), reversed(words)))[::-1]
        run_apart(call.shell, script[0] if len(script) == 1 else quoted(script))
