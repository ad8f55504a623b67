"""The semantic guard as a PreToolUse hook."""

import json
import os
from pathlib import Path


def respond(event: bytes, policy_file: Path | None = None) -> str:
    """What to print. An honest command gets nothing, because `allow` would skip the user's own prompt."""
    try:
        verdict, reason = _judged(event, policy_file)
    except Exception as error:  # A hook that crashes lets the command through.
        verdict, reason = "ask", f"the guard failed: {type(error).__name__}: {error}"
    if verdict == "allow":
        return ""
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny" if verdict == "block" else "ask",
        "permissionDecisionReason": f"Command guard: {reason}.",
    }
    return json.dumps({"hookSpecificOutput": decision}) + "\n"


def _judged(event: bytes, policy_file: Path | None) -> tuple[str, str]:
    from harness.guards.places import Places
    from harness.guards.policy import load_policy
    from harness.guards.semantic import judge

    call = json.loads(event)
    if call.get("tool_name", "Bash") != "Bash":
        return "allow", ""
    command, cwd = call["tool_input"]["command"], call.get("cwd") or str(Path.cwd())
    if not isinstance(command, str):
        raise TypeError("tool_input.command is not text")
    policy = load_policy(policy_file)
    project, temp = os.environ.get("CLAUDE_PROJECT_DIR") or cwd, os.environ.get("TMPDIR") or "/tmp"
    return judge(command, policy, Places(policy, project=project, home=str(Path.home()), temp=temp), cwd=cwd)
