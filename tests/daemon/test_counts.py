"""Jobs that count their work: kinds, most, counts, costs, and what their records say."""

import math

import pytest

KINDS = ["cells", "particles"]
COUNTS = [[100, 900], [200, 300], [300, 100], [50, 700], [400, 400], [150, 150]]


def open_job(client, kinds=KINDS, **params):
    return client.call("open", profile="p", remap_cost=0.01, kinds=kinds, **params)["job"]


def run_steps(client, job, slow_rank=None):
    """A cell takes 4 microseconds and a particle 1."""
    loads = [
        (4e-6 * cells + 1e-6 * particles) * (1.5 if rank == slow_rank else 1)
        for rank, (cells, particles) in enumerate(COUNTS)
    ]
    step = {"job": job, "time": max(loads), "loads": loads, "counts": COUNTS}
    return client.call_many("step", [step] * 5)


def test_costs_are_learned_and_serve_before_the_next_jobs_first_step(daemon, client):
    job = open_job(client)
    assert client.call("weights", job=job) == {"weights": [], "costs": None}
    run_steps(client, job)
    reply = client.call("weights", job=job)
    assert reply["costs"] == pytest.approx([4e-6, 1e-6], rel=0.05)
    assert reply["weights"] == pytest.approx([1] * 6, abs=0.02)
    client.call("close", job=job)

    client = daemon.restart().connect()
    reply = client.call("weights", job=open_job(client, KINDS[::-1], ranks=3))
    assert reply == {"weights": [1, 1, 1], "costs": pytest.approx([1e-6, 4e-6], rel=0.05)}


def test_the_record_of_a_job_that_never_asked_names_costs_and_slow_ranks(daemon, client):
    job = open_job(client, setting="fine grid")
    run_steps(client, job, slow_rank=4)
    closed = client.call("close", job=job)
    assert closed["setting"] == "fine grid" and closed["work"]["kinds"] == KINDS
    assert closed["work"]["costs"] == pytest.approx([4e-6, 1e-6], rel=0.1)
    assert closed["work"]["slow_ranks"] == [{"rank": 4, "slowness": pytest.approx(1.5, abs=0.1)}]
    assert daemon.restart().connect().call("job.list")["jobs"] == [closed]


def test_the_longest_names_fit_the_record(client):
    kinds = [f"{number}" + '"' * 62 for number in range(8)]
    job = open_job(client, kinds)
    client.call("step", job=job, time=1, loads=[1, 2], counts=[[1e-20] * 8, [1e20] * 8])
    assert client.call("close", job=job)["work"]["kinds"] == kinds


def test_most_raises_a_cost_and_brings_a_remap(client):
    job = open_job(client, most=[390, None])
    client.call("step", job=job, time=1, loads=[1, 1, 1], counts=[[10, 9], [400, 9], [10, 9]])
    assert client.call("query", job=job)["remap"]
    reply = client.call("weights", job=job)
    mean = sum(
        factor * (cells * reply["costs"][0] + 9 * reply["costs"][1]) / 3
        for factor, cells in zip(reply["weights"], (10, 400, 10))
    )
    assert 390 * reply["costs"][0] * min(reply["weights"]) > mean
    assert "warning" not in reply


def test_a_limit_that_cannot_be_kept_is_told_once(daemon, client):
    job = open_job(client, most=[100, None])
    warnings = []
    for _ in range(4):
        run_steps(client, job)
        warnings.append(client.call("weights", job=job).get("warning"))
        client.call("remapped", job=job, cost=0.01)
    assert "most" in warnings[0] and warnings[1:] == [None] * 3
    assert daemon.log().count(warnings[0]) == 1


@pytest.mark.parametrize(
    "params, name",
    [
        *(({"kinds": kinds}, "kinds") for kinds in ([], "a", [1], [""], ["a", "a"], ["a\0b"])),
        ({"kinds": list("abcdefghi")}, "kinds"),
        ({"kinds": ["a"], "unit": "work"}, "unit"),
        ({"most": [1]}, "most"),
        *(({"kinds": ["a"], "most": most}, "most") for most in (1, [1, 2], [0], [-1], ["1"])),
    ],
)
def test_bad_kinds_are_refused(client, params, name):
    error = client.error("open", profile="p", **params)
    assert error.code == -32602 and name in error.message
    assert client.call("profile.list")["profiles"] == []


def test_a_count_that_is_no_count_is_named(client):
    job = open_job(client)
    for row in (1, [1], [1, 2, 3], [1, -1], [1, "2"], [1, None], [True, 1]):
        error = client.error("step", job=job, time=1, loads=[1, 1], counts=[[1, 1], row])
        assert error.code == -32602 and "counts[1]" in error.message
    assert "loads" in client.error("step", job=job, time=1, loads=[1, 1], counts=[[1, 1]]).message
    assert "loads" in client.error("step", job=job, time=1, counts=[[1, 1]]).message
    assert client.call("close", job=job)["steps"] == 0


@pytest.mark.parametrize("value", [0, -3, 1e308])
def test_any_news_from_a_library_is_safe(client, value):
    opened = client.call("open", profile="p", kinds=KINDS, forecast=True)
    assert set(opened["forecast"]) == {0}
    message = client.error("learned", job=opened["job"], news=[]).message
    length = next(int(word) for word in message.split() if word.isdigit())
    client.drift(opened["job"], 3)
    client.call("learned", job=opened["job"], news=[value] * length)
    client.call("close", job=opened["job"])
    job = open_job(client)
    run_steps(client, job)
    assert all(map(math.isfinite, client.call("weights", job=job)["costs"]))
    assert client.call("status")["store"]["healthy"]
