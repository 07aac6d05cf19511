"""Made files.tar.gz, with the tests and a build of version 0.2.0. Never change that archive.

It holds a database, an export, and the logs of three killed jobs. A merge had taken two of them and
was killed just before it renamed its draft. shown.json is what 0.2.0 itself showed of the database
before those jobs and after them.
"""

import json
import shutil
import signal
import tarfile
import tempfile
from pathlib import Path

from ctl_harness import Ctl
from run_harness import AVERAGING, job, kill_family, paused, preloaded, resume, said

LOOP = "for i in range(40): call('learn', profile=NAME, state=i%3, action=i%2, cost=i/7, next=i%2)"
DRIFT = """
job, age = call('open', profile='flow', remap_cost=0.5, label='slurm 7', rule=RULE)['job'], 0
for _ in range(200):
    age += 1
    if call('step', job=job, time=1 + age / 50, loads=[1 + age / 50, 1 - age / 50])['remap']:
        call('weights', job=job)
        call('remapped', job=job, cost=0.5)
        age = 0
call('close', job=job)
"""
CREATE = "NAME = 'fresh'; call('profile.create', profile=NAME, actions=2)"
IMPORT = """
page = call('profile.export', profile='loop')
call('import.add', profile='copy', header=page['header'], rows=page['rows']); call('import.commit')
"""
RESET = "call('profile.reset', profile='anew'); learn(6, times=2, profile='anew')"
DELETE = "call('profile.delete', profile='gone')"
BEFORE_THE_RENAME = 4  # after one rename for the folder of drafts, and one for each log


def shown(ctl):
    profiles = {name: ctl.json("show", name) for name in ctl.names()}
    exports = {name: ctl("export", name) for name in ctl.names()}
    return {"profiles": profiles, "exports": exports, "jobs": ctl.json("jobs")["jobs"]}


def record(folder):
    ctl = Ctl(folder, "--user")
    files = folder / "files"
    for name in "grid", "gone", "anew":
        ctl("create", name, *AVERAGING)
    ctl("create", "loop", "--actions", 2, "--bound", 5)
    ctl("reset", "grid")
    first = "learn(4, times=2); learn(9, profile='anew'); NAME = 'loop'; RULE = 'every:10'"
    ctl.finish(ctl.spawn(*job(first, LOOP, DRIFT)))
    ctl(*job("train('flow', 50, close=False)", "train('été, \"x\"')"))
    before, export = shown(ctl), ctl("export")

    late = paused(ctl, "pause()", "learn(1); train('flow', 30)", "pause()")
    first = "learn(2, times=3); NAME = 'loop'; RULE = 'sar'", DRIFT, LOOP, RESET
    second = "learn(8); train('flow', 90)", DELETE, CREATE, LOOP, IMPORT
    for process in [paused(ctl, *code, "call('sync')", "pause()") for code in (first, second)]:
        kill_family(ctl, process)
    halt = preloaded("cluster_files", halt=f"{signal.SIGKILL.value} {BEFORE_THE_RENAME}")
    ctl.finish(ctl.spawn("status", env={**ctl.env, **halt}), -signal.SIGKILL)
    resume(late)
    said(late)
    kill_family(ctl, late)

    shutil.copytree(ctl.database.parent, files, ignore=shutil.ignore_patterns("*.socket"))
    (files / "export.jsonl").write_text(export)
    (files / "shown.json").write_text(json.dumps({"before": before, "after": shown(ctl)}))
    with tarfile.open(Path(__file__).with_name("files.tar.gz"), "w:gz") as archive:
        archive.add(files, ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
