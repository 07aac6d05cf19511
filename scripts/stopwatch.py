"""Usage: stopwatch.py RULE COMMAND...

Times a program under a rival rule and under qremap, and checks that `qremapctl compare` reports
the difference that the stopwatch shows. qremapctl is the one on PATH.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

RUNS = 3
# The stopwatch also sees MPI start up, which varies from run to run.
TOLERANCE = 0.15


def timed(qremapctl: list[str], command: list[str], **variables: str) -> float:
    env = {**os.environ, "QREMAP_PROFILE": "timed", **variables}
    start = time.monotonic()
    subprocess.run([*qremapctl, "run", "--", *command], env=env, check=True, stdout=subprocess.PIPE)
    return time.monotonic() - start


def main(rule: str, *words: str) -> None:
    command = list(words)
    with tempfile.TemporaryDirectory() as folder:
        qremapctl = ["qremapctl", "--database", f"{folder}/timed.db"]
        stopwatch = statistics.mean(
            timed(qremapctl, command, QREMAP_RULE=rule) - timed(qremapctl, command)
            for _ in range(RUNS)
        )
        subprocess.run([*qremapctl, "compare", "timed"], check=True)
        comparison = json.loads(subprocess.check_output([*qremapctl, "compare", "timed", "--json"]))
    ours, rival = comparison["methods"]
    saved, verdict = rival["saving"]["seconds"], rival["saving"]["verdict"]
    print(f"Saved against {rule}: {stopwatch:.3f} s by stopwatch, {saved:.3f} s by compare")
    if (ours["runs"], rival["runs"], rival["rule"], verdict) != (RUNS, RUNS, rule, "faster"):
        sys.exit(f"compare does not show qremap as faster over {RUNS} runs each")
    if abs(saved - stopwatch) > TOLERANCE * stopwatch:
        sys.exit("compare and the stopwatch disagree")


if __name__ == "__main__":
    main(*sys.argv[1:])
