"""Run under on-nfs, with a number of jobs: three clients share a database, among many kills.

Each job that was confirmed must count once, and any other at most once. Each confirmed import must
stay, and each listing must be whole.
"""

import contextlib
import ctypes
import itertools
import json
import os
import random
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

NODES = "abc"
TRAINED, SHARED = 10**6, 10**6 + 1  # states beside the one that each job has to itself
RENAMED_OR_REMOVED = 0x40 | 0x80 | 0x200  # as inotify has them
SLOW_START = "qremapctl: the database is slow to open, so the command starts ahead of its daemon\n"
libc = ctypes.CDLL(None)


def start(node, *words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = ["qremapctl", "--database", f"/mnt/{node}/q.db", *map(str, words)]
    command += [] if words[0] == "run" else ["--timeout=300"]
    return subprocess.Popen(command, text=True, **pipes)


def ctl(node, *words, input=None):
    process = start(node, *words)
    output, errors = process.communicate(input)
    assert (process.returncode, errors) == (0, ""), (words, errors)
    return output


def family(pid):
    with contextlib.suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [member for child in children for member in family(int(child))] + [pid]
    return []


def kill_after_changes(process, changes):
    """At the moment when the server sees a rename or a removal, where a kill does most harm."""
    events = libc.inotify_init1(os.O_CLOEXEC)
    for folder, _, _ in os.walk("/mnt/export"):
        libc.inotify_add_watch(events, folder.encode(), RENAMED_OR_REMOVED)
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(50))
    for _ in range(changes):
        if process.poll() is None and select.select([events], [], [], 0.2)[0]:
            os.read(events, 4096)
    for pid in family(process.pid) if process.poll() is None else []:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    os.close(events)


def report(address, number):
    def call(method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        line.sendall(json.dumps(request).encode() + b"\n")
        reply = json.loads(replies.readline())
        assert "result" in reply, reply
        return reply["result"]

    with socket.socket(socket.AF_UNIX) as line, line.makefile() as replies:
        line.connect(address)
        assert call("profile.get", profile="grid")["updates"] > 0, "it started untrained"
        job = call("open", profile=f"p{number // 50}", label=str(number))["job"]
        call("learn", profile="scrap", state=0, action=0, cost=1, next=None)
        call("sync")
        call("step", job=job, time=1)
        for state in number, SHARED:
            call("learn", profile="grid", state=state, action=0, cost=1, next=None)
        call("close", job=job)


def job(number):
    """Returns whether its close was confirmed. One in three is killed, before that or after."""
    chance = random.Random(number)
    node = chance.choice(NODES)
    process = start(node, "run", "sh", "-c", "echo $QREMAP_SOCKET; exec cat")
    address = process.stdout.readline().strip()
    fate = chance.choice(["killed early", "killed late", *["ends"] * 4])
    confirmed = False
    with ThreadPoolExecutor(1) as killer:
        if fate == "killed early":
            killer.submit(kill_after_changes, process, chance.randint(1, 4))
        with contextlib.suppress(*[OSError, ValueError] * (fate == "killed early")):
            if address:  # or else the machine was too busy to start a daemon in time
                report(address, number)
                confirmed = True
    process.stdin.close()
    if fate == "killed late":
        kill_after_changes(process, chance.randint(1, 6))
    errors = process.stderr.read().replace(SLOW_START, "")
    assert (process.wait(), errors) == (0, "") or fate != "ends", errors
    return confirmed


def disturb(seed, export, kept, done):
    chance = random.Random(seed)
    for turn in itertools.count():
        node, name = chance.choice(NODES), f"import {seed}.{turn}"
        before = set(kept)
        assert before <= set(ctl(node, "profiles", "--names").splitlines())
        ctl(node, "jobs")
        ctl(chance.choice(NODES), "import", "--as", name, "-", input=export)
        kept.add(name)
        reset = start(chance.choice(NODES), "reset", "scrap")
        if turn % 2 == 0:
            kill_after_changes(reset, chance.randint(1, 8))
        errors = reset.communicate()[1]
        assert (reset.returncode, errors) == (0, "") or turn % 2 == 0, errors
        if done:
            return turn + 1


def check(node, confirmed, kept):
    def read(*words):
        return json.loads(ctl(node, *words, "--json"))

    jobs = read("jobs", "--limit", 100_000)["jobs"]
    closed = [int(each["label"]) for each in jobs if each["state"] == "closed"]
    assert len({each["job"] for each in jobs}) == len({each["label"] for each in jobs}) == len(jobs)
    assert confirmed <= set(closed), confirmed - set(closed)
    visits = {entry["state"]: entry["visits"] for entry in read("show", "grid")["entries"]}
    assert visits.pop(TRAINED) == 1 and len(closed) <= visits.pop(SHARED) <= len(visits)
    assert set(visits.values()) == {1} and set(closed) <= set(visits)
    assert kept <= {profile["profile"] for profile in read("profiles")["profiles"]}


def soak(count):
    began = time.monotonic()
    for name in "grid", "scrap":
        ctl("a", "create", name, "--actions", 1)
    ctl("b", "learn", "grid", "--state", TRAINED, "--action", 0, "--cost", 1, "--next", TRAINED)
    export, kept, done = ctl("c", "export", "grid"), {"grid", "scrap"}, []
    with ThreadPoolExecutor(2) as admins, ThreadPoolExecutor(6) as queue:
        disturbers = [admins.submit(disturb, seed, export, kept, done) for seed in range(2)]
        try:
            confirmed = {n for n, closed in enumerate(queue.map(job, range(count))) if closed}
        finally:
            done.append(True)
        rounds = sum(disturber.result() for disturber in disturbers)
    assert confirmed
    for node in *NODES, "export":
        check(node, confirmed, kept)
    print(
        f"{len(confirmed)} of {count} jobs were confirmed and count once, among {rounds} rounds of "
        f"listings, imports and resets, in {time.monotonic() - began:.0f} s"
    )


def kill_merges():
    """One at a time, so that the kills fall on each step in turn."""
    kept = set()
    for changes in range(1, 13):
        ctl("b", "create", f"kept {changes}", "--actions", 1)
        kept.add(f"kept {changes}")
        victim = start("a", "create", f"killed {changes}", "--actions", 1)
        kill_after_changes(victim, changes)
        victim.communicate()
        assert kept <= set(ctl("export", "profiles", "--names").splitlines()), changes
    print("12 kills lost nothing")


if __name__ == "__main__":
    soak(int(sys.argv[1])) if len(sys.argv) > 1 else kill_merges()
