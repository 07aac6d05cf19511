"""Simulated programs whose faults are known, to play against a daemon.

Objects lie along a line, which is cut into one piece a rank. Each holds cells, and particles of a
cloud that may drift. A balanced step takes about STEP seconds.
"""

from dataclasses import dataclass

import numpy as np

STEP = 0.01
KINDS = ["cells", "particles"]


@dataclass
class Program:
    """With these defaults it is an even program that counts its work, with the right weights."""

    seed: int = 0
    steps: int = 200
    ranks: int = 0  # 0: 8, 16 or 32
    objects: float = 200  # a rank
    misjudged: float = 1  # the weight that it gives a cell, over the true one
    slowness: float = 1  # of one rank
    drift: float = 0  # of the cloud in the whole job, in its own widths
    noise: float = 0.02
    remap_cost: float = 1  # in steps
    uncounted: float = 0  # work that grows with the square of the particles, as a share of a step
    untimed: float = 0  # the same, but outside the timers
    patchy: float = 0  # uncounted work on every other rank, as a share of a step
    halo: float = 0  # untimed traffic that grows with a rank's cells, as a share of a step
    neighbours: bool = False  # ranks wait only for those next to them
    pulse: float = 0  # extra work in every other step, on every other rank in turn
    load: str = "seconds"  # or "particles", or "none"
    counts: bool = True
    weights: bool = False  # it takes qremap's
    room: float = 0  # for cells on a rank, over its share; 0: no limit
    rule: str = "qremap"

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)
        self.ranks = self.ranks or int(self.random.choice([8, 16, 32]))
        self.places = np.linspace(0, 1, int(self.objects * self.ranks))
        self.centre, self.width = self.random.uniform([0.25, 0.06], [0.5, 0.12])
        self.cell_share = self.random.uniform(0.3, 0.6)
        self.costs = np.array([self.cell_share, 1 - self.cell_share]) / self.items(0).sum(0)
        self.costs *= STEP * self.ranks
        self.slow_rank = int(self.random.integers(self.ranks))

    def items(self, step):
        centre = self.centre + self.drift * self.width * step / self.steps
        cloud = np.exp(-(((self.places - centre) / self.width) ** 2) / 2)
        return np.stack([np.full_like(cloud, 64), 20 + 1000 * cloud], 1)

    def cut(self, weights):
        middles = weights.cumsum() - weights / 2
        return np.minimum(middles * self.ranks // weights.sum(), self.ranks - 1).astype(int)

    def by_rank(self, owners, values):
        return np.bincount(owners, values, self.ranks)

    def step(self, step, owners):
        """Each rank's counts, timed seconds and busy seconds."""
        items = self.items(step)
        counts = np.stack([self.by_rank(owners, kind) for kind in items.T], 1)
        pairs = self.by_rank(owners, items[:, 1] ** 2)
        timed = counts @ self.costs + self.uncounted * STEP * pairs / pairs.mean()
        timed[::2] += self.patchy * STEP
        timed[self.slow_rank] *= self.slowness
        timed[step % 2 :: 2] *= 1 + self.pulse
        timed *= self.random.lognormal(0, self.noise, self.ranks)
        hidden = (
            self.untimed * pairs / pairs.mean() + self.halo * counts[:, 0] / counts[:, 0].mean()
        )
        return counts, timed, timed + STEP * hidden

    def report(self, counts, timed):
        if self.load == "none":
            return {}
        if self.load == "particles":
            return {"loads": counts[:, 1].tolist()}
        return {"loads": timed.tolist(), **({"counts": counts.tolist()} if self.counts else {})}

    def remap(self, client, job, step, owners):
        costs, factors = self.costs * [self.misjudged, 1], np.ones(self.ranks)
        if self.weights:
            reply = client.call("weights", job=job)
            costs, factors = reply.get("costs") or costs, np.array(reply["weights"])
        client.call("remapped", job=job, cost=self.remap_cost * STEP)
        return self.cut(self.items(step) @ costs * factors[owners])

    def play(self, client, profile):
        """One job. Returns the share of its run time that it truly lost."""
        options = {"profile": profile, "rule": self.rule, "ranks": self.ranks}
        if self.load != "seconds":
            options["unit"] = "work"
        elif self.counts:
            options["kinds"] = KINDS
        if self.room:
            options["most"] = [self.room * self.items(0)[:, 0].sum() / self.ranks, None]
        job = client.call("open", **options)["job"]
        owners = self.cut(self.items(0) @ (self.costs * [self.misjudged, 1]))
        clocks, useful = np.zeros(self.ranks), 0
        for step in range(self.steps):
            counts, timed, busy = self.step(step, owners)
            began, ends = clocks.mean(), np.pad(clocks + busy, 1)
            # With neighbours a rank computes ahead, until it needs their previous step's results.
            ready = np.pad(clocks, 1)
            clocks = (
                np.maximum.reduce([ends[1:-1], ready[:-2], ready[2:]])
                if self.neighbours
                else np.full(self.ranks, ends.max())
            )
            useful += busy.mean()
            time = clocks.mean() - began
            if client.call("step", job=job, time=time, **self.report(counts, timed))["remap"]:
                owners = self.remap(client, job, step, owners)
                clocks = np.full(self.ranks, clocks.mean() + self.remap_cost * STEP)
        client.call("close", job=job)
        return 1 - useful / clocks.mean()
