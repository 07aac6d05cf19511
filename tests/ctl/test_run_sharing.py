"""Many jobs on one database, from nodes that share no lock: each counts once and undoes nothing."""

import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

from ctl_harness import Ctl
from harness import wait_for
from run_harness import AVERAGING, entries, job, kill_family, leftovers, paused, preloaded, query
from run_harness import add_ballast, family, resume, said, signal_family, unmerged


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user", **preloaded("cluster_files", locks="local"))


def finish_all(ctl, jobs):
    for process in jobs:
        resume(process)
    for process in jobs:
        assert ctl.finish(process) == ("", "")


def job_numbers(ctl):
    return sorted(j["job"] for j in ctl.json("jobs", "--limit", 1000)["jobs"])


@pytest.mark.parametrize("locks", ["working", "local", "no-flock"])
def test_jobs_at_once_all_count(ctl, locks):
    ctl.env["QREMAP_TEST_LOCKS"] = locks
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(1, times=5, state=99)"))
    jobs = [
        paused(ctl, "pause()", f"learn({i}, times={i})", f"learn(7, state={i})", "train('flow')")
        for i in range(1, 9)
    ]
    finish_all(ctl, jobs)
    mean = sum(i * i for i in range(1, 9)) / 36
    assert entries(ctl) == {
        0: (36, pytest.approx(mean)),
        99: (5, 1),
        **{i: (1, 7) for i in range(1, 9)},
    }
    assert ctl.json("show", "flow")["runs"] == 8
    assert job_numbers(ctl) == list(range(1, 9))
    assert leftovers(ctl) == []


def test_a_live_job_is_listed_and_loses_nothing_to_a_merge(ctl):
    opened = "train('flow', close=False); call('sync')"
    process = paused(ctl, opened, "pause()", "train('flow')")
    assert [(j["state"], j["steps"]) for j in ctl.json("jobs")["jobs"]] == [("live", 20)]
    assert query(ctl.database, "SELECT runs FROM profiles") == [(1,)]
    ctl.finish(process)
    assert ctl.json("show", "flow")["runs"] == 2 and job_numbers(ctl) == [1, 2]


@pytest.mark.parametrize("next_use", [["status"], ["run", "true"]])
def test_a_killed_job_is_merged_by_the_next_use_and_only_once(ctl, next_use):
    ctl("create", "grid", *AVERAGING)
    kill_family(ctl, paused(ctl, "learn(3, times=4)", "call('sync')", "pause()"))
    (log,) = ctl.runs.glob("*.log")
    kept = log.read_bytes()
    ctl(*next_use)
    assert unmerged(ctl) == [] and entries(ctl) == {0: (4, 3)}
    log.write_bytes(kept)
    assert entries(ctl) == {0: (4, 3)} and unmerged(ctl) == []


def is_stopped(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "T"
    except OSError:
        return False


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGCONT])
def test_a_merge_may_die_or_sleep_at_any_step(ctl, fate):
    """One that sleeps wakes up after others have replaced the database twice."""
    ctl("create", "grid", *AVERAGING)
    live = paused(ctl, *["pause(); learn(3); call('sync')"] * 30)
    env = {**ctl.env}
    for step in itertools.count(1):
        resume(live)
        assert said(live) == "ready"
        env["QREMAP_TEST_HALT"] = f"{signal.SIGSTOP.value} {step}"
        merger = ctl.spawn("status", env=env)
        wait_for(lambda: merger.poll() is not None or any(map(is_stopped, family(merger.pid))))
        finished = merger.poll() is not None
        ctl(*job("learn(5, state=1)"))
        ctl("create", f"step {step}", *AVERAGING)
        ctl("create", f"again {step}", *AVERAGING)
        if not finished:
            signal_family(merger, fate)
        assert merger.communicate()[1] == "" or fate == signal.SIGKILL
        assert entries(ctl) == {0: (step, 3), 1: (step, 5)}
        assert query(ctl.database, "SELECT count(*) FROM profiles") == [(2 * step + 1,)]
        if finished:
            break
    kill_family(ctl, live)
    assert step > 6 and unmerged(ctl) == []


def test_a_draft_that_is_never_finished_holds_up_nothing(ctl):
    ctl(*job("train('flow')"))
    (ctl.runs / "2.killed.draft").touch()
    for runs in 1, 2:
        assert (
            int(ctl(*job("say(call('profile.get', profile='flow')['runs']); train('flow')")))
            == runs
        )
    ctl("create", "grid", *AVERAGING)
    assert query(ctl.database, "SELECT sum(runs) FROM profiles") == [(3,)] and leftovers(ctl) == []


def test_commands_at_once_all_take_effect(ctl):
    ctl("create", "grid", *AVERAGING)
    export = ctl("export", "grid")
    (ctl.folder / "grid.json").write_text(export)
    names = [f"copy {number:02}" for number in range(12)]
    for process in [ctl.spawn("import", "--as", name, "grid.json") for name in names]:
        assert ctl.finish(process)[1] == ""
    assert query(ctl.database, "SELECT count(*) FROM profiles") == [(13,)] and leftovers(ctl) == []


@pytest.mark.parametrize("saved", ["call('sync')", "pass"])
@pytest.mark.parametrize("change", ["reset", "delete", "import"])
def test_an_older_job_does_not_undo(ctl, change, saved):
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


def test_a_job_from_before_a_profile_existed_does_not_undo_its_reset(ctl):
    process = paused(ctl, "pause()", "train('flow', 200)")
    ctl(*job("train('flow')"))
    ctl("reset", "flow")
    before = ctl("export", "flow")
    ctl.finish(process)
    assert ctl("export", "flow") == before and job_numbers(ctl) == [1, 2]


def test_a_job_goes_on_teaching_what_it_has_reset_itself(ctl):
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


def test_jobs_at_once_teach_what_they_teach_in_turn(ctl, make_folder):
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


def test_a_job_alone_leaves_exactly_what_it_held(ctl):
    ctl(*job("train('flow', 300)"))
    held = ctl(
        *job("train('flow', 300); train('flow', 50)", "say(call('profile.export', profile='flow'))")
    )
    assert ctl(*job("say(call('profile.export', profile='flow'))")) == held


def test_a_job_keeps_a_number_of_its_own(ctl):
    code = "job = call('open', profile='flow')['job']; call('step', job=job, time=1); pause(job)"
    jobs = [ctl.spawn(*job(f"{code}; call('step', job=job, time=job)")) for _ in range(4)]
    numbers = sorted(said(process) for process in jobs)
    assert numbers == job_numbers(ctl) == [1, 2, 3, 4]
    finish_all(ctl, jobs)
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
def test_a_job_costs_what_its_own_profile_does(ctl, make_daemon):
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


def test_a_long_job_keeps_its_log_short(ctl):
    ctl("create", "grid", *AVERAGING)
    os.utime(ctl.database, (0, 0))
    update = "dict(profile='grid', state=0, action=0, cost=1, next=0, allowed=[0] * 30_000)"
    saved = f"for _ in range(10): call('learn', **{update}); call('sync')"
    process = paused(ctl, saved, "pause()", "learn(1)")
    assert query(ctl.database, "SELECT updates FROM profiles") != [(0,)]
    assert sum(log.stat().st_size for log in ctl.runs.glob("*.log")) < 1 << 19
    ctl.finish(process)
    assert entries(ctl)[0][0] == 11


def test_the_file_shrinks_after_a_large_delete(ctl):
    add_ballast(ctl, 20_000)
    large = ctl.database.stat().st_size
    ctl("delete", "ballast")
    assert ctl.database.stat().st_size < large / 10


def test_a_job_reads_through_a_link_where_a_replaced_file_would_be_lost(make_folder):
    ctl = Ctl(make_folder(), "--user", **preloaded("pretend_nfs"))
    ctl(*job("train('flow')"))
    process = paused(ctl, "pause()", "train('flow')")
    held = [fd for pid in family(process.pid) for fd in Path(f"/proc/{pid}/fd").iterdir()]
    (pin,) = [fd for fd in held if os.readlink(fd).endswith(".pin (deleted)")]
    assert pin.samefile(ctl.database)
    ctl(*job("train('flow')"))
    assert not pin.samefile(ctl.database)
    ctl.finish(process)
    assert leftovers(ctl) == [] and ctl.json("show", "flow")["runs"] == 3


def test_what_killed_daemons_leave_is_removed_after_a_day(ctl):
    ctl("run", "true")
    left = ["dead.new", "dead.pin", "dead.socket"]
    for name in left:
        (ctl.runs / name).touch()
    for hours, expected in (23, left), (25, []):
        ctl(*job("train('flow')"), env={**ctl.env, "QREMAP_TEST_SLOW": str(-3600 * hours)})
        assert sorted(leftovers(ctl)) == expected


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
