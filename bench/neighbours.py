"""The time that the library's calls add to a balanced, noisy code on simulated ranks.

usage: neighbours.py [RANKS...]
"""

import sys
import tempfile
from pathlib import Path

from cluster_harness import build_cluster, play
from harness import Daemon

CASES = [  # how the ranks wait, the seconds of a step, and their noise
    ("grid", 0.001, 0.05),
    ("grid", 0.02, 0.03),
    ("grid", 0.1, 0.05),
    ("ring", 0.001, 0.05),
    ("lockstep", 0.001, 0.05),
]


def measure(program: Path, ranks: int, coupling: str, seconds: float, noise: float) -> None:
    """With a new profile, whose trials are the most."""
    steps = 200 if ranks < 1024 else 60  # which SimGrid takes a minute for
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(folder).start()
        try:
            outcome = play(program, daemon.socket, ranks, coupling, steps, seconds, noise)
        finally:
            daemon.stop()
    case = f"{ranks:5} {coupling:>8} {1e3 * seconds:5g} ms {noise:5.0%}"
    print(f"{case} {outcome['added']:6.2%} {outcome['remaps']:6}", flush=True)


def main() -> None:
    print("ranks coupling     step noise  added remaps")
    with tempfile.TemporaryDirectory() as folder:
        program = build_cluster(Path(folder))
        for ranks in map(int, sys.argv[1:] or (64, 256, 1024)):
            for case in CASES:
                measure(program, ranks, *case)


if __name__ == "__main__":
    main()
