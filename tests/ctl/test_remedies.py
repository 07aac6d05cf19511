"""`show` names the remedy of programs whose fault is known. QREMAP_SOAK=1 tries more seeds."""

import os
import re

import pytest

from ctl_harness import Ctl
from ctl_programs import KINDS, Program

SEEDS = range(3, 23) if os.environ.get("QREMAP_SOAK") else range(2)

# The program, and what helps it. Where the reports cannot tell, that is to report more.
CASES = {
    "even": ({}, "nothing"),
    "even and noisy": (dict(noise=0.08), "nothing"),
    "even and noisy, no counts": (dict(noise=0.08, counts=False), "nothing"),
    "wrong weights": (dict(misjudged=0.2), "learned costs"),
    "wrong weights and drift": (dict(misjudged=0.2, drift=0.5), "learned costs"),
    "slightly wrong weights": (dict(misjudged=2), "learned costs"),
    "wrong weights, no counts": (dict(misjudged=0.2, counts=False), "counts"),
    "wrong weights, mended": (dict(misjudged=0.2, weights=True), "nothing"),
    "slow rank": (dict(slowness=1.5), "factors"),
    "slow rank, no counts": (dict(slowness=1.5, counts=False), "counts"),
    "coarse objects": (dict(objects=2.5, drift=0.5), "finer objects"),
    "coarse objects, with weights": (dict(objects=2.5, drift=0.5, weights=True), "finer objects"),
    "coarse objects, no counts": (dict(objects=2.5, drift=0.5, counts=False), "counts"),
    "uncounted work that follows a count": (dict(uncounted=0.5), "learned costs"),
    "uncounted work on half of the ranks": (dict(patchy=0.12, noise=0.005), "more kinds"),
    "uncounted work, mended": (dict(uncounted=0.5, weights=True), "nothing"),
    "slow rank, mended": (dict(slowness=1.5, weights=True), "nothing"),
    "wrong weights on four ranks": (dict(misjudged=0.2, ranks=4), "learned costs"),
    "wrong weights, never remapped": (dict(misjudged=0.2, rule="never"), "learned costs"),
    "wrong weights, its own rule": (dict(misjudged=0.2, rule="every:20", drift=1), "learned costs"),
    "drift, never remapped": (dict(drift=3, rule="never"), "timing"),
    "little room": (dict(room=1.1, misjudged=30, weights=True), "more room"),
    "counts as the load": (dict(load="particles", misjudged=0), "busy seconds"),
    "no loads": (dict(load="none", misjudged=0.2), "busy seconds"),
    "timers miss work": (dict(untimed=0.4), "busy seconds"),
    "timers miss halo traffic": (dict(halo=0.4), "busy seconds"),
    "nobody waits": (dict(neighbours=True, pulse=0.4), "nothing"),
    "drift": (dict(drift=3), "weights"),
    "drift, with weights": (dict(drift=3, weights=True, remap_cost=3), "cheaper remap"),
    "drift, seldom remapped": (dict(drift=3, rule="every:60"), "timing"),
}


@pytest.fixture
def show(daemon, client):
    """Plays two jobs. Returns the summary, its text, and the share that they truly lost."""

    def play(**traits):
        profile = f"seed {traits.get('seed', 0)}"
        lost = sum(Program(**traits).play(client, profile) for _ in range(2)) / 2
        summary = Ctl(daemon.folder, "--socket", daemon.socket).json("show", profile)["summary"]
        return summary, " ".join(summary["sentences"]), lost

    return play


@pytest.mark.parametrize("case", CASES)
def test_the_remedy_fits_the_fault(show, case):
    traits, remedy = CASES[case]
    named = {}
    for seed in SEEDS:
        summary, text, lost = show(seed=seed, **traits)
        named[seed] = summary["remedy"]
        assert f"What would help most: {summary['remedy']}" in text
        stated = re.search(r"([\d.]+)% of the run time is lost", text)
        assert float(stated[1]) / 100 == pytest.approx(lost, abs=0.02) if stated else lost > 0.1
        assert bool(stated) != ("cannot be known" in text)
    assert named == dict.fromkeys(SEEDS, remedy)


def test_costs_are_told_in_plain_words(show):
    costs = dict(zip(KINDS, Program().costs))
    _, text, _ = show(misjudged=0.2)
    kind, weight, unit = re.search(
        r"one of the (\w+) costs as much as (\S+) (\w+)\.", text
    ).groups()
    assert float(weight) == pytest.approx(costs[kind] / costs[unit], rel=0.05)
    assert re.search(rf"Weights for any partitioner: {unit} 1 \(.*\), {kind} {weight}\.", text)
    assert "longer than" not in text


def test_a_slow_rank_is_named(show):
    _, text, _ = show(slowness=1.5)
    rank, share = re.search(
        r"rank (\d+) took (\d+)% longer than its work explains\.", text
    ).groups()
    assert int(rank) == Program().slow_rank and int(share) == pytest.approx(50, abs=8)


def test_few_ranks_leave_the_cause_open(show):
    _, text, _ = show(ranks=3, objects=1.5, misjudged=0.2)
    assert "few ranks cannot tell" in text and "would distort these costs" in text


def test_a_profile_that_has_learned_to_stop_says_so(daemon, client):
    """The first mapping leaves 15% of imbalance, and every later one 40%."""
    for _ in range(4):
        job, excess = client.call("open", profile="flow")["job"], 0.15
        for _ in range(300):
            if client.call("step", job=job, time=1 + excess, loads=[1 + excess, 1 - excess])[
                "remap"
            ]:
                client.call("remapped", job=job, cost=2)
                excess = 0.4
        client.call("close", job=job)
    summary = Ctl(daemon.folder, "--socket", daemon.socket).json("show", "flow")["summary"]
    text = " ".join(summary["sentences"])
    assert "Remapping does not pay in this program. qremap has learned" in text
    assert summary["remedy"] in ("no remapping", "counts")  # which tell why remaps do harm
