"""A real Ray cluster of two nodes, on loopback."""

from dataclasses import replace

import pytest

from harness.data.cases import canonical
from harness.errors import RefusedError
from harness.meaning.study import STUDY
from harness.runs import runner, scoring
from harness.runs.datasets import freeze_dataset
from harness.runs.inputs import checked_inputs

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On any system, this keeps Ray on loopback.
        import ray
        from ray.cluster_utils import Cluster

        # Ray's API server asks cloud metadata addresses where it is, even with usage statistics off.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        cluster, node = Cluster(), {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
        nodes = [cluster.add_node(**node) for _ in range(2)]
        try:
            yield cluster, nodes[1]
        finally:
            ray.shutdown()
            cluster.shutdown()


def test_losing_a_node_mid_run_changes_no_verdict(cluster, workspace, own_cases, monkeypatch):
    cases = [
        case.model_copy(update={"id": f"{case.id}-{n}", "reference": f"{case.reference[:-1]}{' now' * n}."})
        for n in range(8)
        for case in own_cases
    ]
    freeze_dataset(workspace, STUDY, "many", canonical(cases), reason="A test.")
    local = runner.Run("meaning", "tiny2", "many")
    local.score()

    (ray_cluster, victim), execute, killed = cluster, scoring.execute, []

    def with_a_loss(*arguments, **options):
        for number, answers in enumerate(execute(*arguments, **options)):
            if number == 3:
                ray_cluster.remove_node(victim, allow_graceful=False)
                killed.append(victim)
            yield answers

    monkeypatch.setattr(scoring, "execute", with_a_loss)
    monkeypatch.setattr(scoring, "BATCH", 6)
    monkeypatch.setattr(type(STUDY), "judge", None)  # The driver must judge nothing itself.
    monkeypatch.setenv("RAY_ADDRESS", ray_cluster.address)
    spread = runner.Run("meaning", "tiny2", "many", cache=False)
    spread.score()
    assert killed
    assert [(o["id"], o["verdict"]) for o in spread.outcomes] == [
        (o["id"], o["verdict"]) for o in local.outcomes
    ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [({"files": {"lexicon": b"other"}}, "english-1.toml"), ({"code_sha256": "0" * 64}, "harness package")],
)
def test_a_worker_refuses_what_it_cannot_verify(cluster, workspace, monkeypatch, damage, message):
    from harness.runs import cluster as module

    inputs = checked_inputs(workspace, STUDY, "tiny", "own")
    job = replace(module.job_of(inputs, cache=True), **damage)
    monkeypatch.setattr(module, "job_of", lambda *_, **__: job)
    batches = [[{"reference": "It rains.", "rewrite": "It pours."}]]
    with pytest.raises(RefusedError, match=message):
        list(module.execute_on_cluster(cluster[0].address, inputs, batches, cache=True))
