"""The calls in Python. The solver is a stand-in: particles pile up on rank 0 until a remap."""

import time

import qremap
from mpi4py import MPI

comm = MPI.COMM_WORLD
cells, particles, remaps = 100, 100, 0
with qremap.open("solver", comm, kinds=["cells", "particles"]) as advice:
    for _ in range(200):
        particles += 100 if comm.rank == 0 else 0
        time.sleep((4 * cells + particles) * 1e-6)  # compute
        busy = advice.elapsed()
        comm.Barrier()  # exchange boundaries
        if advice.end_step(busy, [cells, particles]):
            cell_weight, particle_weight = advice.item_weights()  # for the partitioner
            particles = 100
            time.sleep(5e-3)  # move data
            advice.remapped()
            remaps += 1
print(f"rank {comm.rank}: {remaps} remaps\n", end="")
