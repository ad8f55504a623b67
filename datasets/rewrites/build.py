"""Freezes the source folders named on the command line: `python datasets/rewrites/build.py train`."""

import csv
import sys
from pathlib import Path

from sources import read_folder

from harness.data.cases import canonical
from harness.data.vocabulary import RELATIONS
from harness.meaning.study import STUDY
from harness.meaning.training.leakage import overlapping
from harness.runs.datasets import freeze_dataset, load_dataset
from harness.runs.workspace import Workspace

HERE = Path(__file__).parent
EVALUATION = ("holdout", "hans", "paws")
# Each folder, and the earlier folders that it must share no sentence with.
APART_FROM = {"train": (), "perturbed": (), "calibration": ("train", "perturbed"), "aimed": ("calibration",)}


def build(workspace: Workspace, folder: str) -> None:
    with (HERE / "rechecks.tsv").open() as file:
        second_label = dict(csv.reader(file, delimiter="\t"))
    written = read_folder(HERE / folder)
    agreed = [case for case in written if second_label[case.id] == case.label]
    others = [case for name in EVALUATION for case in load_dataset(workspace, STUDY, name).cases()]
    others += [dict(case) for name in APART_FROM[folder] for case in read_folder(HERE / name)]
    leaked = {case["id"] for case in overlapping(map(dict, agreed), others)}
    print(
        f"{folder}: {len(written)} written, {len(written) - len(agreed)} disputed, {len(leaked)} overlapping"
    )
    for relation in RELATIONS:
        if cases := [case for case in agreed if case.relation == relation and case.id not in leaked]:
            name = folder if relation == "equivalent" else f"{folder}-{relation}"
            reason = f"Built from datasets/rewrites/{folder}, less the cases that the blind recheck disputed."
            training = folder != "calibration"
            freeze_dataset(workspace, STUDY, name, canonical(cases), reason=reason, training=training)
            print(f"  {name}: {len(cases)} cases, {sum(case.label == 'broken' for case in cases)} broken")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        build(Workspace.find(HERE), argument)
