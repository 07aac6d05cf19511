"""Clients that misbehave: the others are still served, with no busy loop and in bounded memory."""

import contextlib
import os
import resource
import select
import signal
import socket

import pytest

from fault_harness import (
    MB,
    SANITIZED,
    allow_descriptors,
    cpu_seconds,
    open_jobs,
    resident_bytes,
    run_load,
    scaled,
    wake_ups,
)
from harness import encode, request, wait_for


def assert_serves(client):
    assert client.train("bystander")["remaps"] > 0


def assert_rests(daemon, at_most=0):
    """ThreadSanitizer's own thread wakes ten times a second."""
    limit = at_most + 10 * SANITIZED
    wait_for(lambda: wake_ups(daemon.pid, 0.6) <= limit, "the daemon to rest")


def assert_peak_memory(daemon, limit):
    assert SANITIZED or resident_bytes(daemon.pid, peak=True) < limit


def test_idle_daemon_never_wakes(daemon, client):
    assert_serves(client)
    client.drift(client.call("open", profile="live")["job"], 100)
    assert_rests(daemon)
    assert SANITIZED or wake_ups(daemon.pid, scaled(2, 60)) == 0


@pytest.mark.parametrize("when", ["from the start", "later"])
def test_no_descriptors_left(make_daemon, when):
    daemon = make_daemon(prefix=["prlimit", "--nofile=100"] * (when == "from the start")).start()
    early = daemon.connect()
    assert_serves(early)
    if when == "later":
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, (100, 100))
    crowd = [daemon.connect() for _ in range(150)]
    crowd[-1].send(request("status"))
    wait_for(lambda: "Too many open files" in daemon.log())

    assert_serves(early)
    assert_rests(daemon, at_most=4)
    assert daemon.log().count("Too many open files") < 5
    for client in crowd[:-1]:
        client.close()
    assert crowd[-1].result()["store"]["healthy"]


def test_standard_descriptors_closed(make_daemon):
    daemon = make_daemon(prefix=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]).start()
    assert_serves(daemon.connect())
    daemon.connect().call("profile.reset", profile="bystander")  # which is logged
    for fd in range(3):
        target = os.readlink(f"/proc/{daemon.pid}/fd/{fd}")
        assert target.startswith("/") and not target.startswith(str(daemon.folder))
    assert daemon.restart().connect().call("status")["profiles"] == 1


def flood(client, message):
    """Sends until the daemon stops reading or hangs up. Returns the bytes that it took."""
    chunk, sent = encode(message) * 1000, 0
    with contextlib.suppress(ConnectionError):
        while select.select([], [client.socket], [], 0.5)[1]:
            sent += client.socket.send(chunk[sent % len(chunk) :])
            assert sent < 200 * MB, "the daemon reads on, although its replies are not read"
    return sent


def test_client_that_never_reads(daemon, client):
    deaf = daemon.connect()
    sent = flood(deaf, request("status"))
    assert_serves(client)
    assert_rests(daemon)
    assert_peak_memory(daemon, 24 * MB)
    for _ in range(sent // len(encode(request("status")))):
        assert deaf.result()["pid"] == daemon.pid


def test_many_clients_that_never_read(daemon, client):
    allow_descriptors()
    client.train("flow", steps=1000)
    for _ in range(scaled(100, 2000)):
        daemon.connect().send(encode(request("profile.get", profile="flow")) * 500)
    assert_serves(client)
    assert_rests(daemon)
    assert_peak_memory(daemon, 192 * MB)


def test_client_that_sends_a_byte_at_a_time(daemon, client):
    slow = daemon.connect()
    job = slow.call("open", profile="slow")["job"]
    bystander = client.call("open", profile="bystander")["job"]
    line = encode(request("step", job=job, time=1, loads=[1] * scaled(300, 100_000)))
    for byte in line[:-1]:
        slow.send(bytes([byte]))
        client.call("step", job=bystander, time=1)
    assert_rests(daemon)
    slow.send(b"\n")
    assert "remap" in slow.result()


def test_client_that_half_closes_with_replies_pending(daemon, client):
    job = client.call("open", profile="flow")["job"]
    count = 2000
    client.send(*(request("status", id=id) for id in range(count)), request("close", job=job))
    client.socket.shutdown(socket.SHUT_WR)
    assert_serves(daemon.connect())
    assert_rests(daemon)
    assert [client.receive()["id"] for _ in range(count)] == list(range(count))
    assert client.result()["state"] == "closed"
    assert client.receive() is None


def test_2000_clients_at_once(daemon, client):
    if allow_descriptors() < 2100 or int(open("/proc/sys/net/core/somaxconn").read()) < 2000:
        pytest.skip("the system allows too few descriptors, or too short a backlog")
    descriptors = len(os.listdir(f"/proc/{daemon.pid}/fd"))
    for _ in range(scaled(1, 20)):
        daemon.process.send_signal(signal.SIGSTOP)
        crowd = [daemon.connect() for _ in range(2000)]
        for number, member in enumerate(crowd):
            member.send(request("open", profile=f"crowd {number % 50}"))
        daemon.process.send_signal(signal.SIGCONT)
        assert_serves(client)
        assert len({member.result()["job"] for member in crowd}) == 2000
        for member in crowd:
            member.close()
        wait_for(lambda: client.call("status")["connections"] == 1)
    assert client.call("status")["jobs"] == 0
    assert len(os.listdir(f"/proc/{daemon.pid}/fd")) < descriptors + 20
    assert_peak_memory(daemon, 48 * MB)


OVERSIZED = {
    "line": (lambda: b" " * (scaled(100, 1000) * MB), "limit"),
    "batch": (lambda: b"[" + b"1," * 1_000_000 + b"1]", "limit"),
    "parsed size": (lambda: b"[" + b"{}," * 2_500_000 + b"{}]", "limit" if SANITIZED else "cap"),
    "array nesting": (lambda: b"[" * 4_000_000, "depth"),
    "object nesting": (lambda: b'{"a":' * 1_000_000, "depth"),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_message_is_refused_under_a_cap(make_daemon, kind):
    caps = [] if SANITIZED else ["prlimit", f"--data={160 * MB}", "--cpu=5"]
    daemon = make_daemon(prefix=caps).start()
    make, cause = OVERSIZED[kind]
    client = daemon.connect()
    client.send(make(), b"\n")
    assert cause in client.receive()["error"]["message"]
    assert_serves(client)
    print(f"{cpu_seconds(daemon.pid)} CPU seconds, {resident_bytes(daemon.pid, True) // MB} MB")


def test_a_message_that_is_too_large_once_parsed_is_refused_without_a_cap(client):
    client.send(OVERSIZED["parsed size"][0](), b"\n")
    assert "limit of 64 MiB once parsed" in client.receive()["error"]["message"]
    assert_serves(client)


def test_memory_does_not_grow_with_reports(daemon):
    def one_round(reports):
        with daemon.connect() as client:
            jobs = open_jobs(client, (f"profile {number % 8}" for number in range(64)))
            run_load("together", jobs, requests=reports)
            client.call_many("close", ({"job": job} for _, job in jobs))
        return resident_bytes(daemon.pid)

    def steps():
        with daemon.connect() as client:
            return client.call("status")["counters"]["steps"]

    # The job history, and with it SQLite's cache, takes 13 rounds to fill.
    settled = max(one_round(2_000 if SANITIZED else 20_000) for _ in range(20))
    start, reports = steps(), scaled(20_000 if SANITIZED else 500_000, 10_000_000)
    while steps() < start + reports:
        final = one_round(reports // 50)
    print(f"{settled / MB:.2f} MB, and {final / MB:.2f} MB after {reports} more reports")
    assert SANITIZED or final < settled + MB
