"""libqremap over TCP, against a real munged."""

import contextlib
import os
import select
import signal
import socket
import threading
import time

import pytest

from harness import encode, free_port, wait_for
from library_harness import DAEMON, LOCAL, Job, serving


@pytest.fixture
def munged(make_munged):
    return make_munged()


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def daemon(make_daemon, munged, port):
    return make_daemon(munged.tcp_config(port)).start()


def tcp_job(endpoint, munged, **options):
    return Job(f"tcp://{endpoint}", QREMAP_MUNGE_SOCKET=str(munged.socket), **options)


@contextlib.contextmanager
def cable(port):
    """Relays to a port. While the event is clear nothing gets through, and nobody is told."""
    plugged_in = threading.Event()
    plugged_in.set()

    def relay(near):
        with socket.create_connection(("127.0.0.1", port)) as far:
            while True:
                source = select.select([near, far], [], [])[0][0]
                data = source.recv(4096)
                plugged_in.wait()
                if not data:
                    return
                (far if source is near else near).sendall(data)

    with serving(("127.0.0.1", 0), relay) as (host, near_port):
        yield f"{host}:{near_port}", plugged_in


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_job_on_another_host_feeds_its_users_profile(client, munged, make_munged, port, host):
    if "[" in host and not os.path.exists("/proc/net/if_inet6"):
        pytest.skip("needs IPv6")
    with tcp_job(f"{host}:{port}", make_munged(munged.key)) as job:
        assert job.follow(100) > 0 and job.source == DAEMON
        assert job.call("close") == 0
    (saved,) = client.collect("job.list", "jobs")
    assert (saved["owner"], saved["steps"]) == (os.getuid(), 100)


def test_a_wrong_key_leaves_the_advice_to_the_process(client, make_munged, port):
    with tcp_job(f"127.0.0.1:{port}", make_munged()) as job:
        assert job.follow(50) > 0 and job.source == LOCAL
        assert "authentication" in job.warnings()[0]
    assert client.call("status")["profiles"] == 0


def test_a_missing_munged_is_named(daemon, make_munged, port):
    gone = make_munged()
    gone.stop()
    gone.socket.unlink()
    with tcp_job(f"127.0.0.1:{port}", gone) as job:
        assert job.source == LOCAL and "MUNGE" in job.warnings()[0]


def test_a_stopped_munged_holds_up_nothing(daemon, munged, make_munged, port):
    own = make_munged(munged.key)
    own.process.send_signal(signal.SIGSTOP)
    with tcp_job(f"127.0.0.1:{port}", own, timeout=0.01) as abandoning:
        assert abandoning.follow(100) > 0 and abandoning.call("close") == -1
    with tcp_job(f"127.0.0.1:{port}", own, timeout=0.05) as patient:
        assert patient.follow(100) > 0 and patient.source == LOCAL
        own.process.send_signal(signal.SIGCONT)
        wait_for(lambda: (patient.remap(), patient.source == DAEMON)[1], "the hand-over")


def test_a_resolver_that_hangs_holds_up_nothing_and_is_asked_once(munged):
    with tcp_job("hang.invalid", munged, timeout=0.01) as job:
        for _ in range(3):
            assert job.follow(50) > 0 and job.source == LOCAL
            time.sleep(0.3)
        assert len(os.listdir(f"/proc/{job.process.pid}/task")) == 2
        assert job.call("close") == -1 and "no answer in time" in job.warnings()[0]


def test_a_link_cut_mid_job_is_survived_and_mended(client, munged, port):
    with cable(port) as (endpoint, plugged_in), tcp_job(endpoint, munged, timeout=1) as job:
        job.follow(30)
        assert job.source == DAEMON
        plugged_in.clear()
        assert 5 <= job.follow(100) <= 20 and job.source == LOCAL
        plugged_in.set()
        wait_for(lambda: (job.remap(), job.source == DAEMON)[1], "the hand-over")
        job.follow(20)
        assert job.call("close") == 0 and len(job.warnings()) == 1
    jobs = client.collect("job.list", "jobs")
    assert sorted((job["state"], job["steps"]) for job in jobs) == [
        ("closed", 20),
        ("vanished", 31),
    ]


@pytest.mark.parametrize(
    "nonce, uid", [("sign this", 0), ("a" * 33, 0), ("a" * 32, -1), ("a" * 32, 2**32 - 1)]
)
def test_a_false_challenge_gets_no_credential(munged, nonce, uid):
    received = []

    def challenge(connection):
        connection.sendall(encode({"method": "challenge", "params": {"nonce": nonce, "uid": uid}}))
        received.append(connection.recv(4096))

    with serving(("127.0.0.1", 0), challenge) as (host, port):
        with tcp_job(f"{host}:{port}", munged) as job:
            assert "no valid challenge" in job.warnings()[0]
            assert wait_for(lambda: received)[0] == b""


@pytest.mark.parametrize(
    "endpoint",
    ["", ":1", "[::1", "[::1]x", "::1:7", "localhost:", "localhost:65536", "localhost:x"],
)
def test_a_malformed_address_is_explained(munged, endpoint):
    with tcp_job(endpoint, munged) as job:
        assert job.source == LOCAL and "expected tcp://HOST:PORT" in job.warnings()[0]
