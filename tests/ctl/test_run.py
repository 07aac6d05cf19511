"""qremapctl run: the command is never harmed, and what it taught is saved exactly once."""

import fcntl
import json
import os
import pty
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ctl_harness import QREMAPCTL, Ctl
from harness import BUILD, PATIENCE, QREMAPD, TOP, needs_root, wait_for

# Each Q-value is the mean of its costs.
AVERAGING = ["--actions", 1, "--scale", 1, "--offset", 0, "--power", 1, "--bound", 100]


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user")


def job(*code):
    return ["run", "--", sys.executable, "-S", TOP / "tests" / "ctl_job.py", *code]


def said(process):
    return json.loads(process.stdout.readline())


def paused(ctl, *code, **popen):
    """A run that has got as far as its first `pause()`."""
    process = ctl.spawn(*job(*code), **popen)
    assert said(process) == "ready"
    return process


def family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid] + [member for child in children for member in family(int(child))]


def signal_family(process, number):
    """As a scheduler does, to each process of the job."""
    for pid in family(process.pid):
        try:
            os.kill(pid, number)
        except ProcessLookupError:
            pass


def kill_family(ctl, process):
    signal_family(process, signal.SIGSTOP)
    signal_family(process, signal.SIGKILL)
    ctl.finish(process, -signal.SIGKILL)


def entries(ctl, profile="grid"):
    return {e["state"]: (e["visits"], e["q"]) for e in ctl.json("show", profile)["entries"]}


def leftovers(ctl):
    return [path.name for path in ctl.runs.iterdir() if path.is_file()]


def test_a_second_run_starts_from_what_the_first_saved(ctl):
    ctl(*job("train('flow')"))
    with closing(sqlite3.connect(ctl.database)) as database:
        assert database.execute("SELECT name, runs FROM profiles").fetchall() == [("flow", 1)]
    before = ctl.json("show", "flow")["updates"]
    seen = ctl(*job("say(call('profile.get', profile='flow')['updates'])", "train('flow', 30)"))
    assert int(seen) == before > 0
    assert [(j["job"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [(2, 30), (1, 20)]
    assert len(ctl.json("report", "flow")["job"]["series"]["time"]) == 30
    assert leftovers(ctl) == [] and list(ctl.folder.glob("qremap-*")) == []
    assert ctl.database.stat().st_mode & 0o077 == ctl.runs.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not (BUILD / "examples/particles").exists(), reason="needs MPI")
def test_an_mpi_job(make_folder):
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    ctl = Ctl(make_folder(), "--user", QREMAP_TIMEOUT="30", **as_root)
    ctl.env["ASAN_OPTIONS"] = "detect_leaks=0"  # Open MPI's
    mpirun = "mpirun -n 2 --oversubscribe --mca mpi_yield_when_idle 1".split()
    ctl.finish(ctl.spawn("run", "--", *mpirun, BUILD / "examples/particles", "qremap", 30, 1000))
    (summary,) = ctl.json("jobs")["jobs"]
    assert (summary["state"], summary["ranks"], summary["steps"]) == ("closed", 2, 30)


def test_a_job_that_never_closes_is_saved(ctl):
    ctl(*job("train('flow', close=False)"))
    assert [(j["state"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [("vanished", 20)]


@pytest.mark.parametrize("state", ["", "relative"])
def test_the_database_is_in_the_home_folder_without_a_state_folder(make_folder, state):
    ctl = Ctl(make_folder(), "--user", XDG_STATE_HOME=state)
    ctl("run", "true")
    assert (ctl.folder / "home/.local/state/qremap/qremap.db").exists()


def test_long_and_odd_paths(make_folder):
    folder = make_folder()
    deep = folder / ("x" * 120) / "a b'[*]%s?"
    deep.mkdir(parents=True)
    ctl = Ctl(folder, "--database", deep / "new" / "my.db", TMPDIR=str(deep))
    ctl(*job("train('flow')"))
    assert ctl.names() == ["flow"]


def test_finds_the_daemon_under_a_prefix(make_folder):
    prefix = make_folder()
    for program, folder in (QREMAPCTL, "bin"), (QREMAPD, "sbin"):
        (prefix / folder).mkdir()
        shutil.copy(program, prefix / folder)
    ctl = Ctl(prefix, "--user", program=prefix / "bin" / "qremapctl")
    daemon = ctl(*job('say(os.readlink(f\'/proc/{call("status")["pid"]}/exe\'))'))
    assert json.loads(daemon) == str(prefix / "sbin" / "qremapd")


def test_arguments_input_and_exit_status_pass_through(ctl):
    process = ctl.spawn("run", "sh", "-c", 'cat; echo "$@" >&2; exit 42', "sh", "--json", "-h")
    assert ctl.finish(process, 42, "hello\n") == ("hello\n", "--json -h\n")
    assert "no-such-program" in ctl.fails(127, "run", "./no-such-program")
    assert "Permission denied" in ctl.fails(126, "run", ctl.folder)


def test_the_command_inherits_nothing_of_qremapctl(ctl):
    probe = "ls /proc/$$/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status"
    bare = Ctl(ctl.folder, program="sh")
    assert ctl("run", "sh", "-c", probe) == bare("-c", probe)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_death_by_signal_is_passed_on_after_saving(ctl, number):
    ctl.fails(-number, *job("train('flow', close=False)", f"os.kill(os.getpid(), {number})"))
    assert leftovers(ctl) == [] and ctl.names() == ["flow"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1])
@pytest.mark.parametrize("target", ["qremapctl", "group"])
def test_a_signal_reaches_the_command_once_and_spares_the_daemon(ctl, target, number):
    process = paused(ctl, f"count_signals({number})", "train('flow')", start_new_session=True)
    os.kill(process.pid if target == "qremapctl" else -process.pid, number)
    assert said(process) == "signalled"
    process.send_signal(signal.SIGALRM)
    assert said(process) == 1
    ctl.finish(process)
    assert ctl.names() == ["flow"]


def test_a_signal_is_passed_on_after_the_witness_was_killed(ctl):
    def witnesses():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return [int(pid) for pid in children[2:]]  # after the keeper and the command

    process = paused(ctl, "pause()")
    (first,) = wait_for(witnesses)
    os.kill(first, signal.SIGTERM)
    wait_for(lambda: set(witnesses()) - {first}, "a new witness")
    process.terminate()
    assert process.wait(PATIENCE) == -signal.SIGTERM
    ctl.finish(process, -signal.SIGTERM)


def test_the_command_does_not_wait_for_a_daemon_that_hangs(make_folder):
    folder = make_folder()
    os.mkfifo(folder / "gate")
    (folder / "qremapd").write_text(f'#!/bin/sh\nread line <gate\nexec "{QREMAPD}" "$@"\n')
    (folder / "qremapd").chmod(0o755)
    ctl = Ctl(folder, "--user", program=shutil.copy(QREMAPCTL, folder))
    assert "starts ahead" in ctl.finish(ctl.spawn("run", "sh", "-c", "echo >gate"))[1]


def test_ctrl_c_on_a_terminal(ctl):
    keyboard, terminal = pty.openpty()
    on_terminal = Ctl(ctl.folder, "--ctty", QREMAPCTL, "--user", program="setsid")
    process = paused(on_terminal, "count_signals(signal.SIGINT)", "train('flow')", stdin=terminal)
    os.write(keyboard, b"\x03")
    assert said(process) == "signalled"
    process.send_signal(signal.SIGALRM)
    assert said(process) == 1
    ctl.finish(process)
    os.close(keyboard), os.close(terminal)
    assert ctl.names() == ["flow"]


def test_a_scheduler_warns_and_then_ends_every_process(ctl):
    ignore = "signal.signal(signal.SIGUSR1, signal.SIG_IGN)"
    process = paused(ctl, ignore, "pause()", "train('flow', close=False)", "pause()")
    signal_family(process, signal.SIGUSR1)
    print(file=process.stdin, flush=True)
    assert said(process) == "ready"
    signal_family(process, signal.SIGTERM)
    assert ctl.finish(process, -signal.SIGTERM) == ("", "")
    assert leftovers(ctl) == [] and ctl.json("jobs")["jobs"][0]["steps"] == 20


def test_runs_at_once_all_count(ctl):
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(1, times=5, state=99)"))
    runs = [
        paused(ctl, f"learn({i}, times={i})", f"learn(7, state={i})", "train('flow')", "pause()")
        for i in range(1, 9)
    ]
    for process in runs:
        print(file=process.stdin, flush=True)
    for process in runs:
        ctl.finish(process)
    mean = sum(i * i for i in range(1, 9)) / 36
    assert entries(ctl) == {
        0: (36, pytest.approx(mean)),
        99: (5, 1),
        **{i: (1, 7) for i in range(1, 9)},
    }
    assert ctl.json("show", "flow")["runs"] == 8
    assert sorted(j["job"] for j in ctl.json("jobs")["jobs"]) == list(range(1, 9))
    assert leftovers(ctl) == []


def test_a_live_run_is_listed_and_left_alone(ctl):
    process = paused(ctl, "train('flow', close=False)", "pause()", "train('flow')")
    assert [(j["state"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [("live", 20)]
    assert ctl.names() == []
    ctl.finish(process)
    assert ctl.json("show", "flow")["runs"] == 2


@pytest.mark.parametrize("next_use", [["status"], ["run", "true"]])
def test_a_killed_run_is_merged_by_the_next_use_and_only_once(ctl, next_use):
    ctl("create", "grid", *AVERAGING)
    kill_family(ctl, paused(ctl, "learn(3, times=4)", "call('sync')", "pause()"))
    shutil.copytree(ctl.runs, ctl.folder / "kept", ignore=shutil.ignore_patterns("*.socket"))
    ctl(*next_use)
    assert leftovers(ctl) == [] and entries(ctl) == {0: (4, 3)}

    # As if the merge had been killed between its commit and the removal of the files.
    shutil.copytree(ctl.folder / "kept", ctl.runs, dirs_exist_ok=True)
    assert entries(ctl) == {0: (4, 3)} and leftovers(ctl) == []


def test_saves_when_only_qremapctl_is_killed(ctl):
    process = paused(ctl, "train('flow', close=False)", "pause()")
    process.kill()
    wait_for(lambda: leftovers(ctl) == [], "the keeper to save")
    ctl.finish(process, -signal.SIGKILL)
    assert ctl.names() == ["flow"]


def test_the_command_outlives_its_daemon(ctl):
    process = ctl.spawn(*job("train('flow')", "os.kill(call('status')['pid'], signal.SIGKILL)"))
    assert "qremapd died" in ctl.finish(process)[1]
    assert ctl.names() == ["flow"] and list(ctl.folder.glob("qremap-*")) == []


@pytest.mark.parametrize("change", ["reset", "delete"])
def test_what_was_forgotten_during_a_run_stays_forgotten(ctl, change):
    ctl("create", "grid", *AVERAGING)
    ctl("create", "idle", *AVERAGING)
    ctl(*job("learn(1, times=5, state=1)", "learn(1, profile='idle')"))
    process = paused(ctl, "learn(2, times=3, state=2)", "pause()")
    ctl(change, "grid")
    ctl("delete", "idle")
    ctl.finish(process)
    assert ctl.names() == ["grid"] and entries(ctl) == {2: (3, 2)}


def test_changes_made_inside_a_run_are_kept(ctl):
    ctl(*job("train('old')", "train('flow')"))
    ctl(*job("call('profile.delete', profile='old')", "call('profile.reset', profile='flow')"))
    assert [(p["profile"], p["pairs"]) for p in ctl.json("profiles")["profiles"]] == [("flow", 0)]


def test_two_kinds_of_profile_with_one_name_are_both_kept(ctl):
    process = paused(ctl, "train('grid')", "pause()")
    ctl("create", "grid", *AVERAGING)
    ctl.finish(process)
    custom, remap = ctl.json("profiles")["profiles"]
    assert (custom["profile"], custom["kind"], remap["kind"]) == ("grid", "custom", "remap")
    assert remap["profile"].startswith("grid~")
    assert ctl.json("jobs")["jobs"][0]["profile"] == remap["profile"]


def test_a_refused_database_is_untouched_and_the_learning_waits(ctl):
    ctl.database.parent.mkdir(parents=True)
    ctl.database.write_text("my thesis")
    _, errors = ctl.finish(ctl.spawn(*job("train('flow')")))
    assert "not a SQLite database" in errors and "stays in" in errors
    assert "not a SQLite database" in ctl.fails(3, "profiles")
    assert ctl.database.read_text() == "my thesis"
    ctl.database.unlink()
    assert ctl.names() == ["flow"]


def test_a_database_that_a_daemon_serves(ctl, make_daemon):
    ctl(*job("train('flow')"))
    daemon = make_daemon(database=ctl.database).start()
    assert "in use" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
    assert "--socket" in ctl.fails(3, "profiles")
    daemon.stop()
    assert ctl.json("show", "flow")["runs"] == 2


def test_a_lock_that_is_never_released(ctl):
    ctl("run", "true")
    with (ctl.runs / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "is holding it" in ctl.fails(3, "profiles", "--timeout", 0.1)
        assert "stays in" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
    assert ctl.names() == ["flow"]


def test_a_damaged_run_is_set_aside_once(ctl):
    kill_family(ctl, paused(ctl, "pause()"))
    (branch,) = ctl.runs.glob("*.db")
    branch.write_text("damaged")
    assert "is left out" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
    assert ctl.names() == ["flow"] and branch.read_text() == "damaged"


def test_without_a_usable_folder_the_learning_goes_to_a_named_file(ctl):
    (ctl.folder / "state").write_text("not a folder")
    _, errors = ctl.finish(ctl.spawn(*job("train('flow')")))
    (spare,) = ctl.folder.glob("qremap-*/qremap.db")
    assert str(spare) in errors
    assert Ctl(ctl.folder, "--database", spare).names() == ["flow"]


def test_inspection_makes_no_database(ctl):
    assert "qremapctl run" in ctl.fails(3, "profiles")
    assert list(ctl.folder.iterdir()) == []


def test_export_can_be_piped_into_import_on_one_database(ctl):
    ctl(*job("train('flow')"))
    importer = ctl.spawn("import", "--as", "copy", "-")
    ctl.finish(importer, input=ctl("export", "flow"))
    assert ctl.names() == ["copy", "flow"]


@needs_root
def test_needs_no_root(make_folder):
    folder = make_folder()
    os.chown(folder, 4001, -1)
    for program in QREMAPCTL, QREMAPD:
        shutil.copy(program, folder)
    ctl = Ctl(folder, "--user", program=folder / "qremapctl")
    ctl("run", "./qremapctl", "create", "grid", "--actions", 2, user=4001)
    assert [p["owner"] for p in ctl.json("profiles", user=4001)["profiles"]] == [4001]
