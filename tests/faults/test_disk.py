"""A disk that is full, broken, locked or hung: advice goes on, and nothing is claimed or lost."""

import contextlib
import select
import sqlite3
import subprocess
import threading

import pytest

from fault_harness import Disk, check_integrity, scaled
from harness import needs_root, request, wait_for

FLOOD_PAIRS = 16384


def learned(client, profile):
    stored = client.profile(profile)
    return stored["updates"], stored["entries"]


def health(client):
    return client.call("status")["store"]


def survive(daemon, fault, cause):
    """Runs a job through the fault, lets the daemon recover unasked, and then kills it."""
    client = daemon.connect()
    client.train("flow")
    for _ in range(scaled(1, 5)):
        with fault():
            job = client.call("open", profile="flow", remap_cost=0.5)["job"]
            assert any(client.drift(job, 100))
            assert client.error("sync").kind == "unsaved"
            assert any(client.drift(job, 100))
            refusal = client.error("close", job=job)
            assert refusal.kind == "unsaved" and cause in refusal.message
            assert not health(client)["healthy"] and cause in health(client)["error"]
            assert cause in daemon.log()
            # A first job of another application gets advice too.
            assert any(client.drift(client.call("open", profile=f"new {job}")["job"], 100))
            expected = learned(client, "flow")
        wait_for(lambda: health(client)["healthy"] and not health(client)["unsaved_profiles"])
        daemon.kill()
        client = daemon.start().connect()
        assert learned(client, "flow") == expected
        assert client.call("job.get", job=job)["steps"] == 200
    daemon.stop()
    check_integrity(daemon.database)


@pytest.fixture
def disk(make_folder):
    return Disk(make_folder())


@pytest.mark.parametrize(
    "fault, cause", [("full", "full"), ("write-error", "I/O error"), ("flush-error", "I/O error")]
)
def test_failing_disk(make_daemon, disk, fault, cause):
    survive(make_daemon(env=disk.env).start(), lambda: disk.fault(fault), cause)


@needs_root
def test_file_system_that_is_really_full(make_daemon, make_folder):
    folder = make_folder()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]).returncode:
        pytest.skip("cannot mount a file system here")

    @contextlib.contextmanager
    def filled():
        with pytest.raises(OSError, match="No space"):
            (folder / "filler").write_bytes(bytes(8 << 20))
        yield
        (folder / "filler").unlink()

    try:
        survive(make_daemon(database=folder / "qremap.db").start(), filled, "full")
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_locked_database(daemon):
    @contextlib.contextmanager
    def locked():
        with contextlib.closing(sqlite3.connect(daemon.database)) as other:
            other.execute("BEGIN EXCLUSIVE")
            yield

    survive(daemon, locked, "locked")


def test_hung_disk_holds_back_only_sync(make_daemon, disk):
    daemon = make_daemon(env=disk.env).start()
    waiting, other = daemon.connect(), daemon.connect()
    job = waiting.call("open", profile="flow", remap_cost=0.5)["job"]
    waiting.call("sync")
    with disk.fault("hung"):
        waiting.drift(job, 100)
        waiting.send(request("query", job=job), request("sync"), [request("sync")] * 2)
        assert "remap" in waiting.result()
        for profile in "flow", "new":
            job = other.call("open", profile=profile, remap_cost=0.5)["job"]
            assert any(other.drift(job, scaled(300, 100_000)))
        assert health(other)["unsaved_profiles"] > 0
        assert not select.select([waiting.socket], [], [], 0.5)[0]
    assert waiting.result() == {} and len(waiting.receive()) == 2


def test_unsaved_results_become_errors_in_their_places(make_daemon, disk):
    client = make_daemon(env=disk.env).start().connect()
    job = client.call("open", profile="flow")["job"]
    methods = ["step", "sync", "sync", "query", "sync"]
    params = {"step": {"job": job, "time": 1}, "query": {"job": job}, "sync": {}}
    calls = [request(method, id=n, **params[method]) for n, method in enumerate(methods)]
    with disk.fault("write-error"):
        client.send(calls, *calls, calls[:-1])
        replies = [client.receive(), [client.receive() for _ in calls], client.receive()]
    expected = [(n, method == "sync") for n, method in enumerate(methods)]
    found = [[(reply["id"], "error" in reply) for reply in group] for group in replies]
    assert found == [expected, expected, expected[:-1]]


def test_a_flood_of_new_pairs_waits_for_the_disk(make_daemon, disk):
    daemon = make_daemon(env=disk.env).start()
    flooder, other = daemon.connect(), daemon.connect()
    flooder.call("profile.create", profile="grid", actions=1)
    step = dict(profile="grid", action=0, cost=1, next=None)
    flood = [request("learn", id=None, state=state, **step) for state in range(3 * FLOOD_PAIRS)]
    sender = threading.Thread(target=flooder.send, args=[*flood, request("sync")])

    def learns():
        return other.call("status")["counters"]["learns"]

    with disk.fault("hung"):
        sender.start()
        wait_for(lambda: learns() >= FLOOD_PAIRS, "the flood to begin")
        assert not select.select([flooder.socket], [], [], 0.5)[0]
        assert learns() <= 2 * FLOOD_PAIRS  # in the commit that hangs, and in the next
    sender.join()
    assert flooder.result() == {} and learns() == len(flood)


def test_stopping_on_a_broken_disk_reports_the_loss(make_daemon, disk):
    daemon = make_daemon(env=disk.env).start()
    client = daemon.connect()
    client.train("flow")
    expected = learned(client, "flow")
    with disk.fault("write-error"):
        client.drift(client.call("open", profile="flow")["job"], 100)
        daemon.stop(status=74)
    assert "not saved" in daemon.log()
    assert learned(daemon.start().connect(), "flow") == expected
