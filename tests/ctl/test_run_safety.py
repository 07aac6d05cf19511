"""Nothing saved is lost: to a missing file, a file system's rules, a slow clock or a full disk."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from ctl_harness import QREMAPCTL, Ctl
from harness import BUILD, QREMAPD, TOP, needs_root, wait_for
from run_harness import AVERAGING, entries, fill, job, kill_family, leftovers, paused, preloaded
from run_harness import query, resume, said, small_disk


@pytest.fixture
def ctl(make_folder):
    return Ctl(make_folder(), "--user", **preloaded("cluster_files", locks="local"))


def on_nfs(*command):
    path = f"{BUILD}:{os.environ['PATH']}:/usr/sbin"
    if not all(shutil.which(program, path=path) for program in ("linux.uml", "rpc.nfsd")):
        pytest.skip("needs user-mode-linux and nfs-kernel-server")
    if re.search(rb"lib[at]san|__[at]san_init", QREMAPD.read_bytes()):
        pytest.skip("User-mode Linux has no room for a sanitizer's shadow memory")
    options = {"env": {**os.environ, "PATH": path}, "capture_output": True, "text": True}
    result = subprocess.run([TOP / "tests/on-nfs", *command], **options)
    if "started" not in result.stdout:
        pytest.skip(f"User-mode Linux cannot start here: {result.stderr[-300:]}")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_on_a_real_nfs_each_confirmed_job_counts_once():
    """`make soak-nfs` is the long form."""
    script = 'echo started && "$@" && rm -r /mnt/a/* && "$@" 9'
    said = on_nfs("sh", "-c", script, "sh", sys.executable, TOP / "tests/nfs_soak.py")
    assert "lost nothing" in said and "count once" in said


@pytest.mark.parametrize("file", ["missing", "empty"])
@pytest.mark.parametrize("first", ["a command", "a job", "qremapd"])
def test_a_file_that_a_merge_has_displaced_comes_back(ctl, make_daemon, first, file):
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(3)"))
    ctl.database.rename(ctl.database.with_name(".nfs0001"))
    if file == "empty":
        ctl.database.touch()
    if first == "a job":
        ctl(*job("call('profile.get', profile='grid')"))
    elif first == "qremapd":
        make_daemon(database=ctl.database).start().stop()
    assert entries(ctl) == {0: (1, 3)}
    assert query(ctl.database, "SELECT updates FROM profiles") == [(1,)]


def test_a_database_that_is_gone_is_not_taken_for_an_empty_one(ctl, make_daemon):
    ctl("create", "grid", *AVERAGING)
    for file in ctl.database, *ctl.runs.glob("*.spare"):
        file.unlink()
    for command in ["profiles"], ["create", "other", *AVERAGING]:
        assert "missing" in ctl.fails(3, *command)
    assert "starts untrained" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
    arguments = [QREMAPD, "--socket", ctl.folder / "socket", "--database", ctl.database]
    assert subprocess.run(arguments, capture_output=True).returncode != 0
    assert not ctl.database.exists()


@pytest.mark.parametrize("put", [shutil.copy, shutil.move])
def test_a_backup_put_in_the_files_place_is_the_database(ctl, put):
    ctl("create", "grid", *AVERAGING)
    ctl("backup", "backup.db")
    ctl("create", "later", *AVERAGING)
    put(ctl.folder / "backup.db", ctl.database)
    ctl(*job("learn(3)"))
    assert ctl.names() == ["grid"] and entries(ctl) == {0: (1, 3)}


def test_a_half_written_file_waits_for_its_journal(ctl, make_daemon):
    ctl("create", "grid", *AVERAGING)
    writes = (
        "PRAGMA cache_size = 1; BEGIN; DELETE FROM profiles; CREATE TABLE t AS SELECT zeroblob(1e6)"
    )
    cut_short = (
        f"import os, sqlite3, sys; d = sqlite3.connect(sys.argv[1]); d.executescript({writes!r})"
    )
    subprocess.run([sys.executable, "-c", f"{cut_short}; os._exit(0)", ctl.database], check=True)
    assert "cut short" in ctl.finish(ctl.spawn(*job("pass")))[1]
    make_daemon(database=ctl.database).start().stop()
    assert ctl.names() == ["grid"]


def test_no_spare_copy_stays_behind_a_qremapd(ctl, make_daemon):
    ctl("create", "grid", *AVERAGING)
    make_daemon(database=ctl.database).start().stop()
    assert list(ctl.runs.iterdir()) == []


@pytest.mark.parametrize("obstacle", ["folder", "open", "sendfile", ".nfs0001"])
def test_merges_go_on_under_a_cluster_file_systems_rules(ctl, obstacle):
    ctl.env["QREMAP_TEST_REFUSE"] = obstacle
    ctl("create", "grid", *AVERAGING)
    for folder in [ctl.runs, *ctl.runs.glob("*/")] if obstacle == ".nfs0001" else []:
        (folder / obstacle).touch()
    for _ in range(3):
        ctl(*job("learn(3); train('flow')"))
    assert query(ctl.database, "SELECT updates FROM profiles WHERE name = 'grid'") == [(3,)]
    assert [j["job"] for j in ctl.json("jobs")["jobs"]] == [3, 2, 1]


def inside(*words):
    """Code for a job that gives a command to its own daemon, and says how that went."""
    command = [str(word) for word in (QREMAPCTL, *words)]
    done = f"done = subprocess.run({command}, capture_output=True, text=True)"
    return f"import subprocess; {done}; pause([done.returncode, done.stderr])"


@pytest.fixture
def exported(ctl):
    """The file of a profile "grid" with one update, which the database no longer has."""
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(5)"))
    ctl("export", "grid", "-o", "grid.json")
    ctl("delete", "grid")
    return "grid.json"


def test_a_plain_import_inside_a_job_replaces_nothing(ctl, exported):
    importer = paused(ctl, "pause()", inside("import", exported), "learn(1)")
    ctl("create", "grid", *AVERAGING)
    ctl(*job("learn(1, times=50)"))
    resume(importer)
    status, errors = said(importer)
    assert ctl.finish(importer) == ("", "") and entries(ctl) == {0: (51, 1)}
    assert status == 1 and "'grid' exists already" in errors


def test_a_refused_import_fails_nothing_else_in_its_commit(ctl, exported):
    at_once = """
(page,) = json.load(open('grid.json'))
call('import.add', profile='grid', header=page['header'], rows=page['rows'])
job = call('open', profile='flow')['job']
call('step', job=job, time=1)
update = dict(profile='grid', state=0, action=0, cost=1, next=None)
calls = [('import.commit', {}), ('learn', update), ('close', dict(job=job))]
batch = [dict(jsonrpc='2.0', id=1, method=method, params=params) for method, params in calls]
line.sendall(json.dumps(batch).encode() + b'\\n')
say(json.loads(replies.readline()))
"""
    importer = paused(ctl, "pause()", at_once)
    ctl("create", "grid", *AVERAGING)
    resume(importer)
    imported, learned, closed = said(importer)
    ctl.finish(importer)
    assert "only this private daemon has the import" in imported["error"]["message"]
    assert "result" in learned and entries(ctl) == {0: (1, 1)}
    assert "result" in closed and len(ctl.json("jobs")["jobs"]) == 1


def test_the_refusal_of_a_commit_without_an_id_goes_to_no_other_request(ctl, exported):
    at_once = """
(page,) = json.load(open('grid.json'))
call('import.add', profile='grid', header=page['header'], rows=page['rows'])
batch = [dict(jsonrpc='2.0', method='import.commit'), dict(jsonrpc='2.0', id=1, method='sync')]
line.sendall(json.dumps(batch).encode() + b'\\n')
say(json.loads(replies.readline()))
"""
    importer = paused(ctl, "pause()", at_once)
    ctl("create", "grid", *AVERAGING)
    resume(importer)
    assert said(importer) == [{"jsonrpc": "2.0", "id": 1, "result": {}}]
    ctl.finish(importer)
    assert entries(ctl) == {}


def test_a_merge_that_overlooks_a_jobs_earlier_log_does_not_drop_it(ctl):
    ctl("create", "grid", *AVERAGING)
    process = paused(ctl, *["learn(3); call('sync'); pause()"] * 2)
    (log,) = ctl.runs.glob("*.log")
    log.rename(log.with_suffix(".taken"))  # by a merge that was killed
    resume(process)
    said(process)
    kill_family(ctl, process)
    ctl("status", env={**ctl.env, "QREMAP_TEST_OVERLOOK": "1"})
    assert entries(ctl) == {0: (2, 3)}


def test_a_job_learns_on_what_it_has_imported(ctl, exported):
    ctl(*job(inside("import", exported), "learn(1)"))
    assert entries(ctl) == {0: (2, 3)}


def test_changes_inside_jobs_take_effect_in_the_order_in_which_they_were_made(ctl, exported):
    ctl("create", "grid", *AVERAGING)
    older = paused(ctl, "pause()", inside("import", "--replace", exported))
    newer = ctl.spawn(*job(inside("delete", "grid")))
    assert said(newer) == [0, ""]
    resume(older)
    assert said(older) == [0, ""]
    for process in older, newer:
        ctl.finish(process)
    assert entries(ctl) == {0: (1, 5)}


def test_a_slow_clock_loses_nothing_to_an_earlier_reset(ctl):
    ctl("create", "grid", *AVERAGING)
    resetter = ctl.spawn(*job(inside("reset", "grid")))
    assert said(resetter) == [0, ""]
    ctl(*job("learn(2, times=500)"), env={**ctl.env, "QREMAP_TEST_SLOW": "3600"})
    ctl.finish(resetter)
    assert entries(ctl) == {0: (500, 2)}


def rescued(ctl, errors):
    return Ctl(ctl.folder, "--database", re.search(r"(\S+/qremap\.db); 'qremapctl", errors)[1])


@needs_root
@pytest.mark.parametrize("stays_full", [False, True])
def test_a_home_folder_that_fills_up(ctl, stays_full):
    with small_disk(ctl.folder / "state", 1) as home:
        ctl("create", "grid", *AVERAGING)
        process = paused(ctl, "learn(1); call('sync')", "pause()", "learn(3, times=500)", "pause()")
        fill(home)
        resume(process)
        wait_for(lambda: "No space" in process.stderr.readline(), "a save to fail")
        assert "stays in" in ctl.finish(ctl.spawn("profiles"))[1]
        if not stays_full:
            (home / "filler").unlink()
        errors = ctl.finish(process)[1]
        kept = rescued(ctl, errors) if stays_full else ctl
        assert entries(kept) == {0: (501, pytest.approx(1501 / 501))}
        assert stays_full or leftovers(ctl) == []


@needs_root
def test_a_job_that_starts_on_a_full_disk_is_trained_and_rescued(ctl):
    with small_disk(ctl.folder / "state", 1) as home:
        ctl(*job("train('flow')"))
        fill(home)
        errors = ctl.finish(ctl.spawn(*job("train('flow')")))[1]
        assert rescued(ctl, errors).json("show", "flow")["runs"] == 2


@needs_root
def test_a_full_tmpdir_is_passed_over_or_named(ctl):
    ctl("create", "grid", *AVERAGING)
    with small_disk(ctl.folder / "tmp", 2) as scratch:
        ctl.env["TMPDIR"] = str(scratch)
        process = paused(ctl, "pause()", "learn(3)", "pause()")
        fill(scratch)
        assert ctl.names() == ["grid"]
        resume(process)
        assert "TMPDIR" in process.stderr.readline()
        (scratch / "filler").unlink()
        ctl.finish(process)
        assert entries(ctl) == {0: (1, 3)}


@needs_root
def test_what_root_writes_has_the_owner_group_and_mode_of_the_database(ctl):
    ctl("create", "grid", *AVERAGING)
    shutil.rmtree(ctl.runs)
    os.chown(ctl.database, 4001, 4002)
    ctl.database.chmod(0o660)
    ctl("reset", "grid")
    kill_family(ctl, paused(ctl, "train('flow')", "pause()"))
    for path in ctl.database, ctl.runs, *ctl.runs.rglob("*"):
        mode = 0o770 if path.is_dir() else 0o660
        assert (path.stat().st_uid, path.stat().st_gid) == (4001, 4002), path
        assert path.stat().st_mode & 0o777 == mode, path


@pytest.mark.parametrize("before, after", [(0o600, 0o660), (0o660, 0o600)])
def test_a_merge_passes_on_a_later_chmod_to_the_folder(ctl, before, after):
    ctl.database.parent.mkdir(parents=True)
    ctl.database.touch()
    for mode in before, after:
        ctl.database.chmod(mode)
        ctl(*job("train('flow')"))
    for path in ctl.runs, *ctl.runs.glob("*/"), *ctl.runs.glob("*.spare"):
        assert path.stat().st_mode & 0o666 == after, path


@needs_root
def test_two_users_of_one_group_share_a_database(make_folder):
    folder = make_folder()
    folder.chmod(0o777)
    for program in QREMAPCTL, QREMAPD:
        shutil.copy(program, folder)
    ctl = Ctl(folder, "--database", folder / "group.db", program=folder / "qremapctl")
    (folder / "group.db").touch()
    os.chown(folder / "group.db", 4001, 4000)
    (folder / "group.db").chmod(0o660)
    members = [dict(user=uid, group=uid, extra_groups=[4000]) for uid in (4001, 4002)]
    for member in members:
        ctl("run", "./qremapctl", "create", "grid", "--actions", 2, **member)
    profiles = ctl.json("profiles", **members[0])["profiles"]
    assert [profile["owner"] for profile in profiles] == [4001, 4002]
