"""qremap-sim replay's mappers and scores."""

import itertools
import json
import math
import random

import pytest
from sim_harness import loads, lost_times, refusal, sim, sim_json


def greedy(seconds, first_rank, fixed):
    owner, filled = dict(first_rank), list(fixed)
    for name in sorted(seconds, key=seconds.get, reverse=True):
        owner[name] = filled.index(min(filled))
        filled[owner[name]] += seconds[name]
    return owner


def curve(seconds, first_rank, fixed):
    low, high = 0, sum(seconds.values()) + sum(fixed)
    for _ in range(60):
        level = (low + high) / 2
        shares = [max(0, level - load) for load in fixed]
        low, high = (level, high) if sum(shares) < sum(seconds.values()) else (low, level)
    owner, before, rank = {}, 0, None
    for name in first_rank:
        if name in seconds:
            rank = sum(end <= before + seconds[name] / 2 for end in itertools.accumulate(shares))
            before += seconds[name]
        owner[name] = rank
    return owner


def lost_under(schedule, mapper, steps, first_rank, fixed, cost):
    lost, owner = 0, first_rank
    for seconds, remap in zip(steps, schedule):
        busy = list(fixed)
        for name, load in seconds.items():
            busy[owner[name]] += load
        lost += max(busy) - sum(busy) / len(busy)
        if remap:
            lost, owner = lost + cost, mapper(seconds, first_rank, fixed)
    return lost


def random_steps(rng, presence):
    first_rank = {number: rng.randrange(2) for number in range(14)}
    steps = [
        {name: rng.uniform(1, 2) for name in first_rank if name < 3 or rng.random() < presence}
        for _ in range(8)
    ]
    return first_rank, steps


def check_every_schedule(result, mapper, steps, first_rank, fixed, period=1):
    choices = [{False, (step + 1) % period == 0} for step in range(len(steps))]
    expected = [
        lost_under(schedule, mapper, steps, first_rank, fixed, 0.3)
        for schedule in itertools.product(*map(sorted, choices))
    ]
    assert lost_times(result)["never"] == pytest.approx(expected[0])
    assert lost_times(result)["best"] == pytest.approx(min(expected))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("mapper", [greedy, curve])
def test_replay_agrees_with_trying_every_schedule(mapper, seed):
    rng = random.Random(seed)
    ranks, period = rng.choice([2, 3, 20] if mapper is greedy else [2, 3]), rng.choice([1, 1, 2, 3])
    first_rank, steps = random_steps(rng, rng.choice([1, 1, 0.8, 0.3]))
    rows = [
        f"{10 * number},o{name},{value!r},{first_rank[name]}\n"
        for number, seconds in enumerate(steps)
        for name, value in seconds.items()
    ]
    rng.shuffle(rows)
    options = ("--mapper", mapper.__name__, "--ranks", ranks, "--remap-period", period)
    result = sim_json("replay", "-", *options, "--remap-cost", 0.3, input="".join(rows))
    check_every_schedule(result, mapper, steps, first_rank, [0] * ranks, period)


@pytest.mark.parametrize("fixed", [(1, 3, 0.5), (2, 15, 1)])
@pytest.mark.parametrize("presence", [1, 0.6])
@pytest.mark.parametrize("mapper", [greedy, curve])
def test_mappers_work_around_unmovable_objects(mapper, presence, fixed):
    first_rank, steps = random_steps(random.Random(1), presence)
    phases = [
        {
            "id": number,
            "tasks": [
                {"entity": {"id": name, "migratable": True}, "node": first_rank[name], "time": load}
                for name, load in seconds.items()
            ]
            + [
                {"entity": {"id": 0, "migratable": False}, "node": rank, "time": load}
                for rank, load in enumerate(fixed)
            ],
        }
        for number, seconds in enumerate(steps)
    ]
    options = ("--mapper", mapper.__name__, "--remap-cost", 0.3)
    result = sim_json("replay", "-", *options, input=json.dumps({"phases": phases}))
    assert result["trace"]["unmovable_objects"] == 3
    check_every_schedule(result, mapper, steps, first_rank, fixed)


@pytest.mark.parametrize("absent", [False, True])
def test_weights_beat_the_best_schedule_when_a_load_drifts_along_the_curve(absent):
    rows = "".join(
        f"{step},{item},{1 + 4 * math.exp(-(((item - 60 - 0.7 * step) / 50) ** 2)):.4f}\n"
        for step in range(300)
        for item in range(400)
        if not absent or item != step
    )
    options = ("--ranks", 4, "--mapper", "curve", "--remap-steps", 1)
    lost = lost_times(sim_json("replay", "-", *options, input=rows))
    assert lost["weights"] < 0.95 * lost["best"] < lost["warm"]


def rows_of(*steps):
    return "".join(
        f"{step},{name},1,{name % 2}\n" for step, names in enumerate(steps) for name in names
    )


OLD, NEW, OTHER = range(20), range(20, 40), range(40, 60)


@pytest.mark.parametrize(
    "steps, step",
    [
        ((OLD, NEW), 1),
        ((OLD, OLD, range(20, 90)), 2),
        ((OLD, OLD, [0, *NEW[1:]]), 2),
        ((OTHER, OLD, OLD, OTHER, OLD, OLD), 3),  # vt uses its numbers again
    ],
)
def test_objects_that_are_all_replaced_at_once_are_refused(steps, step):
    message = refusal("-", input=rows_of(*steps))
    assert "all replaced at once" in message and f"others in step {step}." in message


@pytest.mark.parametrize(
    "steps",
    [
        (OLD, NEW, OLD, NEW),
        (OLD, OLD, NEW[:5], NEW[:5], OLD),
        (OLD, range(10, 30), NEW, range(30, 50)),
        ([99], OLD, OLD),
    ],
)
def test_objects_may_take_turns_or_be_replaced_gradually(steps):
    assert len(loads("-", input=rows_of(*steps))) == len(steps)


def test_a_sample_of_the_steps_is_pointed_out():
    def shown(stride):
        rows = "".join(f"{stride * step},a,1,0\n{stride * step},b,2,1\n" for step in range(3))
        return sim("replay", "-", input=rows).stdout

    assert "one step in 50" in shown(50) and "one step in" not in shown(1)


def test_a_long_trace_says_that_its_best_schedule_may_not_be():
    rows = "".join(f"{t},a,{1 + t % 9},0\n{t},b,5,0\n{t},c,2,1\n" for t in range(15000))
    case = sim_json("replay", "-", "--remap-cost", 9, "--training", 0, input=rows)["cases"][0]
    assert not case["exact"]
    assert min(
        score["ratio"] for name, score in case["policies"].items() if name != "weights"
    ) == pytest.approx(1)


@pytest.mark.parametrize("rows", ["0,a,0,0\n1,a,0,1\n", "0,a,1,0\n", "0,a,1,0\n0,b,1,1\n1,a,0,0\n"])
def test_a_trace_with_nothing_to_gain(rows, tmp_path):
    result = sim_json("replay", "-", "--plot", tmp_path / "plot.svg", input=rows)
    assert result["summary"]["worst"]["never"]["ratio"] == 1
    assert "nan" not in (tmp_path / "plot.svg").read_text()
