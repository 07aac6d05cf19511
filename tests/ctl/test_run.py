"""qremapctl run: the command is never harmed, and what it taught is saved."""

import contextlib
import json
import os
import pty
import shutil
import signal
from pathlib import Path

import pytest

from ctl_harness import QREMAPCTL, Ctl
from harness import BUILD, PATIENCE, QREMAPD, needs_root, wait_for
from run_harness import job, kill_family, leftovers, paused, query, resume, said, signal_family


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user")


def test_a_second_job_starts_from_what_the_first_saved(ctl):
    ctl(*job("train('flow')"))
    assert query(ctl.database, "SELECT name, runs FROM profiles") == [("flow", 1)]
    before = ctl.json("show", "flow")["updates"]
    seen = ctl(*job("say(call('profile.get', profile='flow')['updates'])", "train('flow', 30)"))
    assert int(seen) == before > 0
    assert [(j["job"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [(2, 30), (1, 20)]
    assert len(ctl.json("report", "flow")["job"]["series"]["time"]) == 30
    assert leftovers(ctl) == [] and list(ctl.folder.glob("qremap-*")) == []
    assert ctl.database.stat().st_mode & 0o077 == ctl.runs.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not (BUILD / "examples/pic/pic").exists(), reason="needs MPI")
@pytest.mark.parametrize("node", [[], ["env", "QREMAP_SOCKET=/on/another/node"]])
def test_an_mpi_job(make_folder, node):
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    ctl = Ctl(make_folder(), "--user", QREMAP_TIMEOUT="30", **as_root)
    ctl.env["ASAN_OPTIONS"] = "detect_leaks=0"  # Open MPI's
    mpirun = "mpirun -n 2 --oversubscribe --mca mpi_yield_when_idle 1".split()
    ctl.finish(ctl.spawn("run", "--", *mpirun, *node, BUILD / "examples/pic/pic", "qremap", 30))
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


def command_name(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text().strip()


def test_a_signal_is_passed_on_after_the_witness_was_killed(ctl):
    def witnesses():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return [int(pid) for pid in children if command_name(pid) == "cat"]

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


def test_the_command_starts_without_a_daemon_that_cannot_be_run(make_folder):
    folder = make_folder()
    (folder / "qremapd").touch()
    ctl = Ctl(folder, "--user", program=shutil.copy(QREMAPCTL, folder))
    printed, errors = ctl.finish(ctl.spawn("run", "echo", "ran"))
    assert printed == "ran\n" and "qremapd: Permission denied" in errors and "without" in errors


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
    resume(process)
    assert said(process) == "ready"
    signal_family(process, signal.SIGTERM)
    assert ctl.finish(process, -signal.SIGTERM) == ("", "")
    assert leftovers(ctl) == [] and ctl.json("jobs")["jobs"][0]["steps"] == 20


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_the_daemon_serves_a_job_that_outlives_the_schedulers_signal(ctl, number):
    process = paused(
        ctl,
        f"signal.signal({number}, signal.SIG_IGN)",
        "job = call('open', profile='flow')['job']",
        "pause()",
        "for _ in range(200): call('step', job=job, time=1)",
        "call('close', job=job)",
    )
    signal_family(process, number)
    resume(process)
    assert ctl.finish(process) == ("", "")
    assert [(j["state"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [("closed", 200)]


@pytest.mark.parametrize("command", [["show", "none"], ["run", "./none"], ["reset", "flow"]])
def test_with_the_standard_descriptors_closed_no_message_lands_in_a_file(ctl, command):
    ctl(*job("train('flow')"))
    closed = Ctl(ctl.folder, "-c", 'exec "$@" <&- >&- 2>&-', "sh", *ctl.command, program="sh")
    assert closed.spawn(*command).communicate(timeout=PATIENCE) == ("", "")
    assert query(ctl.database, "PRAGMA integrity_check") == [("ok",)]
    assert len(ctl.json("jobs")["jobs"]) == 1 and leftovers(ctl) == []


@pytest.mark.parametrize(
    "listed, passed",
    [("NONE", "OURS"), ("A=1,B", "A=1,B,OURS"), ("ALL", "ALL"), ("ALL,A=1", "ALL,A=1,OURS")],
)
def test_srun_is_told_to_pass_on_qremaps_variables(ctl, listed, passed):
    ctl.env = {name: value for name, value in ctl.env.items() if not name.startswith("QREMAP_")}
    ctl.env.update(SLURM_EXPORT_ENV=listed, QREMAP_RULE="sar")
    expected = passed.replace("OURS", "QREMAP_RULE,QREMAP_DATABASE,QREMAP_SOCKET")
    assert ctl("run", "printenv", "SLURM_EXPORT_ENV") == expected + "\n"


def test_saves_when_only_qremapctl_is_killed(ctl):
    process = paused(ctl, "train('flow', close=False)", "pause()")
    process.kill()
    wait_for(lambda: leftovers(ctl) == [], "the daemon to save")
    ctl.finish(process, -signal.SIGKILL)
    assert ctl.names() == ["flow"]


def test_the_command_outlives_its_daemon(ctl):
    process = ctl.spawn(*job("train('flow')", "os.kill(call('status')['pid'], signal.SIGKILL)"))
    assert "qremapd died" in ctl.finish(process)[1]
    assert ctl.names() == ["flow"] and list(ctl.folder.glob("qremap-*")) == []


def test_the_folder_of_a_killed_daemon_is_removed_and_a_live_one_stays(ctl):
    live = paused(ctl, "pause()", "train('flow')")
    (kept,) = ctl.folder.glob("qremap-*")
    kill_family(ctl, paused(ctl, "train('flow')", "pause()"))
    ctl("run", "true")
    assert list(ctl.folder.glob("qremap-*")) == [kept]
    assert ctl.finish(live) == ("", "") and ctl.json("show", "flow")["runs"] == 2


def test_changes_made_inside_a_job_are_kept(ctl):
    ctl(*job("train('old')", "train('flow')"))
    ctl(*job("call('profile.delete', profile='old')", "call('profile.reset', profile='flow')"))
    assert [(p["profile"], p["pairs"]) for p in ctl.json("profiles")["profiles"]] == [("flow", 0)]


def test_a_refused_database_is_untouched_and_the_learning_waits(ctl):
    ctl.database.parent.mkdir(parents=True)
    ctl.database.write_text("my thesis")
    _, errors = ctl.finish(ctl.spawn(*job("train('flow')")))
    assert "not a SQLite database" in errors and "stays in" in errors
    assert "not a SQLite database" in ctl.fails(3, "profiles")
    assert ctl.database.read_text() == "my thesis"
    ctl.database.unlink()
    assert "there is no database" in ctl.fails(3, "profiles")
    ctl("run", "true")
    assert ctl.names() == ["flow"]


def test_a_database_that_a_daemon_serves(ctl, make_daemon):
    ctl(*job("train('flow')"))
    daemon = make_daemon(database=ctl.database).start()
    assert "in use" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
    assert "--socket" in ctl.fails(3, "profiles")
    daemon.stop()
    assert ctl.json("show", "flow")["runs"] == 2
    assert [j["job"] for j in ctl.json("jobs")["jobs"]] == [2, 1]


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
