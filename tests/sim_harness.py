"""Runs qremap-sim, and a small trace that many tests write in their own ways."""

import json
import os
import subprocess
from pathlib import Path

SIM = Path(os.environ["QREMAP_BUILD"]) / "qremap-sim"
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


def refusal(*arguments, **options):
    result = sim("replay", *arguments, **options)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


def compress(data):
    return subprocess.run(
        ["brotli", "-c", "-q", "5"], input=data, capture_output=True, check=True
    ).stdout
