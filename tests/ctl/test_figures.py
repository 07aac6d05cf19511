"""No command prints a figure that cannot be true, whatever was reported or stored."""

import random
import re
import sqlite3
import tarfile
from contextlib import closing

import pytest

from ctl_harness import Ctl
from harness import TOP

ROUNDING = 1 + 1e-8


def within(value, limit):
    return value is None or 0 <= value <= limit * ROUNDING


def check_json(report):
    for job in report["jobs"]:
        ranks = job["ranks"] or float("inf")
        assert within(job["imbalance_before"], ranks - 1)
        assert within(job["imbalance_after"], ranks - 1)
        assert within(job["imbalance_time"], job["step_time"] * (1 - 1 / ranks))
        assert within(job["residual_time"], job["imbalance_time"] or 0)
        assert within(job["unexplained_time"], job["step_time"] - (job["imbalance_time"] or 0))
        assert within(job["lost_share"], 1) and within(job["wall_time"], float("inf"))
    summary = report["summary"]
    lost = (summary["imbalance_share"] or 0) + (summary["remap_share"] or 0)
    assert within(lost + (summary["unexplained_share"] or 0), 1) and within(summary["gain"], 1)
    assert within(summary["residual_share"], lost) and within(summary["noise_share"], lost)
    for row in report["comparison"]["methods"]:
        assert within(row["lost_share"], 1)
        assert not row["saving"] or (row["saving"]["share"] or 0) <= 1
    series = report["job"]["series"]
    assert not series or all(map(within, series["imbalance"], series["time"]))


def check_text(text, ranks):
    text = " ".join(text.split())
    assert not re.search(r"\b(nan|inf|null)\b|(had|takes|took|lost:|and) -\d", text)
    for share in re.findall(r"([-+.e\d]+)% (?:more load than|above) the mean", text):
        assert within(float(share) / 100, ranks - 1 + 1e-3)
    for share in re.findall(
        r"([-+.e\d]+)% (?:of the run time|is lost|to imbalance|to remapping)", text
    ):
        assert within(float(share), 100)
    for rank in re.findall(r"rank (\d+) (?:took )?\d+%", text):
        assert int(rank) < ranks


def check(ctl, profile, ranks, *options):
    report = ctl.json("report", profile, *options)
    check_json(report)
    check_text(" ".join(report["summary"]["sentences"] + report["comparison"]["findings"]), ranks)
    check_text(ctl("report", profile, *options), ranks)


def amount(rng):
    """Mostly near 1, but also nothing, tiny or huge."""
    return rng.choice([rng.uniform(0.5, 1.5)] * 6 + [0, 10 ** rng.uniform(-9, 9)])


def play_wild_job(client, rng, profile, ranks, form):
    options = {"rule": rng.choice(["qremap", "qremap", "never", "every:3"]), "ranks": ranks}
    options |= {"counts": {"kinds": ["a", "b"]}, "work": {"unit": "work"}}.get(form, {})
    job = client.call("open", profile=profile, **options)["job"]
    for _ in range(30):
        loads = [amount(rng) for _ in range(ranks)]
        report = {"loads": loads} if form != "none" else {}
        if form == "reduced":  # which nothing checks against the ranks
            report = {"max": max(loads), "mean": max(loads) * rng.random()}
        if form == "counts":
            report["counts"] = [[amount(rng), amount(rng)] for _ in loads]
        client.call("step", job=job, time=rng.choice([max(loads), amount(rng)]), **report)
        if rng.random() < 0.2:
            if "loads" in report and rng.random() < 0.5:
                client.call("weights", job=job)
            client.call("remapped", job=job, cost=amount(rng))
    if rng.random() < 0.9:
        client.call("close", job=job)


@pytest.mark.parametrize("form", ["seconds", "counts", "work", "reduced", "none"])
def test_whatever_programs_report(daemon, client, form):
    ctl, rng = Ctl(daemon.folder, "--socket", daemon.socket), random.Random(form)
    for number in range(12):
        ranks = rng.choice([1, 2, 4, 16])
        for _ in range(rng.randint(1, 5)):
            play_wild_job(client, rng, f"p{number}", ranks, form)
        check(ctl, f"p{number}", ranks)
    check_text(ctl("jobs", "--limit", 0) + ctl("metrics"), 16)


def rewrite_jobs(daemon, changes):
    """Sets columns of stored jobs, by their numbers, and returns a qremapctl."""
    daemon.stop()
    with closing(sqlite3.connect(daemon.database)) as database, database:
        for job, columns in changes.items():
            for column, value in columns.items():
                database.execute(f"UPDATE jobs SET {column} = ? WHERE id = ?", (value, job))
    return Ctl(daemon.start().folder, "--socket", daemon.socket)


def test_whatever_earlier_versions_stored(daemon, client):
    rng = random.Random(1)
    for number in range(40):
        for _ in range(2):
            play_wild_job(client, rng, f"p{number}", 4, "seconds")
    columns = "imbalance_time residual_time imbalance_before imbalance_after ended".split()
    changes = {
        job: {column: 10 * amount(rng) for column in rng.sample(columns, 2)} for job in range(1, 81)
    }
    ctl = rewrite_jobs(daemon, changes)
    for number in range(40):
        check(ctl, f"p{number}", 4)


@pytest.mark.parametrize("column", ["steps", "remaps", "ranks", "step_time", "remap_time"])
def test_a_negative_count_or_time_ends_no_command(daemon, client, column):
    client.train("flow", steps=20)
    ctl = rewrite_jobs(daemon, {1: {column: -1}})
    for command in "show", "compare", "report", "jobs":
        check_text(ctl(command, "flow"), 4)


@pytest.mark.parametrize("format", [1, 2])
def test_the_jobs_of_released_versions(make_daemon, format):
    daemon = make_daemon()
    with tarfile.open(TOP / f"tests/format-{format}/files.tar.gz") as archive:
        daemon.database.write_bytes(archive.extractfile("./qremap.db").read())
    ctl = Ctl(daemon.start().folder, "--socket", daemon.socket)
    jobs = ctl.json("jobs")["jobs"]
    assert jobs and all(job["lost_share"] is not None for job in jobs)
    for job in jobs:
        check(ctl, job["profile"], job["ranks"] or float("inf"), "--owner", job["owner"])


def test_an_impossible_figure_is_unknown_and_the_others_stay(daemon, client):
    for profile in "ratio", "time":
        job = client.call("open", profile=profile, rule="never")["job"]
        for _ in range(4):
            client.call("step", job=job, time=2, loads=[2, 1, 1, 0])
            client.call("remapped", job=job, cost=0.5)
        client.call("close", job=job)
    ctl = rewrite_jobs(daemon, {1: {"imbalance_before": 389.69}, 2: {"imbalance_time": 7}})

    summary = ctl.json("show", "ratio")["summary"]
    assert (summary["imbalance_before"], summary["imbalance_after"]) == (None, 1)
    assert "more load" not in ctl("show", "ratio") and "60.0% of the run" in ctl("show", "ratio")

    summary = ctl.json("show", "time")["summary"]
    assert (summary["imbalance_share"], summary["remedy"]) == (None, "unknown")
    assert "The lost time is unknown" in ctl("show", "time")
    assert re.search(r" 10 s +- +2 s +- +its own rule", ctl("jobs", "time"))
