"""Runs programs that use the libraries, with or without MPI, and stands in for a faulty daemon."""

import contextlib
import json
import os
import re
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from harness import BUILD, PATIENCE, TOP, encode

OFF, LOCAL, DAEMON = range(3)
LAMMPS_EXAMPLES = Path("/usr/share/lammps/examples")

needs_mpi = pytest.mark.skipif(
    not (BUILD / "tests/lib/ranks").exists() or not shutil.which("mpirun"), reason="needs MPI"
)
needs_plain_build = pytest.mark.skipif(
    bool(re.search(r"(?m)^CFLAGS =.*-fsanitize", (BUILD / "Makefile").read_text())),
    reason="a program without the sanitizers cannot load this library",
)


def environment(address, **variables):
    """Names the daemon, and drops what the user's shell or a scheduler may have set."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("QREMAP_", "SLURM_", "FLUX_"))
    }
    return {**inherited, "QREMAP_SOCKET": str(address), **variables}


def mpi_environment(address, **variables):
    """For Open MPI, which does not free all its memory, on a machine with few cores."""
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
    }
    return environment(address, **{**settings, **variables})


def mpirun(ranks, *command):
    return ["mpirun", "-np", str(ranks), *map(str, command)]


def run(command, env, patience=5 * PATIENCE, **options):
    """The standard output of a command that must succeed."""
    done = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=patience, **options
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
    return done.stdout


def mpi_part_of_library(build):
    """Arguments for another MPI's compiler."""
    libraries = Path(build) / "src/lib/.libs"
    sources = ["-O2", f"-I{TOP}/include", f"-I{TOP}/src", *TOP.glob("src/lib/mpi*.c")]
    return [*sources, f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lqremap", "-lm"]


def build_with_mpich(program, source):
    """The MPI part of the library is compiled in, and the rest comes from the build tree."""
    run(["mpicc.mpich", "-o", program, source, *mpi_part_of_library(BUILD)], os.environ)
    return program


class Program:
    """One of the programs in tests/lib, which answer each line with a line."""

    def __init__(self, command, env, stderr=None):
        self.errors = tempfile.NamedTemporaryFile("a")
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, env=env, text=True, stdin=pipe, stdout=pipe, stderr=stderr or self.errors
        )

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], f"{words} hangs"
        answer = self.process.stdout.readline()
        assert answer, self.stderr()
        return answer.rstrip("\n")

    def stderr(self):
        return Path(self.errors.name).read_text(errors="replace")

    def warnings(self):
        return [line for line in self.stderr().splitlines() if line.startswith("qremap: ")]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.errors, self.process:
            try:
                self.process.stdin.close()
                assert self.process.wait(PATIENCE) == 0, self.stderr()
            finally:
                self.process.terminate()


class Job(Program):
    """A job in libqremap, whose imbalance grows until it remaps."""

    def __init__(
        self,
        address,
        profile="app",
        timeout=PATIENCE,
        every=1,
        steps=0,
        stderr=None,
        kinds="",
        most=(),
        **variables,
    ):
        super().__init__([BUILD / "tests/lib/calls"], environment(address, **variables), stderr)
        self.age = 0
        self.call("open", profile, timeout, every, 1, 0.5, steps, kinds, *most)

    def timed(self, seconds, *words):
        """A call that ends something which took this long."""
        self.call("set_elapsed", seconds)
        return self.call(*words)

    def weights(self, count):
        return [int(word) / 1e9 for word in self.ask("weights", count).split()]

    def item_weights(self, workers, kinds):
        """Whether they were learned, and the weights."""
        learned, *weights = self.ask("item_weights", workers, kinds).split()
        return learned != "0", [int(word) / 1e9 for word in weights]

    def call(self, *words):
        result, self.source = map(int, self.ask(*words).split())
        return result

    def step(self):
        self.age += 1
        peak = 1 + 0.01 * self.age
        return self.call("report_step", peak, peak, 1)

    def remap(self):
        self.age = 0
        self.call("report_remap", 0.5)

    def follow(self, steps):
        """Follows the advice. Returns the number of remaps."""
        remaps = 0
        for _ in range(steps):
            if self.step():
                self.remap()
                remaps += 1
        return remaps


@contextlib.contextmanager
def serving(address, handle):
    """Calls handle(connection) in a thread for each client of a path or a (host, port)."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                handle(self.request)

    class Server(socketserver.ThreadingTCPServer):
        address_family = socket.AF_INET if isinstance(address, tuple) else socket.AF_UNIX
        daemon_threads = True
        request_queue_size = 64

    with Server(address if isinstance(address, tuple) else str(address), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.server_address
        finally:
            server.shutdown()


def reply(request, result):
    return encode({"jsonrpc": "2.0", "id": request["id"], "result": result})


def impostor(path, answer, method="step", heard=None):
    """A daemon that sends answer(request) for one method. It appends requests to `heard`."""

    def handle(connection):
        for line in connection.makefile("rb"):
            request = json.loads(line)
            if heard is not None:
                heard.append(request)
            if "id" not in request:
                continue
            usual = reply(request, {"job": 1, "remap": False})
            connection.sendall(answer(request) if request["method"] == method else usual)

    return serving(path, handle)


def calls_heard(path, script, answer=None, **options):
    """The parameters of each call that script(job) makes, by method. `answer` advises steps."""
    heard = []
    with impostor(path, answer, answer and "step", heard), Job(path, **options) as job:
        script(job)
    methods = {request["method"] for request in heard}
    return {name: [each["params"] for each in heard if each["method"] == name] for name in methods}


def only_job(client):
    (job,) = client.collect("job.list", "jobs")
    return job
