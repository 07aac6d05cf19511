"""Starts private daemons for the black-box tests, and talks to them."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("QREMAP_BUILD", TOP / "build"))
QREMAPD = BUILD / "qremapd"

# Long enough for a sanitizer build on a loaded machine. Only a failing test waits it out.
PATIENCE = 60

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


def as_user(uid):
    """A command prefix. The capability lets the program reach a build under root's home."""
    return f"setpriv --reuid={uid} --inh-caps=+dac_override --ambient-caps=+dac_override".split()


def built_with(feature):
    """Whether configure found a feature, such as MUNGE or SYSTEMD."""
    return f"#define HAVE_{feature} 1" in (BUILD / "config.h").read_text()


def wait_for(condition, what="a condition"):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def request(method, id=1, **params):
    """A request, or with id=None a notification."""
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return message if id is None else {**message, "id": id}


def encode(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code, self.message, self.kind = error["code"], error["message"], error["data"]["kind"]


class Client:
    """One connection, to a path or to a (host, port)."""

    def __init__(self, address, uid=None):
        remote = isinstance(address, tuple)
        self.socket = socket.socket(socket.AF_INET if remote else socket.AF_UNIX)
        me = os.geteuid()
        try:
            os.seteuid(me if uid is None else uid)
            self.socket.connect(address if remote else str(address))
        except OSError:
            self.socket.close()
            raise
        finally:
            os.seteuid(me)
        self.socket.settimeout(PATIENCE)
        self.replies = self.socket.makefile("rb")

    def send(self, *messages):
        """Bytes go out as they are, anything else as a line of JSON."""
        self.socket.sendall(b"".join(map(encode, messages)))

    def receive(self):
        """The next reply, or None once the daemon has closed the connection."""
        line = self.replies.readline()
        return json.loads(line) if line else None

    def result(self):
        reply = self.receive()
        if reply is None:
            raise ConnectionResetError("the daemon closed the connection")
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    def call(self, method, **params):
        self.send(request(method, **params))
        return self.result()

    def call_many(self, method, all_params):
        """The results of many calls, several hundred in flight at a time."""
        all_params, results = list(all_params), []
        for start in range(0, len(all_params), 500):
            group = all_params[start:][:500]
            self.send(*(request(method, **params) for params in group))
            results += [self.result() for _ in group]
        return results

    def error(self, method, **params):
        """The RpcError of a call that must fail."""
        with pytest.raises(RpcError) as caught:
            self.call(method, **params)
        return caught.value

    def pages(self, method, **params):
        page = self.call(method, **params)
        yield page
        while "cursor" in page:
            yield (page := self.call(method, **params, cursor=page["cursor"]))

    def collect(self, method, member, **params):
        """One list from all the pages."""
        return [item for page in self.pages(method, **params) for item in page[member]]

    def profile(self, name, **params):
        """profile.get with the entries of every page."""
        pages = list(self.pages("profile.get", profile=name, **params))
        return {**pages[-1], "entries": [entry for page in pages for entry in page["entries"]]}

    def drift(self, job, steps, cost=0.5):
        """Reports an imbalance that grows until a remap, and follows the advice. Returns it."""
        advice, age = [], 0
        for _ in range(steps):
            age += 1
            peak = 1 + 0.02 * age
            advice.append(self.call("step", job=job, time=peak, max=peak, mean=1)["remap"])
            if advice[-1]:
                self.call("remapped", job=job, cost=cost)
                age = 0
        return advice

    def train(self, profile, steps=100, **params):
        """One whole job. Returns its summary."""
        job = self.call("open", profile=profile, remap_cost=0.5, **params)["job"]
        self.drift(job, steps)
        return self.call("close", job=job)

    def close(self):
        self.replies.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Daemon:
    """A qremapd with its files in a folder. It can be started again after stop() or kill().

    `config` is the text of its configuration file, `prefix` a command to run it under, and
    `popen` goes to subprocess.Popen.
    """

    def __init__(self, folder, config="", database=None, prefix=(), env=None, **popen):
        self.folder = Path(folder)
        self.socket = self.folder / "qremap.sock"
        self.database = Path(database or self.folder / "qremap.db")
        self.config = self.folder / "qremapd.conf"
        self.config.write_text(config)
        self.log_file = self.folder / "qremapd.log"
        self.prefix, self.popen = list(prefix), popen
        self.env = {**os.environ, **(env or {})}
        self.process = None
        self.clients = []

    def spawn(self):
        """Starts it without waiting for it."""
        options = ["--socket", self.socket, "--database", self.database, "--config", self.config]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.prefix, QREMAPD, *options], stderr=log, env=self.env, **self.popen
            )
        return self

    def start(self):
        self.spawn()
        wait_for(self._answers, "qremapd to answer")
        return self

    def _answers(self):
        assert self.process.poll() is None, f"qremapd exited:\n{self.log()}"
        try:
            with Client(self.socket) as client:
                client.socket.shutdown(socket.SHUT_WR)
                return client.receive() is None
        except OSError:
            return False

    @property
    def pid(self):
        return self.process.pid

    def log(self):
        return self.log_file.read_text(errors="replace")

    def connect(self, uid=None):
        """A Client that is closed when the daemon ends. Only root can pass another uid."""
        self.clients.append(Client(self.socket, uid))
        return self.clients[-1]

    def reload(self, config):
        def verdicts():
            return self.log().count("reloaded the") + self.log().count("keeping the old")

        before = verdicts()
        self.config.write_text(config)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: verdicts() > before, "the reload")

    def wait(self):
        """Returns its exit status."""
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process = None
            while self.clients:
                self.clients.pop().close()

    def stop(self, status=0):
        """SIGTERM. Checks the exit status, which a sanitizer's finding would change."""
        self.process.send_signal(signal.SIGCONT)  # first: later it would hang LeakSanitizer
        self.process.terminate()
        assert self.wait() == status, self.log()

    def kill(self):
        self.process.kill()
        self.wait()

    def restart(self):
        self.stop()
        return self.start()


class Munged:
    """A munged with a key of its own, or with another one's, as on two hosts of a cluster."""

    def __init__(self, folder, key=None):
        folder = Path(folder)
        self.key = key or os.urandom(32)
        self.socket = folder / "munge.sock"
        key_file = folder / "munge.key"
        key_file.touch(0o600)
        key_file.write_bytes(self.key)
        files = [f"--{name}-file={folder / name}" for name in ("pid", "seed", "log")]
        self.process = subprocess.Popen(
            ["/usr/sbin/munged", "--foreground", "--force", f"--key-file={key_file}"]
            + [f"--socket={self.socket}", "--origin=127.0.0.1", *files],
            stderr=subprocess.DEVNULL,
        )
        wait_for(lambda: self._munge("").returncode == 0, "munged to answer")

    def _munge(self, payload, uid=None):
        command = ["munge", "--socket", self.socket]
        return subprocess.run(command, input=payload, capture_output=True, text=True, user=uid)

    def credential(self, payload, uid=None):
        return self._munge(payload, uid).stdout.strip()

    def tcp_config(self, port, host="127.0.0.1"):
        """Settings for a qremapd that uses this munged."""
        return f"[tcp]\nlisten = {host}:{port}\nmunge_socket = {self.socket}\n"

    def stop(self):
        self.process.kill()
        self.process.wait()
