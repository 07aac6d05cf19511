/* A job's steps in a bounded number of points. When they run out, each two become one. */
#ifndef QREMAP_DAEMON_SERIES_H
#define QREMAP_DAEMON_SERIES_H

#include "store/store.h"

/* All zero is an empty series. */
struct series {
    /* Sums over the point being filled */
    uint64_t steps;
    double time;
    double imbalance;
    double remaps;

    unsigned halvings; /* a point has 2^halvings steps */
    size_t count;      /* of full points */
    struct store_point *points;
};

/* The two sums are spread evenly over the steps. */
void series_add_steps(struct series *series, uint64_t steps, double time, double imbalance);
void series_add_remap(struct series *series);

/* Gives the job its stride and points. */
void series_copy(const struct series *series, struct store_job *job);

void series_free(struct series *series);

#endif
