"""Jobs: their reports, their advice and their history."""

import random

import pytest

from harness import request, wait_for


def test_a_drifting_load_is_remapped_now_and_then_and_teaches_the_profile(client):
    summary = client.train("drift", steps=300)
    assert summary["steps"] == 300 and 15 <= summary["remaps"] <= 100
    assert summary["remap_time"] == pytest.approx(0.5 * summary["remaps"])
    assert summary["imbalance_time"] == pytest.approx(summary["step_time"] - 300)
    profile = client.profile("drift")
    assert profile["updates"] == sum(entry["visits"] for entry in profile["entries"]) > 100
    assert (profile["kind"], profile["runs"], profile["jobs"]) == ("remap", 1, 0)


@pytest.mark.parametrize(
    "report",
    [
        {"time": 0, "loads": [0, 0]},
        {"time": 1, "loads": [1, 0, 0]},
        {"time": 1, "loads": [1]},
        {"time": 1, "max": 0, "mean": 0},
        {"time": 0.3, "max": 0.3, "mean": 0.1 + 0.2},
        {"time": 1},
        {"time": 1e308, "loads": [1e308, 1e308, 5e-324]},
        {"time": 5e-324, "max": 5e-324, "mean": 0},
    ],
    ids=str,
)
@pytest.mark.parametrize("unit", ["seconds", "work"])
def test_odd_reports_are_ordinary(client, report, unit):
    job = client.call("open", profile="p", unit=unit)["job"]
    for _ in range(2):
        advice = client.call_many("step", [{"job": float(job), **report}] * 40)[-1]
        advice.pop("warning", None)
        assert advice.items() <= client.call("query", job=job).items()
        client.call("remapped", job=job, cost=report["time"])
    assert client.call("close", job=job)["steps"] == 80
    assert len(client.call("job.get", job=job)["series"]["time"]) == 80


def test_a_hundred_thousand_loads_are_reduced_to_max_and_mean(client):
    generator = random.Random(1)
    loads = [generator.random() * 1e-3 for _ in range(100_000)]
    job = client.call("open", profile="p")["job"]
    client.call("step", job=job, time=1e-3, loads=loads)
    lost = client.call("close", job=job)["imbalance_time"]
    assert lost == pytest.approx(max(loads) - sum(loads) / len(loads))


BAD = [
    ("open", {}, "profile"),
    ("open", {"profile": ""}, "profile"),
    ("open", {"profile": 3}, "profile"),
    ("open", {"profile": "x" * 256}, "profile"),
    ("open", {"profile": "a\0b"}, "profile"),
    ("open", {"profile": "a\x9b2J"}, "profile"),
    ("open", {"profile": "new", "remap_cost": -1}, "remap_cost"),
    ("open", {"profile": "new", "unit": "work\0"}, "unit"),
    ("open", {"profile": "new", "label": "a\nb"}, "label"),
    ("open", {"profile": "new", "ranks": 1.5}, "ranks"),
    ("open", {"profile": "new", "owner": 5}, "owner"),
    ("open", {"profile": "new", "rule": "sometimes"}, "rule"),
    ("open", {"profile": "new", "rule": 3}, "rule"),
    ("open", {"profile": "new", "steps": -1}, "steps"),
    ("step", {"time": 1}, "job"),
    ("step", {"job": 2, "time": 1}, "job"),
    ("step", {"job": 2**32 + 1, "time": 1}, "job"),
    ("step", {"job": True, "time": 1}, "job"),
    ("step", {"job": 1}, "time"),
    ("step", {"job": 1, "time": "1"}, "time"),
    ("step", {"job": 1, "time": -1e-9}, "time"),
    ("step", {"job": 1, "time": 1, "loads": []}, "loads"),
    ("step", {"job": 1, "time": 1, "loads": [1, -1]}, "loads[1]"),
    ("step", {"job": 1, "time": 1, "loads": [1, None]}, "loads[1]"),
    ("step", {"job": 1, "time": 1, "loads": [1], "max": 1, "mean": 1}, "loads"),
    ("step", {"job": 1, "time": 1, "max": 1}, "mean"),
    ("step", {"job": 1, "time": 1, "mean": 1}, "max"),
    ("step", {"job": 1, "time": 1, "max": 1, "mean": 2}, "mean"),
    ("step", {"job": 1, "time": 1, "tyme": 1}, "tyme"),
    ("step", {"job": 1, "time": 1, "steps": 0}, "steps"),
    ("step", {"job": 1, "time": 1, "can_remap": 0}, "can_remap"),
    ("ask", {"job": 1, "time": 1}, "time"),
    ("ask", {"job": 1, "max": 1}, "mean"),
    ("ask", {"job": 1, "steps_to_next": 0.5}, "steps_to_next"),
    ("ask", {"job": 1, "planning_time": 1, "planned_max": -1}, "planned_max"),
    ("ask", {"job": 1, "remap_cost": None}, "remap_cost"),
    ("step", {"job": 1, "time": 1, "loads": [1], "counts": [[1]]}, "counts"),
    ("step", {"job": 1, "time": 1, "delay": -1}, "delay"),
    ("learned", {"job": 1, "news": [1]}, "news"),
    ("remapped", {"job": 1}, "cost"),
    ("remapped", {"job": 1, "cost": -1}, "cost"),
    ("close", {"job": 1, "now": True}, "now"),
    ("sync", {"now": True}, "now"),
    ("profile.get", {"profile": "new"}, "profile"),
    ("profile.get", {"profile": "p", "cursor": "x"}, "cursor"),
    ("profile.list", {"cursor": "x"}, "cursor"),
    ("profile.delete", {"profile": "new"}, "profile"),
    ("job.list", {"limit": 0}, "limit"),
    ("job.list", {"live": 1}, "live"),
]


def test_a_bad_parameter_is_named_and_changes_nothing(client):
    def everything():
        return client.profile("p"), client.call("job.get", job=1), client.call("status")["profiles"]

    client.drift(client.call("open", profile="p")["job"], 70)
    before = everything()
    for method, params, name in BAD:
        error = client.error(method, **params)
        assert error.code == -32602 and name in error.message, (method, params)
    client.call("query", job=1)
    assert everything() == before


def test_a_job_belongs_to_its_connection(daemon, client):
    job = client.call("open", profile="p")["job"]
    assert daemon.connect().error("step", job=job, time=1).kind == "not_found"
    assert client.call("close", job=job)["steps"] == 0
    assert client.error("close", job=job).kind == "not_found"


def test_jobs_on_one_profile_keep_their_own_clocks(client):
    level, skewed = (client.call("open", profile="p", remap_cost=1)["job"] for _ in range(2))
    for _ in range(50):
        assert not client.call("step", job=level, time=1, max=1, mean=1)["remap"]
        client.drift(skewed, 10)
    assert client.call("close", job=level)["imbalance_time"] == 0
    assert client.call("close", job=skewed)["remaps"] > 0


def test_a_client_that_vanishes_frees_its_jobs_and_keeps_what_they_taught(daemon, client):
    with daemon.connect() as other:
        job = other.call("open", profile="p")["job"]
        other.drift(job, 100)
        other.send(*[request("step", job=job, time=1)] * 1000)
    wait_for(lambda: client.call("status")["jobs"] == 0)
    (summary,) = client.call("job.list")["jobs"]
    assert (summary["state"], summary["steps"]) == ("vanished", 1100)
    assert client.profile("p")["updates"] > 50


def test_the_same_history_gives_the_same_advice_under_any_name(daemon):
    def run(name):
        client = daemon.connect()
        job = client.call("open", profile=name, remap_cost=0.5)["job"]
        advice = client.drift(job, 300)
        client.call("close", job=job)
        return advice

    unbroken = [run("a"), run("a")]
    first = run("b")
    daemon.restart()
    assert [first, run("b")] == unbroken
    client = daemon.connect()
    assert client.profile("a")["entries"] == client.profile("b")["entries"]


def test_the_series_of_a_long_job_is_bounded_and_adds_up(client):
    job = client.call("open", profile="p")["job"]
    client.drift(job, 1001)
    live = client.call("job.get", job=job)
    summary = client.call("close", job=job)
    series = client.call("job.get", job=job)["series"]
    assert (live["state"], live["ended"], live["series"]) == ("live", None, series)
    assert (series["stride"], len(series["time"])) == (4, 251)
    assert sum(series["remaps"]) == summary["remaps"]
    for name, total in (("time", "step_time"), ("imbalance", "imbalance_time")):
        assert 4 * sum(series[name][:-1]) + series[name][-1] == pytest.approx(summary[total], 1e-5)


def test_history_is_bounded_and_job_numbers_outlast_a_restart(daemon, client):
    jobs = [client.train("p", steps=1)["job"] for _ in range(105)]
    client = daemon.restart().connect()
    assert [job["job"] for job in client.collect("job.list", "jobs")] == jobs[:4:-1]
    with_series = [job for job in jobs[5:] if client.call("job.get", job=job)["series"]]
    assert with_series == jobs[-10:]
    assert client.error("job.get", job=jobs[0]).kind == "not_found"
    assert client.call("open", profile="p")["job"] == jobs[-1] + 1


@pytest.mark.parametrize("limit", [1, 2, 3, 4, 100])
def test_job_list_pages_through_live_then_finished_jobs(client, limit):
    def listed(**params):
        return [job["job"] for job in client.collect("job.list", "jobs", limit=limit, **params)]

    for name in "abab":
        client.call("open", profile=name)
        client.train(name, steps=1)
    assert listed() == [7, 5, 3, 1, 8, 6, 4, 2]
    assert listed(profile="a") == [5, 1, 6, 2]
    assert listed(live=True) == [7, 5, 3, 1]
    assert listed(live=False, profile="b") == [8, 4]
