"""A job that reaches no daemon starts its own on QREMAP_DATABASE, unnoticed by its program."""

import fcntl
import os
import shutil
import signal
from pathlib import Path

import pytest

from ctl_harness import Ctl
from harness import BUILD, PATIENCE, QREMAPD, wait_for
from run_harness import job, leftovers, resume, said

PROGRAM = BUILD / "tests/host_program"
ELSEWHERE = "QREMAP_SOCKET=/on/another/node"
UNDISTURBED = {"pipe_ended": 1, "has_child": 0}


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user", QREMAP_TIMEOUT=str(PATIENCE))


@pytest.fixture
def program(ctl):
    """With no wrapper."""
    program = Ctl(ctl.folder, program=PROGRAM)
    program.env = {**ctl.env, "QREMAP_DATABASE": str(ctl.database)}
    return program


def daemons(ctl):
    def serves(process):
        try:
            return os.fsencode(ctl.database) in (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if serves(process)]


def test_a_root_rank_on_another_node_than_run_keeps_what_it_learns(ctl):
    for _ in range(2):
        ctl("run", "env", ELSEWHERE, PROGRAM)
    assert [(j["state"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [("closed", 20)] * 2
    assert leftovers(ctl) == [] and list(ctl.folder.glob("qremap-*")) == []


def test_a_program_whose_thread_local_data_fills_a_default_stack_gets_its_daemon(ctl, program):
    """The tunable stands for large threadprivate arrays, which glibc takes from each stack."""
    program.env["GLIBC_TUNABLES"] = f"glibc.rtld.optional_static_tls={32 << 20}"
    process = program.spawn()
    assert said(process) == UNDISTURBED
    assert program.finish(process) == ("", "") and ctl.names() == ["flow"]


def test_the_job_starts_trained_and_its_daemon_has_only_unix_sockets(ctl, program):
    ctl(*job("train('flow')"))
    process = program.spawn()
    assert said(process) == UNDISTURBED
    (daemon,) = daemons(ctl)
    (address,) = ctl.folder.glob("qremap-*/private.sock")
    assert Ctl(ctl.folder, "--socket", address).json("show", "flow")["runs"] == 2
    assert [j["state"] for j in ctl.json("jobs")["jobs"]] == ["live", "closed"]

    held = [os.readlink(fd) for fd in (daemon / "fd").iterdir()]
    sockets = {name[8:-1] for name in held if name.startswith("socket:")}
    assert sockets <= {line.split()[6] for line in (daemon / "net/unix").read_text().splitlines()}
    assert not {os.readlink(f"/proc/{process.pid}/fd/{fd}") for fd in range(3)} & set(held)
    assert program.finish(process) == ("", "") and daemons(ctl) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_the_daemon_saves_and_ends_with_a_job_that_is_killed(ctl, program, number):
    process = program.spawn(start_new_session=True)
    said(process)
    os.killpg(process.pid, number)
    program.finish(process, -number)
    wait_for(lambda: not daemons(ctl), "the daemon to end")
    assert ctl.json("show", "flow")["runs"] == 1
    assert leftovers(ctl) == [] and list(ctl.folder.glob("qremap-*")) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_job_outlives_a_daemon_that_dies_or_hangs(ctl, program, number):
    process = program.spawn(env={**program.env, "QREMAP_TIMEOUT": "0.1"})
    said(process)
    (daemon,) = daemons(ctl)
    os.kill(int(daemon.name), number)
    try:
        assert "qremap: " in program.finish(process)[1]
    finally:
        if number == signal.SIGSTOP:
            os.kill(int(daemon.name), signal.SIGKILL)


def test_a_daemon_that_can_be_reached_comes_first(ctl, program, daemon):
    program(env={**program.env, "QREMAP_SOCKET": str(daemon.socket)})
    assert Ctl(ctl.folder, "--socket", daemon.socket).names() == ["flow"]
    assert not ctl.database.exists()


def test_the_daemons_trouble_reaches_the_user(ctl, program):
    ctl.database.parent.mkdir(parents=True)
    ctl.database.write_text("my thesis")
    errors = program.finish(program.spawn())[1]
    assert "not a SQLite database" in errors and "stays in" in errors


def test_commands_and_run_take_the_variable_too(ctl, program):
    named = Ctl(ctl.folder, QREMAP_DATABASE="project.db")
    named(*job("train('flow')"))
    assert named.names() == ["flow"] and not ctl.database.exists()
    assert named("run", "printenv", "QREMAP_DATABASE") == f"{ctl.folder}/project.db\n"


def test_the_daemon_is_not_bound_to_its_ranks_core(ctl, program):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("needs two cores")
    process = program.spawn(preexec_fn=lambda: os.sched_setaffinity(0, [min(cores)]))
    said(process)
    (daemon,) = daemons(ctl)
    assert all(os.sched_getaffinity(int(task.name)) >= cores for task in daemon.glob("task/*"))
    program.finish(process)


@pytest.fixture
def prefix(ctl, program):
    """One from which the program takes the library."""
    prefix = ctl.folder / "prefix"
    shutil.copytree(BUILD / "src/lib/.libs", prefix / "lib", ignore=shutil.ignore_patterns("*.o"))
    (prefix / "sbin").mkdir()
    program.env.update(LD_LIBRARY_PATH=str(prefix / "lib"), PATH="/nowhere")
    return prefix


def test_a_job_finds_a_daemon_that_started_late(ctl, program, prefix):
    os.mkfifo(prefix / "gate")
    slow = prefix / "sbin/qremapd"
    slow.write_text(f'#!/bin/sh\nread line <"{prefix}/gate"\nexec "{QREMAPD}" "$@"\n')
    slow.chmod(0o755)
    process = program.spawn()
    said(process)
    (prefix / "gate").write_text("\n")
    wait_for(ctl.database.exists, "the daemon to start")
    wait_for(lambda: resume(process) or ctl.names() == ["flow"], "the job to find it")
    assert "slow to open" in program.finish(process)[1]


def test_a_job_goes_ahead_while_its_daemon_cannot_be_read(ctl, program, prefix):
    """A lease holds up whoever opens the file, as a hung file system does."""
    with open(shutil.copy(QREMAPD, prefix / "sbin")) as file:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGWINCH)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        process = program.spawn()
        said(process)
        assert daemons(ctl) == [] and not ctl.database.exists()
    wait_for(ctl.database.exists, "the daemon to start")
    wait_for(lambda: resume(process) or ctl.names() == ["flow"], "the job to find it")
    assert "slow to open" in program.finish(process)[1]


def test_the_library_finds_the_daemon_of_its_own_prefix(ctl, program, prefix):
    shutil.copy(QREMAPD, prefix / "sbin")
    process = program.spawn()
    said(process)
    assert [(each / "exe").resolve() for each in daemons(ctl)] == [prefix / "sbin/qremapd"]
    assert program.finish(process) == ("", "")
