#include "forecast/room.h"

#include "forecast/fit.h"

enum { PROMPT_RETRIES = 2, MOST_FAILURES = 30 };

static const double LEAST_RESERVE = 0.04, MOST_RESERVE = 0.3; /* for coarse objects, and growth */
static const double RESERVE_STEP = 0.04, RESERVE_KEPT = 0.9;
static const double TREND_WEIGHT = 0.25, JUMP_KEPT = 0.95;
static const double LEAST_FREE_SHARE = 0.02; /* of all weight, for the kinds without a limit */
static const double FACTOR_MARGIN = 1.25;

bool room_is_limited(const struct forecast_kinds *kinds)
{
    return dot(kinds->most, kinds->most, kinds->count) > 0;
}

/* The greatest share of a limit that the rank may hold after so many steps. */
static double fullness(const struct rank_room *rank, const struct forecast_kinds *kinds,
                       double steps)
{
    double greatest = 0;
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        double growth = steps > 0 ? steps * greater(rank->trend[kind], 0) + rank->jump[kind] : 0;
        if (kinds->most[kind] > 0)
            greatest = greater(greatest, (rank->counts[kind] + growth) / kinds->most[kind]);
    }
    return greatest;
}

void room_observe(struct rank_room *rank, const struct forecast_kinds *kinds, const double *counts,
                  double steps)
{
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        /* The tiny part keeps what decays from underflowing. */
        double rise = counts[kind] - rank->counts[kind] + TINY_AMOUNT;
        if (rank->steps > 0) {
            rank->trend[kind] += TREND_WEIGHT * (rise / steps - rank->trend[kind]);
            rank->jump[kind] = greater(rise, JUMP_KEPT * rank->jump[kind] + TINY_AMOUNT);
        }
        rank->counts[kind] = counts[kind];
    }
    if (rank->steps == 0)
        rank->first_fullness = fullness(rank, kinds, 1);
    rank->steps += steps;
}

bool room_is_crowded(const struct room *room, const struct rank_room *rank,
                     const struct forecast_kinds *kinds, double steps_ahead)
{
    double patience = ldexp(1, (int)room->failures - PROMPT_RETRIES);
    return rank->steps >= patience && fullness(rank, kinds, steps_ahead) > 1;
}

void room_review(struct room *room, const struct forecast_group *group,
                 const struct forecast_kinds *kinds, const struct rank_room *ranks, size_t count)
{
    struct {
        double first, now, soon;
    } most = {0};
    for (const struct rank_room *rank = ranks; rank < ranks + count; rank++) {
        most.first = greater(most.first, rank->first_fullness);
        most.now = greater(most.now, fullness(rank, kinds, 0));
        most.soon = greater(most.soon, fullness(rank, kinds, 2));
    }
    group_max(group, &most, sizeof most);
    room->failures = most.first > 1 ? room->failures + (room->failures < MOST_FAILURES) : 0;
    room->exceeded = room->failures >= PROMPT_RETRIES && most.now > 1;
    room->reserve =
        lesser(RESERVE_KEPT * room->reserve + (most.soon > 1 ? RESERVE_STEP : 0), MOST_RESERVE);
}

/* Gives each kind at least its needed share of all weight. The others keep their proportions. */
static void raise_costs(unsigned kinds, const double *counts, const double *needed, double *costs)
{
    double total = dot(costs, counts, kinds);
    for (unsigned pass = 0; pass < kinds; pass++) {
        double free_weight = 0, free_share = 1;
        for (unsigned kind = 0; kind < kinds; kind++)
            if (costs[kind] * counts[kind] < needed[kind] * total)
                free_share -= needed[kind];
            else
                free_weight += costs[kind] * counts[kind];
        total = greater(total, free_weight / greater(free_share, LEAST_FREE_SHARE));
    }
    for (unsigned kind = 0; kind < kinds; kind++)
        if (counts[kind] > 0)
            costs[kind] = greater(costs[kind], needed[kind] * total / counts[kind]);
}

/* The mean rank's counts, each multiplied by its factor if there are any. Returns the ranks. */
static double mean_counts(const struct forecast_group *group, const struct rank_room *ranks,
                          size_t count, const double *factors, const double *usual, double *means)
{
    struct {
        double counts[FORECAST_KINDS], all, ranks;
    } sums = {.ranks = (double)count};
    for (size_t rank = 0; rank < count; rank++)
        for (unsigned kind = 0; kind < FORECAST_KINDS; kind++) {
            sums.counts[kind] += (factors ? factors[rank] : 1) * ranks[rank].counts[kind];
            sums.all += ranks[rank].counts[kind];
        }
    group_sum(group, &sums, sizeof sums);
    for (unsigned kind = 0; kind < FORECAST_KINDS; kind++)
        means[kind] = sums.all > 0 ? sums.counts[kind] / sums.ranks : usual[kind];
    return sums.all > 0 ? sums.ranks : INFINITY;
}

/*
 * No rank gets more than the mean weight. So if `most` items of a kind weigh that much, even at the
 * least factor, no rank gets more of them.
 */
void room_keep(struct room *room, const struct forecast_group *group,
               const struct forecast_kinds *kinds, const struct rank_room *ranks, size_t count,
               const double *usual, double *costs, double *factors)
{
    double usable = 1 - LEAST_RESERVE - room->reserve, means[FORECAST_KINDS];
    double all_ranks = mean_counts(group, ranks, count, NULL, usual, means);
    double weight = dot(costs, means, kinds->count), least_factor = TINY_AMOUNT;
    double limits[FORECAST_KINDS] = {0}; /* 0 where one rank could hold every item */
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        double limit = usable * kinds->most[kind];
        if (limit == 0 || means[kind] <= limit / all_ranks)
            continue;
        limits[kind] = limit;
        least_factor = clamp(FACTOR_MARGIN * weight / (limit * costs[kind]), least_factor, 1);
        room->exceeded |= means[kind] > kinds->most[kind];
    }
    for (size_t rank = 0; rank < count; rank++)
        factors[rank] = greater(factors[rank], least_factor);

    mean_counts(group, ranks, count, factors, usual, means);
    double needed[FORECAST_KINDS] = {0}, all_needed = 0;
    for (unsigned kind = 0; kind < kinds->count; kind++)
        if (limits[kind] > 0)
            all_needed += needed[kind] = means[kind] / (least_factor * limits[kind]);
    for (unsigned kind = 0; all_needed > 1 - LEAST_FREE_SHARE && kind < kinds->count; kind++)
        needed[kind] *= (1 - LEAST_FREE_SHARE) / all_needed;
    raise_costs(kinds->count, means, needed, costs);

    /* Several tight limits allow no such costs. Then at least each rank's own mix must fit. */
    weight = dot(costs, means, kinds->count);
    for (size_t rank = 0; rank < count; rank++) {
        double held = dot(costs, ranks[rank].counts, kinds->count);
        double share =
            fullness(&ranks[rank], kinds, 0) / greater(usable, all_needed / kinds->count);
        if (held > 0)
            factors[rank] = clamp(share * weight / held, factors[rank], 1 / TINY_AMOUNT);
    }
}
