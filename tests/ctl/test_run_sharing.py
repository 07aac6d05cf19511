"""Many runs on one database, from nodes that share no lock: each counts once and undoes nothing."""

import itertools
import os
import random
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ctl_harness import Ctl
from harness import needs_root, wait_for
from run_harness import AVERAGING, entries, job, kill_family, leftovers, paused, preloaded, query
from run_harness import add_ballast, resume, said, signal_family, unmerged


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user", **preloaded("cluster_files", locks="local"))


def finish_all(ctl, runs):
    for process in runs:
        resume(process)
    for process in runs:
        assert ctl.finish(process) == ("", "")


def job_numbers(ctl):
    return sorted(j["job"] for j in ctl.json("jobs", "--limit", 1000)["jobs"])


@pytest.mark.parametrize("locks", ["working", "local", "no-flock"])
def test_runs_at_once_all_count(ctl, locks):
    ctl.env["QREMAP_TEST_LOCKS"] = locks
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(1, times=5, state=99)"))
    runs = [
        paused(ctl, "pause()", f"learn({i}, times={i})", f"learn(7, state={i})", "train('flow')")
        for i in range(1, 9)
    ]
    finish_all(ctl, runs)
    mean = sum(i * i for i in range(1, 9)) / 36
    assert entries(ctl) == {
        0: (36, pytest.approx(mean)),
        99: (5, 1),
        **{i: (1, 7) for i in range(1, 9)},
    }
    assert ctl.json("show", "flow")["runs"] == 8
    assert job_numbers(ctl) == list(range(1, 9))
    assert leftovers(ctl) == []


def test_200_runs_among_kills_listings_and_resets_count_once_and_start_trained(ctl):
    ctl("create", "grid", *AVERAGING)
    ctl("create", "scrap", *AVERAGING)
    ctl(*job("learn(1, times=5, state=999)"))
    trained = "say(call('profile.get', profile='grid')['entries'][0]['visits'])"
    stop = []

    def disturb():
        for command in itertools.cycle([["jobs"], ["reset", "scrap"], ["profiles"]]):
            if stop:
                return
            ctl(*command)

    with ThreadPoolExecutor(2) as pool:
        disturbers = [pool.submit(disturb) for _ in range(2)]
        try:
            runs = []
            for first in range(0, 200, 20):  # so that a slow machine starts each in time
                for i in range(first, first + 20):
                    code = f"learn({i % 50}, state={i}); learn(2, state=500); train('p{i % 4}', 3)"
                    last = "learn(1, profile='scrap')"
                    runs.append(ctl.spawn(*job(trained, code, "pause()", last)))
                assert [(said(run), said(run)) for run in runs[first:]] == [(5, "ready")] * 20
            order = random.Random(1)
            killed = order.sample(runs, 60)
            for run in order.sample(runs, len(runs)):
                if run not in killed[:30]:
                    resume(run)  # and the other 30 are killed on their way out
                if run in killed:
                    signal_family(run, signal.SIGSTOP)
                    signal_family(run, signal.SIGKILL)
            for run in runs:
                assert run.communicate()[1] == "" and run.returncode == 0 or run in killed
        finally:
            stop.append(True)
        for disturber in disturbers:
            disturber.result()

    ctl("reset", "scrap")
    assert entries(ctl) == {999: (5, 1), 500: (200, 2), **{i: (1, i % 50) for i in range(200)}}
    assert query(ctl.database, "SELECT runs FROM profiles WHERE name GLOB 'p?'") == [(50,)] * 4
    assert job_numbers(ctl) == list(range(1, 201))
    assert query(ctl.database, "PRAGMA integrity_check") == [("ok",)]
    assert unmerged(ctl) == [] and entries(ctl, "scrap") == {}


def test_a_live_run_is_listed_and_loses_nothing_to_a_merge(ctl):
    opened = "train('flow', close=False); call('sync')"
    process = paused(ctl, opened, "pause()", "train('flow')")
    assert [(j["state"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [("live", 20)]
    assert query(ctl.database, "SELECT runs FROM profiles") == [(1,)]
    ctl.finish(process)
    assert ctl.json("show", "flow")["runs"] == 2 and job_numbers(ctl) == [1, 2]


@pytest.mark.parametrize("next_use", [["status"], ["run", "true"]])
def test_a_killed_run_is_merged_by_the_next_use_and_only_once(ctl, next_use):
    ctl("create", "grid", *AVERAGING)
    kill_family(ctl, paused(ctl, "learn(3, times=4)", "call('sync')", "pause()"))
    (log,) = ctl.runs.glob("*.log")
    kept = log.read_bytes()
    ctl(*next_use)
    assert unmerged(ctl) == [] and entries(ctl) == {0: (4, 3)}
    log.write_bytes(kept)
    assert entries(ctl) == {0: (4, 3)} and unmerged(ctl) == []


@pytest.mark.parametrize("halt", [signal.SIGKILL, signal.SIGSTOP])
def test_a_merge_may_die_or_sleep_at_any_step(ctl, halt):
    """One that sleeps wakes up after another has replaced the database twice."""
    ctl("create", "grid", *AVERAGING)
    live = paused(ctl, *["pause(); learn(3); call('sync')"] * 20)
    for step in itertools.count(1):
        resume(live)
        assert said(live) == "ready"
        env = {**ctl.env, "QREMAP_TEST_HALT": f"{halt.value} {step}"}
        merger = ctl.spawn("status", env=env)
        end = os.waitid(os.P_PID, merger.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        for draft in ctl.runs.glob("merge/*"):
            os.utime(draft, (0, 0))
        ctl(*job("learn(5, state=1)"))
        ctl("create", f"step {step}", *AVERAGING)
        merger.send_signal(signal.SIGCONT)
        assert merger.communicate()[1] == ""
        assert entries(ctl) == {0: (step, 3), 1: (step, 5)} and len(ctl.names()) == step + 1
        if end.si_code == os.CLD_EXITED:
            break
    kill_family(ctl, live)
    assert step > 4 and unmerged(ctl) == []


def test_a_draft_that_is_never_finished_holds_up_no_run(ctl):
    ctl(*job("train('flow')"))
    (ctl.runs / "merge" / "draft").touch()
    for runs in 1, 2:
        assert (
            int(ctl(*job("say(call('profile.get', profile='flow')['runs']); train('flow')")))
            == runs
        )
    ctl("create", "grid", *AVERAGING)
    assert query(ctl.database, "SELECT sum(runs) FROM profiles") == [(3,)] and leftovers(ctl) == []


@pytest.mark.parametrize("saved", ["call('sync')", "pass"])
@pytest.mark.parametrize("change", ["reset", "delete", "import"])
def test_an_older_run_does_not_undo(ctl, change, saved):
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(5)"))
    exported = ctl("export", "grid")
    ctl(*job("learn(100, times=9)"))
    process = paused(ctl, "learn(1)", saved, "pause()", "learn(1)", "train('other')")
    if change == "import":
        ctl("import", "--replace", "-", input=exported)
    else:
        ctl(change, "grid")
    ctl.finish(process)
    if change == "delete":
        assert ctl.names() == ["other"]
        ctl("create", "grid", *AVERAGING)
    assert entries(ctl) == ({0: (1, 5)} if change == "import" else {})
    assert ctl.json("show", "other")["runs"] == 1
    ctl(*job("learn(3)"))
    assert entries(ctl) == ({0: (2, 4)} if change == "import" else {0: (1, 3)})


def test_a_run_from_before_a_profile_existed_does_not_undo_its_reset(ctl):
    process = paused(ctl, "pause()", "train('flow', 200)")
    ctl(*job("train('flow')"))
    ctl("reset", "flow")
    before = ctl("export", "flow")
    ctl.finish(process)
    assert ctl("export", "flow") == before and job_numbers(ctl) == [1, 2]


def test_a_run_goes_on_teaching_what_it_has_reset_itself(ctl):
    ctl("create", "grid", *AVERAGING)
    older = paused(ctl, "pause()", "learn(50)")
    ctl(
        *job(
            "learn(9)",
            "call('profile.reset', profile='grid')",
            "learn(1); call('sync')",
            "learn(3)",
        )
    )
    ctl.finish(older)
    assert entries(ctl) == {0: (2, 2)}


CHAIN = """
for i in range(30):
    call('learn', profile='grid', state=i % 3, action=i % 2, cost=1 + i % 5, next=(i + 1) % 3,
         allowed=[i % 2] if i % 7 else [0, 1])
"""


def test_runs_at_once_teach_what_they_teach_in_turn(ctl, make_folder):
    in_turn = Ctl(make_folder(), "--user")
    for each in ctl, in_turn:
        each("create", "grid", "--actions", 2, "--discount", 0.9, "--bound", 10)
    for _ in range(2):
        for process in [paused(ctl, "pause()", CHAIN) for _ in range(6)]:
            ctl.finish(process)
    for _ in range(12):
        in_turn.finish(in_turn.spawn(*job(CHAIN)))
    at_once, expected = ctl.json("show", "grid"), in_turn.json("show", "grid")
    assert at_once["entries"] == expected["entries"] and at_once["sigma"] == expected["sigma"] == 1


def test_a_run_alone_leaves_exactly_what_it_held(ctl):
    ctl(*job("train('flow', 300)"))
    held = ctl(
        *job("train('flow', 300); train('flow', 50)", "say(call('profile.export', profile='flow'))")
    )
    assert ctl(*job("say(call('profile.export', profile='flow'))")) == held


def test_a_job_keeps_a_number_of_its_own(ctl):
    code = "job = call('open', profile='flow')['job']; call('step', job=job, time=1); pause(job)"
    runs = [ctl.spawn(*job(f"{code}; call('step', job=job, time=job)")) for _ in range(4)]
    numbers = sorted(said(run) for run in runs)
    assert numbers == job_numbers(ctl) == [1, 2, 3, 4]
    finish_all(ctl, runs)
    assert [j["step_time"] - j["job"] for j in ctl.json("jobs")["jobs"]] == [1] * 4
    ctl("delete", "flow")
    shutil.rmtree(ctl.runs)  # as after going back to a backup
    ctl(*job("train('flow')"))
    assert job_numbers(ctl) == [5]


def test_two_kinds_of_profile_with_one_name_are_both_kept(ctl):
    process = paused(ctl, "pause()", "train('grid')", "train('grid')")
    ctl("create", "grid", *AVERAGING)
    ctl.finish(process)
    custom, remap = ctl.json("profiles")["profiles"]
    assert (custom["profile"], custom["kind"], remap["kind"]) == ("grid", "custom", "remap")
    assert remap["profile"].startswith("grid~") and remap["runs"] == 2
    assert [j["profile"] for j in ctl.json("jobs")["jobs"]] == [remap["profile"]] * 2


def bytes_moved(ctl, *command):
    """By the command and all its processes, which a parent's count takes in as they end."""
    counted = Ctl(ctl.folder, "-c", '"$@"; cat /proc/$$/io', "sh", *ctl.command, program="sh")
    counts = dict(line.split(": ") for line in counted(*command).splitlines())
    return int(counts["rchar"]) + int(counts["wchar"])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the kernel counts no I/O")
def test_a_run_costs_what_its_own_profile_does(ctl, make_daemon):
    ctl(*job("train('flow')"))
    small = bytes_moved(ctl, *job("train('flow')"))
    add_ballast(ctl, 100_000)
    assert ctl.database.stat().st_size > 5 << 20
    assert max(bytes_moved(ctl, *job("train('flow')")) for _ in range(3)) < 1.5 * small

    # The three have not been merged, and every reader has them all the same.
    assert len(unmerged(ctl)) == 3 and ctl.json("show", "flow")["runs"] == 5
    ctl("backup", "copy.db")
    assert query(ctl.folder / "copy.db", "SELECT count(*) FROM jobs") == [(5,)]
    daemon = make_daemon(database=ctl.database).start()
    assert daemon.connect().train("flow")["job"] == 6
    daemon.stop()
    assert ctl.json("show", "flow")["runs"] == 6

    ctl(*job("learn(1, profile='ballast')"))
    assert unmerged(ctl) == [] and ctl.json("show", "flow")["runs"] == 6


def test_a_long_run_keeps_its_log_short(ctl):
    ctl("create", "grid", *AVERAGING)
    os.utime(ctl.database, (0, 0))
    update = "dict(profile='grid', state=0, action=0, cost=1, next=0, allowed=[0] * 30_000)"
    process = paused(ctl, f"for _ in range(10): call('learn', **{update})", "pause()", "learn(1)")
    wait_for(lambda: query(ctl.database, "SELECT updates FROM profiles") == [(10,)], "a merge")
    ctl.finish(process)
    assert entries(ctl)[0][0] == 11


def test_the_file_shrinks_after_a_large_delete(ctl):
    add_ballast(ctl, 20_000)
    large = ctl.database.stat().st_size
    ctl("delete", "ballast")
    assert ctl.database.stat().st_size < large / 10


def test_a_run_keeps_its_version_where_a_replaced_file_would_be_lost(make_folder):
    ctl = Ctl(make_folder(), "--user", **preloaded("pretend_nfs"))
    ctl(*job("train('flow')"))
    process = paused(ctl, "pause()", "train('flow')")
    (pin,) = ctl.runs.glob("*.pin")
    assert pin.samefile(ctl.database)
    ctl(*job("train('flow')"))
    assert not pin.samefile(ctl.database)
    ctl.finish(process)
    assert leftovers(ctl) == [] and ctl.json("show", "flow")["runs"] == 3


def test_what_killed_runs_leave_is_removed_after_a_day(ctl):
    ctl("run", "true")
    for run in "20200101-000000-dead", "20200101-000000-live":
        (ctl.runs / f"{run}.socket").touch()
        (ctl.runs / f"{run}.pin").touch()
    os.utime(ctl.runs / "20200101-000000-dead.socket", (0, 0))
    ctl(*job("train('flow')"))
    assert sorted(leftovers(ctl)) == ["20200101-000000-live.pin", "20200101-000000-live.socket"]


@pytest.mark.parametrize("damage", ["cut short", "changed"])
def test_a_log_counts_up_to_its_damage(ctl, damage):
    ctl("create", "grid", *AVERAGING)
    kill_family(ctl, paused(ctl, *["learn(3); call('sync')"] * 2, "pause()"))
    (log,) = ctl.runs.glob("*.log")
    log.write_bytes(log.read_bytes()[:-9] + (b"\xa5" * 9 if damage == "changed" else b""))
    errors = ctl.finish(ctl.spawn("status"))[1]
    assert ("is left out" in errors) == bool(unmerged(ctl)) == (damage == "changed")
    assert entries(ctl) == {0: (1, 3)}


def test_what_a_killed_qremapd_left_in_its_write_ahead_log_is_kept(ctl, make_daemon):
    daemon = make_daemon(database=ctl.database).start()
    daemon.connect().train("flow")
    daemon.kill()
    assert Path(f"{ctl.database}-wal").stat().st_size > 0
    assert ctl.json("show", "flow")["runs"] == 1
    ctl(*job("train('flow')"))
    assert sorted(os.listdir(ctl.database.parent)) == ["qremap.db", "qremap.db.runs"]
    assert query(ctl.database, "SELECT runs FROM profiles") == [(2,)]


def test_a_database_behind_a_link_stays_there(ctl):
    ctl.database.parent.mkdir(parents=True)
    ctl.database.symlink_to(ctl.folder / "project.db")
    ctl(*job("train('flow')"))
    assert ctl.database.is_symlink()
    assert Ctl(ctl.folder, "--database", "project.db").names() == ["flow"]


@needs_root
def test_a_change_by_root_leaves_the_file_to_its_owner(ctl):
    ctl(*job("train('flow')"))
    os.chown(ctl.database, 4001, 4002)
    ctl("reset", "flow")
    assert (ctl.database.stat().st_uid, ctl.database.stat().st_gid) == (4001, 4002)


@needs_root
def test_a_home_folder_that_fills_up(ctl):
    home = ctl.folder / "state"
    home.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", home]).returncode:
        pytest.skip("cannot mount a file system here")
    try:
        ctl("create", "grid", *AVERAGING)
        process = paused(ctl, "learn(1); call('sync')", "pause()", "learn(3, times=500)", "pause()")
        with pytest.raises(OSError, match="No space"):
            (home / "filler").write_bytes(bytes(1 << 20))
        resume(process)
        wait_for(lambda: "No space" in process.stderr.readline(), "a save to fail")
        assert "export --database" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
        assert "stays in" in ctl.finish(ctl.spawn("profiles"))[1]
        (home / "filler").unlink()
        ctl.finish(process)
        assert entries(ctl) == {0: (501, pytest.approx(1501 / 501))} and leftovers(ctl) == []
    finally:
        subprocess.run(["umount", "--lazy", home], check=True)
