"""One-liners and heredocs for Python, Node, Perl, Ruby, PHP, Lua, R, Julia and awk."""

import re

from harness.guards.calls import Call, Options, invoke
from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.programs.snippets import Snippet
from harness.guards.programs.streams import some_lines


def interpreter(call: Call) -> str | None:
    shell, stdin, is_awk = call.shell, call.stdin, call.name.endswith("awk")
    scripting = call.name in ("perl", "ruby")
    args = [re.sub(r"^(-[0\dplanw]*i)[.~].*", r"\1", arg) if scripting else arg for arg in call.args]
    if call.name == "python":  # Nothing after the code or the module is Python's own option.
        cut = next((at for at, arg in enumerate(args) if re.fullmatch(r"-[A-Za-z]*[cm]", arg)), len(args))
        args = [*args[: cut + 2], "--", *args[cut + 2 :]]
    options = Options(
        [("-e" if arg == "-pe" and not scripting else arg) for arg in args], call.name, stop=True
    )
    operands = [operand for operand in options.operands if operand != "--"]
    if call.name == "python" and options.has("-m"):
        return invoke(shell.fork(), [*options.values("-m"), *operands], call.stdin)
    flags = {"python": ("-c",), "php": ("-r",)}.get(call.name, ("-e", "-E", "-p", "--eval", "--print"))
    code = "\n".join(options.values(*flags)).strip()
    if is_awk or (call.name == "deno" and operands[:1] == ["eval"]):
        code, operands = ("".join(operands[:1]), operands[1:]) if is_awk else (operands[-1], [])
    elif not code and operands[:1] in ([], ["-"]):
        code, operands, stdin = stdin, operands[1:], ""
    elif not code:
        if operands[0].rpartition("/")[2] in ("manage.py", "artisan"):
            invoke(shell.fork(), [operands[0].rpartition("/")[2], *operands[1:]])
        code, operands = shell.read(operands[0]), operands[1:]
    if (scripting and options.has("-i")) or (is_awk and "inplace" in options.values("-i")):
        for path in operands:
            shell.write(path, by=f"{call.name} -i")
    if code.strip() == UNKNOWN and not is_awk:
        shell.unresolved(f"what {call.name} is told to run")
    settings = [setting.partition("=") for setting in options.values("-v") if is_awk]
    prelude = "".join(f"{name} = {value!r}\n" for name, _, value in settings)
    language = call.name.removesuffix("script")
    Snippet(shell.fork(), language, prelude + code.replace(ON_DISK, ""), operands, stdin).follow()
    # Such an awk program only selects lines or a column.
    selects = is_awk and re.fullmatch(r"[^{]*(\{\s*print( \$\w+)?\s*\})?", code) and not options.has("-F")
    return some_lines(call.stdin) if selects and not operands else None
