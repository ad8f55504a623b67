"""Parsing with tree-sitter, around the places where its grammar differs from bash."""

import re

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())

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
    root = Parser(_BASH).parse(masked.encode("ascii", "replace").replace(b"?", b"_") + b"\n").root_node
    ends, pending = {}, [root] if "(" in source else []
    while pending:
        node = pending.pop()
        if node.type in ("command_substitution", "process_substitution"):
            ends[node.children[0].end_byte - 2] = node.end_byte
        pending += node.children
    return root, ends
