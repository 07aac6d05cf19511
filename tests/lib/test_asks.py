"""libqremap: what an application can say beyond its steps, weights, and rival rules."""

import time

import pytest

from library_harness import DAEMON, LOCAL, Job, calls_heard, impostor, only_job, reply

UNKNOWN = -1


@pytest.fixture(params=[DAEMON, LOCAL], ids=["daemon", "fallback"])
def address(request, path):
    """Of a daemon, or of none."""
    return request.getfixturevalue("daemon").socket if request.param == DAEMON else path


def test_a_regrid_is_billed_neither_as_a_step_nor_as_a_remap(path):
    def script(job):
        job.timed(1, "step_only", 3, 2)
        job.timed(1000, "ask", 5, 2, 10, 0.25)
        job.call("remapped")
        job.call("step", 1, 1)

    heard = calls_heard(path, script, steps=70)
    assert heard["open"][0]["steps"] == 70
    assert heard["step"][0] == {"job": 1, "time": 1, "max": 3, "mean": 2, "can_remap": False}
    assert heard["ask"] == [
        {"job": 1, "max": 5, "mean": 2, "steps_to_next": 10, "remap_cost": 0.25}
    ]
    assert heard["remapped"][0]["cost"] + heard["step"][1]["time"] < 1000


@pytest.mark.parametrize("unknown", [UNKNOWN, "nan", "inf", "1e308"])
def test_what_is_not_known_is_not_said(path, unknown):
    def script(job):
        job.call("ask", unknown, 1, UNKNOWN, unknown)
        job.call("ask", 1, unknown, 0, 0)
        job.timed(1, "step", 1, 1)
        job.timed(2, "ask_plan", unknown)

    assert calls_heard(path, script)["ask"] == [
        {"job": 1},
        {"job": 1, "remap_cost": 0},
        {"job": 1, "planning_time": 2},
    ]


def test_a_plan_is_judged_with_what_was_said_about_its_ask(path):
    def script(job):
        job.call("ask", 5, 2, 10, UNKNOWN)
        job.timed(0.5, "ask_plan", 3)

    asked, planned = calls_heard(path, script)["ask"]
    assert planned == {**asked, "planned_max": 3, "planning_time": 0.5}


def test_with_every_a_ask_is_scaled_to_the_reported_steps(path):
    heard = calls_heard(path, lambda job: job.call("ask", 5, 2, 10, 1), every=4, steps=400)
    assert heard["open"][0]["steps"] == 100
    assert heard["ask"] == [{"job": 1, "max": 20, "mean": 8, "steps_to_next": 3, "remap_cost": 1}]


def test_time_can_be_left_out_before_and_within_a_step(path):
    def script(job):
        time.sleep(0.2)
        start = time.monotonic()
        job.call("resume")
        time.sleep(0.03)
        job.call("pause")
        counted.append(time.monotonic() - start)
        time.sleep(0.2)
        start = time.monotonic()
        job.call("resume")
        time.sleep(0.03)
        job.call("step", 1, 1)
        counted.append(time.monotonic() - start)

    counted = []
    assert 0.06 <= calls_heard(path, script)["step"][0]["time"] <= sum(counted)


def test_the_coming_loads_decide_at_a_regrid(address):
    with Job(address) as job:
        answers = []
        for coming in 1, 1, 2:
            for _ in range(10):
                job.timed(1, "step_only", 1, 1)
            answers.append(job.call("ask", coming, 1, 10, UNKNOWN))
        assert answers == [0, 0, 1]


@pytest.mark.parametrize("planned_max, adopted", [(1, 1), (5, 0)])
def test_a_plan_is_adopted_only_if_it_helps(address, planned_max, adopted):
    with Job(address) as job:
        assert any(job.step() for _ in range(100))
        assert job.timed(0.1, "ask_plan", planned_max) == adopted


def test_loads_that_cannot_be_seconds_are_named_once(address):
    with Job(address) as job:
        for _ in range(30):
            job.call("report_step", 0.01, 600, 500)
        assert len([line for line in job.warnings() if "seconds" in line]) == 1


def test_every_workers_loads_are_summarised_without_the_garbage(path):
    def script(job):
        job.timed(1, "step_loads", 1, 1, 5, "nan", -1, 3)
        job.timed(1, "step_loads", 0, "inf")
        job.timed(1, "step_loads", 1)

    assert calls_heard(path, script)["step"] == [
        {"job": 1, "time": 1, "max": 5, "mean": 3},
        {"job": 1, "time": 1, "can_remap": False},
        {"job": 1, "time": 1},
    ]


def drift(job):
    """The first worker's load rises, and the last one's falls."""
    for step in range(12):
        job.timed(1 + 0.02 * step, "step_loads", 1, 1 + 0.02 * step, 1, 1 - 0.02 * step)


def test_weights_aim_at_the_coming_loads(address):
    with Job(address) as job:
        assert job.weights(3) == [1, 1, 1]
        drift(job)
        rising, steady, falling = job.weights(3)
        assert rising > steady > falling and rising > 1 > falling > 0
        assert job.weights(2) == [1, 1]


def test_the_daemon_counts_a_weighted_remap(daemon, client):
    with Job(daemon.socket) as job:
        for weighted in True, False:
            drift(job)
            if weighted:
                job.weights(3)
            job.remap()
        assert job.call("close") == 0
    assert (only_job(client)["remaps"], only_job(client)["weighted_remaps"]) == (2, 1)


@pytest.mark.parametrize("memory", [None, [], ["1"] * 64, [1e308] * 64, [-1e308] * 64])
def test_weights_stay_bounded_whatever_the_daemon_says(path, memory):
    with impostor(path, lambda request: reply(request, {"job": 1, "forecast": memory}), "open"):
        with Job(path) as job:
            drift(job)
            assert all(0.01 < weight < 100 for weight in job.weights(3))


@pytest.mark.parametrize("variables", [{"QREMAP_RULE": "sar"}, {"QREMAP_DISABLE": "1"}])
def test_weights_are_1_unless_qremap_advises(daemon, variables):
    with Job(daemon.socket, **variables) as job:
        drift(job)
        assert job.weights(3) == [1, 1, 1]


@pytest.mark.parametrize(
    "rule, remaps", [("never", 0), ("Every:7", 14), ("threshold:5:1.12", 6), ("sar", 9)]
)
def test_a_rival_rule_gives_the_advice(address, rule, remaps):
    """The imbalance grows by 1% a step. Stop-At-Rise is due once n (n - 1) / 200 is 0.5."""
    with Job(address, QREMAP_RULE=rule) as job:
        assert job.follow(100) == remaps


def test_the_run_is_recorded_under_its_rule(daemon, client):
    with Job(daemon.socket, QREMAP_RULE="THRESHOLD:10:1.10") as job:
        job.step()
        assert only_job(client)["rule"] == "threshold:10:1.1"


def test_a_bad_rule_is_named_and_ignored(daemon, client):
    with Job(daemon.socket, QREMAP_RULE="every 10") as job:
        assert job.follow(50) > 0 and only_job(client)["rule"] == "qremap"
        (warning,) = job.warnings()
        assert "QREMAP_RULE" in warning and "every:N" in warning
