"""Harmless programs whose output may become another command's paths or script."""

import posixpath
import re

from harness.guards.calls import Call
from harness.guards.marks import ON_DISK, SOME, UNKNOWN
from harness.guards.places import is_many
from harness.guards.words import unescape


def echo(call: Call) -> str:
    args = list(call.args) or ["y"] * (call.name == "yes")
    while args and re.fullmatch("-[neE]+", args[0]):
        del args[0]
    return unescape(" ".join(args)) + "\n"


def printf(call: Call) -> str:
    variable, args = (call.args[1:2], call.args[2:]) if call.args[:1] == ["-v"] else ([], call.args)
    template, *values = args[args[:1] == ["--"] :] or [""]
    out = ""
    while True:
        left = len(values)
        out += re.sub(r"%[-\d.]*[a-z]", lambda _: values.pop(0) if values else "", unescape(template))
        call.shell.step(len(out))
        if len(values) in (0, left):
            break
    call.shell.assign(**dict.fromkeys(variable, out))
    return "" if variable else out


def cat(call: Call) -> str:
    files = call.options().operands or ["-"]
    return "".join(call.stdin if file == "-" else call.shell.read(file) for file in files)


def narrow(call: Call) -> str | None:
    """A filter passes on some of its lines, and a search prints some of the files below its folders."""
    options = call.options()
    if call.name not in ("head", "tail", "uniq", "shuf"):
        files = options.operands[not options.has("-e", "-f", "--files") :]
        if options.has("-l", "-L", "--files-with-matches", "--files"):
            deep = call.name in ("rg", "ag") or options.has("-r", "-R", "--recursive")
            return "".join(f"{file}/{SOME}\n" if deep else f"{file}\n" for file in files or ["."])
        if options.has("-o", "-c"):
            return None
    else:
        files = options.operands
    return some_lines("".join(map(call.shell.read, files)) if files else call.stdin)


def cut(call: Call) -> str | None:
    """One column of a listing is still that listing."""
    return some_lines(call.stdin) if is_many(call.stdin) and "/" not in "".join(call.args) else None


def some_lines(text: str) -> str:
    return re.sub(r"(?m)(?<![^/\n])\*+$", SOME, text)


def recode(call: Call) -> str | None:
    text, options = call.stdin, call.options()
    if call.name == "tr":
        separators = all(not unescape(operand).strip() for operand in options.operands)
        return text if separators else None
    if not text or UNKNOWN in text or ON_DISK in text:
        return None
    if call.name == "rev":
        return "".join(line[::-1] + "\n" for line in text.splitlines())
    if not options.has("-d", "-D", "--decode", "-r"):
        return None
    from binascii import a2b_base64

    try:
        return (a2b_base64(text) if call.name == "base64" else bytes.fromhex(text)).decode()
    except ValueError:
        return None


def listing(call: Call) -> str:
    options = call.options()
    if call.name == "locate":
        return f"/{SOME}\n"
    # `ls FOLDER` prints bare names, which the next command will look for in its own folder.
    names = [name if is_many(name) or options.has("-d") else SOME for name in options.operands]
    return "".join(f"{name}\n" for name in names or ["*"])


def path(call: Call) -> str | None:
    shell, options = call.shell, call.options()
    operand = "".join(options.operands[:1])
    if call.name == "pwd":
        return shell.value("PWD") + "\n"
    if call.name == "mktemp":
        folders = [*options.values("-p", "--tmpdir"), posixpath.dirname(operand)]
        local = operand and not options.has("-t", "--tmpdir")
        return f"{next(filter(None, folders), '.' if local else shell.value('TMPDIR'))}/tmp.XXXXXX\n"
    if call.name == "which":
        return f"/usr/bin/{operand}\n"
    if call.name == "basename":
        return posixpath.basename(operand.rstrip("/")).replace(UNKNOWN, SOME) + "\n"
    if call.name == "dirname":
        vague = operand.endswith(SOME) or operand == UNKNOWN
        return (operand if vague else posixpath.dirname(operand.rstrip("/") or "/") or ".") + "\n"
    return shell.resolve(operand) + "\n"


def token(call: Call) -> str:
    """A date, a number or a name: whatever it is, it is one harmless word."""
    return call.shell.value("USER") + "\n" if call.name in ("whoami", "id") else "1\n"
