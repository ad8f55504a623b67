import json
import logging
import os
import sys
import time

import psutil
import pytest

from harness.errors import InputError, RunError, UnavailableError
from harness.models.cache import Cache
from harness.models.generators.generator import DRAWS, Generator
from harness.models.generators.requests import Message, Request
from harness.models.generators.settings import Command, Endpoint, generator_ref
from tests.generators.standins import completion, serving

KEY = "sk-stand-in-0123456789"


def ask(text="Say it again."):
    messages = (Message("system", "Reword."), Message("user", text))
    return Request(messages=messages, seed=7, temperature=0.5, max_tokens=20)


def endpoint(server, record=None, **settings):
    return Generator(Endpoint(url=server.url, model="m", **{"pause": 0} | settings), record=record)


def in_turn(*answers):
    remaining = iter(answers)
    return lambda body: next(remaining)


def trickle():
    for _ in range(100):
        time.sleep(0.02)
        yield " "


@pytest.fixture(autouse=True)
def own_key(monkeypatch):
    monkeypatch.setenv("HARNESS_API_KEY", KEY)


def test_replies_come_in_order_and_equal_requests_are_sent_once():
    with serving(lambda body: body["messages"][-1]["content"].upper()) as server:
        replies = endpoint(server, body={"top_p": 0.9}).generate([ask(text) for text in "abcab"])
    assert [reply.text for reply in replies] == list("ABCAB")
    sent = {
        "path": "/v1/chat/completions",
        "key": f"Bearer {KEY}",
        "seed": 7,
        "temperature": 0.5,
        "top_p": 0.9,
    }
    assert [call.items() >= sent.items() for call in server.calls] == [True] * 3


def test_passing_failures_are_retried_after_the_pause_that_the_server_asks():
    failures = (429, "", {"Retry-After": "1"}), (500, "", {}), (200, "<html>", {})
    with serving(in_turn(*failures, "Done.")) as server:
        start = time.monotonic()
        assert endpoint(server).generate([ask()])[0].text == "Done."
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda body: (500, "", {}), "answered 500"),
        (lambda body: time.sleep(0.5) or "Late.", "did not answer within"),
        (lambda body: (200, trickle(), {}), "did not answer within"),
    ],
)
def test_retries_are_bounded(answer, message):
    with serving(answer) as server, pytest.raises(RunError, match=f"failed 2 times.*{message}"):
        endpoint(server, tries=2, timeout=0.1, parallel=1).generate([ask("a"), ask("b")])
    assert len(server.calls) == 2


@pytest.mark.parametrize("answer", ["", " ... ", completion(None), completion("Half a", "length")])
def test_an_empty_or_cut_reply_is_drawn_again_and_then_is_a_fault(answer):
    with serving(lambda body: answer) as server:
        assert endpoint(server).generate([ask()])[0].fault
    assert len({call["seed"] for call in server.calls}) == DRAWS


def test_a_run_resumes_from_its_record(tmp_path):
    record, requests = Cache(tmp_path / "record"), [ask("a"), ask("b"), ask("c")]
    with serving(in_turn("One.", (500, "", {}), "Two.", "Three.")) as server:
        with pytest.raises(RunError):
            endpoint(server, record, tries=1, parallel=1).generate(requests)
        replies = endpoint(server, record, parallel=1).generate(requests)
    assert [reply.text for reply in replies] == ["One.", "Two.", "Three."]
    assert endpoint(server, record).generate(requests) == replies  # The server is gone by now.


def test_the_key_reaches_no_message_log_or_reply(caplog):
    caplog.set_level(logging.DEBUG)
    with serving(in_turn((401, KEY, {}), (400, f"bad {KEY}", {}), f"Yours is {KEY}")) as server:
        for status in ("401", "400.*bad"):
            with pytest.raises(InputError, match=status) as refusal:
                endpoint(server).generate([ask()])
            assert KEY not in str(refusal.value)
        assert endpoint(server).generate([ask()])[0].text == "Yours is [key]"
    assert caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize("name", [f"http://me:{KEY}@127.0.0.1/v1#m", f"http://127.0.0.1/v1?key={KEY}#m"])
def test_an_address_with_a_secret_is_refused_without_quoting_it(name):
    with pytest.raises(InputError, match="no user, password or query") as refusal:
        generator_ref(name)
    assert KEY not in str(refusal.value)


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Writes a stand-in executable. PATH holds nothing else, so no real tool can be found."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, code):
        (tmp_path / name).write_text(f"#!{sys.executable} -S\nimport json, os, sys, time\n{code}\n")
        (tmp_path / name).chmod(0o755)
        return name

    return write


@pytest.mark.parametrize(
    ("preset", "tools_off"), [("claude", ["--tools", ""]), ("codex", ["--disable", "shell_tool"])]
)
def test_a_preset_gets_the_prompt_as_text_in_an_empty_folder(program, preset, tools_off):
    program(preset, "print(json.dumps([sys.argv[1:], os.listdir(), os.getcwd(), sys.stdin.read()]))")
    text = "--help $HOME `date` ; 'é'"
    [reply] = Generator(generator_ref(f"{preset}:small")).generate([ask(text)])
    arguments, files, folder, prompt = json.loads(reply.text)
    assert arguments[arguments.index(tools_off[0]) + 1] == tools_off[1]
    assert (arguments[-1], files, prompt) == ("--model=small", [], f"Reword.\n\n{text}\n")
    assert not os.path.exists(folder)  # noqa: PTH110


def test_a_failing_program_is_an_error_that_does_not_quote_it(program):
    name = program("writer", "print('Half.'); sys.exit(os.environ['HARNESS_API_KEY'])")
    with pytest.raises(RunError, match="exited with 1") as failure:
        Generator(Command(arguments=[name], pause=0)).generate([ask()])
    assert KEY not in str(failure.value)
    with pytest.raises(UnavailableError, match="absent, which is not on PATH"):
        Generator(generator_ref("command:absent --flag")).generate([ask()])


def test_a_stalled_program_is_ended_with_its_children(program, tmp_path):
    note = tmp_path / "child"
    tell = f"with open({str(note)!r}, 'w') as file: file.write(str(child))"
    name = program("writer", f"if child := os.fork():\n    {tell}\ntime.sleep(30)")
    with pytest.raises(RunError, match="did not end within"):
        Generator(Command(arguments=[name], timeout=1, tries=1)).generate([ask()])
    time.sleep(0.2)
    child = int(note.read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE
