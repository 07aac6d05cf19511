"""qremap-sim compare, and what all the commands share."""

import math
import os
import pty
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from sim_harness import SIM, lost_times, sim, sim_json

POLICIES = "never periodic threshold menon sar tuned frozen cold warm weights best".split()
QUICK = ("throttling", "--runs", "1", "--training", "1", "--remap-steps", "2")


def test_every_model_orders_hindsight_before_the_rules():
    result = sim_json("compare", "--runs", "1", "--training", "0", "--remap-steps", "3")
    listed = [model["name"] for model in sim_json("compare", "--list")]
    assert [case["workload"] for case in result["cases"]] == listed
    for case in result["cases"]:
        ratios = {name: score["ratio"] for name, score in case["policies"].items()}
        assert list(ratios) == POLICIES and case["exact"]
        del ratios["weights"]  # the only one that can beat the best schedule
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


@pytest.mark.parametrize("report", ["seconds", "work"])
def test_weights_beat_the_best_schedule_on_a_steady_front(report):
    lost = lost_times(sim_json("compare", "shock-front", *QUICK[1:], "--report", report))
    assert lost["weights"] < 0.95 * lost["best"] < lost["warm"]


def test_step_times_alone_give_no_weights():
    lost = lost_times(sim_json("compare", *QUICK, "--report", "time"))
    assert lost["weights"] == lost["warm"]


def test_the_tuned_rule_is_named_as_qremap_rule_takes_it():
    tuned = sim_json("compare", *QUICK)["cases"][0]["policies"]["tuned"]
    assert tuned["rule"] == f"threshold:{tuned['interval']}:{tuned['threshold']:g}"
    assert f"QREMAP_RULE={tuned['rule']}\n" in sim("compare", *QUICK).stdout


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
        (("replay", "--mapper", "rcb"), 2, "greedy, curve"),
        (("solve", "--\x1b"), 2, "option '--\\x1b'; see qremap-sim solve --help"),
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
    os.close(other_end)
    shown = b""
    # A terminal hands over its output in pieces, and ends it with EIO.
    with open(terminal, "rb", buffering=0) as screen, suppress(OSError):
        while piece := screen.read(4096):
            shown += piece
    assert shown.startswith(b"\rReading [") and b"\r\x1b[Kqremap-sim: " in shown


def test_late_advice_changes_only_qremaps_scores():
    case = ["compare", "dam-break", "--runs", 1, "--training", 0, "--remap-steps", 3]
    prompt, late = (lost_times(sim_json(*case, *flag)) for flag in ([], ["--neighbours"]))
    changed = {name for name in prompt if prompt[name] != late[name]}
    assert changed == {"frozen", "cold", "warm", "weights"}
