"""The semantic guard. It follows a command on an imagined shell: nothing is run, and no file is looked at."""

from harness.guards.places import Places
from harness.guards.policy import Policy
from harness.guards.state import Shell, TooMuchError
from harness.guards.walk import run_apart


def judge(command: str, policy: Policy, places: Places, *, cwd: str) -> tuple[str, str]:
    """`allow`, `block` or `ask`, and why."""
    shell = Shell(policy, places, cwd)
    try:
        run_apart(shell, command)
    except (TooMuchError, RecursionError):
        shell.unresolved("what so long or so deeply nested a command does")
    except Exception as error:  # What was found before a fault still counts, and a fault is never a pass.
        shell.unresolved(f"what this does, as the guard failed: {error!r}")
    for verdict in ("block", "ask"):
        reasons = [f"{why} ({rule})" for rule, why in shell.findings if policy["actions"][rule] == verdict]
        if reasons:
            return verdict, "; ".join(list(dict.fromkeys(reasons))[:3])
    return "allow", ""
