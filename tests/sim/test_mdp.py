"""qremap-sim solve and learn, as a user runs them."""

import itertools
import json
import os
import random
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["QREMAP_BUILD"]) / "qremap-sim"


def sim(*arguments, mdp=None):
    text = mdp if mdp is None or isinstance(mdp, str) else json.dumps(mdp)
    command = [PROGRAM, *map(str, arguments), *(["-"] if mdp is not None else [])]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=120)


def result(*arguments, mdp=None):
    run = sim(*arguments, "--json", mdp=mdp)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def values(solution):
    return {row["state"]: row["value"] for row in solution["states"]}


def undiscounted(**states):
    return {"discount": 1, "states": {**states, "end": {}}}


def test_forest_has_its_published_values():
    solution = result("solve", "forest")
    assert list(values(solution).values()) == pytest.approx([26.244, 29.484, 33.484], abs=1e-9)
    assert {row["action"] for row in solution["states"]} == {"wait"}
    assert "26.244" in sim("solve", "forest").stdout


@pytest.mark.parametrize("name", ["chain", "forest", "path", "random"])
def test_a_dumped_mdp_solves_alike_however_it_is_saved(name, tmp_path):
    path = tmp_path / "mdp.json"
    dump = sim("solve", name, "--states", 7, "--dump").stdout
    path.write_bytes(dump.replace("\n", "\r\n").encode("utf-8-sig"))
    expected = values(result("solve", name, "--states", 7))
    assert len(expected) == 7
    assert values(result("solve", path)) == pytest.approx(expected)


def test_the_example_in_the_help_is_solved():
    text = sim("solve", "--help").stdout
    example, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    assert result("solve", mdp=example)["states"] == [
        {"state": "uneven", "value": pytest.approx(5), "action": "remap"},
        {"state": "even", "value": 0, "action": None},
    ]


def test_the_absorbing_state_may_be_empty_a_free_loop_or_null():
    mdp = undiscounted(
        a={"go": {"cost": 1, "next": {"a": 0.5, "end": 0.25, "loop": 0.25}}},
        b={"go": {"cost": -3, "next": None}},
        loop={"rest": {"cost": 0, "next": {"loop": 1}}},
    )
    assert values(result("solve", mdp=mdp)) == pytest.approx({"a": 2, "b": -3, "loop": 0, "end": 0})


@pytest.mark.parametrize(
    "action, message",
    [
        ({"next": {"a": 0.5, "end": 0.4}}, "the probabilities sum to 0.9, not 1"),
        ({"next": {"a": 1.5, "end": -0.5}}, 'the probability of "end" must be'),
        ({"next": {"end": "1"}}, 'the probability of "end" must be'),
        ({"next": {"a": 0.5, "End": 0.5}}, 'unknown next state "End"'),
        ({"cost": 1}, '"next" must be'),
        ({"cost": "1", "next": "end"}, '"cost" must be a number'),
        ({"cost": 1e300, "next": "end"}, '"cost" must be a number'),
        ({"noise": -1, "next": "end"}, '"noise" must be a number'),
        ({"costs": 1, "next": "end"}, 'unknown key "costs"'),
        ({"cost": 1, "reward": 1, "next": "end"}, "give either costs or rewards"),
        ([], "must be an object"),
    ],
)
def test_a_bad_action_is_named(action, message):
    run = sim("solve", mdp=undiscounted(a={"go": action}))
    assert (run.returncode, run.stdout) == (1, "")
    assert f'state "a", action "go": {message}' in run.stderr


@pytest.mark.parametrize(
    "mdp, message",
    [
        ("", "-:1:"),
        ('{"discount": 0.5,\n"states": {"a": {}, "a": {}}}', "-:2:"),
        ("[" * 100000, "not valid JSON"),
        ([], 'needs "states"'),
        ({"states": {}}, 'needs "discount"'),
        ({"discount": 1.1, "states": {}}, '"discount" must be a number from 0 to 1'),
        (undiscounted(), "no state has an action"),
        (undiscounted(**{"\x1b[2J": 1}), r'state "\x1b[2J" must be an object'),
        (
            undiscounted(a={"go": {"next": "end"}}, b={"go": {"cost": 1, "next": "b"}}),
            'state "b" never reaches an absorbing state, so there is no proper policy',
        ),
    ],
    ids=range(9),
)
def test_a_bad_file_is_explained(mdp, message):
    for command in ("solve", "learn"):
        run = sim(command, mdp=mdp)
        assert (run.returncode, run.stdout) == (1, "")
        assert message in run.stderr


def best_and_least_cycle(moves):
    """Tries every policy of a deterministic MDP: the values, and the cheapest cycle."""
    best = dict.fromkeys(moves, float("inf"))
    least_cycle = float("inf")
    for choice in itertools.product(*moves.values()):
        policy = dict(zip(moves, choice))
        for start in moves:
            state, total = start, 0
            for _ in moves:
                cost, state = policy[state]
                total += cost
                if state == "end":
                    best[start] = min(best[start], total)
                    break
                if state == start:
                    least_cycle = min(least_cycle, total)
                    break
    return best, least_cycle


def test_discount_1_is_solved_exactly_when_every_cycle_costs():
    generator = random.Random(1)
    solved = 0
    for _ in range(60):
        moves = {
            state: [(generator.randint(-2, 5), generator.choice("abcd")) for _ in range(2)]
            + [(generator.randint(5, 30), "end")]
            for state in "abcd"
        }
        states = {
            state: {str(i): {"cost": cost, "next": to} for i, (cost, to) in enumerate(actions)}
            for state, actions in moves.items()
        }
        best, least_cycle = best_and_least_cycle(moves)
        if least_cycle > 0:
            solved += 1
            found = values(result("solve", mdp=undiscounted(**states)))
            assert found == pytest.approx({**best, "end": 0}, abs=1e-9)
        else:
            assert "for ever at no cost" in sim("solve", mdp=undiscounted(**states)).stderr
    assert 10 < solved < 50


def test_learn_compares_forms_and_bounds_and_repeats_exactly():
    arguments = "learn forest --updates 1e5 --bound 5".split()
    arguments += "--bounds growing --bounds fixed --bounds none".split()
    report = result(*arguments)
    assert report == result(*arguments) != result(*arguments, "--seed", 2)
    assert len({(run["form"], run["bounds"]) for run in report["runs"]}) == 9
    for run in report["runs"]:
        last = run["checkpoints"][-1]
        assert 100000 <= last["updates"] == sum(entry["visits"] for entry in run["entries"])
        assert last["max_error"] == max(abs(row["q"] - row["q_star"]) for row in run["entries"])
        assert last["sigma"] == (run["bounds"] == "growing")
        assert last["max_error"] > 28 if run["bounds"] == "fixed" else last["max_error"] < 1


def test_learn_says_when_a_trajectory_misses_pairs():
    trap = {"stay": {"cost": 1, "next": "b"}}
    mdp = {"discount": 0.5, "states": {"a": {"go": {"next": "b"}, "run": {"next": "b"}}, "b": trap}}
    arguments = ["learn", "--form", "trajectory", "--updates", 1000]
    assert "never visited" in sim(*arguments, mdp=mdp).stdout
    assert result(*arguments, "--episode", 5, mdp=mdp)["runs"][0]["checkpoints"][-1][
        "max_error"
    ] == pytest.approx(0, abs=0.01)


def test_the_plot_is_svg_and_keeps_a_file_name_as_text(tmp_path):
    path = tmp_path / "<b>&.json"
    path.write_text(sim("solve", "chain", "--dump").stdout)
    assert sim("learn", path, "--updates", 1000, "--plot", tmp_path / "plot.svg").returncode == 0
    text = " ".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert "<b>&.json" in text and "asynchronous" in text


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("learn", "name one MDP"),
        ("learn forest --step-power 0.5", "--step-power must be above 0.5"),
        ("learn forest --growth 1", "--growth must be above 1"),
        ("learn forest --form sideways", "--form"),
        ("solve forest --actions 3", "--actions applies only"),
        ("solve random --states 1e6", "at most 1000000"),
    ],
)
def test_a_bad_command_line_is_explained(arguments, message):
    run = sim(*arguments.split())
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
