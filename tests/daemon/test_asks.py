"""What an application may say besides its steps: rules, ask, sums over steps, and weights."""

import pytest

from harness import request


def open_job(client, **params):
    return client.call("open", profile="p", remap_cost=0.5, **params)["job"]


def test_a_rival_rule_advises_and_is_named_in_the_history(daemon, client):
    job = open_job(client, rule="EVERY:7", steps=30)
    assert client.drift(job, 30) == [step % 7 == 0 for step in range(1, 31)]
    assert client.call("close", job=job)["rule"] == "every:7"
    client.train("p")
    listed = daemon.restart().connect().call("job.list")["jobs"]
    assert [job["rule"] for job in listed] == ["qremap", "every:7"]


def test_a_remap_that_is_not_possible_waits_for_ask(client):
    job = open_job(client)
    reports = [{"time": 1 + n / 20, "max": 1 + n / 20, "mean": 1} for n in range(60)]
    advice = client.call_many("step", ({"job": job, "can_remap": False, **r} for r in reports))
    assert not any(each["remap"] for each in advice)
    assert client.call("ask", job=job, loads=[4, 0, 0, 0], steps_to_next=50)["remap"]
    assert client.call("close", job=job)["steps"] == 60


def test_planning_counts_as_remap_time(client):
    job = open_job(client)
    client.call("step", job=job, time=2, max=2, mean=1)
    client.call("ask", job=job, planned_max=1, planning_time=0.25, remap_cost=0.5)
    client.call("remapped", job=job, cost=0.5)
    assert client.call("close", job=job)["remap_time"] == 0.75


def test_a_report_of_several_steps_counts_as_that_many(client):
    job = open_job(client)
    client.call("step", job=job, time=6, max=6, mean=3, steps=3)
    client.call("remapped", job=job, cost=1)
    client.call("step", job=job, time=1, loads=[1, 1])
    found = client.call("job.get", job=job)
    assert (found["steps"], found["step_time"], found["imbalance_time"]) == (4, 7, 3)
    assert found["series"] == {
        "stride": 1,
        "time": [2, 2, 2, 1],
        "imbalance": [1, 1, 1, 0],
        "remaps": [0, 0, 1, 0],
    }
    assert client.call("status")["counters"]["steps"] == 4


def test_steps_are_counted_up_to_2_to_the_53(client):
    job = open_job(client)
    client.call("step", job=job, time=1e9, steps=2**53)
    assert "steps" in client.error("step", job=job, time=1).message
    assert client.call("close", job=job)["steps"] == 2**53


def test_loads_that_cannot_be_seconds_get_one_warning_and_sane_accounts(daemon, client):
    job = open_job(client)
    advice = client.call_many("step", [{"job": job, "time": 0.01, "loads": [900, 300]}] * 50)
    (warning,) = [each["warning"] for each in advice if "warning" in each]
    assert daemon.log().count(warning) == 1
    found = client.call("job.get", job=job)
    assert 0 < found["imbalance_time"] < found["step_time"]
    assert all(0 <= lost <= 0.0101 for lost in found["series"]["imbalance"])


@pytest.mark.parametrize("given, listed", [({}, 3), ({"ranks": 8}, 8)])
def test_ranks_default_to_the_number_of_loads(client, given, listed):
    job = open_job(client, **given)
    client.call("step", job=job, time=1, loads=[1, 1, 1])
    assert client.call("close", job=job)["ranks"] == listed


def drift_apart(client, job, pairs=1):
    for step in range(12):
        loads = [1 + step / 50, 1 - step / 50] * pairs
        client.call("step", job=job, time=loads[0], loads=loads)


@pytest.mark.parametrize("pairs", [1, 1500])
def test_weights_lean_with_the_drift(client, pairs):
    job = open_job(client)
    drift_apart(client, job, pairs)
    weights = client.call("weights", job=job)["weights"]
    assert weights == weights[:2] * pairs and weights[0] > 1 > weights[1] > 0
    for _ in range(2):
        client.call("remapped", job=job, cost=0.5)
        drift_apart(client, job, pairs)
    summary = client.call("close", job=job)
    assert (summary["remaps"], summary["weighted_remaps"]) == (2, 1)


def test_weights_start_afresh_with_another_number_of_ranks(client):
    job = open_job(client)
    drift_apart(client, job)
    client.call("step", job=job, time=1, loads=[1, 1, 1])
    assert client.call("weights", job=job)["weights"] == pytest.approx([1, 1, 1])


def test_weights_need_loads(client):
    job = open_job(client)
    client.call("step", job=job, time=1, max=1, mean=0.5)
    error = client.error("weights", job=job)
    assert error.code == -32602 and "loads" in error.message


def test_past_the_limit_on_ranks_advice_goes_on_without_weights(client):
    loads = [1] * (2**19 + 1)
    first, second = open_job(client), open_job(client)
    for job in (first, second):
        client.call("step", job=job, time=1, loads=loads)
    assert client.error("weights", job=second).kind == "limit"
    client.send(request("step", id=None, job=first, time=1, loads=[1]))
    client.call("ask", job=second, loads=loads)
    assert len(client.call("weights", job=second)["weights"]) == len(loads)
