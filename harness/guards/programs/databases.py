"""Database clients. Their statements come from arguments, from standard input or from a file just written."""

import re

from harness.guards.calls import Call
from harness.guards.marks import ON_DISK, UNKNOWN
from harness.guards.policy import listed
from harness.guards.state import Shell

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|(?s:/\*.*?(?:\*/|\Z))"""


def check_sql(shell: Shell, text: str, *, by: str) -> None:
    # Between dollar quotes stands plain text, unless it is a body of code.
    text = re.sub(
        r"(?is)(\b(?:do|as|execute|format|plpgsql)[\s(]*)?(\$\w*\$)(.*?)\2",
        lambda m: f"{m[1]}$${m[3]}$$" if m[1] else "'" + m[3].replace("'", "") + "'",
        text,
    )
    # EXECUTE runs the text that it is given, and \gexec runs a query's result.
    run = (
        r"(?i)\bselect\s+(?:format\s*\()?'([^']*)"
        if "\\gexec" in text
        else r"(?i)\bexec(?:ute)?[\s(]+(?:format\s*\(|immediate\s+)?'([^']*)"
    )
    text += "".join(f";{inner} x" for inner in re.findall(run, text))
    if by in listed("plain_backslashes"):
        text = re.sub(r"(?<![Ee])('[^'\\]*)\\'", r"\1'", text)
    bare = re.sub(
        rf"{_QUOTED}|--.*|(?m:^[ \t]*[#.\\].*)|(?mi:^use \w+$)",
        lambda m: " x " if m[0][0] in "'\"`" else " ",
        text,
    )
    for statement in re.split(
        r"(?i);|\\g|\$\$|\b(?:begin|then|loop|go)\b|(?=\b(?:drop|truncate)\s+(?:table|database)\s)", bare
    ):
        statement = " ".join(statement.split())
        if any(re.match(pattern, statement, re.IGNORECASE) for pattern in shell.policy["database"]["sql"]):
            shell.report("database", f"{by} runs {statement[:60]}")


def _fed(call: Call) -> str:
    """Another program's output, such as a dump, is like a file: the guard does not read it."""
    return "" if call.stdin == UNKNOWN else call.stdin.replace(ON_DISK, "")


def _require_known(call: Call, statements: list[str]) -> None:
    if any(text.strip().startswith(UNKNOWN) for text in statements):
        call.shell.unresolved(f"what {call.name} is told to run")


def sql(call: Call) -> str | None:
    """Clients differ in their options, so every argument is tried as a statement."""
    texts, flags = [_fed(call)], ("-c", "-e", "-q", "-Q", "--command", "--execute", "--query")
    told = list(texts)
    for before, arg in zip(["", *call.args], call.args, strict=False):
        texts.append(call.shell.files.get(call.shell.resolve(arg), ""))
        if before not in listed("sql_value_options"):
            texts.append(re.sub(r"^(--[\w-]+=|-[A-Za-z]*?[ceqQ](?=[A-Za-z]+\s))", "", arg))
        if before in flags or (call.name.startswith("sqlite") and before[:1] not in ("", "-")):
            told.append(arg)
    _require_known(call, told)
    for text in texts:
        check_sql(call.shell, text, by=call.name)
    # A query may print statements for the next client in a pipe.
    printed = re.findall(r"(?i)'((?:drop|truncate)\s[^']*)", " ".join(texts))
    return "".join(f"{statement} x;\n" for statement in printed) or None


def mongo(call: Call) -> None:
    scripts = [arg.removeprefix("--eval=") for arg in call.args] + [_fed(call)]
    _require_known(
        call, [arg for flag, arg in zip(call.args, call.args[1:], strict=False) if flag == "--eval"]
    )
    for script in scripts + [call.shell.read(arg) for arg in call.args]:
        bare = re.sub(rf"{_QUOTED}|//.*", "x", script)
        for pattern in call.shell.policy["database"]["mongo"]:
            if match := re.search(pattern, bare, re.IGNORECASE):
                call.shell.report("database", f"{call.name} runs {match[0]}")


def key_value(call: Call) -> None:
    commands = [line.split() for line in re.split(r"[\r\n]", _fed(call))]
    if call.name.endswith("-cli"):
        options = call.options(stop=True)
        words = options.operands[2:] if options.has("--cluster") else options.operands
        _require_known(call, words[:1])
        commands.append(words)
        if words and words[0].lower() == "eval":
            commands += [[name] for name in re.findall(r"call\s*\(\s*['\"](\w+)", " ".join(words))]
    for words in filter(None, commands):
        if any(re.fullmatch(p, words[0], re.IGNORECASE) for p in call.shell.policy["database"]["key_value"]):
            call.shell.report("database", f"{call.name} runs {words[0]}")
