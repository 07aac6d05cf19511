"""Made files.tar.gz, with QREMAP_BUILD at a build of version 0.1.0. Never change that archive.

It holds a database with two unmerged runs, an export, and what 0.1.0 itself showed of the database
before and after it merged those runs.
"""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

from ctl_harness import Ctl
from run_harness import AVERAGING, job, kill_family, paused

LOOP = "for i in range(40): call('learn', profile=NAME, state=i%3, action=i%2, cost=i/7, next=i%2)"
DRIFT = """
job, age = call('open', profile='flow', remap_cost=0.5, label='slurm 7', ranks=8)['job'], 0
for _ in range(200):
    age += 1
    if call('step', job=job, time=1 + age / 50, max=1 + age / 50, mean=1)['remap']:
        call('remapped', job=job, cost=0.5)
        age = 0
call('close', job=job)
"""
CREATE = "NAME = 'fresh'; call('profile.create', profile=NAME, actions=2)"


def shown(ctl):
    profiles = {name: ctl.json("show", name) for name in ctl.names()}
    exports = {name: ctl("export", name) for name in ctl.names()}
    return {"profiles": profiles, "exports": exports, "jobs": ctl.json("jobs")["jobs"]}


def record(folder):
    ctl = Ctl(folder, "--user")
    files = folder / "files"
    ctl("create", "grid", *AVERAGING)
    ctl("create", "gone", *AVERAGING)
    ctl("create", "loop", "--actions", 2, "--bound", 5)
    ctl.finish(ctl.spawn(*job(DRIFT, "learn(4, times=2)", "NAME = 'loop'", LOOP)))
    ctl(*job("train('flow', 50, close=False)", "train('été, \"x\"')"))
    before, export = shown(ctl), ctl("export")
    first = "learn(2, times=3); train('flow', 70); NAME = 'loop'", LOOP
    second = "learn(8); train('flow', 90); call('profile.delete', profile='gone')", CREATE, LOOP
    for run in [paused(ctl, *code, "call('sync')", "pause()") for code in (first, second)]:
        kill_family(ctl, run)
    shutil.copytree(
        ctl.database.parent, files, symlinks=True, ignore=shutil.ignore_patterns("*.socket")
    )
    (files / "export.jsonl").write_text(export)
    (files / "shown.json").write_text(json.dumps({"before": before, "after": shown(ctl)}))
    with tarfile.open(Path(__file__).with_name("files.tar.gz"), "w:gz") as archive:
        archive.add(files, ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
