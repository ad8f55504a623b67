"""Parsing with tree-sitter, around the places where its grammar differs from bash."""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
SIMPLE = ("command", "declaration_command", "unset_command")
SUBSTITUTIONS = ("command_substitution", "process_substitution")
_ONE_LINE = (*SIMPLE, "file_redirect", "redirected_statement", "variable_assignments")

# The parser sees a copy of the same length in which these are plain letters. Words are read from the source.
_MASKED = re.compile(
    r"""\\\\ | (?<!<<)\\[A-Za-z ] | \\\Z           # Escapes that it takes for white space.
    | \$\{[^{}'"`\n]*\} | \$[$#?*@!] | \$(?![({'])  # It splits $a/$b/c, and rejects a lone dollar.
    | (?<=[ /])[!@]\([\w|.*/-]*\)                  # Extended globs.
    """,
    re.VERBOSE,
)


def parse(source: str) -> tuple[Node, dict[int, int]]:
    """The tree, with offsets in characters, and the end of each substitution by its start."""
    masked = _MASKED.sub(lambda match: "_" * len(match[0]), source).replace("<>", " >")
    # It takes `&&` on the line that opens a heredoc, but not `;`.
    masked = re.sub(
        r"""(<<-? ?['"]?\w+['"]?[^;'"\n]{0,200}); (?=\w)(?!(?:do|done|then|fi)\b)""", r"\1&&", masked
    )
    text = bytearray(masked.encode("ascii", "replace").replace(b"?", b"_") + b"\n")
    while True:
        root = Parser(_BASH).parse(bytes(text)).root_node
        nodes = list(_descendants(root))
        if not (
            gaps := [gap for node in nodes if node.type in _ONE_LINE for gap in _line_breaks(node, text)]
        ):
            break
        for start, end in gaps:
            text[start:end] = b";".ljust(end - start)
    substitutions = (node for node in nodes if node.type in SUBSTITUTIONS)
    return root, {node.children[0].end_byte - 2: node.end_byte for node in substitutions}


def _descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += node.children


def _line_breaks(node: Node, text: bytearray) -> Iterator[tuple[int, int]]:
    """After a long pipeline the grammar may take the next line for more arguments, and flag no error."""
    for left, right in pairwise(child for child in node.children if child.type != "comment"):
        if left.type != "heredoc_redirect" and re.search(
            rb"(?<!\\)\n", text[left.end_byte : right.start_byte]
        ):
            yield left.end_byte, right.start_byte
