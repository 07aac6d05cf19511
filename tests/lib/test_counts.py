"""libqremap: counts, and the weights that are learned from them."""

import random

import pytest

from library_harness import DAEMON, Job, calls_heard, only_job

KINDS = "cells,particles"
WORKERS = 4
CELL, PARTICLE = 4e-3, 1e-3


def count_steps(job, steps=20, spoil=lambda counts: counts):
    generator = random.Random(1)
    rows = [(generator.uniform(50, 150), generator.uniform(100, 900)) for _ in range(WORKERS)]
    loads = [CELL * cells + PARTICLE * particles for cells, particles in rows]
    counts = [count for row in rows for count in row]
    for _ in range(steps):
        job.call("end_step", max(loads), 0, 1, WORKERS, *loads, *spoil(counts))


def cell_in_particles(job):
    """For each worker, or None if nothing was learned."""
    learned, weights = job.item_weights(WORKERS, 2)
    assert learned or weights == [1] * 2 * WORKERS
    return [cell / each for cell, each in zip(weights[::2], weights[1::2])] if learned else None


TRUE = pytest.approx([CELL / PARTICLE] * WORKERS, rel=0.1)


def test_the_fallback_learns_the_costs(path):
    with Job(path, kinds=KINDS) as job:
        assert cell_in_particles(job) is None
        count_steps(job)
        assert cell_in_particles(job) == TRUE


def test_the_next_job_has_the_costs_before_its_first_step(daemon):
    with Job(daemon.socket, kinds=KINDS) as job:
        count_steps(job)
        assert job.call("close") == 0
    with Job(daemon.socket, kinds=KINDS) as job:
        assert cell_in_particles(job) == TRUE


@pytest.mark.parametrize("garbage", ["nan", "inf", -1])
def test_a_count_that_is_no_count_is_left_out(daemon, garbage):
    with Job(daemon.socket, kinds=KINDS) as job:
        count_steps(job)
        count_steps(job, 5, lambda counts: [garbage, *counts[1:]])
        assert cell_in_particles(job) == TRUE
        assert job.source == DAEMON and job.warnings() == []


@pytest.mark.parametrize("switch", ["QREMAP_DISABLE", "QREMAP_DISABLE_WEIGHTS"])
def test_weights_can_be_switched_off(daemon, client, switch):
    with Job(daemon.socket, kinds=KINDS, **{switch: "1"}) as job:
        count_steps(job)
        assert cell_in_particles(job) is None and job.weights(WORKERS) == [1] * WORKERS
        job.remap()
        job.call("close")
    jobs = client.collect("job.list", "jobs")
    assert [each["weighted_remaps"] for each in jobs] == [0] * (switch != "QREMAP_DISABLE")


def test_a_rival_rule_gets_the_costs_too(daemon):
    with Job(daemon.socket, kinds=KINDS, QREMAP_RULE="every:10") as job:
        count_steps(job)
        assert cell_in_particles(job) == TRUE


def test_bad_kinds_are_named_and_leave_equal_weights(daemon):
    with Job(daemon.socket, kinds="cells,cells") as job:
        count_steps(job)
        assert cell_in_particles(job) is None and job.source == DAEMON
        (warning,) = job.warnings()
        assert "kinds" in warning and "repeat" in warning


def test_a_lack_of_room_is_reported_at_once_among_short_steps(path):
    """The first worker's count grows by 1 in each step, towards its room of 120."""

    def script(job):
        for step in range(40):
            job.call("end_step", 1e-6, 0, 1, 2, 1e-6, 1e-6, 100 + step, 100 - step)

    reports = calls_heard(path, script, every=0, kinds="particles", most=[120])["step"]
    first = [report.get("crowded", False) for report in reports].index(True)
    assert 10 < sum(report.get("steps", 1) for report in reports[: first + 1]) <= 21


def test_end_step_says_what_its_shorthands_do(make_folder):
    def shorthands(job):
        job.call("set_steps", 3)
        job.timed(2, "step_only", 5, 4)
        job.timed(1, "step_loads", 1, 5, 3)
        job.call("report_step", 1, 5, 4)

    def end_step(job):
        job.call("end_step", 2, 1, 3, 2, 5, 3)
        for _ in range(2):
            job.call("end_step", 1, 0, 0, 2, 5, 3)

    first, second = (calls_heard(make_folder() / "s", each) for each in (shorthands, end_step))
    assert len(first["step"]) == 3 and first["step"] == second["step"]


def test_the_job_is_recorded_with_its_setting(daemon, client):
    with Job(daemon.socket, QREMAP_SETTING="cutoff 2.5") as job:
        job.step()
        assert only_job(client)["setting"] == "cutoff 2.5"
