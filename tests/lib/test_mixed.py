"""No order of calls and no way to end a job makes ranks hang or disagree."""

import shutil

import pytest

from harness import BUILD, TOP
from library_harness import build_with_mpich, mpi_environment, mpirun, needs_mpi
from library_harness import needs_plain_build, run

pytestmark = needs_mpi

ENDINGS = ["close", "close_local", "after_finalize", "never"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_mixed_calls(daemon, client, ending):
    command = mpirun(3, BUILD / "tests/lib/mixed", ending)
    assert int(run(command, mpi_environment(daemon.socket, QREMAP_TIMEOUT="60"))) > 0
    assert client.call("status")["counters"]["errors"] == 0


@needs_plain_build
@pytest.mark.skipif(not shutil.which("mpicc.mpich"), reason="needs MPICH")
def test_mpich_is_not_called_after_it_has_ended(path, tmp_path):
    """It aborts where Open MPI does not."""
    program = build_with_mpich(tmp_path / "mixed", TOP / "tests/lib/mixed.c")
    run(["mpirun.mpich", "-np", "1", program, "after_finalize"], mpi_environment(path))
