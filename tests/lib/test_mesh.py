"""The adaptive-mesh example, on p4est."""

import pytest

from harness import BUILD
from library_harness import mpi_environment, mpirun, run

MESH = BUILD / "examples/mesh/mesh"

pytestmark = pytest.mark.skipif(not MESH.exists(), reason="needs p4est")


def lines(daemon, ranks, *arguments):
    env = mpi_environment(daemon.socket, QREMAP_TIMEOUT="60")
    return [line.split() for line in run(mpirun(ranks, MESH, *arguments), env).splitlines()]


def test_no_policy_loses_heat(daemon, client):
    results = lines(daemon, 3, "-l", 6, "-n", 100, "always", "never", "1.05", "weights")
    assert [float(words[10]) for words in results] == pytest.approx([1] * 4, abs=1e-8)
    assert [int(words[1]) for words in results[:2]] == [9, 0]
    (job,) = client.collect("job.list", "jobs")
    assert (job["steps"], job["remaps"]) == (100, int(results[3][1]))


def test_qremap_beats_always_and_never_and_keeps_the_same_accounts(daemon, client):
    results = lines(daemon, 4, "-c", "-d", 5, "-l", 7, "-n", 500, "always", "never", "qremap")
    always, never, advised = (float(words[3]) for words in results)
    assert advised < min(always, never)
    (job,) = client.collect("job.list", "jobs")
    assert job["imbalance_time"] + job["remap_time"] == pytest.approx(advised, rel=0.05)
