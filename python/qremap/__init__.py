"""Advice on when to rebalance a parallel program, from libqremap and libqremap-mpi.

    with qremap.open("solver", MPI.COMM_WORLD) as advice:
        for _ in range(steps):
            advance()
            if advice.step(my_particles):
                rebalance()
                advice.remapped()

If the daemon is absent, killed or hung, the libraries advise by themselves.
"""

from ._c import version
from ._job import Job, MpiJob, Source, open
from ._learner import Learner, LearnerError

__all__ = ["Job", "Learner", "LearnerError", "MpiJob", "Source", "open"]
__version__ = version()
