"""The systemd units, and the daemon's side of activation, readiness and the watchdog."""

import re
import shutil
import signal
import socket
import subprocess

import pytest

from harness import (
    BUILD,
    PATIENCE,
    QREMAPD,
    TOP,
    Client,
    built_with,
    free_port,
    needs_root,
    wait_for,
)

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
needs_libsystemd = pytest.mark.skipif(not built_with("SYSTEMD"), reason="needs libsystemd")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def units(tmp_path):
    """The units that `make install` installs, naming the daemon that is under test."""
    targets = [f"install-{kind}_systemdsystemunitDATA" for kind in ("dist", "nodist")]
    run("make", "-C", BUILD, "-o", "Makefile", f"systemdsystemunitdir={tmp_path}", *targets)
    service = tmp_path / "qremapd.service"
    service.write_text(re.sub(r"=/\S*/qremapd ", f"={QREMAPD} ", service.read_text()))
    return tmp_path


def test_units_verify_cleanly(units):
    assert "qremap" not in run("systemd-analyze", "verify", "--man=no", *units.iterdir())


def test_exposure_is_low(units):
    report = run("systemd-analyze", "security", "--offline=true", units / "qremapd.service")
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 1.5


def test_the_unit_expects_only_what_this_build_can_do(units):
    """Or systemd would wait for a READY=1 that never comes, and hold the daemon's socket."""
    settings = dict(re.findall(r"(?m)^(\w+)=(.*)", (units / "qremapd.service").read_text()))
    sockets = sorted(unit.name for unit in units.glob("*.socket"))
    if built_with("SYSTEMD"):
        assert settings["Type"] == "notify" and settings["Requires"] in sockets
    else:
        assert (settings["Type"], settings["RuntimeDirectory"], sockets) == ("simple", "qremap", [])
        assert not {"Requires", "Also", "WatchdogSec", "PrivateNetwork"} & set(settings)


@needs_root
def test_sysusers_makes_the_user_of_the_unit(units, make_folder):
    root = make_folder()
    (root / "etc").mkdir()
    run("systemd-sysusers", "--root", root, TOP / "systemd/qremap.conf")
    name, _, uid, *_, shell = (root / "etc/passwd").read_text().strip().split(":")
    assert f"\nUser={name}\n" in (units / "qremapd.service").read_text()
    assert int(uid) > 0 and shell.endswith("nologin")


def activated(daemon, *addresses):
    """Starts systemd-socket-activate, which becomes the daemon at the first connection."""
    listen = [f"--listen={address}" for address in addresses]
    daemon.prefix = ["systemd-socket-activate", *listen]
    daemon.spawn()
    wait_for(lambda: daemon.log().count("Listening on") == len(addresses))


@needs_libsystemd
def test_socket_activation(make_daemon):
    daemon = make_daemon()
    given = daemon.folder / "given.sock"
    activated(daemon, given)
    assert not daemon.database.exists()
    with Client(given) as client:
        assert client.train("flow")["steps"] == 100
    daemon.stop()
    assert given.exists() and not daemon.socket.exists()


@needs_libsystemd
def test_activated_tcp_socket_demands_munge(make_daemon, make_munged):
    munged, port = make_munged(), free_port()
    daemon = make_daemon(f"[tcp]\nmunge_socket = {munged.socket}\n")
    activated(daemon, daemon.socket, f"127.0.0.1:{port}")
    with Client(("127.0.0.1", port)) as client:
        assert client.receive()["method"] == "challenge"
        assert client.error("status").kind == "denied"
    with Client(("127.0.0.1", port)) as client:
        nonce = client.receive()["params"]["nonce"]
        client.call("authenticate", credential=munged.credential("qremap:" + nonce))
        assert client.train("flow")["steps"] == 100


@pytest.fixture
def manager(make_folder):
    """The socket on which systemd would listen to the daemon."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
        notify.bind(str(make_folder() / "notify"))
        notify.settimeout(PATIENCE)
        yield notify


@needs_libsystemd
def test_readiness_reload_and_stop_are_announced(make_daemon, manager):
    daemon = make_daemon(env={"NOTIFY_SOCKET": manager.getsockname()}).spawn()
    assert manager.recv(4096) == b"READY=1"
    client = daemon.connect()

    daemon.config.write_text("[limits]\njobs = 7\n")
    daemon.process.send_signal(signal.SIGHUP)
    assert [manager.recv(4096), manager.recv(4096)] == [b"RELOADING=1", b"READY=1"]
    assert client.call("status")["limits"]["jobs"] == 7

    daemon.stop()
    assert manager.recv(4096) == b"STOPPING=1"


@needs_libsystemd
def test_daemon_that_cannot_start_is_never_ready(make_daemon, manager):
    daemon = make_daemon(env={"NOTIFY_SOCKET": manager.getsockname()})
    daemon.database.write_text("not a database")
    assert daemon.spawn().wait() != 0
    manager.setblocking(False)
    with pytest.raises(BlockingIOError):
        manager.recv(4096)


@needs_libsystemd
def test_watchdog_is_fed(make_daemon, manager):
    make_daemon(env={"NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "200000"}).spawn()
    assert [manager.recv(4096) for _ in range(4)] == [b"READY=1"] + [b"WATCHDOG=1"] * 3
