"""The demo's program: every policy computes the same, and weights reach its partitioner."""

from harness import BUILD
from library_harness import mpi_environment, mpirun, needs_mpi, run

pytestmark = needs_mpi


def particles(daemon, ranks, policy, **variables):
    """Returns the number of remaps, and the checksum."""
    command = mpirun(ranks, BUILD / "examples/particles", policy, 100, 3000)
    words = run(command, mpi_environment(daemon.socket, QREMAP_TIMEOUT="60", **variables)).split()
    return int(words[3]), words[-1]


def test_remapping_changes_no_particle(daemon, client):
    _, checksum = particles(daemon, 1, "never")
    assert particles(daemon, 2, "always") == (100, checksum)
    assert particles(daemon, 2, "usual") == (10, checksum)
    result = particles(daemon, 3, "qremap")
    assert result == (client.collect("job.list", "jobs")[0]["remaps"], checksum)


def test_weights_lessen_the_imbalance_and_change_no_particle(daemon, client):
    plain, weighted = (
        particles(daemon, 2, policy, QREMAP_RULE="every:10") for policy in ("qremap", "weights")
    )
    assert plain == weighted
    jobs = {job["weighted_remaps"]: job for job in client.collect("job.list", "jobs")}
    assert set(jobs) == {0, 10}
    assert jobs[10]["imbalance_before"] < 0.8 * jobs[0]["imbalance_before"]
