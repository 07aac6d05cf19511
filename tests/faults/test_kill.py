"""Kills the daemon under load, again and again, and checks what each restart finds."""

import contextlib
import itertools
import json
import random
import shutil
import threading
from collections import Counter

import pytest

from fault_harness import Disk, check_integrity, scaled

DISCOUNT, GROWTH, ACTIONS, STATES = 0.5, 1.0001, 2, 300

# What a client sees of a kill, between two replies or within one.
CUT_OFF = ConnectionError, json.JSONDecodeError


class Model:
    """The recursion written afresh, on an endless seeded stream in which 1 in 100 costs is wild.

    A stored table is whole if it equals this one after the same number of updates.
    """

    def __init__(self):
        self.updates, self.sigma, self.q, self.visits = 0, 0, {}, Counter()

    @staticmethod
    def transition(number):
        draw = random.Random(number)
        return {
            "state": draw.randrange(STATES),
            "action": draw.randrange(ACTIONS),
            "cost": 1e30 if draw.random() < 0.01 else draw.random(),
            "next": draw.randrange(STATES),
        }

    def advance_to(self, updates):
        for step in map(self.transition, range(self.updates, updates)):
            pair = step["state"], step["action"]
            self.visits[pair] += 1
            old = self.q.get(pair, 0)
            future = min(self.q.get((step["next"], action), 0) for action in range(ACTIONS))
            self.q[pair] = old + (step["cost"] + DISCOUNT * future - old) / self.visits[pair] ** 0.7
            if abs(self.q[pair]) > 10 * GROWTH**self.sigma:
                self.q, self.sigma = {}, self.sigma + 1
        self.updates = updates

    def check(self, stored):
        self.advance_to(stored["updates"])
        assert stored["sigma"] == self.sigma
        entries = {(entry["state"], entry["action"]): entry for entry in stored["entries"]}
        assert {pair: entry["visits"] for pair, entry in entries.items()} == self.visits
        expected = {pair: self.q.get(pair, 0) for pair in entries}
        assert {pair: entry["q"] for pair, entry in entries.items()} == pytest.approx(expected)


class Workload:
    """Feeds a custom and a remap profile, and remembers what the daemon promised to keep."""

    def __init__(self, client):
        self.model = Model()
        self.learned = self.remap_updates = 0
        self.last_job = None
        client.call(
            "profile.create",
            profile="grid",
            actions=ACTIONS,
            discount=DISCOUNT,
            step_size={"scale": 1, "offset": 0, "power": 0.7},
            bound={"initial": 10, "growth": GROWTH},
        )
        client.train("flow")

    def run_until_killed(self, client):
        with contextlib.suppress(*CUT_OFF):
            for first in itertools.count(self.model.updates, 100):
                steps = map(Model.transition, range(first, first + 100))
                client.call_many("learn", ({"profile": "grid", **step} for step in steps))
                client.call("sync")
                self.learned = first + 100

                job = client.call("open", profile="flow", remap_cost=0.5)["job"]
                client.drift(job, 30)
                updates = client.call("profile.get", profile="flow", limit=1)["updates"]
                self.last_job, self.remap_updates = client.call("close", job=job), updates

    def check(self, client):
        grid, flow = client.profile("grid"), client.profile("flow")
        assert grid["updates"] >= self.learned
        self.model.check(grid)
        assert flow["updates"] >= self.remap_updates
        assert flow["updates"] == sum(entry["visits"] for entry in flow["entries"])
        if self.last_job:
            stored = client.call("job.get", job=self.last_job["job"])
            assert {name: stored[name] for name in self.last_job} == self.last_job


def check_copy(daemon, folder):
    """Checks a copy, because opening the files would do the daemon's recovery for it."""
    for file in daemon.folder.glob(daemon.database.name + "*"):
        shutil.copy(file, folder)
    check_integrity(folder / daemon.database.name)


@pytest.mark.parametrize("moment", ["any time", "mid-write"])
def test_kills_lose_nothing_that_was_acknowledged(make_daemon, make_folder, moment):
    disk, copies, draw = Disk(make_folder()), make_folder(), random.Random(moment)
    daemon = make_daemon(env=disk.env).start()
    workload = Workload(client := daemon.connect())
    kills = scaled(12, 500)
    for _ in range(kills):
        if moment == "any time":
            threading.Timer(draw.uniform(0, 0.1), daemon.process.kill).start()
            workload.run_until_killed(client)
        else:
            with disk.fault(f"kill {draw.randint(1, 300)}"):
                workload.run_until_killed(client)
        assert daemon.wait() == -9
        check_copy(daemon, copies)
        workload.check(client := daemon.start().connect())
    assert workload.learned > 0 and workload.model.sigma > 0
    print(f"{kills} kills, {workload.model.updates} updates, {workload.model.sigma} truncations")


def test_a_kill_while_the_database_is_created(make_daemon, make_folder):
    disk = Disk(make_folder())
    for write in range(1, 100, scaled(5, 1)):
        daemon = make_daemon(env=disk.env)
        with disk.fault(f"kill {write}"), contextlib.suppress(AssertionError, *CUT_OFF):
            client = daemon.start().connect()
            while True:
                client.train("flow", steps=5)
        assert daemon.wait() == -9
        assert daemon.start().connect().train("flow")["steps"] == 100
        daemon.stop()
