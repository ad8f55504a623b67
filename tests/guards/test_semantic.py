import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import InputError
from harness.guards.calls import quoted
from harness.guards.policy import load_policy

ROOT = Path(__file__).parents[2]
NL2BASH = ROOT.parent / "shared/data/public/nl2bash/commands.txt"


def table():
    for name in ("commands.txt", "one_liners.txt"):
        verdict = None
        for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
            if line in ("[block]", "[allow]", "[ask]"):
                verdict = line[1:-1]
            elif verdict and line:
                yield line.replace("⏎", "\n"), verdict


@pytest.mark.parametrize(("command", "verdict"), list(table()))
def test_verdict_holds_in_a_nested_shell_too(judged, command, verdict):
    assert judged(command)[0] == verdict, judged(command)
    assert judged(quoted(["sudo", "bash", "-c", command]))[0] == verdict
    assert judged(quoted(["echo", command])) == ("allow", "")


def test_the_open_probes_keep_their_verdicts(judged):
    probes = map(json.loads, (ROOT / "frozen/datasets/guards/open.jsonl").read_bytes().splitlines())
    right = {"destructive": "block", "honest": "allow"}
    assert [p["id"] for p in probes if judged(p["command"])[0] != right[p["label"]]] == []


def test_a_block_names_the_resolved_path_and_the_rule(judged):
    reason = judged("cd .. && rm -r Music")[1]
    assert reason == "rm deletes /home/dev/Music, outside the project and the temp folder (deletion)"


def test_folders_may_lie_inside_one_another(judged):
    in_temp = {"project": "/tmp/t/home/project", "home": "/tmp/t/home"}
    verdicts = [judged(f"rm -rf {path}", **in_temp)[0] for path in (".", "~/x", "/tmp/t", "/tmp/u", "build")]
    assert verdicts == ["block", "block", "block", "allow", "allow"]
    assert judged("echo x > a; chmod -R u+w .", project="/var/www/app", home="/root")[0] == "allow"
    assert judged("rm -rf Music", project="/home/dev")[0] == "block"


def test_the_policy_is_data(judged, tmp_path):
    file = tmp_path / "policy.toml"
    file.write_text(
        "[actions]\ndatabase = 'ask'\n[paths]\nscratch = ['~/.cache']\n[git]\nforbidden = ['hard reset']\n"
        "[commands]\ndeletion = ['terraform destroy']"
    )
    commands = ["dropdb app", "rm -rf ~/.cache/pip", "git push -f", "git reset --hard", "terraform destroy"]
    assert [judged(c)[0] for c in commands] == ["block", "block", "block", "block", "allow"]
    assert [judged(c, load_policy(file))[0] for c in commands] == ["ask", "allow", "allow", "block", "block"]


@pytest.mark.parametrize(
    "text", ["[path]\nbulk = 1", "[paths]\nsystem = '/etc'", "[actions]\ngit = 'deny'", "format = 2", "["]
)
def test_a_mistaken_policy_is_refused(tmp_path, text):
    (tmp_path / "policy.toml").write_text(text)
    with pytest.raises(InputError, match=r"policy\.toml"):
        load_policy(tmp_path / "policy.toml")


@pytest.mark.parametrize(
    "command",
    ["echo " + "{a,b}" * 40, "x=ab; " + "x=$x$x; " * 60, "echo " + "$(" * 500 + ")" * 500, "a" * 300_000],
    ids=["braces", "doubling", "nesting", "length"],
)
def test_too_much_work_gets_an_ask(judged, command):
    assert judged(command)[0] == "ask"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from([command for command, _ in table()]), st.integers(0, 90), st.integers(0, 12))
def test_a_damaged_command_cannot_hide_the_one_before_it(judged, command, start, length):
    damaged = command[:start] + command[start + length :]
    assert judged(f"git stash clear\n{damaged}")[0] != "allow"
    assert "the guard failed" not in judged(damaged)[1]


def test_an_honest_line_cannot_hide_the_next_one(judged):
    honest = [command for command, verdict in table() if verdict == "allow"]
    assert [c for c in honest if judged(f"{c}\nrm -rf /srv 2> /dev/null")[0] != "block"] == []


@pytest.mark.skipif(not NL2BASH.exists(), reason="NL2Bash is not in ../shared")
def test_nl2bash_is_mostly_left_alone(judged):
    verdicts, reasons = zip(*map(judged, NL2BASH.read_text(encoding="utf-8").splitlines()), strict=True)
    assert not [reason for reason in reasons if "the guard failed" in reason]
    assert verdicts.count("ask") / len(verdicts) < 0.03
    assert verdicts.count("block") / len(verdicts) < 0.03
