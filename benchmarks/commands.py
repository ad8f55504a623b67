"""Time and peak memory of each command, in a scratch workspace with an empty cache."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harness.meaning.study import STUDY
from harness.models.cache import cache_dir
from harness.runs.datasets import load_dataset
from harness.runs.workspace import Workspace

HARNESS = str(Path(sys.executable).with_name("harness"))
RUNGS = ("N", "A", "B", "C", "C2", "C2v2", "C3", "C4")
HOOK = json.dumps({"tool_name": "Bash", "cwd": "/project", "tool_input": {"command": "ls -l | sort"}})


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.root, self._folder = folder / "workspace", folder
        subprocess.run([HARNESS, "init", self.root], check=True, capture_output=True)
        self.empty_cache()

    def empty_cache(self) -> None:
        """Downloads are kept."""
        self._cache = Path(tempfile.mkdtemp(dir=self._folder))
        (self._cache / "parsers").symlink_to(cache_dir() / "parsers")

    def cost(self, *command: str, stdin: str = "", exits: Sequence[int] = (0,)) -> Cost:
        """Memory is that of the largest process that the command waited for, such as the kernel."""
        environment = os.environ | {"HARNESS_CACHE_DIR": str(self._cache)}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=self.root, env=environment, stdin=subprocess.PIPE, **quiet
        ) as child:
            child.stdin.write(stdin.encode())
            child.stdin.close()
            _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in exits:
            raise SystemExit(f"{' '.join(command)} failed.")
        return Cost(
            time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        )

    def median(self, *command: str, **options: object) -> Cost:
        costs = [self.cost(*command, **options) for _ in range(9)]
        return Cost(*map(statistics.median, zip(*costs, strict=True)))

    def ladder(self, design: str, dataset: str) -> Cost:
        return self.cost(HARNESS, "ladder", "--design", design, "--dataset", dataset)


def quick_commands(scratch: Scratch) -> Iterator[tuple[str, Cost, str]]:
    bare = scratch.median(sys.executable, "-c", "pass")
    (scratch.root / "experiments/designs/unpinned.toml").touch()
    costs = {
        "python -c pass": bare,
        "harness --help": scratch.median(HARNESS, "--help"),
        "harness pins verify": scratch.median(HARNESS, "pins", "verify"),
        "a refusal": scratch.median(HARNESS, "ladder", "--design", "unpinned", exits=[4]),
        "harness guard hook": scratch.median(HARNESS, "guard", "hook", stdin=HOOK),
    }
    for name, cost in costs.items():
        yield name, cost, f"{cost.seconds / bare.seconds:.1f}x a bare start"
    pair = ("--reference", "The ferry leaves at noon.", "--rewrite", "At midday the ferry departs.")
    for state in ("cold", "repeated"):
        yield f"harness check, {state}", scratch.cost(HARNESS, "check", *pair, exits=[0, 1, 3]), ""


def ladders(scratch: Scratch, dataset: str) -> Iterator[tuple[str, Cost, str]]:
    cold, repeated = scratch.ladder("C2", dataset), scratch.ladder("C2", dataset)
    yield f"ladder C2 on {dataset}, cold", cold, ""
    yield "the same, repeated", repeated, f"{cold.seconds / repeated.seconds:.1f}x faster"


def rungs(scratch: Scratch, dataset: str) -> Iterator[tuple[str, Cost, str]]:
    alone = {}
    for rung in RUNGS:
        scratch.empty_cache()
        alone[rung] = scratch.ladder(rung, dataset)
    dearest = max(alone, key=alone.__getitem__)
    scratch.empty_cache()
    together = scratch.ladder(",".join(RUNGS), dataset)
    yield f"the dearest rung, {dearest}", alone[dearest], ""
    yield "rungs N to C4 together", together, f"{together.seconds / alone[dearest].seconds:.1f}x the dearest"


def scale(scratch: Scratch, dataset: str) -> Iterator[tuple[str, Cost, str]]:
    """Distinct cases from the training set: as many as `dataset` has, then ten times as many."""
    workspace = Workspace(scratch.root)
    size, cases = (
        len(load_dataset(workspace, STUDY, dataset)),
        list(load_dataset(workspace, STUDY, "train").cases()),
    )
    groups = list(dict.fromkeys(case["group"] for case in cases))
    place = {group: number % 10 for number, group in enumerate(groups)}  # Every domain in both sets.
    for count in (size, 10 * size):
        file = scratch.root / f"{count}.jsonl"
        chosen = islice(sorted(cases, key=lambda case: place[case["group"]]), count)
        file.write_text("".join(json.dumps(case) + "\n" for case in chosen))
        scratch.cost(HARNESS, "freeze", file.name, "--name", f"n{count}", "--reason", "A benchmark.")
        scratch.empty_cache()
        cost = scratch.ladder("C2", f"n{count}")
        yield f"ladder C2 on {count} cases", cost, f"{1000 * cost.seconds / count:.0f} ms a case"


def main(argv: Sequence[str] = ()) -> None:
    parts = {"ladders": ladders, "rungs": rungs, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="holdout")
    parser.add_argument("--parts", nargs="*", choices=parts, default=["ladders"])
    options = parser.parse_args(argv)
    print("| command | seconds | peak MB | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder))
        for rows in (
            quick_commands(scratch),
            *(parts[part](scratch, options.dataset) for part in options.parts),
        ):
            for name, cost, note in rows:
                print(f"| {name} | {cost.seconds:.3g} | {cost.megabytes:.0f} | {note} |", flush=True)
