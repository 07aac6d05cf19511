"""qremap-sim compare and replay, as a user runs them."""

import itertools
import json
import math
import os
import pty
import random
import re
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

SIM = Path(os.environ["QREMAP_BUILD"]) / "qremap-sim"
POLICIES = "never periodic threshold menon sar tuned frozen cold warm best".split()
QUICK = ("throttling", "--runs", "1", "--training", "1", "--remap-steps", "2")

CLEAN = "0,a,1.5,0\n0,b,0.5,0\n0,c,1,1\n1,a,2.5,0\n1,b,0.25,0\n1,c,0.25,1\n"
CLEAN_LOADS = [(0, 2, 1.5), (1, 2.75, 1.5)]
HEADER = "step,object,seconds,rank\n"


def sim(*arguments, **options):
    return subprocess.run([SIM, *map(str, arguments)], capture_output=True, text=True, **options)


def sim_json(*arguments, **options):
    result = sim(*arguments, "--json", **options)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def loads(*arguments, **options):
    rows = sim_json("replay", "--imbalance", *arguments, **options)
    return [(row["step"], row["max"], row["mean"]) for row in rows]


def lost_times(result):
    return {name: score["lost_time"] for name, score in result["cases"][0]["policies"].items()}


def write_files(folder, *texts):
    paths = [folder / f"data.{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_text(text)
    return paths


def test_every_model_orders_hindsight_before_the_rules():
    result = sim_json("compare", "--runs", "1", "--training", "0", "--remap-steps", "3")
    listed = [model["name"] for model in sim_json("compare", "--list")]
    assert [case["workload"] for case in result["cases"]] == listed
    for case in result["cases"]:
        ratios = {name: score["ratio"] for name, score in case["policies"].items()}
        assert list(ratios) == POLICIES and case["exact"]
        assert min(ratios.values()) == pytest.approx(1) and ratios["best"] == 1
        assert ratios["tuned"] <= min(ratios[name] for name in POLICIES[:3]) + 1e-9
    logs = [math.log(case["policies"]["sar"]["ratio"]) for case in result["cases"]]
    mean = result["summary"]["geometric_mean"]["sar"]["ratio"]
    assert mean == pytest.approx(math.exp(sum(logs) / len(logs)))


def test_the_seed_alone_decides_the_result():
    first = sim_json("compare", *QUICK)
    assert sim_json("compare", *QUICK) == first
    assert lost_times(sim_json("compare", *QUICK, "--seed", 2))["best"] != lost_times(first)["best"]


@pytest.mark.parametrize("option", [("--report", "time"), ("--report", "work"), ("--training", 3)])
def test_advisor_options_leave_the_rules_alone(option):
    usual = lost_times(sim_json("compare", *QUICK))
    other = lost_times(sim_json("compare", *QUICK, *option))
    assert [other[name] for name in POLICIES[:6]] == [usual[name] for name in POLICIES[:6]]
    assert other != usual


def test_the_table_and_the_plot_show_what_the_json_says(tmp_path):
    policies = sim_json("compare", *QUICK)["cases"][0]["policies"]
    table = sim("compare", *QUICK, "--plot", tmp_path / "plot.svg").stdout
    row = next(line for line in table.splitlines() if line.startswith("throttling"))
    assert row.split()[3:] == [f"{score['ratio']:.3f}" for score in policies.values()]

    paths = ElementTree.parse(tmp_path / "plot.svg").findall("{*}path[@stroke='#d55e00']")
    ticks = [path.get("d").count("M") for path in paths[1:]]  # the first is the legend's
    assert ticks == [score["remaps"] for score in policies.values()]


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ((), 2, "Usage"),
        (("frobnicate",), 2, "no command 'frobnicate'"),
        (("compare", "nope\x1b"), 2, "no model 'nope\\x1b'"),
        (("compare", "--runs", "1.5"), 2, "--runs needs a whole number"),
        (("compare", "--remap-cost", "nan"), 2, "--remap-cost needs a number"),
        (("compare", "--report", "all"), 2, "seconds, work, time"),
        (("compare", *QUICK, "--plot", "missing/plot.svg"), 1, "cannot write missing/plot.svg"),
        (("replay", "--plot", "rank0.csv", "rank1.csv"), 2, "ends in .svg, not 'rank0.csv'"),
        (("learn", "--plot", "mdp.json", "forest"), 2, "ends in .svg, not 'mdp.json'"),
        (("replay",), 2, "needs a trace file"),
        (("replay", "missing.csv"), 1, "cannot open missing.csv"),
        (("replay", "."), 1, "cannot read .: Is a directory"),
    ],
)
def test_mistakes_on_the_command_line(arguments, status, message, tmp_path):
    result = sim(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize("arguments", [("solve", "forest"), ("solve", "random", "--states", "500")])
def test_a_full_disk_is_reported_once(arguments):
    with open("/dev/full", "w") as full:
        result = subprocess.run([SIM, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr == "qremap-sim: cannot write to standard output\n"


@pytest.mark.parametrize("command", ["compare", "replay", "solve", "learn"])
def test_the_manual_has_every_option_of_the_help(command):
    manual = (Path(__file__).parents[2] / "src/sim/qremap-sim.1").read_text().replace("\\-", "-")
    options = re.findall(r"^  (--[a-z-]+)", sim(command, "--help").stdout, re.MULTILINE)
    assert options and [option for option in options if option not in manual] == []


def test_slow_work_draws_a_bar_on_a_terminal():
    terminal, other_end = pty.openpty()
    with subprocess.Popen(
        [SIM, "replay", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=other_end
    ) as process:
        rows = [f"{step},a,1,0\n".encode() for step in range(70000)]
        process.stdin.write(b"".join(rows[:30000]))  # more than a pipe holds, so it has started
        time.sleep(0.4)
        process.communicate(b"".join(rows[30000:]) + b"end")
    shown = os.read(terminal, 4096)
    os.close(terminal)
    os.close(other_end)
    assert shown.startswith(b"\rReading [") and b"\r\x1b[Kqremap-sim: " in shown


def lost_under(schedule, steps, first_rank, ranks, cost):
    lost, owner = 0, first_rank
    for seconds, remap in zip(steps, schedule):
        busy = [sum(s for name, s in seconds.items() if owner[name] == r) for r in range(ranks)]
        lost += max(busy) - sum(busy) / ranks
        if remap:
            lost, owner, filled = lost + cost, dict(first_rank), [0] * ranks
            for name in sorted(seconds, key=seconds.get, reverse=True):
                owner[name] = filled.index(min(filled))
                filled[owner[name]] += seconds[name]
    return lost


@pytest.mark.parametrize("seed", range(12))
def test_replay_agrees_with_trying_every_schedule(seed):
    rng = random.Random(seed)
    ranks, presence = rng.choice([2, 3, 20]), rng.choice([1, 1, 0.8, 0.3])
    first_rank = {f"o{number}": rng.randrange(2) for number in range(14)}
    steps = [
        {name: rng.uniform(1, 2) for name in first_rank if name == "o0" or rng.random() < presence}
        for _ in range(8)
    ]
    rows = [
        f"{10 * number},{name},{value!r},{first_rank[name]}\n"
        for number, seconds in enumerate(steps)
        for name, value in seconds.items()
    ]
    rng.shuffle(rows)
    result = sim_json("replay", "-", "--ranks", ranks, "--remap-cost", 0.3, input="".join(rows))

    schedules = itertools.product([False, True], repeat=len(steps))
    expected = [lost_under(schedule, steps, first_rank, ranks, 0.3) for schedule in schedules]
    assert lost_times(result)["never"] == pytest.approx(expected[0])
    assert lost_times(result)["best"] == pytest.approx(min(expected))


def test_a_long_trace_says_that_its_best_schedule_may_not_be():
    rows = "".join(f"{t},a,{1 + t % 9},0\n{t},b,5,0\n{t},c,2,1\n" for t in range(15000))
    case = sim_json("replay", "-", "--remap-cost", 9, "--training", 0, input=rows)["cases"][0]
    assert not case["exact"]
    assert min(score["ratio"] for score in case["policies"].values()) == pytest.approx(1)


@pytest.mark.parametrize("rows", ["0,a,0,0\n1,a,0,1\n", "0,a,1,0\n", "0,a,1,0\n0,b,1,1\n1,a,0,0\n"])
def test_a_trace_with_nothing_to_gain(rows, tmp_path):
    result = sim_json("replay", "-", "--plot", tmp_path / "plot.svg", input=rows)
    assert result["summary"]["worst"]["never"]["ratio"] == 1
    assert "nan" not in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + (HEADER + CLEAN).replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        (HEADER + CLEAN).replace(",", ";").replace(".", ","),
        '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
        "Loads of run 7, by step\n\n" + HEADER.upper() + CLEAN + HEADER,
        "# time of each object\n# step object seconds rank\n" + CLEAN.replace(",", " ") + "# end",
        "Rank,Note,Time (s),Task,Phase\n"
        + "".join(
            f'{r},"x, y",{s},{o},{t}\n' for t, o, s, r in (x.split(",") for x in CLEAN.split())
        ),
        "\n".join(reversed(CLEAN.split())),
        CLEAN.replace(",1\n", ",2\n").replace(",0\n", ",1\n"),  # ranks counted from 1
        "0,a,1.5,0\n0,b,0.5,0\n0,c,1,1\n1,a,2.5\n1.0,b,2.5e-1,\n1,c,0.25,0\n",
    ],
)
def test_a_file_as_users_save_it(text, tmp_path):
    path = tmp_path / "loads.csv"
    path.write_bytes(text.encode())
    assert loads(path) == CLEAN_LOADS


def test_one_file_per_rank_with_message_lines(tmp_path):
    paths = write_files(
        tmp_path, "0,7,0,99.0,3\n0,1,1.5\n0,2,0.5\n1,1,2.5\n1,2,.25\n", "0,3,1\n1,3,0.25\n1,3,1,8,3"
    )
    assert loads(*paths) == CLEAN_LOADS


def test_ranks_that_number_their_own_objects(tmp_path):
    paths = write_files(tmp_path, "0,0,1.5\n0,1,0.5\n1,0,2.5\n1,1,.25\n", "0,0,1\n1,0,0.25\n")
    message = sim("replay", *paths).stderr
    assert f"{paths[1]}:1: object '0' already has a row for step 0, at {paths[0]}:1" in message
    assert loads(*paths, "--local-ids") == CLEAN_LOADS


def test_an_empty_file_is_an_idle_rank_but_other_text_is_refused(tmp_path):
    rows = "0,a,3\n"
    assert loads(*write_files(tmp_path, rows, "", "# idle\n,,\n")) == [(0, 3, 1)]
    paths = write_files(tmp_path, rows, "Loads of run 7\n")
    assert f"{paths[1]}: this text has no rows" in sim("replay", *paths).stderr


def test_without_ranks_objects_start_in_blocks_by_name():
    rows = "0,10,1\n0,9,2\n0,11,4\n0,8,8\n"
    assert "pass --ranks" in sim("replay", "-", input=rows).stderr
    assert loads("-", "--ranks", 2, input=rows) == [(0, 10, 7.5)]


def test_given_ranks_may_be_empty_but_not_too_few():
    assert loads("-", "--ranks", 6, input=CLEAN)[0] == (0, 2, 0.5)
    assert "the trace has 2 ranks" in sim("replay", "-", "--ranks", 1, input=CLEAN).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        (CLEAN + "2,a,-1,0", ":7: 'seconds' must be a number"),
        (CLEAN.replace("\n", "\r\n") + "2,a,nan,0", ":7: 'seconds' must be a number"),
        (CLEAN + "2,a,\x1b[1m,0", "not '\\x1b[1m'"),
        (CLEAN + "2.5,a,1,0", ":7: 'step' must be a whole number"),
        (CLEAN + "2,a", ":7: no value for 'seconds'"),
        (CLEAN + "2,,1,0", ":7: no value for 'object'"),
        (CLEAN + "2,a,1,1e9", ":7: 'rank' must be a whole number"),
        (CLEAN + "2,d,1", ":7: object 'd' has no rank"),
        (CLEAN + "2,a,1,5,0", ":7: 5 fields, where earlier lines have 4"),
        (CLEAN + "1,b,1,0", ":7: object 'b' already has a row for step 1, at loads.csv:5"),
        (CLEAN + '2,a,"0,5",0', ":7: line 1 has a decimal point and line 7 a decimal comma"),
        (CLEAN + '2,a,"1,234",0', ":7: a comma in 'seconds' could mark decimals or thousands"),
        ("0,z,fast,0\n" + CLEAN, ":1: expected step, object, seconds"),
        ("zero,z,1,0\n" + CLEAN, ":1: expected step, object, seconds"),
        ("step,object,time (ms)\n0,a,1", ":1: the header has no column named 'seconds'"),
        ("step,rank0,rank1,rank2\n0,1.5,2.5,1", ":1: a header must name the columns"),
        ("Run 7\ncell frame ms\n\n0 0 150\n1 0 250", ":2: a header must name the columns"),
        ("0,a,1,0,x,y", ":1: 6 columns need a header"),
        ("\n" + "," * 70000, ":2: the line is longer than"),
        (CLEAN.encode("utf-16-le").decode(), ":1: UTF-16"),
        (HEADER, ": there are no rows"),
    ],
    ids=lambda value: repr(value[-12:]),
)
def test_malformed_input_names_the_place(text, message, tmp_path):
    (tmp_path / "loads.csv").write_bytes(text.encode())
    result = sim("replay", "loads.csv", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("qremap-sim: loads.csv:") and message in result.stderr
