"""Draws each policy's run time on each cluster."""

import statistics
from pathlib import Path

import matplotlib.pyplot as plt

from jobs import Outcome

COLOURS = ["#bbbbbb", "#888888", "#e69f00", "#56b4e9", "#0072b2"]


def draw(results: dict[str, dict[str, list[Outcome]]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "qremap", "font.size": 9})
    figure, rows = plt.subplots(1, len(results), figsize=(9, 2.3), sharey=True, squeeze=False)
    for panel, (title, outcomes) in zip(rows[0], results.items()):
        for (policy, jobs), colour in zip(outcomes.items(), COLOURS):
            times = [1000 * job.seconds for job in jobs]
            busy = statistics.median(1000 * (job.seconds - job.lost) for job in jobs)
            panel.barh(policy, statistics.median(times), color=colour)
            panel.barh(policy, busy, color="white", alpha=0.6)
            panel.plot([min(times), max(times)], [policy, policy], "k|-", linewidth=0.8)
        panel.set_title(title)
        panel.spines[["top", "right"]].set_visible(False)
    rows[0][0].invert_yaxis()
    figure.supxlabel("Run time in ms: computing (pale), lost (full), and the range", fontsize=9)
    figure.tight_layout()
    figure.savefig(path, metadata={"Date": None, "Creator": None})
