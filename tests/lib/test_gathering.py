"""libqremap reports short steps together. Their times are given here, so the sums are exact."""

import itertools
import random

import pytest

from harness import wait_for
from library_harness import DAEMON, Job, calls_heard, only_job, reply

SHORT = 50e-6


def short_steps(job, count, call="step"):
    return [job.timed(SHORT, call, SHORT, SHORT) for _ in range(count)]


def lengths(heard):
    return [report.get("steps", 1) for report in heard["step"]]


def test_short_steps_share_reports_of_5_to_100_ms(path):
    heard = calls_heard(path, lambda job: short_steps(job, 3000), every=0)
    first, *others, last = lengths(heard)
    assert first == 1 and first + sum(others) + last == 3000
    assert 100 <= min(others) and max(others) <= 2001


@pytest.mark.parametrize("every, seconds", [(0, 0.01), (1, SHORT)])
def test_long_steps_and_an_every_of_1_get_their_own_advice(path, every, seconds):
    def script(job):
        for step in range(20):
            job.timed(seconds if step else 0, "step", 1, 1)

    assert lengths(calls_heard(path, script, every=every)) == [1] * 20


def test_a_caller_that_reports_its_own_times_gets_advice_on_each_step(path):
    def script(job):
        for _ in range(20):
            job.call("report_step", SHORT, 1, 1)

    assert lengths(calls_heard(path, script, every=0)) == [1] * 20


def test_steps_that_become_long_are_advised_at_once(path):
    def script(job):
        short_steps(job, 300)
        assert [job.timed(1, "step", 1, 1) for _ in range(3)] == [1] * 3

    def answer(request):
        return reply(request, {"remap": request["params"]["time"] >= 1})

    assert lengths(calls_heard(path, script, answer, every=0))[-2:] == [1, 1]


def test_advice_stands_until_it_is_followed_or_turned_down(path):
    def script(job):
        assert short_steps(job, 300) == [1] * 300
        for ending in ["remapped"], ["ask_plan", 1]:
            while not short_steps(job, 1)[0]:
                pass
            job.timed(0, *ending)
            assert short_steps(job, 1) == [0]

    def answer(request):
        return reply(request, {"remap": True})

    assert len(calls_heard(path, script, answer, every=0)["step"]) < 60


def test_rare_asks_among_steps_that_allow_none_are_advised(path):
    def script(job):
        for _ in range(2):
            short_steps(job, 3000, "step_only")
            short_steps(job, 1)

    reports = calls_heard(path, script, every=0)["step"]
    assert sum(report.get("can_remap", True) for report in reports) == 2


def test_remaps_and_asks_in_the_middle_of_a_report_lose_and_move_no_step(daemon, client):
    generator = random.Random(1)
    expected = dict.fromkeys(["steps", "remaps", "step_time", "imbalance_time", "remap_time"], 0)
    with Job(daemon.socket, every=0) as job:
        for _ in range(1500):
            seconds = SHORT * generator.uniform(1, 1.2)
            job.timed(seconds, generator.choice(["step", "step_only"]), seconds, SHORT)
            expected["steps"] += 1
            expected["step_time"] += seconds
            expected["imbalance_time"] += seconds - SHORT
            if generator.random() < 0.01:
                job.timed(1, "ask", -1, -1, -1, -1)
            if generator.random() < 0.02:
                job.timed(0.001, "remapped")
                expected["remaps"] += 1
                expected["remap_time"] += 0.001
        assert job.call("close") == 0
    saved = only_job(client)
    assert {name: saved[name] for name in expected} == pytest.approx(expected)
    assert client.call("status")["counters"]["errors"] == 0


@pytest.mark.parametrize("every, counted", [(0, 1), (1, 1), (5, 5)])
def test_calls_that_end_several_steps_count_them_all(path, every, counted):
    counts = [5, 1, 4, 35, 1000, 10] * 40

    def script(job):
        for count in counts:
            job.call("set_steps", 0)
            if count > 1:
                job.call("set_steps", count)
            job.timed(count * SHORT, "step", 3 * count, 2 * count)

    heard = calls_heard(path, script, every=every)
    assert sum(lengths(heard)) == sum(counts) / counted
    for report, steps in zip(heard["step"], lengths(heard)):
        means = [report[name] / (steps * counted) for name in ("time", "max", "mean")]
        assert means == pytest.approx([SHORT, 3, 2])


def test_weights_follow_the_same_drift_whether_calls_end_one_step_or_several(daemon):
    def weights(profile, counts):
        with Job(daemon.socket, profile, every=0) as job:
            for start, count in zip(itertools.accumulate([0, *counts]), counts):
                drift = sum(range(start, start + count))
                job.call("set_steps", count)
                job.timed(count, "step_loads", 1, 400 * count + drift, 400 * count - drift)
            return job.weights(2)

    singly = weights("singly", [1] * 100)
    assert singly[0] > 1.1 and weights("several", [2, 8] * 10) == pytest.approx(singly, rel=0.01)


def test_the_daemon_hears_of_a_remap_between_the_right_steps(path):
    def script(job):
        for load in 1, 2:
            for _ in range(100):
                job.timed(SHORT, "step", load, load)
            job.call("remapped")

    reports = calls_heard(path, script, every=0)["step"]
    assert {report["max"] / report.get("steps", 1) for report in reports} == {1, 2}


@pytest.mark.parametrize("rule", ["every:37", "threshold:37:1.5"])
def test_a_rule_fires_on_exactly_its_steps_across_a_restart(daemon, rule):
    """Only the rule's own steps are uneven, which a mean over gathered steps would hide."""

    def step():
        peak = SHORT * (2 if (len(answers) + 1) % 37 == 0 else 1)
        answers.append(job.timed(peak, "step", peak, SHORT))
        if answers[-1]:
            job.timed(SHORT, "remapped")
        return len(answers)

    answers = []
    with Job(daemon.socket, every=0, QREMAP_RULE=rule) as job:
        while step() < 500:
            pass
        daemon.kill()
        while job.source == DAEMON:
            step()
        daemon.start()
        wait_for(lambda: [step() for _ in range(40)] and job.source == DAEMON, "the hand-over")
        for _ in range(300):
            step()
    assert [i + 1 for i, remap in enumerate(answers) if remap] == [*range(37, len(answers) + 1, 37)]
