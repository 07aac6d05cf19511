"""Prints the tables of docs/simulator.md from qremap-sim, or rewrites them in that page."""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import Any

Case = dict[str, Any]

UNTUNED_RULES = ("never", "periodic", "threshold", "menon", "sar")
ADVISED = ("frozen", "cold", "warm", "weights")
POLICIES = (*UNTUNED_RULES, "tuned", *ADVISED)
PARTIAL_REPORTS = {
    "Busy times, no guess at the remap cost": ("--no-guess",),
    "Busy times, but not the job's length or when a remap is possible": ("--basic-calls",),
    "Work units": ("--report", "work"),
    "Step times alone": ("--report", "time"),
}
LOSSES_SHOWN = 8


def play(sim: str, command: str, *arguments: str) -> list[Case]:
    output = subprocess.check_output([sim, command, "--json", *arguments])
    return list(json.loads(output)["cases"])


def ratio(case: Case, policy: str) -> float:
    return float(case["policies"][policy]["ratio"])


def means(cases: list[Case], policies: tuple[str, ...]) -> list[str]:
    return [f"{geometric_mean(ratio(case, policy) for case in cases):.3f}" for policy in policies]


def table(titles: list[str], rows: list[list[str]]) -> str:
    lines = [titles, ["---"] + ["---:"] * (len(titles) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def summary(tuning: list[Case], held_out: list[Case]) -> str:
    cases = tuning + held_out
    sets = {"Tuning models": tuning, "Held-out models": held_out, "All": cases}
    rows = [[title, *means(chosen, POLICIES)] for title, chosen in sets.items()]
    worst = [f"{max(ratio(case, policy) for case in cases):.3f}" for policy in POLICIES]
    return table(["", *POLICIES], [*rows, ["Worst case", *worst]])


def by_model(tuning: list[Case], held_out: list[Case]) -> str:
    models: dict[str, list[Case]] = {}
    for case in tuning + held_out:
        models.setdefault(case["workload"] + (" †" if case in held_out else ""), []).append(case)
    rows = [[name, *means(cases, POLICIES)] for name, cases in models.items()]
    return table(["Model", *POLICIES], rows)


def best_rule(case: Case) -> str:
    return min(UNTUNED_RULES, key=lambda rule: ratio(case, rule))


def losses(cases: list[Case]) -> str:
    def shortfall(case: Case) -> float:
        return ratio(case, "warm") / ratio(case, best_rule(case))

    lost = sorted((case for case in cases if shortfall(case) > 1), key=shortfall, reverse=True)
    behind_tuned = sum(ratio(case, "warm") > ratio(case, "tuned") for case in cases)
    rows = [
        [case["workload"], f"{case['remap_steps']:g}", best_rule(case)]
        + means([case], (best_rule(case), "tuned", "warm"))
        for case in lost[:LOSSES_SHOWN]
    ]
    return (
        f"Of the {len(cases)} cases, a trained profile loses {behind_tuned} to the tuned threshold"
        f" and {len(lost)} to at least one\nuntuned rule. The widest gaps to an untuned rule:\n\n"
    ) + table(["Model", "Remap cost", "Best rule", "Its score", "tuned", "warm"], rows)


def by_report(results: dict[str, list[Case]]) -> str:
    rows = [[title, *means(cases, ADVISED)] for title, cases in results.items()]
    return table(["The application reports", *ADVISED], rows)


def recording(sim: str, folder: Path) -> str:
    files = sorted(map(str, folder.glob("data.*.vom")))
    if not files:
        raise SystemExit(f"{folder} has no files data.*.vom")
    rows = []
    for mapper in ("greedy", "curve"):
        cases = play(sim, "replay", "--mapper", mapper, *files)
        rows.append([mapper, *means(cases, POLICIES)])
    return table(["Mapper", *POLICIES], rows)


def model_tables(sim: str) -> dict[str, str]:
    choices = [("tuning",), ("held-out",), *PARTIAL_REPORTS.values()]
    with ThreadPoolExecutor() as pool:
        tuning, held_out, *partial = pool.map(lambda words: play(sim, "compare", *words), choices)
    return {
        "summary": summary(tuning, held_out),
        "models": by_model(tuning, held_out),
        "losses": losses(tuning + held_out),
        "reports": by_report(
            {"Busy times": tuning + held_out, **dict(zip(PARTIAL_REPORTS, partial))}
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sim", help="the qremap-sim program")
    parser.add_argument("page", nargs="?", type=Path, help="the page to rewrite")
    parser.add_argument("--recording", type=Path, help="the folder of the page's recording")
    arguments = parser.parse_args()

    tables = {}
    if arguments.recording:
        tables["recording"] = recording(arguments.sim, arguments.recording)
    else:
        print("The recording's table is left out: set RECORDING to its folder.", file=sys.stderr)
    tables |= model_tables(arguments.sim)
    if not arguments.page:
        print("Lost time over the best schedule's († held out)\n", *tables.values(), sep="\n")
        return
    page = arguments.page.read_text(encoding="utf-8")
    for name, text in tables.items():
        page = re.sub(f"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", f"\\1\n{text}\n\\2", page)
    arguments.page.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
