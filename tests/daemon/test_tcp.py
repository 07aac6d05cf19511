"""TCP, against real munged daemons: the client's and the server's share a key, as on two hosts."""

import ctypes
import os
import signal
import subprocess

import pytest

from harness import Client, as_user, free_port, needs_root, request, wait_for

CLONE_NEWNET = 0x40000000


class Cluster:
    def __init__(self, make_daemon, make_munged, settings=""):
        self.server_munged = make_munged()
        self.munged = make_munged(self.server_munged.key)
        self.address = ("127.0.0.1", free_port())
        config = self.server_munged.tcp_config(self.address[1]) + settings
        self.daemon = make_daemon(config).start()

    def connect(self):
        """A client that has read the challenge, and the payload that answers it."""
        client = Client(self.address)
        self.daemon.clients.append(client)
        challenge = client.receive()
        assert (challenge["method"], challenge["params"]["uid"]) == ("challenge", os.geteuid())
        return client, "qremap:" + challenge["params"]["nonce"]

    def log_in(self, uid=None):
        client, payload = self.connect()
        client.call("authenticate", credential=self.munged.credential(payload, uid))
        return client


@pytest.fixture
def cluster(make_daemon, make_munged):
    return Cluster(make_daemon, make_munged)


def assert_turned_away(client, words):
    error = client.receive()["error"]
    assert error["code"] == -32001 and words in error["message"]
    try:
        assert client.receive() is None
    except ConnectionResetError:
        pass  # it closed with our bytes unread


def test_tcp_is_off_by_default(daemon):
    sockets = {os.readlink(path) for path in (os.scandir(f"/proc/{daemon.pid}/fd"))}
    with open("/proc/net/tcp") as table:
        assert not any(f"socket:[{row.split()[9]}]" in sockets for row in table)


def test_requests_may_follow_the_credential_at_once(cluster):
    client, payload = cluster.connect()
    credential = cluster.munged.credential(payload)
    client.send(request("authenticate", credential=credential), request("open", profile="p"))
    assert client.result() == {"uid": os.geteuid()}
    assert any(client.drift(client.result()["job"], 100))
    assert cluster.daemon.connect().call("status")["jobs"] == 1


@needs_root
def test_the_daemons_uid_is_somebody_else_on_another_host(make_daemon, make_munged):
    munged, port = make_munged(), free_port()
    daemon = make_daemon(munged.tcp_config(port), prefix=as_user(4001)).start()
    daemon.connect(4002).train("secret")
    for uid, profiles in ((4001, 0), (0, 1)):
        with Client(("127.0.0.1", port)) as client:
            payload = "qremap:" + client.receive()["params"]["nonce"]
            client.call("authenticate", credential=munged.credential(payload, uid))
            assert client.call("status")["admin"] == (uid == 0)
            assert len(client.call("profile.list")["profiles"]) == profiles


@needs_root
def test_a_connection_acts_as_the_user_that_munge_names(cluster):
    cluster.log_in(4001).train("code")
    assert cluster.log_in(4002).call("profile.list") == {"profiles": []}
    assert cluster.daemon.connect(4001).profile("code")["runs"] == 1


def test_nothing_is_served_without_a_good_credential(cluster, make_munged):
    def authenticate(credential):
        return request("authenticate", credential=credential)

    stranger = make_munged()
    attempts = [
        (lambda payload: request("open", profile="p"), "must be authenticate"),
        (
            lambda payload: [authenticate(cluster.munged.credential(payload))],
            "must be authenticate",
        ),
        (lambda payload: b"GET / HTTP/1.0\r\n", "must be authenticate"),
        (lambda payload: b"x" * 5000, "too long"),
        (lambda payload: authenticate("MUNGE:AAAA:"), "authentication failed"),
        (lambda payload: authenticate(stranger.credential(payload)), "Invalid credential"),
        (lambda payload: authenticate(cluster.munged.credential("")), "another connection"),
    ]
    for first_line, words in attempts:
        client, payload = cluster.connect()
        client.send(first_line(payload), request("open", profile="p"))
        assert_turned_away(client, words)
    status = cluster.daemon.connect().call("status")
    assert (status["profiles"], status["counters"]["authentication_failures"]) == (0, len(attempts))


@pytest.mark.parametrize("used_before, words", [(True, "Replayed"), (False, "another connection")])
def test_a_credential_is_good_for_one_connection_only(cluster, used_before, words):
    owner, payload = cluster.connect()
    credential = cluster.munged.credential(payload)
    if used_before:
        owner.call("authenticate", credential=credential)
    second, _ = cluster.connect()
    second.send(request("authenticate", credential=credential))
    assert_turned_away(second, words)


def test_a_silent_peer_times_out_and_a_quiet_job_does_not(make_daemon, make_munged):
    cluster = Cluster(make_daemon, make_munged, "peer_timeout = 1\n")
    quiet = cluster.log_in()
    cluster.daemon.reload(cluster.daemon.config.read_text() + "auth_timeout = 2\n")
    assert_turned_away(cluster.connect()[0], "timed out")
    assert quiet.call("status")["connections"] == 1


def test_a_stuck_munged_delays_nobody_who_is_in(cluster):
    inside = cluster.log_in()
    cluster.server_munged.process.send_signal(signal.SIGSTOP)
    waiting, payload = cluster.connect()
    waiting.send(request("authenticate", credential=cluster.munged.credential(payload)))
    assert any(inside.drift(inside.call("open", profile="p")["job"], 100))
    assert inside.call("status")["counters"]["authentication_failures"] == 0
    cluster.server_munged.stop()
    assert_turned_away(waiting, "munged")


@pytest.fixture
def own_network():
    """Moves this thread, and what it starts, to a network that has only a loopback."""
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as original:
        if libc.unshare(CLONE_NEWNET) != 0:
            pytest.skip("needs a network namespace")
        try:
            if subprocess.run(["ip", "link", "set", "lo", "up"]).returncode:
                pytest.skip("needs CAP_NET_ADMIN")
            yield
        finally:
            assert libc.setns(original.fileno(), CLONE_NEWNET) == 0


def test_a_cut_link_frees_the_job_and_keeps_what_it_taught(own_network, make_daemon, make_munged):
    cluster = Cluster(make_daemon, make_munged, "peer_timeout = 2\n")
    remote, local = cluster.log_in(), cluster.daemon.connect()
    job = remote.call("open", profile="p")["job"]
    remote.drift(job, 200)
    subprocess.run(["ip", "link", "set", "lo", "down"], check=True)
    wait_for(lambda: local.call("status")["jobs"] == 0, "the job to be freed")
    summary = local.call("job.get", job=job)
    assert (summary["state"], summary["steps"]) == ("vanished", 200)
    assert local.profile("p")["updates"] > 100
