"""Kill writers of the ledger and the journal with SIGKILL at random moments, and check the files each time.

It is a program of its own because it forks, which is not safe in a test process that has loaded torch.
"""

import itertools
import json
import os
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from harness.runs.audit import audit
from harness.runs.workspace import Workspace
from harness.trust.ledger import EVIDENCE, RECORD

source, scratch, kills = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
# A killed process loses nothing that the kernel holds. Waiting for the disk would only draw most kills to it.
os.fsync = lambda descriptor: None


def write_run(root, name):
    store = Workspace(root).local
    store.unfinished(name).mkdir(parents=True)
    for file in EVIDENCE:
        data = (source / file).read_bytes()
        data = data.replace(source.name.encode(), name.encode()) if file == RECORD else data
        (store.unfinished(name) / file).write_bytes(data)
    store.admit(name)


def write_ruling(root, name):
    """Moving one pin again and again is the hard case: the file and the journal must change together."""
    Workspace(root).pins.freeze("moving", "frozen/moving", name.encode(), reason=name)


def killed_writer(write, root, prefix, delay):
    """The names that the writer acknowledged before it died."""
    ours, theirs = os.pipe()
    if (child := os.fork()) == 0:
        os.write(theirs, b"started\n")
        for number in itertools.count():
            write(root, f"{prefix}-{number}")
            os.write(theirs, f"{prefix}-{number}\n".encode())
    os.close(theirs)
    with os.fdopen(ours) as pipe:
        pipe.readline()
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        return set(pipe.read().split())


chance, counts = random.Random(0), Counter()
for batch in range(kills // 10):  # Short chains keep the check after each kill quick.
    root, acknowledged = scratch / str(batch), {"first-run", "first-ruling", "timed"}
    write_run(root, "first-run")
    write_ruling(root, "first-ruling")
    started = time.monotonic()
    write_ruling(root, "timed")
    span = 3 * (time.monotonic() - started)
    for kill in range(10):
        kind, write = (("ledger", write_run), ("ruling", write_ruling))[kill % 2]
        names = killed_writer(write, root, f"{kind}{kill}", chance.uniform(0, span))
        acknowledged |= names
        counts.update({"kills": 1, kind: len(names)})
        workspace = Workspace(root)
        held = {run.id for run in workspace.runs()} | {ruling.reason for ruling in workspace.pins.rulings}
        assert acknowledged <= held, f"Lost: {acknowledged - held}"
        # The runs are copies from another workspace, so their inputs have no pins here.
        assert not (faults := [c for c in audit(workspace) if c.status not in ("ok", "unpinned")]), faults
    counts["entered but not acknowledged"] += len(held - acknowledged)
json.dump(counts, sys.stdout)
