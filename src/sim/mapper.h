/* The simulated balancers, which give weighted objects to ranks. */
#ifndef QREMAP_SIM_MAPPER_H
#define QREMAP_SIM_MAPPER_H

#include <stddef.h>
#include <stdint.h>

/*
 * Cuts the objects, in their order, into pieces whose weights are in proportion to shares[ranks].
 * An object goes where its middle falls. Rank r gets those from cuts[r] up to cuts[r + 1].
 */
void mapper_cut(const double *weights, size_t count, const double *shares, size_t ranks,
                uint32_t *cuts);

/* Sets owners[count]. Each rank already has unmovable[rank] of work. */
typedef void mapper_fn(const double *weights, size_t count, const double *unmovable, size_t ranks,
                       uint32_t *owners);

mapper_fn mapper_greedy; /* the heaviest first, each to the rank with the least so far */
mapper_fn mapper_curve;  /* in their order, as along a space-filling curve */

#endif
