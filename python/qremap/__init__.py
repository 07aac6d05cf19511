"""Advice on when to remap a parallel program, and with what weights, from libqremap.

    with qremap.open("solver", MPI.COMM_WORLD, kinds=["cells", "particles"]) as advice:
        for _ in range(steps):
            busy_seconds = advance()
            if advice.end_step(busy_seconds, [len(cells), len(particles)]):
                remap(*advice.item_weights())
                advice.remapped()

If the daemon is absent, killed or hung, the libraries advise by themselves.
"""

from ._c import version
from ._job import Job, MpiJob, Source, Weights, open
from ._learner import Learner, LearnerError

__all__ = ["Job", "Learner", "LearnerError", "MpiJob", "Source", "Weights", "open"]
__version__ = version()
