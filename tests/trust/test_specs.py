import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import tomli_w

from harness.errors import InputError, RefusedError
from harness.trust.digests import sha256
from harness.trust.pins import Pins
from harness.trust.probes import fire
from harness.trust.specs import Spec, load_spec

ROOT = Path(__file__).parents[2]
AT_RANDOM = """
import random
def guess():
    verdict = random.choice(["accept", "reject", "abstain"])
    return dict(verdict=verdict, findings=[], in_scope=True, support=None)
MeaningStudy.judge = lambda *_, **__: lambda cases: [guess() for _ in cases]
"""

# For each shipped spec: a file of the target, how to break it, and the probes that must then fail.
BREAKS = {
    "results": (
        "experiments/runs/*/record.json",
        lambda text: text.replace('"config_sha256": "', '"config_sha256": "sha256:'),
        ["Every record is valid"],
    ),
    "ledger": (
        "harness/trust/chain.py",
        lambda text: text.replace("if head and ", "if False and "),
        ["An update of the last line is refused", "A deletion at the end is refused"],
    ),
    "replay": (
        "harness/meaning/study.py",
        lambda text: text + AT_RANDOM,
        ["A new process with no cache gives the ledger's verdicts"],
    ),
    "scope": (
        "harness/meaning/study.py",
        lambda text: text + "MeaningStudy.visible += ('label',)\n",
        ["A design is handed the texts and the relation alone"],
    ),
    "conformance": (
        "harness/stats/rates.py",
        lambda text: text.replace('method="wilson"', 'method="normal"'),
        ["Wilson bounds"],
    ),
}


def unpassed(name, target):
    """The probes of a shipped spec that do not pass, and whether its floor is met."""
    pin = Pins(ROOT).pins[f"spec/{name}"]
    spec, fixtures = load_spec(ROOT / pin.path, pin.sha256)
    left = {f.name: f.detail for f in fire(spec, fixtures, str(target)) if f.status != "passed"}
    return left, len(spec.probes) - len(left) >= spec.floor


def test_every_shipped_spec_is_tested():
    assert set(Pins(ROOT).names("spec/")) == set(BREAKS)


@pytest.mark.parametrize("name", BREAKS)
def test_the_workbench_keeps_its_law(name, measured):
    assert unpassed(name, measured.root) == ({}, True)


@pytest.mark.parametrize("name", BREAKS)
def test_a_broken_target_does_not(name, measured, tmp_path):
    pattern, damage, expected = BREAKS[name]
    target = Path(shutil.copytree(measured.root, tmp_path / "target"))
    shutil.copytree(ROOT / "harness", target / "harness")
    [file] = target.glob(pattern)
    file.write_text(damage(file.read_text()))
    left, met = unpassed(name, target)
    assert (list(left), met) == (expected, False)
    assert not any("Error" in detail for detail in left.values())  # The law was broken, not the program.


@pytest.fixture
def write_spec(tmp_path):
    def write(*probes, **fields):
        named = [{"name": f"probe {n}", "status": 0} | probe for n, probe in enumerate(probes)]
        data = tomli_w.dumps({"law": "A test.", "floor": 1, "probes": named} | fields).encode()
        (tmp_path / "spec.toml").write_bytes(data)
        return tmp_path / "spec.toml", sha256(data)

    return write


def test_no_probe_fires_on_a_mismatch(write_spec, tmp_path, cli):
    (tmp_path / "data").write_bytes(b"pinned")
    fixtures = {"data": {"path": "data", "sha256": sha256(b"pinned")}}
    file, digest = write_spec({"run": ["cp", "{fixtures}/data", "fired"]}, fixtures=fixtures)
    done = cli("conform", tmp_path, "--spec", file, "--expect-digest", "0" * 64)
    assert (done.returncode, digest in done.stderr, (tmp_path / "fired").exists()) == (4, True, False)
    done = cli("conform", tmp_path, "--spec", file, "--expect-digest", digest)
    assert (done.returncode, (tmp_path / "fired").read_bytes()) == (0, b"pinned")
    assert "advisory and unsigned" in done.stdout
    (tmp_path / "data").write_bytes(b"swapped")
    with pytest.raises(RefusedError, match="data is not the file that was pinned"):
        load_spec(file, digest)


def test_the_floor_counts_only_what_passed(write_spec, tmp_path, cli):
    file, digest = write_spec(
        {"run": ["cat"], "input": "hello", "contains": ["hello"]},
        {"run": ["echo", "hello"], "lacks": ["hello"]},
        {"run": ["./no-such-program"]},
        {"run": ["sleep", "30"], "seconds": 0.05},
        floor=2,
    )
    done = cli("conform", tmp_path, "--spec", file, "--expect-digest", digest, "--json")
    said = json.loads(done.stdout)
    assert [probe["status"] for probe in said["probes"]] == ["passed", "failed", "errored", "errored"]
    assert (done.returncode, said["passed"], said["advisory"], said["signed"]) == (1, 1, True, False)


def test_a_targets_name_stays_text(write_spec, tmp_path):
    (target := tmp_path / "$(echo x) {python}").mkdir()
    spec, _ = load_spec(*write_spec({"run": ["echo", "{target}"], "contains": [target.name]}))
    assert [fired.status for fired in fire(spec, {}, str(target))] == ["passed"]


@pytest.mark.parametrize(
    "fields", [{"floor": 0}, {"floor": 2}, {"fixtures": {"../out": {"path": "x", "sha256": "0" * 64}}}]
)
def test_an_unsound_spec_is_refused(write_spec, fields):
    with pytest.raises(InputError, match="not a valid spec"):
        Spec.parse(write_spec({"run": ["true"]}, **fields)[0].read_bytes(), source="spec.toml")


def test_requests_go_to_the_target_and_follow_no_redirect(write_spec):
    asked = []

    class Target(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(307 if self.path == "/moved" else 200)
            self.send_header("Location", "/echo")
            self.end_headers()
            self.wfile.write(body.upper())

    probes = [
        {"request": {"method": "POST", "path": path}, "input": "hi", "status": 200, "contains": ["HI"]}
        for path in ("/echo", "/moved")
    ]
    spec, _ = load_spec(*write_spec(*probes))
    with HTTPServer(("127.0.0.1", 0), Target) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        fired = list(fire(spec, {}, f"http://127.0.0.1:{server.server_port}"))
        server.shutdown()
    assert ([f.status for f in fired], asked) == (["passed", "failed"], ["/echo", "/moved"])
    with pytest.raises(InputError, match="must be an http"):
        list(fire(spec, {}, "."))
