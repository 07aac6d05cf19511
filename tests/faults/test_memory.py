"""One user's exports, backups and imports take bounded memory and disk, and hold nobody up."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from fault_harness import MB, SANITIZED, Disk, nameless_bytes, resident_bytes, scaled, stage, store
from harness import RpcError, needs_root, request, wait_for

PAIRS = scaled(20_000 if SANITIZED else 60_000, 500_000)


def count(daemon, table):
    with contextlib.closing(sqlite3.connect(daemon.database)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.mark.parametrize("method", ["profile.export", "backup"])
def test_open_snapshots_take_no_table_and_little_disk(daemon, client, method):
    store(client, "large", PAIRS)
    client.train("small")
    daemon.restart()
    size, idle = daemon.database.stat().st_size, resident_bytes(daemon.pid)
    params = {"profile": "large"} if method == "profile.export" else {}
    holders = [daemon.connect() for _ in range(8)]
    for holder in holders:
        holder.send(request(method, **params))
    refusals = [reply["error"] for holder in holders if "error" in (reply := holder.receive())]
    assert SANITIZED or resident_bytes(daemon.pid, peak=True) < idle + 24 * MB
    assert nameless_bytes(daemon.pid) < 4 * size
    assert [error["data"]["kind"] for error in refusals] == ["limit"] * 6
    assert daemon.connect().call("profile.export", profile="small")["rows"]

    for holder in holders:
        holder.close()
    wait_for(lambda: not nameless_bytes(daemon.pid))
    assert "cursor" in daemon.connect().call(method, **params)


def test_no_transaction_is_as_large_as_a_table(daemon, client):
    """Others' `close` waits for a transaction, and the log grows to hold the largest."""
    job = client.train("large")["job"]
    store(client, "large", 2 * PAIRS)
    store(client, "large", 2 * PAIRS - 1)
    assert client.call("job.get", job=job)["profile"] == "large"
    client.call("profile.reset", profile="large")
    assert Path(f"{daemon.database}-wal").stat().st_size < 6 * MB
    wait_for(lambda: count(daemon, "pairs") == 0, "the old pairs to go")
    assert count(daemon, "profiles") == 2


@pytest.mark.parametrize("ending", ["abort", "kill"])
def test_an_unfinished_import_is_seen_nowhere_and_leaves_nothing(daemon, client, ending, tmp_path):
    store(client, "p", 10)
    before = client.profile("p")
    stage(client, "p", 20_000)
    other = daemon.connect()
    other.call("sync")
    assert [row["profile"] for row in other.call("profile.list")["profiles"]] == ["p", "template"]
    backup = tmp_path / "backup.db"
    backup.write_bytes(bytes.fromhex("".join(other.collect("backup", "data"))))
    assert backup.stat().st_size < MB / 4
    if ending == "abort":
        client.call("import.abort")
    else:
        daemon.kill()
        client = daemon.start().connect()
    wait_for(lambda: (count(daemon, "profiles"), count(daemon, "pairs")) == (2, 10))
    assert client.profile("p") == before and client.call("status")["pairs"] == 10


def test_the_last_of_several_replacements_in_one_batch_is_stored(daemon, client):
    store(client, "p", 30)
    page = client.call("profile.export", profile="p")
    replace = [request("import.add", profile="p", **page), request("import.commit", replace=True)]
    learn = request("learn", profile="p", state=99, action=0, cost=1, next=None)
    delete, reset = (request(f"profile.{name}", profile="p") for name in ("delete", "reset"))
    client.send([learn, *replace, reset, *replace, delete, *replace, *replace, learn])
    assert all("result" in reply for reply in client.receive())
    expected = client.profile("p")
    assert daemon.restart().connect().profile("p") == expected and expected["pairs"] == 31
    assert (count(daemon, "profiles"), count(daemon, "pairs")) == (2, 31)


def test_an_import_onto_a_full_disk_is_refused(make_daemon, make_folder):
    disk = Disk(make_folder())
    daemon = make_daemon(env=disk.env).start()
    client = daemon.connect()
    store(client, "p", 10)
    with disk.fault("full"), pytest.raises(RpcError, match="full"):
        stage(client, "p", PAIRS)
    wait_for(lambda: client.call("status")["store"]["healthy"])
    client.call("sync")
    assert client.profile("p")["pairs"] == count(daemon, "pairs") == 10


def test_a_deleted_table_that_jobs_still_use_counts_against_imports(make_daemon):
    client = make_daemon("[limits]\npairs = 3000\n").start().connect()
    client.train("p")
    page = client.call("profile.export", profile="p")
    page["header"]["pairs"] = 2000
    page["rows"] = [[10**6 + state, *page["rows"][0][1:]] for state in range(2000)]
    client.call("import.add", profile="p", **page)
    client.call("import.commit", replace=True)
    job = client.call("open", profile="p")["job"]
    client.call("profile.delete", profile="p")
    assert client.error("import.add", profile="p", **page).kind == "limit"
    client.call("close", job=job)
    client.call("import.add", profile="p", **page)


def fill_history(client, profiles):
    """Forty short jobs with long labels for each profile. Returns their numbers."""
    names = [{"profile": f"p{n}", "label": "x" * 255} for n in range(profiles) for _ in range(40)]
    jobs = [{"job": result["job"]} for result in client.call_many("open", names)]
    client.call_many("step", ({**job, "time": 1, "steps": 250} for job in jobs))
    client.call_many("close", jobs)
    return [job["job"] for job in jobs]


@needs_root
def test_history_counts_towards_the_limit_and_the_oldest_goes(make_daemon):
    daemon = make_daemon("[limits]\npairs = 5000\n").start()
    client, other = daemon.connect(uid=1001), daemon.connect(uid=1002)
    others_job = other.train("p")["job"]
    jobs = fill_history(client, 40)
    kept = [job["job"] for job in client.collect("job.list", "jobs")]
    assert 100 < len(kept) < 5000 * 80 / 512 and kept == jobs[::-1][: len(kept)]
    assert other.call("job.get", job=others_job)["steps"] == 100

    client = daemon.restart().connect(uid=1001)
    store(client, "large", 4000)
    assert 0 < len(client.collect("job.list", "jobs")) < len(kept) / 3


def test_a_user_at_the_limit_gets_no_new_remap_profile(make_daemon):
    client = make_daemon("[limits]\npairs = 100\n").start().connect()
    client.call("open", profile="old")
    store(client, "large", 100)
    assert client.error("open", profile="new").kind == "limit"
    assert client.train("old")["steps"] == 100
