"""Measures qremapd beside a bare echo and Redis, and prints the tables of docs/performance.md.

Usage: daemon.py [PART...], out of: speed footprint interfaces stalls greed
"""

import contextlib
import functools
import hashlib
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fault_harness import (
    Disk,
    allow_descriptors,
    nameless_bytes,
    open_jobs,
    resident_bytes,
    run_load,
    stage,
    store,
    wake_ups,
)
from harness import (
    BUILD,
    Client,
    Daemon,
    Munged,
    RpcError,
    built_with,
    encode,
    free_port,
    request,
    wait_for,
)

Jobs = list[tuple[socket.socket, int]]
Figures = dict[str, float]

CPUS = sorted(os.sched_getaffinity(0))
ON_CLIENT_CPU = ["taskset", "--cpu-list", str(CPUS[0])]
ON_SERVER_CPU = ["taskset", "--cpu-list", str(CPUS[-1])]
ROUNDS, ROUND_SECONDS = 5, 1
LARGE_PAIRS = 500_000

# KEYS: the table. ARGV: the field of the pair, those of the next state's two pairs, and the cost.
REDIS_UPDATE = """
local old = redis.call('HMGET', KEYS[1], ARGV[1], ARGV[2], ARGV[3])
local q, future = tonumber(old[1]) or 0, math.min(tonumber(old[2]) or 0, tonumber(old[3]) or 0)
q = q + 0.1 * (ARGV[4] + 0.95 * future - q)
redis.call('HSET', KEYS[1], ARGV[1], q)
return q > 0 and 1 or 0
"""

cleanup = contextlib.ExitStack()


def new_folder() -> Path:
    """Not in /tmp, which may not be a disk."""
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp")))


def start_daemon(config: str = "", env: dict[str, str] | None = None) -> Daemon:
    daemon = Daemon(new_folder(), config, prefix=ON_SERVER_CPU, env=env)
    cleanup.callback(lambda: daemon.process and daemon.stop())
    daemon.start()
    return daemon


def start_server(command: Sequence[str | Path], stdin: int | None = None) -> None:
    server = subprocess.Popen([*ON_SERVER_CPU, *command], stdin=stdin, stdout=subprocess.DEVNULL)
    cleanup.callback(server.wait)
    cleanup.callback(server.kill)


def start_echo(tcp: bool = False) -> Jobs:
    if tcp:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            ours, theirs = socket.create_connection(listener.getsockname()), listener.accept()[0]
    else:
        ours, theirs = socket.socketpair()
    with theirs:
        start_server([BUILD / "bench/echo"], stdin=theirs.fileno())
    return [(cleanup.enter_context(ours), 1)]


def start_redis(*tuning: str) -> Callable[[], Figures]:
    """Returns a run of 64 updates in flight. Like qremapd, it saves within a second."""
    folder = new_folder()
    options = "--port 0 --unixsocket redis.sock --appendonly yes --appendfsync everysec"
    start_server(["redis-server", "--dir", folder, "--save", "", *options.split(), *tuning])
    wait_for((folder / "redis.sock").exists)
    client = cleanup.enter_context(Client(folder / "redis.sock"))
    script = " ".join(REDIS_UPDATE.split())
    client.send(f'EVAL "{script}" 1 q 000:0 001:0 001:1 0.5\r\n'.encode())
    assert client.replies.readline() == b":1\r\n"
    sha1 = hashlib.sha1(script.encode()).hexdigest()
    return functools.partial(load, "together", [(client.socket, 0)] * 64, dialect=sha1)


def load(mode: str, jobs: Jobs, seconds: float = ROUND_SECONDS, dialect: str = "qremap") -> Figures:
    figures: Figures = run_load(mode, jobs, seconds, dialect=dialect, prefix=ON_CLIENT_CPU)
    return figures


def connect_jobs(daemon: Daemon, count: int, profiles: int) -> Jobs:
    """Each on a connection of its own."""
    return [open_jobs(daemon.connect(), [f"app {n % profiles}"])[0] for n in range(count)]


def side_by_side(*runs: Callable[[], Figures]) -> list[Figures]:
    """Alternates the runs, so that noise hits them alike, and takes each figure's median."""
    rounds = [[run() for run in runs] for _ in range(ROUNDS)]
    return [
        {name: statistics.median(figures[name] for figures in series) for name in series[0]}
        for series in zip(*rounds)
    ]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"


def rate(per_second: float) -> str:
    return f"{round(per_second, -3):,.0f}/s"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def compare(what: str, show: Callable[[float], str], ours: float, other: float, *goal: str) -> None:
    row(what, show(ours), show(other), f"{ours / other:.2f}", *goal)


def speed() -> None:
    heading("Measure", "qremapd", "Beside", "Ratio", "Target")
    daemon = start_daemon()
    client = daemon.connect()
    one, many = open_jobs(client, ["solo"]), open_jobs(client, map(str, range(100)))
    echo, quiet, saving = side_by_side(
        *(functools.partial(load, "turns", jobs, 2) for jobs in (start_echo(), one, many))
    )
    what = "`step` round trip, median, beside an echo"
    compare(what, duration, quiet["median"], echo["median"], "≤ 1.6")
    what = "99th percentile, while 100 changing profiles are saved"
    compare(what, duration, saving["p99"], echo["p99"], "≤ 2")

    jobs = open_jobs(client, ["pipelined"] * 64)
    hashing = start_redis("--hash-max-listpack-entries", "0")
    ours, redis, listing = side_by_side(lambda: load("together", jobs), hashing, start_redis())
    compare("64 requests in flight, beside Redis", rate, ours["rate"], redis["rate"], "≥ 1.5")
    compare("The same, with Redis's table as a list", rate, ours["rate"], listing["rate"], "")

    few, crowd = connect_jobs(daemon, 10, 10), connect_jobs(start_daemon(), 10_000, 1000)
    small, large = side_by_side(lambda: load("together", few), lambda: load("together", crowd, 2))
    what = "10,000 jobs on 1,000 profiles, beside 10 jobs"
    compare(what, rate, large["rate"], small["rate"], "≥ 0.7")


def fill(daemon: Daemon, profiles: int) -> None:
    """Stores that many profiles, each with one finished job of about 100 steps."""
    with daemon.connect() as client:
        for first in range(0, profiles, 100):
            jobs = open_jobs(client, (f"stored {first + n}" for n in range(100)))
            run_load("together", jobs, requests=10_000)
            client.call_many("close", ({"job": job} for _, job in jobs))


def first_answer(daemon: Daemon) -> Figures:
    def start_and_ask() -> None:
        daemon.spawn()
        while not daemon.clients:
            with contextlib.suppress(OSError):
                daemon.connect()
        client = daemon.clients[0]
        client.call("step", job=client.call("open", profile="stored 0")["job"], time=1)

    daemon.stop()
    return {"seconds": timed(start_and_ask)}


def footprint() -> None:
    heading("Measure", "qremapd", "Target")
    empty, full, crowded = start_daemon(), start_daemon(), start_daemon()
    empty.connect().train("solo")
    row("Resident memory, idle after a job", f"{resident_bytes(empty.pid) / 1e6:.1f} MB", "≤ 8 MB")
    run_load("together", connect_jobs(crowded, 10_000, 1000), requests=3_000_000)
    peak = f"{resident_bytes(crowded.pid, peak=True) / 1e6:.1f} MB"
    row("Peak memory, 10,000 jobs of 300 steps on 1,000 profiles", peak, "≤ 128 MB")
    crowded.clients[0].call("sync")
    time.sleep(1)
    row("Wake-ups in 10 s, with those jobs idle", str(wake_ups(crowded.pid, 10)), "0")
    crowded.stop()

    fill(full, 10_000)
    none, stored = side_by_side(lambda: first_answer(empty), lambda: first_answer(full))
    ours, other = stored["seconds"], none["seconds"]
    ratio = f"{duration(ours)}, {ours / other:.2f} times the {duration(other)} with none"
    row("Start to first advice, 10,000 stored profiles", ratio, "≤ 3 times")


def tcp_client(munged: Munged, port: int) -> Client:
    client: Client = cleanup.enter_context(Client(("127.0.0.1", port)))
    nonce = client.receive()["params"]["nonce"]
    client.call("authenticate", credential=munged.credential("qremap:" + nonce))
    return client


def report_of(job: int, ranks: int) -> bytes:
    loads = [1 + rank / 7e5 for rank in range(ranks)]
    line: bytes = encode(request("step", job=job, time=2, loads=loads))
    return line


def ask(client: Client, line: bytes) -> object:
    client.send(line)
    return client.result()


def interfaces() -> None:
    heading("Interface", "Time")
    client = start_daemon().connect()
    job = client.call("open", profile="wide")["job"]
    for ranks in 1000, 10_000, 100_000:
        once: Callable[[], object] = functools.partial(ask, client, report_of(job, ranks))
        seconds = statistics.median(timed(once) for _ in range(21))
        once = functools.partial(client.call, "weights", job=job)
        weighing = statistics.median(timed(once) for _ in range(5))
        both = f"{duration(seconds)}; {duration(weighing)}"
        row(f"`step` with {ranks:,} `loads`; their `weights`", both)
    seconds = statistics.median(timed(lambda: client.train("short", steps=1)) for _ in range(51))
    row("`open`, `step` and `close`, which waits for the disk", duration(seconds))
    if not built_with("MUNGE"):
        return

    munged, port = Munged(new_folder()), free_port()
    cleanup.callback(munged.stop)
    daemon = start_daemon(munged.tcp_config(port))
    one = open_jobs(tcp_client(munged, port), ["solo"])
    echo, ours = side_by_side(
        *(functools.partial(load, "turns", jobs) for jobs in (start_echo(tcp=True), one))
    )
    both = f"{duration(ours['median'])}; an echo takes {duration(echo['median'])}"
    row("`step` over TCP on loopback, median", both)
    crowd = [open_jobs(tcp_client(munged, port), [f"app {n % 100}"])[0] for n in range(1000)]
    row("1,000 jobs over TCP", rate(side_by_side(lambda: load("together", crowd))[0]["rate"]))
    daemon.stop()


def disturbances(daemon: Daemon, disk: Disk) -> Iterator[tuple[str, Callable[[], object]]]:
    def ctl(*arguments: str | Path) -> Callable[[], object]:
        command = list(map(str, [BUILD / "qremapctl", "--socket", daemon.socket, *arguments]))
        return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def hang_disk() -> None:
        with disk.fault("hung"):
            time.sleep(2)

    client, files = daemon.connect(), new_folder()
    busy = open_jobs(client, ["busy"] * 128)
    wide = report_of(busy[0][1], 100_000)
    yield "Nothing", lambda: time.sleep(2)
    yield "A disk that hangs", hang_disk
    yield "A client with 128 requests in flight", lambda: load("together", busy, 2)
    yield "Reports of 100,000 loads", lambda: [ask(client, wide) for _ in range(40)]
    yield "`qremapctl profiles`", ctl("profiles")
    yield "`qremapctl metrics`", ctl("metrics")
    yield "`qremapctl backup`", ctl("backup", files / "backup.db")
    yield "`qremapctl show` of the large profile", ctl("show", "large")
    yield "`qremapctl export` of it", ctl("export", "large", "--output", files / "export.json")
    yield "`qremapctl reset` of it", ctl("reset", "large")
    yield "`qremapctl import` of it", ctl("import", "--replace", files / "export.json")
    yield "`qremapctl delete` of it", ctl("delete", "large")


def slowest_close(client: Client, over: Callable[[], bool]) -> float:
    """Of short jobs, twenty a second."""
    slowest = 0.0
    while not over():
        job = client.call("open", profile="short")["job"]
        client.call("step", job=job, time=1)
        slowest = max(slowest, timed(functools.partial(client.call, "close", job=job)))
        time.sleep(0.05)
    return slowest


def greed() -> None:
    heading("One user, with 500,000 pairs", "Peak memory", "Disk, times the database at rest")
    daemon = start_daemon()
    store(daemon.connect(), "large", LARGE_PAIRS)
    size = daemon.restart().database.stat().st_size

    def show(what: str) -> None:
        disk = nameless_bytes(daemon.pid) + sum(f.stat().st_size for f in daemon.folder.iterdir())
        row(what, f"{resident_bytes(daemon.pid, peak=True) / 1e6:.0f} MB", f"{disk / size:.1f}")

    for method, params in ("backup", {}), ("profile.export", {"profile": "large"}):
        daemon.restart()
        for _ in range(8):
            with contextlib.suppress(RpcError):
                daemon.connect().call(method, **params)
        show(f"Begins `{method}` 8 times")
    stage(daemon.connect(), "large", LARGE_PAIRS)
    show("And stages an import over the table")


def stalls() -> None:
    step_titles = "A job's `step`, 99th percentile", "Its slowest"
    heading("Meanwhile", "Which takes", *step_titles, "The slowest `close`")
    disk = Disk(new_folder())
    daemon = start_daemon(env=disk.env)
    fill(daemon, 10_000)
    client = daemon.connect()
    client.call("profile.create", profile="large", actions=2)
    step = {"profile": "large", "action": 0, "cost": 1, "next": None}
    client.send(*(request("learn", id=None, state=state, **step) for state in range(LARGE_PAIRS)))
    client.call("sync")
    bystander = open_jobs(daemon.restart().connect(), ["bystander"])
    closer = daemon.connect()
    with ThreadPoolExecutor() as pool:
        for what, disturb in disturbances(daemon, disk):
            running = pool.submit(timed, disturb)
            closing = pool.submit(slowest_close, closer, running.done)
            windows: list[Figures] = []
            while not windows or not running.done():
                windows.append(load("turns", bystander, 1))
            p99, worst = (max(window[name] for window in windows) for name in ("p99", "worst"))
            row(what, f"{running.result():.2f} s", *map(duration, (p99, worst, closing.result())))


def main() -> None:
    parts = {part.__name__: part for part in (speed, footprint, interfaces, stalls, greed)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    if len(CPUS) < 2 or allow_descriptors() < 11_000 or not shutil.which("redis-server"):
        sys.exit("This needs two cores, 11,000 descriptors and redis-server: try scripts/bench.")
    for name in sys.argv[1:] or parts:
        with cleanup:
            parts[name]()


if __name__ == "__main__":
    main()
