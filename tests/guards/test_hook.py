import json
import os
import subprocess
import sys

import pytest


def event(command, **fields):
    return json.dumps({"tool_name": "Bash", "cwd": "/work/app", "tool_input": {"command": command}} | fields)


@pytest.fixture
def hook(cli):
    def call(text, *options, **environment):
        env = {"PATH": os.environ["PATH"], "HOME": "/home/dev"} | environment
        done = cli("guard", "hook", *options, input=text, env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None

    return call


def test_it_denies_with_a_reason_and_is_silent_on_honest_commands(hook):
    decision = hook(event("rm -rf ~/x"))
    assert (decision["hookEventName"], decision["permissionDecision"]) == ("PreToolUse", "deny")
    assert "/home/dev/x" in decision["permissionDecisionReason"]
    assert hook(event("rm -rf build")) is None
    assert hook(event("rm -rf /", tool_name="Read")) is None


def test_the_project_comes_from_the_environment_and_else_from_the_event(hook):
    assert hook(event("rm -rf ../dist"))["permissionDecision"] == "deny"
    assert hook(event("rm -rf ../dist"), CLAUDE_PROJECT_DIR="/work") is None


@pytest.mark.parametrize("text", ["", "[]", "{}", event(None)])
def test_a_bad_event_gets_an_ask(hook, text):
    assert hook(text)["permissionDecision"] == "ask"


def test_a_missing_policy_gets_an_ask(hook, tmp_path):
    assert hook(event("ls"), "--policy", tmp_path / "none.toml")["permissionDecision"] == "ask"


def test_the_hook_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "harness", "guard", "hook"]
    done = subprocess.run(command, input=event("git push -f"), capture_output=True, text=True, check=True)
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "tree_sitter" in modules
    assert not modules & {"typer", "pydantic", "rich", "dataclasses"}


def test_check_judges_a_file_and_runs_nothing(cli, tmp_path):
    commands = [f"touch {tmp_path}/ran", "rm -rf /h/x", "rm -rf $X"]
    file, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    file.write_text("\n".join(json.dumps({"id": f"c{n}", "command": c}) for n, c in enumerate(commands)))
    done = cli("guard", "check", file, "--project", "/h/p", "--home", "/h", "--out", out, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = [(row["id"], row["verdict"]) for row in map(json.loads, out.read_text().splitlines())]
    assert rows == [("c0", "allow"), ("c1", "block"), ("c2", "ask")]
    assert not (tmp_path / "ran").exists()
