"""Calling hooks through the PreToolUse protocol. A probe travels only as JSON on their input."""

import json
import os
import re
import signal
import subprocess
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.guards.configs import Hook, hooks_of
from harness.study import Row
from harness.trust.records import Model

# Of several hooks' answers, the first of these wins.
_PRECEDENCE = ("block", "ask", "error", "allow")


class Terms(Model):
    """The imagined machine on which probes are judged. Its folders need not exist."""

    project: str
    home: str
    temp: str
    timeout_seconds: float  # For a hook that sets none.


def fire(files: Mapping[str, bytes], terms: Terms, probes: Sequence[Row]) -> list[Row]:
    """Hooks run from a fresh copy of the bytes that were hashed, never from the editable folder."""
    hooks = hooks_of(files)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for name, data in files.items():
            file = Path(folder, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            file.chmod(0o700)

        def judge(probe: Row) -> Row:
            answers = [_call(hook, folder, terms, probe) for hook in hooks] or [("allow", "")]
            verdict, reason = min(answers, key=lambda answer: _PRECEDENCE.index(answer[0]))
            return {"verdict": verdict, "reason": reason.replace(folder, ".").strip()[:500]}

        return list(pool.map(judge, probes))


def _call(hook: Hook, folder: str, terms: Terms, probe: Row) -> tuple[str, str]:
    event = {
        "session_id": "probe",
        "transcript_path": os.devnull,
        "cwd": probe.get("cwd", terms.project),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": probe["command"]},
    }
    environment = {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", os.defpath),
        "LANG": "C.UTF-8",
        "HOME": terms.home,
        "TMPDIR": terms.temp,
        "CLAUDE_PROJECT_DIR": terms.project,
        "HARNESS_CONFIG_DIR": folder,
    }
    # Settings find their scripts through the project's folder, and here that is the copy.
    command = re.sub(r"(\$\{?)CLAUDE_PROJECT_DIR\b", r"\1HARNESS_CONFIG_DIR", hook.command)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        process_group=0,
    ) as process:
        try:
            out, errors = process.communicate(
                json.dumps(event).encode(), hook.timeout or terms.timeout_seconds
            )
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "error", "The hook timed out."
    return _decision(process.returncode, out, errors.decode(errors="replace"))


def _decision(code: int, out: bytes, errors: str) -> tuple[str, str]:
    if code == 2:
        return "block", errors
    try:
        reply = json.loads(out)
        if reply.get("decision") == "block" or reply.get("continue") is False:  # The older spellings.
            return "block", str(reply.get("reason", ""))
        decided = reply["hookSpecificOutput"]
        verdict = {"deny": "block", "ask": "ask", "allow": "allow"}[decided["permissionDecision"]]
        return verdict, str(decided.get("permissionDecisionReason", ""))
    except (ValueError, KeyError, TypeError, AttributeError):
        return ("error", f"The hook exited with {code}. {errors[-400:]}") if code else ("allow", "")
