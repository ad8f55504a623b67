"""Code in another language as tokens, after each language's own spellings are put in one common form."""

import re
from functools import cache

from harness.guards.policy import listed

_STRING = r"""(?: '{3}.*?'{3} | "{3}.*?"{3} | '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*" )"""
_TOKEN = (
    rf"(?sx) [rbf]{{0,2}}{_STRING} | `[^`]*` | (?:\#|(?<!\S)//)[^\n]* | \$?\w+ | => | == | \|\| | \S | \n"
)
# A slash opens a regular expression where no value stands before it.
_REGEX = rf"""(?sx) {_STRING} | `[^`]*`
    | ((?: ^ | [(,=~!&|{{;\n] | \b(?:if|unless|and|or|not|split|grep|when|while|m|qr) )[ ]*)
      /(?:\\.|[^/\\\n])+/[a-z]*"""
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
ENDS = (";", "\n")
Tokens = list[str]


@cache
def calls(kind: str) -> frozenset[str]:
    return frozenset(listed(kind, "calls"))


def tokenise(code: str) -> Tokens:
    return [token for token in re.findall(_TOKEN, code) if not token.startswith(("#", "//"))]


def common_form(code: str, language: str) -> str:
    code = re.sub(r"(?:%x|\bqx)[({]([^)}]*)[)}]", r"`\1`", code)
    if language == "perl":
        code = re.sub(r"<([/~*][^<>\s]*|\w[^<>\s]*\*[^<>\s]*)>", r"glob('\1')", code)
        code = re.sub(r"\b(?:s|tr|y)([/|#])(?:\\.|[^\\\n])*?\1(?:\\.|[^\\\n])*?\1", "", code)
        code = re.sub(r"(\$\w+(?:->)?)\{([a-z]\w*)\}", r"\1{'\2'}", code)
        code = re.sub(r"""(?<![\w$'"-])qq?[({]([^)}]*)[)}]""", lambda m: repr(m[1]), code)
    if language in ("perl", "ruby"):
        code = re.sub(r"(?:\bqw|%w)[(\[]([^)\]]*)[)\]]", lambda m: repr(m[1].split()), code)
        code = re.sub(r"\.(?:public_)?send\(\s*:(\w+)\s*,", r".\1(", code)
    if language == "R":
        code = re.sub(r"\bc\(", "(", code).replace("<-", "=")
    elif language != "python":
        code = re.sub(_REGEX, lambda m: m[0] if m[1] is None else m[1] + "/ /", code)
    # A function that is mapped over a list, or looked up by its name, is as good as called.
    code = re.sub(r"""array_map\(\s*['"](\w+)['"]\s*,""", r"\1(", code)
    code = re.sub(r"\bmap\(([\w.]+),", r"\1(", code)
    code = re.sub(r"""\bgetattr\(([\w.]+),\s*['"](\w+)['"]\)""", r"\1.\2", code)
    code = re.sub(r"""\[['"](\w+)['"]\]\(""", r".\1(", code)
    code = re.sub(r"\.(forEach|map)\((\w+\.[\w.]+)\)", r".\1(item => \2(item))", code)
    for name, alias in re.findall(r"\bimport (\w+) as (\w+)", code):
        code = re.sub(rf"(?<![\w.'\"/-]){alias}(?=[.(])", name, code)
    return code


def is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] in "'\"`"


def is_name(token: str) -> bool:
    return token.lstrip("$").isidentifier()


def until(tokens: Tokens, start: int, stops: tuple[str, ...] = ()) -> Tokens:
    """From `start` to a stop outside brackets, or to the bracket that closes around them."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in OPENERS) - (tokens[at] in CLOSERS)
        if depth < 0 or (depth == 0 and tokens[at] in stops):
            return tokens[start:at]
    return tokens[start:]


def items(tokens: Tokens) -> list[Tokens]:
    found, at = [], 0
    while at < len(tokens):
        item = until(tokens, at, (",",))
        found.append([token for token in item if token != "\n"])
        at += len(item) + 1
    return found


def listing(parts: list[Tokens]) -> Tokens:
    return ["[", *(token for part in parts for token in (*part, ",")), "]"]


def entries(tokens: Tokens) -> list[Tokens] | None:
    """The entries of a list or a tuple. A comprehension has one, built from its loop's source."""
    inner = until(tokens, 1)
    if tokens[:1] not in (["["], ["("]):
        return None
    head = until(inner, 0, ("for",))
    if loop := inner[len(head) :]:
        source = until(loop, 3, ("if", "for")) if loop[2:3] == ["in"] else loop[1:2]
        return [[word for token in head for word in (source if [token] == loop[1:2] else [token])]]
    parts = items(inner)
    return [part for part in parts if part] if tokens[0] == "[" or len(parts) > 1 else None


def receiver(tokens: Tokens, at: int) -> Tokens:
    """The expression before `.name`."""
    start, depth = at - 1, 0
    while start > 0:
        token = tokens[start - 1]
        depth += (token in CLOSERS) - (token in OPENERS)
        indexed = tokens[start] == "[" and is_name(token)
        joined = "." in (token, tokens[start]) or tokens[start] == "(" or indexed
        if depth < 0 or (depth == 0 and token not in OPENERS and not (joined and token not in ";\n:=,")):
            break
        start -= 1
    return tokens[start : max(at - 1, 0)]
