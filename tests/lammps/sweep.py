"""Runs LAMMPS's example inputs, shortened, under qremap-lammps with a remap at every rebuild.

Usage: sweep.py FOLDER [RANKS...]

Each input that lmp finishes is run as it comes, and then with a `fix balance` added, `shift` and
`rcb`, on 2, 4 and 8 ranks. The added threshold is never passed, so lmp itself makes no remap.
FOLDER keeps the outcomes, and a sweep that was stopped goes on from there. Those of qremap-lammps
hold until it or its library changes.
"""

import collections
import hashlib
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from harness import BUILD, Daemon
from lammps_harness import QREMAP_LAMMPS, launch, remaps, thermo
from library_harness import LAMMPS_EXAMPLES, mpi_environment

STEPS = 20
SECONDS = 10  # for lmp
TIMED_OUT = 124

FIXES = {
    "shift": "fix sweep all balance 5 1000 shift {axes} 10 1.05\n",
    "rcb": "comm_style tiled\nfix sweep all balance 5 1000 rcb\n",
}
OWN_FIX = r"(?m)^\s*fix\s+\S+\s+\S+\s+balance\s"
USES_SOCKETS = r"(?m)^\s*(fix\s+\S+\s+\S+\s+(imd|ipi)|kim[\s_]+query|message|mdi|geturl)\b"


def shortened(text):
    text = re.sub(r"(?m)^(\s*run\s+)(?!0\s)\S+( +upto)?", rf"\g<1>{STEPS}", text)
    text = re.sub(r"(?m)^(\s*minimize\s+\S+\s+\S+)\s+\S+\s+\S+", rf"\1 {STEPS} {STEPS}", text)
    text = re.sub(r"(?m)^(\s*variable\s+\S+\s+loop)\s+\d+\s*(#.*)?$", r"\1 2", text)
    return re.sub(r"(?m)^(\s*thermo)\s+\S+", r"\1 10", text)


def plain_thermo(text):
    """For inputs that print timings, or averages that a short run does not have."""
    return re.sub(r"(?m)^\s*thermo_style(.*&\s*\n)*.*", "", text)


def with_fix(text, style):
    """Before the first run in each box, or at the end if that run is in another file."""
    flat = re.search(r"(?m)^\s*dimension\s+2", text)
    fix = FIXES[style].format(axes="xy" if flat else "xyz")
    run = re.compile(r"(?m)^(?=[ \t]*(run|rerun|prd|tad|hyper)\s)")
    if not run.search(text):
        return f"{text}\n{fix}run {STEPS}\n"
    return "".join(run.sub(fix, box, 1) for box in re.split(r"(?m)^(?=\s*clear\b)", text))


class Journal:
    """Remembers each result by a key, across sweeps."""

    def __init__(self, path):
        self.path = path
        path.touch()
        self.results = dict(map(json.loads, path.read_text().splitlines()))

    def recall(self, key, find, *arguments):
        if key not in self.results:
            self.results[key] = find(*arguments)
            with self.path.open("a") as file:
                print(json.dumps([key, self.results[key]]), file=file)
        return self.results[key]


def digest(*contents):
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


class Sweep:
    def __init__(self, folder, socket):
        self.journal = Journal(folder / "outcomes")
        self.env = mpi_environment(socket, QREMAP_RULE="every:1", QREMAP_TIMEOUT="60")
        self.env["LAMMPS_POTENTIALS"] = str(LAMMPS_EXAMPLES.parent / "potentials")
        built = BUILD / ".libs/qremap-lammps", BUILD / "src/lib/.libs/libqremap-mpi.so"
        self.versions = {"lmp": "lmp", QREMAP_LAMMPS: digest(*map(Path.read_bytes, built))}

    def execute(self, program, source, text, ranks):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary) / "example"
            logs = shutil.ignore_patterns("log.*")
            shutil.copytree(source.parent, folder, ignore=logs, ignore_dangling_symlinks=True)
            (folder / source.name).write_text(text)
            seconds = SECONDS * (1 if program == "lmp" and ranks == 2 else 6)
            options = {"ranks": ranks, "timeout": seconds, "env": self.env, "cwd": folder}
            done = launch(program, "-in", source.name, **options)
        return {
            "status": done.returncode,
            "atoms": re.findall(r"(?m)^Loop time .* with (\d+) atoms", done.stdout),
            "thermo": digest("\n".join(thermo(done.stdout)).encode()),
            "remaps": remaps(done.stdout),
            "error": "".join(re.findall(r"ERROR.*|Signal:.*", done.stdout + done.stderr)[:1]),
        }

    def run(self, program, source, text, ranks=2):
        key = f"{self.versions[program]} {source} {digest(text.encode())} {ranks}"
        return self.journal.recall(key, self.execute, program, source, text, ranks)

    def prepare(self, source):
        """The text to run, and lmp's result for it."""
        text = shortened(source.read_text(errors="replace"))
        timed = re.search(r"thermo_style(.*&\s*\n)*.*cpu", text)
        if timed or "compatible time" in self.run("lmp", source, text)["error"]:
            text = plain_thermo(text)
        return text, self.run("lmp", source, text)

    def judge(self, source, style, ranks):
        if re.search(USES_SOCKETS, source.read_text(errors="replace")):
            return "left out, as it uses sockets"
        text, expected = self.prepare(source)
        if expected["status"] != 0:
            return "too slow for lmp" if expected["status"] == TIMED_OUT else "fails under lmp"
        text = with_fix(text, style) if style else text
        compared = "status", "atoms" if re.search(OWN_FIX, text) else "thermo"
        result = self.run(QREMAP_LAMMPS, source, text, ranks)
        if any(result[name] != expected[name] for name in compared):
            expected = self.run("lmp", source, text, ranks)  # rarely needed, so not made before
        if expected["status"] != 0:
            return "fails under lmp with that fix or rank count"
        if all(result[name] == expected[name] for name in compared):
            return "passes with remaps" if result["remaps"] else "passes"
        print("FAILED", source, style, ranks, result, "but under lmp", expected, flush=True)
        return "FAILS"


def main(folder, *rank_counts):
    sources = sorted(path for path in LAMMPS_EXAMPLES.glob("**/in.*") if path.is_file())
    variants = [(style, int(ranks)) for ranks in rank_counts or (2, 4, 8) for style in FIXES]
    Path(folder).mkdir(exist_ok=True)
    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        daemon = Daemon(temporary).start()
        try:
            sweep = Sweep(Path(folder), daemon.socket)
            for style, ranks in [*variants, (None, 2)]:
                tally = collections.Counter(sweep.judge(each, style, ranks) for each in sources)
                print(f"{style or 'as they come'} on {ranks} ranks:", dict(tally), flush=True)
                failures += tally["FAILS"]
        finally:
            daemon.stop()
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
