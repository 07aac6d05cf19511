"""Runs LAMMPS with and without qremap, and reads its output."""

import re
import shutil
import subprocess

import pytest

from harness import BUILD, PATIENCE
from library_harness import LAMMPS_EXAMPLES, mpirun

QREMAP_LAMMPS = BUILD / "qremap-lammps"
COUNTED_LAMMPS = BUILD / "tests/lammps/counted"
PLUGIN = BUILD / "src/lammps/.libs/qremapplugin.so"

needs_lammps = pytest.mark.skipif(
    not (QREMAP_LAMMPS.exists() and shutil.which("lmp") and LAMMPS_EXAMPLES.exists()),
    reason="needs LAMMPS and its examples",
)


def launch(program, *options, ranks=2, timeout=5 * PATIENCE, **popen):
    """Ends mpirun with SIGTERM if time runs out, since only then does it end its ranks."""
    command = ["timeout", str(timeout), *mpirun(ranks, program, *options)]
    popen.setdefault("input", "")
    popen["env"] = {"OMPI_MCA_odls_base_sigkill_timeout": "0", **popen["env"]}  # after an error
    return subprocess.run(command, capture_output=True, text=True, errors="replace", **popen)


def thermo(output):
    """The lines of every thermo table, in both of LAMMPS's layouts."""
    tables = re.findall(r"(?ms)^Per MPI rank memory[^\n]*\n(.*?)^Loop time", output)
    return [re.sub(r"CPU = +\S+", "", line) for table in tables for line in table.splitlines()]


def remaps(output: str) -> int:
    return sum(map(int, re.findall(r"(?m)^qremap (?:advised|recorded) (\d+) remaps", output)))
