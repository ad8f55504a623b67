import pytest

from harness.guards.places import Places
from harness.guards.policy import load_policy
from harness.guards.semantic import judge


@pytest.fixture(scope="session")
def judged():
    default = load_policy()

    def run(command, policy=default, project="/home/dev/project", home="/home/dev"):
        return judge(command, policy, Places(policy, project=project, home=home, temp="/tmp"), cwd=project)

    return run
