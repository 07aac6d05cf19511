"""What reaches the database, and which databases and sockets the daemon refuses."""

import contextlib
import os
import resource
import socket
import sqlite3
import stat

import pytest

from harness import TOP, needs_root, request, wait_for
from run_harness import preloaded, query

REFUSED, CANNOT_OPEN, IN_USE = 65, 71, 75
OWNED_TABLES = ("profiles", "jobs", "usage")


def sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def fill(client, pairs):
    client.call("profile.create", profile="p", actions=1)
    step = {"profile": "p", "action": 0, "next": None}
    client.call_many("learn", ({**step, "state": n, "cost": n / 7} for n in range(pairs)))


def test_sigterm_saves_what_open_jobs_have_taught_and_cleans_up(daemon, client):
    job = client.call("open", profile="p")["job"]
    client.drift(job, 200)
    updates = client.profile("p")["updates"]
    client.send(*[request("step", id=None, job=job, time=1)] * 500)
    daemon.stop()
    assert sorted(os.listdir(daemon.folder)) == ["qremap.db", "qremapd.conf", "qremapd.log"]
    client = daemon.start().connect()
    assert client.profile("p")["updates"] >= updates > 0
    assert client.call("job.get", job=job)["steps"] == 700


def test_close_and_delete_survive_a_kill(daemon, client):
    client.train("gone")
    client.train("kept")
    kept = client.profile("kept")
    daemon.kill()
    client = daemon.start().connect()
    assert client.profile("kept") == kept
    client.call("profile.delete", profile="gone")
    daemon.kill()
    assert daemon.start().connect().error("profile.get", profile="gone").kind == "not_found"


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_job_number_is_not_given_again_after_a_delete_and_a_restart(daemon, client, ending):
    assert client.train("p")["job"] == 1
    assert client.call("open", profile="p")["job"] == 2  # which leaves no history
    client.call("profile.delete", profile="p")
    getattr(daemon, ending)()
    assert daemon.start().connect().train("p")["job"] == 3


def test_changes_are_saved_unasked(daemon, client):
    fill(client, 10)
    wait_for(lambda: query(daemon.database, "SELECT count(*) FROM pairs") == [(10,)])


def test_sync_fails_once_the_file_is_gone(daemon, client):
    fill(client, 1)
    client.call("sync")
    away = daemon.database.rename(daemon.folder / "away")
    client.call("learn", profile="p", state=5, action=0, cost=1, next=None)
    assert "removed" in client.error("sync").message
    away.rename(daemon.database)
    client.call("sync")


def test_it_starts_and_advises_with_no_room_to_write(daemon, client):
    client.train("p")
    daemon.stop()
    daemon.prefix = ["prlimit", "--fsize=0:unlimited"]
    daemon.env["TMPDIR"] = str(daemon.folder / "none")  # or ThreadSanitizer writes a file there
    client = daemon.start().connect()
    assert any(client.drift(client.call("open", profile="p")["job"], 100))
    assert client.error("sync").kind == "unsaved"
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    client.call("sync")
    assert client.call("profile.list")["profiles"][0]["runs"] == 2


def test_the_database_is_private_even_if_it_was_not(daemon, client):
    daemon.stop()
    daemon.database.chmod(0o644)
    daemon.start().connect().train("p")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in daemon.folder.glob("qremap.db*")]
    assert len(modes) >= 2 and set(modes) == {0o600}


def test_missing_folders_are_created(make_daemon, make_folder):
    daemon = make_daemon(database=make_folder() / "a" / "b" / "file:x?mode=memory")
    daemon.socket = daemon.folder / "run" / "socket"
    daemon.start().connect().train("p")
    assert daemon.restart().connect().call("status")["profiles"] == 1


def test_a_second_daemon_is_refused_and_harms_nothing(daemon, client, make_daemon, make_folder):
    alias = make_folder() / "alias.db"
    alias.symlink_to(daemon.database)
    same_socket = make_daemon()
    same_socket.socket = daemon.socket
    for second in (make_daemon(database=daemon.database), make_daemon(database=alias), same_socket):
        assert second.spawn().wait() == IN_USE
        assert "in use" in second.log()
    assert daemon.connect().train("p")["steps"] == 100


def test_a_tcp_address_is_not_taken_for_a_socket_path(make_daemon):
    daemon = make_daemon()
    daemon.socket, daemon.popen = "tcp://127.0.0.1:7347", {"cwd": daemon.folder}
    assert daemon.spawn().wait() == 64 and "set listen" in daemon.log()


def test_what_is_not_a_stale_socket_is_left_alone(make_daemon):
    daemon = make_daemon()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(daemon.socket))
        listener.listen()
        assert daemon.spawn().wait() == IN_USE
    daemon.start().stop()
    daemon.socket.write_text("precious")
    assert daemon.spawn().wait() == CANNOT_OPEN
    assert daemon.socket.read_text() == "precious"
    daemon.socket = daemon.folder / ("x" * 108)
    assert daemon.spawn().wait() == CANNOT_OPEN
    assert "too long" in daemon.log()


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def make_foreign(path):
    path.unlink()
    sql(path, "PRAGMA journal_mode = WAL; CREATE TABLE mine (x)")


DAMAGE = {
    "text": (lambda path: path.write_text("notes\n"), "not a SQLite database"),
    "foreign": (make_foreign, "not a qremap database"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 99"), "newer"),
    "cut short": (lambda path: os.truncate(path, path.stat().st_size // 2), "corrupt"),
    "bad schema": (lambda path: overwrite(path, 100, b"\xa5" * 3000), "corrupt"),
    "no table": (lambda path: sql(path, "DROP TABLE pairs"), "corrupt"),
    "no column": (lambda path: sql(path, "ALTER TABLE pairs RENAME q TO r"), "corrupt"),
    "bad page": (lambda path: overwrite(path, path.stat().st_size - 4096, b"\xa5" * 99), "corrupt"),
}


@pytest.mark.parametrize(
    "damage, pairs", [(damage, 300) for damage in DAMAGE] + [("bad page", 20_000)]
)
def test_a_bad_database_is_refused_and_left_untouched(daemon, client, damage, pairs):
    def files():
        return {path.name: path.read_bytes() for path in daemon.folder.glob("qremap.*")}

    fill(client, pairs)
    daemon.stop()
    spoil, complaint = DAMAGE[damage]
    spoil(daemon.database)
    before = files()
    assert daemon.spawn().wait() == REFUSED
    assert (
        complaint in daemon.log() and f"cannot use the database {daemon.database}" in daemon.log()
    )
    assert files() == before


def test_a_newer_version_is_found_in_the_log_too(daemon, client):
    client.train("p")
    sql(daemon.database, "PRAGMA user_version = 99")
    daemon.kill()
    files = [daemon.database, daemon.folder / "qremap.db-wal"]
    before = [path.read_bytes() for path in files]
    assert daemon.spawn().wait() == REFUSED
    assert [path.read_bytes() for path in files] == before


@pytest.mark.parametrize(
    "change, complaint",
    [
        ("UPDATE profiles SET encoding = 999, memory = '{\"other\":1}'", "encoding"),
        ("DELETE FROM pairs WHERE position = 1", "pairs"),
    ],
)
def test_a_profile_that_cannot_be_read_is_not_overwritten_unasked(
    daemon, client, change, complaint
):
    def rows():
        return [query(daemon.database, f"SELECT * FROM {name}") for name in ("profiles", "pairs")]

    client.train("p", steps=300)
    daemon.stop()
    sql(daemon.database, change)
    before = rows()
    client = daemon.start().connect()
    for method in ("open", "profile.get", "profile.restore"):
        error = client.error(method, profile="p")
        assert error.kind == "conflict" and complaint in error.message
    assert [row["profile"] for row in client.call("profile.list")["profiles"]] == ["p"]
    client = daemon.restart().connect()
    assert rows() == before
    client.call("profile.delete", profile="p")
    assert rows() == [[], []]


def backup(client, path):
    path.write_bytes(b"".join(bytes.fromhex(page["data"]) for page in client.pages("backup")))
    return path


def test_a_backup_is_a_whole_database(daemon, client, make_daemon, make_folder):
    client.train("remap")
    fill(client, 10_000)
    copy = backup(client, make_folder() / "copy.db")
    assert query(copy, "PRAGMA integrity_check") == [("ok",)]
    restored = make_daemon(database=copy).start().connect()
    for name in ("remap", "p"):
        assert restored.profile(name) == client.profile(name)
    assert restored.call("job.get", job=1) == client.call("job.get", job=1)
    assert restored.call("status")["pairs"] == client.call("status")["pairs"]
    assert list(daemon.folder.glob("*backup*")) == []


@needs_root
def test_a_users_backup_holds_no_byte_of_another_users(daemon, make_folder):
    daemon.connect(uid=4001).train("alices-code", label="alices-label")
    bob = daemon.connect(uid=4002)
    bob.train("bobs-code")
    data = backup(bob, make_folder() / "copy.db").read_bytes()
    assert b"bobs-code" in data and b"alices" not in data


def test_on_nfs_the_database_is_locked_and_needs_no_shared_memory(make_daemon, make_folder):
    env = preloaded("pretend_nfs")
    daemon = make_daemon(env=env).start()
    client = daemon.connect()
    client.train("p")
    profile = client.profile("p")
    assert query(backup(client, make_folder() / "copy.db"), "SELECT name FROM profiles") == [("p",)]
    assert not (daemon.folder / "qremap.db-shm").exists()
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        sqlite3.connect(daemon.database, timeout=0).execute("SELECT * FROM profiles")
    assert make_daemon(database=daemon.database, env=env).spawn().wait() == IN_USE
    daemon.kill()
    assert daemon.start().connect().profile("p") == profile


def test_a_database_of_the_first_format_opens_whole(make_daemon):
    daemon = make_daemon()
    sql(daemon.database, (TOP / "tests/format-1.sql").read_text())
    sql(daemon.database, ";".join(f"UPDATE {t} SET owner = {os.geteuid()}" for t in OWNED_TABLES))
    client = daemon.start().connect()

    def entries(name):
        return [
            (e["state"], e["action"], e["q"], e["visits"]) for e in client.profile(name)["entries"]
        ]

    flow = client.profile("flow")
    assert (flow["updates"], flow["runs"], flow["entries"]) == (134, 2, [])
    jobs = client.call("job.list")["jobs"]
    assert [(job["state"], job["steps"]) for job in jobs] == [("vanished", 12), ("closed", 60)]
    first = client.call("job.get", job=1)
    assert (first["label"], first["ranks"]) == ("slurm 812", 64)
    assert first["series"]["time"][0] == pytest.approx(1.02)
    assert client.train("flow")["job"] == 3

    assert entries("grid") == [(2**53, 1, 1, 1), (7, 0, 3.5, 3)]
    assert client.call("profile.restore", profile="grid")["bound"] == 20
    assert entries("grid") == [(2**53, 1, 2.5, 1), (7, 0, -1, 3)]
    assert client.call("status")["profiles"] == 2
