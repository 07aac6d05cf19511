/* Keeps each rank's counts within what it has room for. */
#ifndef QREMAP_FORECAST_ROOM_H
#define QREMAP_FORECAST_ROOM_H

#include <stdbool.h>

#include "forecast/group.h"
#include "forecast/kinds.h"

/* Start both at zero. */
struct rank_room {
    double counts[FORECAST_KINDS]; /* of the latest step, as they were given */
    double trend[FORECAST_KINDS];  /* in a step */
    double jump[FORECAST_KINDS];   /* the greatest of late */
    double steps;                  /* in this cycle */
    double first_fullness;         /* in this cycle, with a step's growth */
    double time;                   /* what it would weigh without limits */
};

struct room {
    double reserve;    /* beyond the least */
    unsigned failures; /* cycles in a row that began with a crowded rank */
    bool exceeded;     /* a rank is above its limit, and remaps do not help */
};

bool room_is_limited(const struct forecast_kinds *kinds);

void room_observe(struct rank_room *rank, const struct forecast_kinds *kinds, const double *counts,
                  double steps);

/* Whether to remap for this rank's sake. Ever more rarely, while remaps do not help. */
bool room_is_crowded(const struct room *room, const struct rank_room *rank,
                     const struct forecast_kinds *kinds, double steps_ahead);

/* Collective. Learns from how this cycle went. */
void room_review(struct room *room, const struct forecast_group *group,
                 const struct forecast_kinds *kinds, const struct rank_room *ranks, size_t count);

/*
 * Collective. Raises costs and factors until an even partition keeps the limits. `usual` is the
 * mean rank's counts, for a job without steps.
 */
void room_keep(struct room *room, const struct forecast_group *group,
               const struct forecast_kinds *kinds, struct rank_room *ranks, size_t count,
               const double *usual, double *costs, double *factors);

#endif
