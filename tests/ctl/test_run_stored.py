"""Files that users keep: those of every format open whole, and reading one never changes it."""

import json
import os
import shutil
import tarfile

import pytest

from ctl_harness import QREMAPCTL, Ctl
from harness import QREMAPD, TOP, needs_root
from run_harness import entries, job, leftovers, query

COUNTS = ("kind", "created", "used", "runs", "updates", "sigma")
JOB_FIELDS = ("profile", "label", "ranks", "state", "started", "ended", "steps", "remaps")
JOB_TIMES = ("step_time", "imbalance_time", "remap_time", "estimated")


def unpack(folder, format):
    """The files that each release wrote: see tests/format-*/record.py."""
    ctl = Ctl(folder, "--user")
    with tarfile.open(TOP / f"tests/format-{format}/files.tar.gz") as archive:
        archive.extractall(ctl.database.parent)
    return ctl


@pytest.fixture
def ctl(make_folder):
    ctl = unpack(make_folder(), 1)
    if os.geteuid() != 0:
        for file in ctl.database, *ctl.runs.glob("*.db"), *ctl.runs.glob("*.base"):
            for table in "profiles", "jobs", "usage":
                query(file, f"UPDATE {table} SET owner = {os.geteuid()}")
    return ctl


def shown(ctl, when):
    return json.loads(ctl.database.with_name("shown.json").read_text())[when]


def pick(item, *names):
    return [item[name] for name in names]


def assert_profiles(ctl, old, blended=None):
    assert ctl.names() == list(old["profiles"])
    for name, expected in old["profiles"].items():
        profile = ctl.json("show", name)
        assert pick(profile, *COUNTS) == pick(expected, *COUNTS), name
        if name == blended:
            continue
        if expected["kind"] == "custom":
            (now,), (then,) = json.loads(ctl("export", name)), json.loads(old["exports"][name])
            assert now == then
        else:
            assert profile["entries"] == [] and profile["encoding"] > 1


def assert_jobs(ctl, old):
    jobs = ctl.json("jobs")["jobs"]
    assert [pick(j, "job", *JOB_FIELDS, *JOB_TIMES) for j in jobs] == [
        pick(j, "job", *JOB_FIELDS, *JOB_TIMES) for j in old["jobs"]
    ]
    assert {(j["rule"], j["residual_time"]) for j in jobs} == {("qremap", None)}


@pytest.mark.parametrize("upgraded_by", ["nobody", "a job", "qremapd"])
def test_a_database_of_format_1_opens_whole(ctl, make_daemon, upgraded_by):
    shutil.rmtree(ctl.runs)
    if upgraded_by == "a job":
        ctl(
            *job(
                "call('profile.create', profile='x', actions=1)",
                "call('profile.delete', profile='x')",
            )
        )
    elif upgraded_by == "qremapd":
        make_daemon(database=ctl.database).start().stop()
    assert_profiles(ctl, shown(ctl, "before"))
    assert_jobs(ctl, shown(ctl, "before"))
    assert (query(ctl.database, "PRAGMA user_version") == [(1,)]) == (upgraded_by == "nobody")
    assert len(ctl.json("report", "flow")["job"]["series"]["time"]) == 50
    assert ctl.json("status")["pairs"] == 7

    ctl(*job("train('flow', 300)"))
    flow = ctl.json("show", "flow")
    assert flow["runs"] == 3 and flow["entries"] and ctl.json("jobs")["jobs"][0]["job"] == 4


def test_unmerged_jobs_of_format_1_give_what_they_gave_then(ctl):
    kept = shutil.copytree(ctl.runs, ctl.folder / "kept")
    for _ in range(2):  # the second time as if a merge was killed before it removed them
        assert_profiles(ctl, shown(ctl, "after"), blended="grid")
        assert entries(ctl) == {0: (6, pytest.approx(22 / 6))}  # the mean, which 0.1.0 missed
        assert_jobs(ctl, shown(ctl, "after"))
        assert leftovers(ctl) == ["lock"]
        shutil.copytree(kept, ctl.runs, dirs_exist_ok=True)


def test_a_damaged_job_of_format_1_is_set_aside_once(ctl):
    damaged = sorted(ctl.runs.glob("*.db"))[0]
    damaged.write_text("damaged")
    assert "is left out" in ctl.finish(ctl.spawn(*job("train('flow')")))[1]
    assert ctl.json("show", "flow")["runs"] == 4 and damaged.read_text() == "damaged"


def test_a_damaged_table_in_a_job_of_format_1_holds_up_nothing_else(ctl):
    for file in ctl.runs.glob("*.db"):
        query(file, "DELETE FROM pairs WHERE position = 1")
    assert "is left out" in ctl.finish(ctl.spawn("status"))[1]
    assert entries(ctl)[0][0] == 6 and len(list(ctl.runs.glob("*.damaged"))) == 2


def test_an_export_of_format_1_imports_as_its_database_opens(ctl, make_folder):
    shutil.rmtree(ctl.runs)
    fresh = Ctl(make_folder(), "--user")
    fresh("import", ctl.database.with_name("export.jsonl"))
    assert_profiles(fresh, shown(ctl, "before"))
    assert fresh("export") == ctl("export")


def assert_format_2(ctl, when, jobs=True):
    old = shown(ctl, when)
    assert ctl.names() == list(old["profiles"])
    for name, expected in old["profiles"].items():
        profile = ctl.json("show", name)
        (now,), (then,) = json.loads(ctl("export", name)), json.loads(old["exports"][name])
        assert pick(profile, *COUNTS) == pick(expected, *COUNTS), name
        if name == "grid":  # its error bars depend on which of the logs came first
            now, then = ([row[:5] for row in page["rows"]] for page in (now, then))
        assert now == then or profile["kind"] == "remap", name  # whose states have changed
    for now, then in zip(ctl.json("jobs")["jobs"], old["jobs"] if jobs else [], strict=True):
        assert [value or 0 for value in pick(now, *then)] == [value or 0 for value in then.values()]


@needs_root  # whose uid is in the logs
@pytest.mark.parametrize("first", ["a command", "qremapd"])
@pytest.mark.parametrize("merge", ["none", "before its rename", "in its rename", "after it"])
def test_the_files_of_format_2_open_whole(make_folder, make_daemon, merge, first):
    ctl = unpack(make_folder(), 2)
    (draft,) = ctl.runs.glob("merge/*")
    if merge == "none":
        shutil.rmtree(ctl.runs)
    elif merge == "in its rename":
        ctl.database.rename(ctl.database.with_name(".nfs0001"))
    elif merge == "after it":
        draft.rename(ctl.database)
    if first == "qremapd":
        make_daemon(database=ctl.database).start().stop()
    assert_format_2(ctl, "before" if merge == "none" else "after")
    ctl(*job("train('flow')"))
    assert query(ctl.database, "PRAGMA user_version") == [(3,)] and leftovers(ctl) == []
    assert ctl.json("jobs")["jobs"][0]["job"] == (4 if merge == "none" else 7)


@needs_root
def test_an_export_of_format_2_imports_whole(make_folder):
    ctl = unpack(make_folder(), 2)
    shutil.rmtree(ctl.runs)
    ctl.database.unlink()
    ctl("import", ctl.database.with_name("export.jsonl"))
    assert_format_2(ctl, "before", jobs=False)


@needs_root
@pytest.mark.parametrize("first", ["a command", "qremapd", "the spare copy"])
def test_the_files_of_format_3_open_whole(make_folder, make_daemon, first):
    ctl = unpack(make_folder(), 3)
    if first == "qremapd":
        make_daemon(database=ctl.database).start().stop()
    elif first == "the spare copy":
        ctl.database.unlink()
    old = shown(ctl, "after")
    assert ctl.json("report", "flow")["job"]["series"] == old["series"]
    assert {name: ctl("export", name) for name in ctl.names()} == old["exports"]
    for now, then in zip(ctl.json("jobs")["jobs"], old["jobs"], strict=True):
        assert pick(now, *then) == list(then.values())
    assert leftovers(ctl) == []


READING = [["status"], ["profiles"], ["jobs"], ["show", "flow"], ["export"], ["backup", "other.db"]]


def files_in(folder):
    def state(file):
        return file.read_bytes(), file.stat().st_mode, file.stat().st_mtime_ns

    return {file.name: state(file) for file in folder.iterdir()}


@pytest.mark.parametrize("format", [1, 3])
def test_reading_a_backup_changes_nothing(ctl, make_folder, format):
    backup = make_folder() / "backup.db"
    shutil.copy(ctl.database, backup) if format == 1 else ctl("backup", backup)
    backup.chmod(0o644)
    before = files_in(backup.parent)
    for command in READING:
        assert Ctl(ctl.folder, "--database", backup)(*command) or command[0] == "backup"
    assert files_in(backup.parent) == before


def test_a_command_that_changes_a_named_file_leaves_it_complete(ctl, make_folder):
    backup = shutil.copy(ctl.database, make_folder())
    Ctl(ctl.folder, "--database", backup)("delete", "flow")
    moved = shutil.move(backup, ctl.folder / "moved.db")
    assert "flow" not in Ctl(ctl.folder, "--database", moved).names()


@needs_root
@pytest.mark.parametrize("folder_mode", [0o555, 0o777])
def test_a_read_only_backup_can_be_read_and_not_changed(ctl, make_folder, folder_mode):
    home, shelf = make_folder(), make_folder()
    os.chown(home, 4001, -1)
    for program in QREMAPCTL, QREMAPD:
        shutil.copy(program, home)
    backup = shutil.copy(ctl.database, shelf)
    os.chmod(backup, 0o444)
    shelf.chmod(folder_mode)
    before = files_in(shelf)
    reader = Ctl(home, "--database", backup, program=home / "qremapctl")
    for command in READING:
        reader(*command, *(["--owner", 0] if command[0] in ("show", "export") else []), user=4001)
    assert "Permission denied" in reader.fails(6, "delete", "flow", "--owner", 0, user=4001)
    assert files_in(shelf) == before
