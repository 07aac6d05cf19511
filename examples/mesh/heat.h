/* Heat that spreads from a moving ring, on a p4est mesh that is refined along the ring. */
#ifndef MESH_HEAT_H
#define MESH_HEAT_H

#include <mpi.h>

struct heat;

/* The mesh starts evenly partitioned. `seed` picks the ring's path. */
struct heat *heat_create(MPI_Comm comm, int finest_level, int seed);
void heat_destroy(struct heat *heat);

int heat_cells(const struct heat *heat);

/* A step is an exchange with the neighbouring ranks, and then computing without them. */
void heat_exchange(struct heat *heat);
void heat_advance(struct heat *heat, double time_step);

/* Refines and coarsens the mesh for where the ring is after `step` steps. No cell changes rank. */
void heat_regrid(struct heat *heat, int step);

/* Evens out the ranks' cells, where each of this rank's counts as `weight`. */
void heat_partition(struct heat *heat, double weight);

/* Finds the neighbouring ranks' cells again, after a regrid or a partition. */
void heat_connect(struct heat *heat);

/* The heat on the mesh over that which the ring gave off: 1, unless cells were lost. Collective. */
double heat_conserved(const struct heat *heat);

#endif
