"""Runs with verdicts that the tests choose. They pass through the real runner, and no model loads."""

import shutil
from contextlib import chdir

import pytest
import tomli_w

from harness.data.cases import Case, canonical
from harness.data.vocabulary import DIMENSIONS
from harness.meaning.study import STUDY
from harness.reports.compose import compose
from harness.reports.evidence import Evidence
from harness.reports.folder import write_report
from harness.runs.datasets import dataset_key, freeze_dataset
from harness.runs.designs import pin_design
from harness.runs.runner import Run
from harness.runs.workspace import Workspace

HOSTILE = (
    '</script><script>window.hit=1</script><img src=x onerror="window.hit=1"> #panic("no") $x^{$ \\input{a}'
)


class Lab:
    """Case N of a set is kept if N is even. Its rewrite ends with N, so a scripted design knows it."""

    hostile = HOSTILE

    def __init__(self, root):
        self.root = root

    @property
    def workspace(self):
        return Workspace(self.root)

    def freeze(self, name, size, *, outside=False, **flags):
        cases = [
            Case(
                id=f"{name}-{n:04}",
                reference=f"😀 {name}-text says {HOSTILE if n == 1 else 'a thing'} {n // 4}",
                rewrite=f"😀 marked {name}-text {n}",
                label="broken" if n % 2 else "kept",
                dimension=DIMENSIONS[n // 2 % 7] if n % 2 else None,
                domain=f"=SUM(A1) {HOSTILE}" if n < 4 else "[plain]",
            )
            for n in range(size)
        ]
        if outside:
            key, path = dataset_key(STUDY, name), f"frozen/outside/{name}.jsonl"
            self.workspace.pins.freeze(key, path, canonical(cases), reason="A test.", outside=True)
        else:
            freeze_dataset(self.workspace, STUDY, name, canonical(cases), reason="A test.", **flags)

    def design(self, name, parent, proof_at, hypothesis="A test."):
        file = {"parent": parent, "hypothesis": hypothesis, "settings": {"proof_at": proof_at}}
        (self.root / STUDY.design_folder / f"{name}.toml").write_text(tomli_w.dumps(file))
        pin_design(self.workspace, STUDY, name, reason=hypothesis)

    def run(self, design, dataset, *, accepts=0, rejects=0, abstains=0):
        """Accept the first broken cases; reject the first kept ones, and abstain on the next."""

        def answer(case):
            turn, broken = divmod(int(case["rewrite"].split()[-1]), 2)
            if broken:
                verdict = "accept" if turn < accepts else "reject"
            else:
                verdict = "reject" if turn < rejects else "abstain" if turn < rejects + abstains else "accept"
            finding = {
                "dimension": "value",
                "check": "value.number",
                "status": {"accept": "proved", "reject": "violated", "abstain": "unknown"}[verdict],
                "reason": "A test.",
                "reference_spans": [],
                "rewrite_spans": [
                    {"start": 2, "end": 6, "text": "mark"},
                    {"start": 4, "end": 8, "text": "rked"},
                ],
            }
            return {
                "verdict": verdict,
                "in_scope": True,
                "support": 1 - turn % 50 / 100,
                "findings": [finding],
            }

        workspace = self.workspace
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(type(STUDY), "judge", lambda *_, **__: lambda cases: list(map(answer, cases)))
            run = Run(
                "meaning", design, dataset, workspace=workspace, run_id=f"run-{len(workspace.runs()):03}"
            )
            run.score()
        return workspace.local.admit(run.id)

    def paper(self, **options):
        """Without its figures, which take most of the time."""
        from harness.reports.drawing import Drawing
        from harness.reports.sections import failures, ladder

        with pytest.MonkeyPatch.context() as patch:
            for module in (failures, ladder):
                patch.setattr(module, "draw", lambda _: Drawing(b"", b""))
            return compose(Evidence(self.workspace, **options))

    def report(self, folder):
        evidence = Evidence(self.workspace)
        write_report(compose(evidence), evidence, folder)
        return folder


@pytest.fixture(scope="session")
def new_lab(new_workspace, tmp_path_factory):
    def make():
        return Lab(new_workspace(tmp_path_factory.mktemp("lab") / "workspace").root)

    return make


@pytest.fixture(scope="session")
def climbed(new_lab):
    """Three designs. `good` passes on `hidden`, which is blind, and on `seen`; nothing passes on `theirs`."""
    lab = new_lab()
    lab.design("good", "tiny2", 0.95, hypothesis=HOSTILE)
    lab.freeze("seen", 800)
    lab.freeze("hidden", 800, blind=True)
    lab.freeze("theirs", 40, outside=True)
    for dataset in ("seen", "hidden"):
        lab.run("tiny", dataset, accepts=100)
        lab.run("tiny2", dataset, accepts=94, rejects=2)
        lab.run("good", dataset, rejects=3, abstains=37)
    lab.run("tiny2", "theirs", accepts=9)
    lab.run("good", "theirs", accepts=5)
    return lab


@pytest.fixture
def lab(climbed, tmp_path):
    """A copy of `climbed` that a test may change, and the current folder."""
    with chdir(shutil.copytree(climbed.root, tmp_path / "workspace")):
        yield Lab(tmp_path / "workspace")


@pytest.fixture(scope="session")
def rendered(climbed, tmp_path_factory):
    return climbed.report(tmp_path_factory.mktemp("report"))
