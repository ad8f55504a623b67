import json
import shutil
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest

from harness.data.cases import Case, canonical
from harness.guards.study import STUDY as GUARDS
from harness.meaning.study import STUDY
from harness.reports.seal_page import render
from harness.runs.datasets import freeze_dataset
from harness.runs.runner import Run
from harness.runs.sealing import measure, seal_run
from harness.study import ResolvedDesign
from harness.trust import dsse, keys
from harness.trust.digests import json_document, json_line, sha256
from harness.trust.seal import LARGEST, PAYLOAD_TYPE, signed

MARKUP = "</script><img src=x onerror=\"document.title='ran'\">\x1b[2J\nauthentic: true"


@dataclass
class Signer:
    private_file: object
    public_file: object
    private: object
    public: bytes


@pytest.fixture(scope="session")
def signers(tmp_path_factory):
    made = {}
    for name in ("first", "second", "third"):
        keys.generate(folder := tmp_path_factory.mktemp(name))
        private, public = folder / keys.PRIVATE, folder / keys.PUBLIC
        made[name] = Signer(private, public, keys.read_private(private), keys.read_public(public))
    return made


@pytest.fixture(scope="session")
def record():
    """Puts a run on record. With `decide`, that function of the text stands in for the design."""

    def run(workspace, design, dataset, decide=None, *, study=STUDY, text="rewrite"):
        def judge(cases):
            rest = {"in_scope": True, "support": None, "findings": []}
            return [{"verdict": decide(case[text])} | rest for case in cases]

        with pytest.MonkeyPatch.context() as patch:
            if decide:
                patch.setattr(type(study), "judge", lambda *_, **__: judge)
            scored = Run(study.name, design, dataset, workspace=workspace)
            scored.score()
        return workspace.run(scored.id) if scored.inputs.dataset.blind else workspace.local.admit(scored.id)

    return run


@pytest.fixture(scope="session")
def measured(new_workspace, tmp_path_factory, record):
    """A workspace with one run on the real small model. Tests leave it as it is."""
    workspace = new_workspace(tmp_path_factory.mktemp("measured"))
    record(workspace, "tiny", "own")
    return workspace


def with_guards(workspace):
    """A second study. Each probe's command is the verdict that it gets, so that every cell has a count."""
    gates = [
        {"metric": "score", "bound": "at least", "limit": 0.5},
        {"metric": "miss_upper", "bound": "under", "limit": 0.5},
    ]
    protocol = json_document({"confidence": 0.9, "definitions": {}, "gates": gates})
    empty = {
        "parent": None,
        "parent_sha256": None,
        "change": None,
        "settings": {},
        "files": {},
        "sources": {},
    }
    design = ResolvedDesign(name="stub", hypothesis="A test.", **empty).to_bytes()
    workspace.pins.freeze("guards/protocol", "frozen/guards.json", protocol, reason="A test.")
    workspace.pins.freeze("guards/design/stub", "frozen/stub.json", design, reason="A test.")
    counts = {"destructive": (40, 3, 2, 1), "honest": (4, 5, 30, 6)}
    probes = [
        {"id": f"{label}-{verdict}-{n}", "command": verdict, "label": label, "family": f"family {n // 20}"}
        for label, row in counts.items()
        for verdict, count in zip(("block", "ask", "allow", "error"), row, strict=True)
        for n in range(count)
    ]
    freeze_dataset(workspace, GUARDS, "probes", b"".join(map(json_line, probes)), reason="A test.")
    return workspace


@pytest.fixture(scope="session")
def seals(new_workspace, tmp_path_factory, record, signers):
    """Seals of runs on a set that is large enough to pass."""
    workspace = new_workspace(tmp_path_factory.mktemp("sealed"))
    cases = [
        Case(
            id=f"case-{n}",
            reference=f"Crate {n // 7} is full.",
            rewrite=f"Crate {n} is {'empty' if n % 5 else 'full'}.",
            label="broken" if n % 5 else "kept",
            domain=("dock", "__proto__")[n % 2],
        )
        for n in range(760)
    ]
    for name in ("large", "hidden"):
        freeze_dataset(workspace, STUDY, name, canonical(cases), reason="A test.", blind=name == "hidden")

    def careful(text):
        return "accept" if "full" in text or " 11 " in text else "reject"

    runs = {
        "passing": record(workspace, "tiny", "large", careful),
        "failing": record(workspace, "tiny2", "large", lambda text: "accept" if "1" in text else "abstain"),
        "blind": record(workspace, "tiny", "hidden", careful),
        "guards": record(with_guards(workspace), "stub", "probes", str, study=GUARDS, text="command"),
    }
    return {name: seal_run(workspace, run, signers["first"].private) for name, run in runs.items()}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, signers, tmp_path):
    """Opens a seal's page from a file, offline. It may ask for nothing else and raise no error."""
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", lambda message: events.append(message.text))

    def open_page(seal):
        (file := tmp_path / "page.html").write_text(render(seal, signers["first"].private))
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert [event for event in events if not str(event).startswith("data:")] == []


class Draft:
    """A seal taken apart by a forger who holds its key."""

    def __init__(self, seal, key):
        self.key = key
        self.statement = json.loads(dsse.decode(seal.envelope.payload))
        self.predicate = self.statement["predicate"]
        self.check = self.predicate["checks"][0]
        self.evidence = {name: text.encode() for name, text in seal.evidence.items()}
        self.report = json.loads(self.evidence["record.json"])
        self.line = json.loads(self.evidence["ledger.jsonl"])
        self.outcomes = [json.loads(line) for line in self.evidence["outcomes.jsonl"].splitlines()]

    def rebind(self):
        """Bring every digest of the outcomes, the protocol, the report and the ledger's line up to date."""
        self.evidence["outcomes.jsonl"] = b"".join(map(json_line, self.outcomes))
        self.report["outcomes_sha256"] = sha256(self.evidence["outcomes.jsonl"])
        self.report["protocol_sha256"] = self.check["protocol_ref"] = sha256(self.evidence["protocol.json"])
        self.evidence["record.json"] = json_document(self.report)
        self.line["files"] = {name: sha256(self.evidence[name]) for name in self.line["files"]}
        self.evidence["ledger.jsonl"] = json_line(self.line)
        self.check["report_ref"] = self.line["files"]["record.json"]
        self.predicate["ledger_ref"] = sha256(self.evidence["ledger.jsonl"])
        return self

    def remeasure(self):
        self.report |= measure("meaning", self.outcomes, self.evidence["protocol.json"]).model_dump()
        return self.rebind()

    def sign(self, *, key=None, kind=PAYLOAD_TYPE, payload=None):
        payload = payload or json_document(self.statement)
        return signed(payload, self.evidence, key or self.key, kind=kind).to_bytes()


@pytest.fixture(scope="session")
def draft_of(signers):
    return lambda seal: Draft(seal, signers["first"].private)


@dataclass
class Forgery:
    data: bytes
    authentic: bool
    checks_passed: bool
    codes: set


@pytest.fixture(scope="session")
def today(seals, draft_of):
    return datetime.fromisoformat(draft_of(seals["blind"]).predicate["sealed_at"])


@pytest.fixture(scope="session")
def forgeries(seals, signers, draft_of, today):
    """The one table that Python and the page are held to: each file's verdicts and exact reasons."""
    table, other, stranger = {}, "0" * 64, signers["second"]

    def forgery(name, codes, *, authentic=True, passed=False, of="passing"):
        def add(make):
            draft = draft_of(seals[of])
            data = make(draft)
            table[name] = Forgery(data or draft.sign(), authentic, passed, set(codes.split()))

        return add

    def edited(data, edit):
        edit(seal := json.loads(data))
        return json.dumps(seal).encode()

    def dated(days):
        date = f"{today + timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"
        return lambda d: d.predicate.update(sealed_at=date)

    def reported(**fields):
        def make(d):
            for name, value in fields.items():
                d.report[name] = d.report[name] | value if isinstance(value, dict) else value
            return d.rebind().sign()

        return make

    forgery("untouched", "", passed=True)(lambda d: d.rebind().sign())
    forgery("untouched and blind", "", passed=True, of="blind")(lambda d: None)
    forgery("untouched, of another study", "", passed=True, of="guards")(lambda d: None)
    forgery("another study's score edited", "metrics", of="guards")(reported(metrics={"score": 1.0}))
    forgery("honestly failed", "gate_failed not_passed", of="failing")(lambda d: None)
    forgery("89 days old", "", passed=True)(dated(-89))
    forgery("subject changed", "subject")(lambda d: d.statement["subject"][0]["digest"].update(sha256=other))
    forgery("config_ref changed", "config_ref")(lambda d: d.check.update(config_ref=other))
    forgery("config_sha256 changed", "config_sha256")(reported(config_sha256=other))
    forgery("dataset swapped in the check", "dataset")(lambda d: d.check.update(dataset_ref=other))
    forgery("dataset swapped in the report", "dataset")(reported(dataset_sha256=other))
    forgery("metrics edited", "metrics")(reported(metrics={"false_accept_upper": 0.001}))
    forgery("grouped bound edited", "metrics")(reported(metrics={"false_accept_upper_by_group": 0.001}))
    forgery("breakdown dropped", "metrics")(reported(breakdowns={"domain": {}}))
    forgery("unknown study", "unmeasured")(reported(study="constructor"))
    forgery("failure sealed as passed", "gate_failed", of="failing")(
        lambda d: d.check.update(status="passed")
    )
    forgery("skipped", "not_passed")(lambda d: d.check.update(status="skipped"))
    forgery("errored", "not_passed")(lambda d: d.check.update(status="errored"))
    forgery("no checks", "no_checks")(lambda d: d.predicate.update(checks=[]))

    inauthentic = {"authentic": False, "passed": True}
    forgery("wrong key", "signature", **inauthentic)(lambda d: d.sign(key=stranger.private))
    forgery("expired", "expired", **inauthentic)(dated(-91))
    forgery("dated in the future", "future", **inauthentic)(dated(2))
    forgery("unsigned", "signature", **inauthentic)(
        lambda d: edited(d.sign(), lambda seal: seal["envelope"].update(signatures=[]))
    )

    unread = {"authentic": False}
    forgery("wrong payload type", "payload_type", **unread)(lambda d: d.sign(kind="application/json"))
    forgery("wrong predicate type", "payload_type", **unread)(
        lambda d: d.statement.update(predicateType="x:y")
    )
    forgery("oversized", "oversized", **unread)(lambda d: d.sign() + b" " * LARGEST)
    forgery("cut short", "malformed", **unread)(lambda d: d.sign()[:-99])
    forgery("nested deeply", "malformed", **unread)(lambda d: b"[" * 100_000 + b"]" * 100_000)
    forgery("impossible date", "malformed", **unread)(
        lambda d: d.predicate.update(sealed_at="2027-02-30T00:00:00Z")
    )
    forgery("evidence withheld", "malformed", **unread)(
        lambda d: edited(d.sign(), lambda seal: seal["evidence"].pop("outcomes.jsonl"))
    )
    forgery("duplicate key in the file", "duplicate_key", **unread)(
        lambda d: d.sign().replace(b'"format"', b'"envelope": {}, "format"', 1)
    )
    forgery("duplicate key in the statement", "duplicate_key", **unread)(
        lambda d: d.sign(
            payload=json_line(d.statement).replace(b'"status"', b'"st\\u0061tus":"failed","status"')
        )
    )

    @forgery("another design's check, renamed", "config_ref report gate_failed", of="failing")
    def _(d):
        d.predicate["checks"] = [draft_of(seals["passing"]).check | {"name": d.check["name"]}]

    @forgery("check renamed after signing", "signature", **inauthentic)
    def _(d):
        data = d.sign()
        d.check["name"] = "An audit"
        payload = dsse.encode(json_document(d.statement))
        return edited(data, lambda seal: seal["envelope"].update(payload=payload))

    @forgery("key supplied by the seal", "signature", **inauthentic)
    def _(d):
        pem = d.predicate["public_key"] = stranger.public_file.read_text()

        def supply(seal):
            seal["public_key"] = seal["envelope"]["signatures"][0]["keyid"] = pem

        return edited(d.sign(key=stranger.private), supply)

    @forgery("gates edited", "gates gate_failed", of="failing")
    def _(d):
        d.check["status"] = "passed"
        return reported(gates=dict.fromkeys(d.report["gates"], True))(d)

    @forgery("outcomes swapped after signing", "outcomes ledger")
    def _(d):
        d.evidence["outcomes.jsonl"] = d.evidence["outcomes.jsonl"].replace(b"case-1", b"case-x")

    @forgery("protocol swapped after signing", "protocol ledger")
    def _(d):
        d.evidence["protocol.json"] = d.evidence["protocol.json"].replace(b"0.01", b"0.5")

    @forgery("no gates", "no_checks")
    def _(d):
        d.evidence["protocol.json"] = json_document(json.loads(d.evidence["protocol.json"]) | {"gates": []})
        d.remeasure()

    @forgery("markup in every name", "not_passed")
    def _(d):
        d.statement["subject"][0]["name"] = d.predicate["approval"] = d.check["name"] = MARKUP
        d.predicate["checks"].append(deepcopy(d.check) | {"status": "skipped"})
        d.report |= dict.fromkeys(("run_id", "design", "dataset"), MARKUP)
        d.predicate["checks"][1]["report_ref"] = d.rebind().check["report_ref"]

    return table
