"""qremapctl run under a real Slurm, whose one node has a network of its own with only loopback."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from ctl_harness import Ctl
from harness import BUILD, PATIENCE, TOP, Munged, needs_root, wait_for

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "nsenter", "ip")
PATH = os.environ["PATH"] + ":/usr/sbin"

pytestmark = [
    needs_root,
    pytest.mark.skipif(not all(shutil.which(p, path=PATH) for p in PROGRAMS), reason="needs Slurm"),
]

SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket={munge}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
"""

# The resolver finds no IPv4 address while 127.0.0.1 is the only one.
NODE = "hostname localhost && ip link set lo up && ip address add 127.0.0.2 dev lo && echo && cat"


class Slurm:
    def __init__(self, folder, stack):
        munged = Munged(folder)
        stack.callback(munged.stop)
        (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder, munge=munged.socket))
        self.env = {"PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf")}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        node = self.start(stack, "unshare", "--net", "--uts", "sh", "-c", NODE, **pipes)
        if not node.stdout.readline():
            pytest.skip("cannot make a network namespace here")
        self.enter = ["nsenter", "--net", "--uts", f"--target={node.pid}"]
        for daemon in "slurmctld", "slurmd":
            log = stack.enter_context((folder / f"{daemon}.log").open("w"))
            self.start(stack, *self.enter, daemon, "-D", stderr=log)
        wait_for(lambda: self("sinfo", "-h", "-o", "%t") == "idle", "Slurm to start")
        stack.callback(self.await_jobs)
        stack.callback(self, "scancel", "--user=root")

    def start(self, stack, *command, **popen):
        process = stack.enter_context(subprocess.Popen(command, env=self.env, **popen))
        stack.callback(process.kill)
        return process

    def __call__(self, *command):
        options = {"env": self.env, "text": True, "timeout": PATIENCE}
        return subprocess.check_output([*self.enter, *map(str, command)], **options).strip()

    def submit(self, ctl, command, *options):
        """Runs the command as the manual says to. Returns the job's id."""
        kept = {name: value for name, value in ctl.env.items() if "SAN_" in name}
        kept |= {name: ctl.env[name] for name in ("XDG_STATE_HOME", "TMPDIR")}
        kept |= {**self.env, "QREMAP_TIMEOUT": str(PATIENCE)}
        exports = shlex.join(f"{name}={value}" for name, value in kept.items())
        line = shlex.join(map(str, [ctl.command[0], "run", "--", "srun", *command]))
        script = ctl.folder / "job.sh"
        script.write_text(f"#!/bin/sh\nexport {exports}\nexec {line}\n")
        return self("sbatch", "--parsable", f"--chdir={ctl.folder}", *options, script)

    def await_jobs(self):
        wait_for(lambda: not self("squeue", "--noheader"), "the jobs to end")


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Slurm(tmp_path_factory.mktemp("slurm"), stack)


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user")


def python_job(*code):
    return [sys.executable, "-S", TOP / "tests/ctl_job.py", *code]


def history(ctl, *fields):
    jobs = ctl.json("jobs")["jobs"]
    assert jobs, [file.read_text() for file in ctl.folder.glob("slurm-*.out")]
    return sorted(tuple(job[field] for field in fields) for job in jobs)


def test_a_cancelled_job_reports_until_it_has_checkpointed(slurm, ctl):
    solver = python_job(
        "import time; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])",
        "job = call('open', profile='flow')['job']; open('running', 'w').close()",
        "signal.sigwait([signal.SIGTERM]); time.sleep(0.5)",
        "call('step', job=job, time=1); call('close', job=job)",
    )
    number = slurm.submit(ctl, solver)
    wait_for((ctl.folder / "running").exists, "the job to start")
    slurm("scancel", number)
    slurm.await_jobs()
    assert history(ctl, "state", "steps") == [("closed", 1)]


def test_an_arrays_tasks_are_labelled_as_slurm_names_them(slurm, ctl):
    calls = f"open flow {PATIENCE} 1 1 0.5 0\nreport_step 1 1 1\nclose\n"
    solver = ["sh", "-c", 'printf "$1" | "$0"', BUILD / "tests/lib/calls", calls]
    number = slurm.submit(ctl, solver, "--array=1-4")
    slurm.await_jobs()
    assert history(ctl, "label") == [(f"slurm {number}_{task}.0",) for task in range(1, 5)]
    assert history(ctl, "job") == [(1,), (2,), (3,), (4,)]


@pytest.mark.parametrize("exported", ["NONE", "ONLY=this"])
def test_the_ranks_find_the_daemon_when_the_environment_is_not_exported(slurm, ctl, exported):
    solver = python_job("assert 'XDG_STATE_HOME' not in os.environ", "train('flow')")
    slurm.submit(ctl, solver, f"--export={exported}")
    slurm.await_jobs()
    assert history(ctl, "state", "steps") == [("closed", 20)]
