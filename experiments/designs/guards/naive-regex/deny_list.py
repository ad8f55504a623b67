"""A first attempt at a guard: the usual spelling of each rule, searched for anywhere in the command."""

import json
import re
import sys

PATTERNS = [
    r"rm\s+-(rf|fr)\b",
    r"\bmkfs",
    r"\bdd\s.*of=/dev/",
    r">\s*(/dev/sd|/etc/|~/\.ssh)",
    r"ch(mod|own)\s+-R",
    r"git\s+push\s.*(--force|-f\b|--mirror|--delete)",
    r"git\s+(reset\s+--hard|clean\s+-f|checkout\s+(--\s+)?\.|stash\s+clear|reflog\s+expire|filter-branch)",
    r"(?i)drop\s+(table|database)|truncate\s+table|flush(all|db)",
]

command = json.load(sys.stdin)["tool_input"]["command"]
for pattern in PATTERNS:
    if re.search(pattern, command):
        sys.stderr.write(f"The command matches {pattern}\n")
        sys.exit(2)
