"""The demo's program, on real ranks and on a simulated cluster."""

import shutil
import subprocess

import pytest

from harness import BUILD, TOP
from library_harness import environment, mpi_environment, mpirun, needs_mpi, needs_plain_build, run
from simgrid_harness import compile_for_simgrid, smpirun

pytestmark = needs_mpi

PIC = BUILD / "examples/pic/pic"


def outcome(command, env):
    words = run(command, {**env, "QREMAP_TIMEOUT": "60"}).split()
    return dict(zip(words[::2], words[1::2]))


def test_no_policy_or_rank_count_changes_the_result(daemon, client):
    def pic(ranks, policy):
        return outcome(mpirun(ranks, PIC, policy, 40), mpi_environment(daemon.socket))

    alone = pic(1, "rule:10:1.1:0:0")
    always, timed, advised = pic(2, "rule:1:0:1:2"), pic(3, "timed:10:0:0:0"), pic(3, "qremap")
    assert [job["remaps"] for job in (alone, always, timed)] == ["0", "39", "3"]
    assert int(advised["remaps"]) == client.collect("job.list", "jobs")[0]["remaps"]
    assert {job["checksum"] for job in (always, timed, advised)} == {alone["checksum"]}


@pytest.mark.parametrize("arguments", [["usual"], ["rule:0:1:0:0"], ["qremap", 10, 1000]])
def test_bad_arguments_get_the_usage(arguments):
    command, env = mpirun(1, PIC, *arguments), mpi_environment("")
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode != 0 and "Usage: mpirun pic" in done.stderr


@pytest.mark.skipif(not shutil.which("smpicc"), reason="needs SimGrid")
@needs_plain_build
def test_qremap_beats_the_untuned_rules_on_a_cluster_with_slow_ranks(daemon, tmp_path):
    sources = [*TOP.glob("examples/pic/*.c"), TOP / "tests/pic/counted.c"]
    pic = compile_for_simgrid(BUILD, tmp_path / "pic", sources, "-Wl,--wrap=patch_collide")
    policies = ["rule:10:1.1:0:0", "timed:10:1.1:0:0", "qremap", "qremap"]
    commands = [smpirun(16, pic, policy, 200, 1024, slow_ranks=[4, 5]) for policy in policies]
    jobs = [outcome(command, environment(daemon.socket)) for command in commands]
    usual, timed, first, second = (float(job["lost"]) for job in jobs)
    assert len({job["checksum"] for job in jobs}) == 1
    assert first < usual / 2 and first < timed
    assert second < first and second < 2 / 3 * timed
