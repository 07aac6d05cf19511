"""The demo's program: every policy computes the same result."""

from harness import BUILD
from library_harness import mpi_environment, mpirun, needs_mpi, run

pytestmark = needs_mpi


def particles(daemon, ranks, policy):
    """Returns the number of remaps, and the checksum."""
    command = mpirun(ranks, BUILD / "examples/particles", policy, 100, 3000)
    words = run(command, mpi_environment(daemon.socket, QREMAP_TIMEOUT="60")).split()
    return int(words[3]), words[-1]


def test_remapping_changes_no_particle(daemon, client):
    _, checksum = particles(daemon, 1, "never")
    assert particles(daemon, 2, "always") == (100, checksum)
    assert particles(daemon, 2, "usual") == (10, checksum)
    result = particles(daemon, 3, "qremap")
    assert result == (client.collect("job.list", "jobs")[0]["remaps"], checksum)


def test_weights_change_no_particle(daemon, client):
    remaps, checksum = particles(daemon, 3, "weights")
    assert checksum == particles(daemon, 1, "never")[1]
    assert client.collect("job.list", "jobs")[0]["weighted_remaps"] == remaps > 0
