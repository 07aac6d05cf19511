"""Runs Debian's example inputs under lmp and qremap-lammps, shortened. `make soak` names this."""

import re
import shutil

import pytest

from lammps_harness import QREMAP_LAMMPS, launch, needs_lammps, thermo
from library_harness import LAMMPS_EXAMPLES, mpi_environment

pytestmark = needs_lammps

STEPS = 40
SECONDS = 10  # for lmp
TIMED_OUT = 124

INPUTS = sorted(
    str(path.relative_to(LAMMPS_EXAMPLES))
    for path in LAMMPS_EXAMPLES.glob("**/in.*")
    if path.is_file()
)


def shortened(text):
    text = re.sub(r"(?m)^(\s*run\s+)(?!0\s)\S+( +upto)?", rf"\g<1>{STEPS}", text)
    text = re.sub(r"(?m)^(\s*minimize\s+\S+\s+\S+)\s+\S+\s+\S+", rf"\1 {STEPS} {STEPS}", text)
    text = re.sub(r"(?m)^(\s*variable\s+\S+\s+loop)\s+\d+\s*$", r"\1 2", text)
    return re.sub(r"(?m)^(\s*thermo)\s+\S+", r"\1 10", text)


def plain_thermo(text):
    """For inputs that print timings, or averages that a short run does not have."""
    return re.sub(r"(?m)^\s*thermo_style(.*&\s*\n)*.*", "", text)


@pytest.mark.parametrize("name", INPUTS)
def test_example(name, make_folder, daemon):
    source = LAMMPS_EXAMPLES / name
    text = shortened(source.read_text(errors="replace"))
    if re.search(r"thermo_style(.*&\s*\n)*.*cpu", text):
        text = plain_thermo(text)
    env = mpi_environment(daemon.socket, QREMAP_RULE="every:1")
    env["LAMMPS_POTENTIALS"] = str(LAMMPS_EXAMPLES.parent / "potentials")

    def run(program, seconds):
        folder = make_folder() / "example"
        shutil.copytree(source.parent, folder, ignore_dangling_symlinks=True)
        (folder / source.name).write_text(text)
        return launch(program, "-in", source.name, timeout=seconds, env=env, cwd=folder)

    expected = run("lmp", SECONDS)
    if "compatible time" in expected.stdout:
        text = plain_thermo(text)
        expected = run("lmp", SECONDS)
    if expected.returncode == TIMED_OUT:
        pytest.skip("too long under lmp")
    if expected.returncode != 0:
        pytest.skip("fails under lmp")
    done = run(QREMAP_LAMMPS, 10 * SECONDS)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    if re.search(r"(?m)^\s*fix\s+\S+\s+\S+\s+balance\s", text):
        assert "qremap advised" in done.stdout
        assert len(thermo(done.stdout)) == len(thermo(expected.stdout))
    else:
        assert thermo(done.stdout) == thermo(expected.stdout)
