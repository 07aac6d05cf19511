"""What `compare`, `show` and the report say about a program's jobs."""

import random
import re
import shlex
import sqlite3
import statistics
import sys
import time
from contextlib import closing

import pytest

from ctl_harness import Ctl
from harness import TOP

ADVISORS_TERMS = r"(?i)sigma|Q-value|truncation|\bstate\b|settled|policy"


@pytest.fixture
def ctl(daemon):
    return Ctl(daemon.folder, "--socket", daemon.socket)


def run(client, rule, seconds=10.0, steps=10, work=0.6, remaps=0, weights=False, **options):
    """A job of `seconds` in all, whose balanced step takes `work`. Returns the job's number."""
    close, loads = options.pop("close", True), options.pop("loads", True)
    job = client.call("open", **{"profile": "flow", "rule": rule, "ranks": 2, **options})["job"]
    step = (seconds - 0.1 * remaps) / steps
    report = {
        "job": job,
        "time": step,
        **({"loads": [step, max(0, 2 * work - step)]} if loads else {}),
    }
    client.call_many("step", [report] * steps)
    for _ in range(remaps):
        if weights:
            client.call("weights", job=job)
        client.call("remapped", job=job, cost=0.1)
    if close:
        client.call("close", job=job)
    return job


def runs(client, rule, times, **options):
    return [run(client, rule, seconds, **options) for seconds in times]


def methods(ctl, *arguments):
    return {row["method"]: row for row in ctl.json("compare", "flow", *arguments)["methods"]}


def words(ctl, *arguments):
    """The output, without its line breaks."""
    return " ".join(ctl(*arguments).split())


def to_run(ctl):
    return {item["method"]: item["runs"] for item in ctl.json("compare", "flow")["to_run"]}


def test_a_saving_comes_with_welchs_interval(ctl, client):
    runs(client, "qremap", [7.9, 8.0, 8.1])
    runs(client, "SAR", [9.9, 10.0, 10.1])
    rows = methods(ctl)
    assert list(rows) == ["qremap", "sar"] and rows["qremap"]["saving"] is None
    assert [rows["sar"][key] for key in ("runs", "run_time", "spread", "lost_time")] == (
        pytest.approx([3, 10, 0.1, 4])
    )
    saving = rows["sar"]["saving"]
    margin = 2.776 * 0.1 * (2 / 3) ** 0.5  # four degrees of freedom
    assert [saving[key] for key in ("seconds", "share", "margin")] == pytest.approx(
        [2, 0.2, margin]
    )
    text = words(ctl, "compare", "flow")
    assert text.startswith(
        "Against sar, qremap saves 20.0% of the run time: 2 s a job, give or take 227 ms."
    )
    assert "sar 3 10 s 100 ms 4 s 0 20.0% +/- 2.3%" in text
    assert to_run(ctl) == {} and "same input" not in text


def test_a_loss_is_told_as_plainly(ctl, client):
    runs(client, "qremap", [9.9, 10.0, 10.1])
    runs(client, "every:5", [7.9, 8.0, 8.1])
    assert methods(ctl)["every:5"]["saving"]["verdict"] == "slower"
    assert "qremap takes 25.0% longer: 2 s a job" in words(ctl, "compare", "flow")


def test_equal_rules_and_noisy_ones_claim_no_saving(ctl, client):
    runs(client, "qremap", [10, 10, 10])
    runs(client, "sar", [10, 10, 10])
    assert methods(ctl)["sar"]["saving"]["verdict"] == "equal" and to_run(ctl) == {}
    runs(client, "never", [9, 11, 13])
    assert methods(ctl)["never"]["saving"]["verdict"] == "unclear"
    assert to_run(ctl) == {"never": 3, "qremap": 3}
    text = words(ctl, "compare", "flow")
    assert "may be noise" in text and "saves" not in text


def test_the_interval_holds_the_true_saving_19_times_in_20(ctl, client):
    rng, misses = random.Random(1), 0
    for trial in range(100):
        rules = ["qremap"] * (2 + trial % 3) + ["sar"] * 3
        jobs = client.call_many("open", [{"profile": f"p{trial}", "rule": r} for r in rules])
        times = [rng.gauss(8, 0.1) if rule == "qremap" else rng.gauss(9, 0.3) for rule in rules]
        client.call_many("step", [{**job, "time": t} for job, t in zip(jobs, times)])
        client.call_many("close", jobs)
        saving = ctl.json("compare", f"p{trial}")["methods"][1]["saving"]
        misses += abs(saving["seconds"] - 1) > saving["margin"]
    assert 1 <= misses <= 9


def test_too_few_jobs_say_what_to_run(ctl, client):
    client.call("open", profile="flow")
    assert "no job has ended" in words(ctl, "compare", "flow")
    assert to_run(ctl) == {"sar": 3, "qremap": 3}
    run(client, "qremap", 8)
    assert "every job of 10 steps on 2 ranks was under qremap" in words(ctl, "compare", "flow")
    assert to_run(ctl) == {"sar": 3, "qremap": 2}
    runs(client, "never", [10, 10])
    saving = methods(ctl)["never"]["saving"]
    assert saving["seconds"] == pytest.approx(2) and saving["margin"] is None
    text = words(ctl, "compare", "flow")
    assert "took 20.0% less time, but the jobs are too few" in text and "saves" not in text
    assert text.endswith("2 with QREMAP_RULE=qremap 1 with QREMAP_RULE=never")


def test_rivals_alone_ask_for_qremap(ctl, client):
    runs(client, "never", [10] * 3)
    runs(client, "sar", [9] * 3)
    assert [row["saving"] for row in methods(ctl).values()] == [None, None]
    assert "was under qremap" in words(ctl, "compare", "flow") and to_run(ctl) == {"qremap": 3}


def test_unlike_jobs_are_left_out_and_named(ctl, daemon, client):
    runs(client, "qremap", [8] * 3)
    runs(client, "sar", [10] * 3)
    with daemon.connect() as killed:
        run(killed, "sar", 6, close=False)
    while ctl.json("jobs", "--live")["jobs"]:
        time.sleep(0.01)
    run(client, "sar", 6, close=False)
    run(client, "sar", 6, ranks=64, loads=False)
    longer = run(client, "never", 20, steps=20)
    comparison = ctl.json("compare", "flow")
    assert [row["run_time"] for row in comparison["methods"]] == pytest.approx([8, 10])
    assert [j["reason"] for j in comparison["left_out"]] == ["live", "size", "size", "vanished"]
    text = words(ctl, "compare", "flow")
    assert f"2 jobs of another size, such as job {longer}, with 20 steps on 2 ranks" in text
    assert "1 job that vanished" in text and "1 job still running" in text
    assert list(methods(ctl, "--job", longer)) == ["never"]
    assert "no job 99" in ctl.fails(4, "compare", "flow", "--job", 99)


def test_a_few_steps_fewer_are_no_saving(ctl, client):
    runs(client, "qremap", [199] * 3, steps=199)
    runs(client, "sar", [200] * 3, steps=200)
    assert methods(ctl)["sar"]["saving"]["verdict"] in ("equal", "unclear")


def test_another_input_of_the_same_size_is_suspected(ctl, client):
    runs(client, "qremap", [6] * 3, work=0.5)
    runs(client, "sar", [9] * 3, work=0.8)
    assert "took 3 s longer. Check that they had the same input" in words(ctl, "compare", "flow")


def test_weights_and_a_programs_own_rule_have_rows_of_their_own(ctl, client):
    run(client, "qremap", 8, remaps=2)
    run(client, "never", 11)
    run(client, "never", 9, remaps=2)
    run(client, "qremap", remaps=2, weights=True)
    assert list(methods(ctl)) == ["qremap with weights", "qremap", "its own rule", "never"]
    text = words(ctl, "compare", "flow")
    assert "QREMAP_RULE=never, with the program's own rule" in text
    assert "2 with QREMAP_RULE=qremap 2 with QREMAP_RULE=qremap QREMAP_DISABLE_WEIGHTS=1" in text


def test_an_advised_job_that_needs_no_remap_stays_in_its_row(ctl, client):
    run(client, "qremap", remaps=2, weights=True)
    run(client, "qremap")
    assert [(name, row["runs"]) for name, row in methods(ctl).items()] == [
        ("qremap with weights", 2)
    ]


def test_only_its_own_profile_and_setting_tell_whether_a_job_had_weights(ctl, client):
    run(client, "qremap", remaps=2, weights=True)
    run(client, "qremap", remaps=2, setting="plain")
    run(client, "qremap", remaps=2, profile="other")
    run(client, "qremap")
    run(client, "qremap", remaps=2, weights=True)
    run(client, "qremap", setting="plain")
    assert {name: row["runs"] for name, row in methods(ctl).items()} == {
        "qremap with weights": 3,
        "qremap (plain)": 2,
    }
    listed = [job["method"] for job in ctl.json("jobs")["jobs"] if job["profile"] == "flow"]
    assert listed == [job["method"] for job in ctl.json("jobs", "flow")["jobs"]]


def test_each_setting_has_a_row(ctl, client):
    runs(client, "qremap", [7.9, 8.0, 8.1], remaps=2, weights=True)
    for setting, seconds in ("every 5", 12), ("every 50", 9), ("every 500", 10):
        runs(client, "own", [seconds - 0.1, seconds, seconds + 0.1], remaps=2, setting=setting)
    rows = list(methods(ctl).values())[1:]
    assert [row["setting"] for row in rows] == ["every 50", "every 500", "every 5"]
    assert [row["saving"]["seconds"] for row in rows] == pytest.approx([1, 2, 4])
    assert {row["saving"]["verdict"] for row in rows} == {"faster"} and to_run(ctl) == {}
    assert "Against its own rule (every 50), qremap with weights saves 11.1%" in words(
        ctl, "compare", "flow"
    )
    assert "its own rule (every 500)" in ctl("jobs")


def test_a_setting_stays_text(ctl, client):
    setting = "it's <b>$(é) %s"
    runs(client, "qremap", [8] * 3)
    run(client, "own", setting=setting)
    assert setting in ctl("jobs") and "<b>$" not in ctl("report", "flow")
    variables = ctl.json("compare", "flow")["next"][1].removeprefix("2 with ")
    assert shlex.split(variables) == ["QREMAP_RULE=own", f"QREMAP_SETTING={setting}"]


def test_run_times_need_no_loads(ctl, client):
    runs(client, "qremap", [8] * 3, loads=False)
    runs(client, "sar", [10] * 3, loads=False)
    text = words(ctl, "compare", "flow")
    assert "saves 20.0%" in text and "~ marks jobs" in text and "same input" not in text


def test_time_left_out_of_the_reports_counts_as_on_a_stopwatch(ctl, client):
    stopwatch = {}
    for rule, unreported in ("qremap", 0), ("sar", 0.5):
        start = time.monotonic()
        job = run(client, rule, 1e-6, steps=1, work=1e-6, close=False)
        time.sleep(unreported)
        client.call("close", job=job)
        stopwatch[rule] = time.monotonic() - start
    comparison = ctl.json("compare", "flow")
    assert comparison["clock"] == "wall" and "by the clock" in words(ctl, "compare", "flow")
    ours, rival = (row["run_time"] for row in comparison["methods"])
    assert ours <= stopwatch["qremap"] and 0.5 <= rival <= stopwatch["sar"]


def test_jobs_of_the_first_version_are_not_taken_for_todays(make_daemon):
    daemon = make_daemon()
    with closing(sqlite3.connect(daemon.database)) as database:
        database.executescript((TOP / "tests/format-1.sql").read_text())
    ctl = Ctl(daemon.start().folder, "--socket", daemon.socket)
    old = ctl.json("jobs")["jobs"][0]
    profile = old["profile"], "--owner", old["owner"]
    assert old["method"] == "qremap 0.1"
    assert ctl.json("show", *profile)["summary"]["remedy"] == "unknown"
    comparison = ctl.json("compare", *profile)
    assert [item["method"] for item in comparison["to_run"]] == ["qremap"]


def test_a_job_under_way_in_the_users_database(make_folder):
    ctl = Ctl(make_folder(), "--user")
    job = [sys.executable, TOP / "tests/ctl_job.py", "train('flow', close=False)"]
    running = ctl.spawn("run", *job, "call('sync')", "pause()")
    try:
        running.stdout.readline()
        assert "the job under way (20 steps" in words(ctl, "show", "flow")
        assert "1 job still running" in words(ctl, "compare", "flow")
        assert "once it has ended" in ctl("report", "flow")
    finally:
        ctl.finish(running, input="")
    assert "never closed" in words(ctl, "show", "flow")
    assert "1 job that vanished" in words(ctl, "compare", "flow")


def test_compare_needs_a_remap_profile(ctl):
    ctl("create", "grid", "--actions", 2)
    assert "custom profile" in ctl.fails(1, "compare", "grid")
    assert "qremapctl profiles" in ctl.fails(4, "compare", "flow")


def cycles(client, rule="qremap", length=10, growth=0.02, left=0.0, cost=1.0, weights=False):
    """Twenty cycles of a steady drift, whatever the advice. A balanced step takes a second."""
    job = client.call("open", profile="flow", rule=rule, ranks=2)["job"]
    excesses = [left + growth * age for age in range(length)]
    for _ in range(20):
        reports = ({"job": job, "time": 1 + x, "loads": [1 + x, 1 - x]} for x in excesses)
        client.call_many("step", reports)
        if weights:
            client.call("weights", job=job)
        client.call("remapped", job=job, cost=cost)
    client.call("close", job=job)
    return statistics.mean(excesses)


def test_show_leads_with_plain_sentences(ctl, client):
    for _ in range(2):
        excess = cycles(client, left=0.03, cost=2)
    text = words(ctl, "show", "flow")
    assert text.startswith(
        "In the latest 2 jobs (200 steps on 2 ranks, under qremap), the program remapped about "
        "every 10 steps, when the busiest rank had 21.0% more load than the mean. A remap takes "
        "2 s, as long as 1.8 steps. It leaves the busiest rank 3.0% above the mean. "
        f"{(excess + 0.2) / (1.2 + excess):.1%} of the run time is lost: "
    )
    summary = ctl.json("show", "flow")["summary"]
    assert summary["residual_share"] == pytest.approx(0.03 / (1.2 + excess), rel=0.1)
    assert not re.search(ADVISORS_TERMS, text)
    assert max(map(len, ctl("show", "flow").splitlines())) <= 80
    assert words(ctl, "show", "flow", "--details").startswith(" ".join(summary["sentences"]))
    page = ctl("report", "flow")
    assert all(sentence in page for sentence in summary["sentences"])
    assert not re.search(ADVISORS_TERMS, page.split("<body>")[1].split("<details>")[0])


@pytest.mark.parametrize(
    "remedy, program",
    [
        ("nothing", dict(growth=0.001, cost=0.05)),
        ("counts", dict(left=0.5)),
        ("weights", {}),
        ("cheaper remap", dict(weights=True)),
        ("cheaper remap", dict(length=2, growth=0.5, cost=0.5)),
        ("timing", dict(rule="every:1", length=1)),
    ],
)
def test_show_names_what_would_help_most(ctl, client, remedy, program):
    cycles(client, **program)
    summary = ctl.json("show", "flow")["summary"]
    assert summary["remedy"] == remedy and remedy in summary["sentences"][-1][:45]


@pytest.mark.parametrize("seconds, remedy", [(1.1, "no remapping"), (1.5, "weights")])
def test_show_heeds_jobs_without_remaps(ctl, client, seconds, remedy):
    for _ in range(2):
        cycles(client)
        run(client, "never", 200 * seconds, steps=200, work=1)
    summary = ctl.json("show", "flow")["summary"]
    text = " ".join(summary["sentences"])
    assert summary["remedy"] == remedy
    assert ("does not pay" in text) == (": weights" not in text) == (remedy == "no remapping")


def test_show_describes_qremaps_jobs_after_a_comparison(ctl, client):
    cycles(client)
    cycles(client, rule="sar", cost=5)
    summary = ctl.json("show", "flow")["summary"]
    assert (summary["method"], summary["remap_seconds"]) == ("qremap", 1)


def test_show_without_remaps_loads_or_an_end(ctl, client):
    client.call("open", profile="flow")
    assert ctl("show", "flow").startswith("No job of this profile")
    run(client, "never", close=False)
    text = words(ctl, "show", "flow")
    assert "job under way" in text and "never remapped" in text and "QREMAP_RULE unset" in text
    assert "40.0% of the run time is lost to imbalance." in text
    run(client, "qremap", remaps=2, loads=False)
    text = words(ctl, "show", "flow")
    assert (
        "cannot be known" in text and "the latest job (10 steps on 2 ranks, under qremap)" in text
    )
    run(client, "qremap", seconds=0, steps=3, loads=False)
    assert "took no time" in words(ctl, "show", "flow")
    for command in "show", "compare", "report":
        assert not re.search(r"\b(nan|inf)\b", ctl(command, "flow"))
