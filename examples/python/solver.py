"""The four calls in Python. The solver is a stand-in: work piles up on rank 0 until a remap."""

import time

import qremap
from mpi4py import MPI

comm = MPI.COMM_WORLD
cells, remaps = 200, 0
with qremap.open("solver", comm) as advice:
    for _ in range(200):
        cells += 100 if comm.rank == 0 else 0
        time.sleep(cells * 1e-6)  # compute
        comm.Barrier()  # exchange boundaries
        if advice.step(cells):
            cells = 200
            time.sleep(5e-3)  # move data
            advice.remapped()
            remaps += 1
print(f"rank {comm.rank}: {remaps} remaps\n", end="")
