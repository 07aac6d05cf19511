"""Made files.tar.gz, with the tests and a build of version 0.3.0. Never change that archive.

It holds a database with its spare copy, and the logs of two killed jobs, one of them taken by a
merge. shown.json is what 0.3.0 itself showed of it all.
"""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

from ctl_harness import Ctl
from run_harness import AVERAGING, job, kill_family, paused, resume, said

LOOP = """
for i in range(40):
    call('learn', profile='loop', state=i % 3, action=i % 2, cost=i / 7, next=i % 2)
"""
COUNTED = """
options = dict(remap_cost=0.5, label='slurm 7', setting='fine', kinds=['cells', 'particles'])
job, age = call('open', profile='flow', **options)['job'], 0
for _ in range(300):
    age += 1
    loads, counts = [1 + age / 50, 1 - age / 99], [[10, 50 + 2 * age], [10, 50 - age / 2]]
    if call('step', job=job, time=1.1 + age / 50, loads=loads, counts=counts)['remap']:
        call('weights', job=job)
        call('remapped', job=job, cost=0.5)
        age = 0
call('close', job=job)
"""


def record(folder):
    ctl = Ctl(folder, "--user")
    files = folder / "files"
    ctl("create", "grid", *AVERAGING)
    ctl("reset", "grid")
    ctl("create", "loop", "--actions", 2, "--bound", 5)
    ctl(*job("learn(4, times=2)", COUNTED))
    killed = [
        paused(ctl, "pause()", *code, "call('sync')", "pause()")
        for code in ([COUNTED, "learn(1, times=3)"], [LOOP, "train('été, \"x\"')"])
    ]
    for process in killed:
        resume(process)
        said(process)
    for process in killed:
        kill_family(ctl, process)
    log, _ = ctl.runs.glob("*.log")
    log.rename(log.with_suffix(".taken"))

    shutil.copytree(ctl.database.parent, files, ignore=shutil.ignore_patterns("*.socket"))
    shown = {
        "profiles": {name: ctl.json("show", name) for name in ctl.names()},
        "exports": {name: ctl("export", name) for name in ctl.names()},
        "jobs": ctl.json("jobs")["jobs"],
        "series": ctl.json("report", "flow")["job"]["series"],
    }
    (files / "shown.json").write_text(json.dumps({"after": shown}))
    with tarfile.open(Path(__file__).with_name("files.tar.gz"), "w:gz") as archive:
        archive.add(files, ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
