#include "forecast/room.h"

#include <string.h>

#include "forecast/fit.h"

enum { PROMPT_RETRIES = 2, MOST_FAILURES = 30, ROUNDS = 4 };

static const double LEAST_RESERVE = 0.04, MOST_RESERVE = 0.3; /* for coarse objects, and growth */
static const double RESERVE_STEP = 0.04, RESERVE_KEPT = 0.9;
static const double TREND_WEIGHT = 0.25, JUMP_KEPT = 0.95;
static const double LEAST_FREE_SHARE = 0.02; /* of all weight, for the kinds without a limit */
static const double FACTOR_MARGIN = 1.25;
static const double CHEAPEST = 0.7;    /* of the true cost */
static const double MOST_FULLNESS = 4; /* that a factor answers to */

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
        double first, now, growth;
    } most = {0};
    for (const struct rank_room *rank = ranks; rank < ranks + count; rank++) {
        most.first = greater(most.first, rank->first_fullness);
        most.now = greater(most.now, fullness(rank, kinds, 0));
        most.growth = greater(most.growth, fullness(rank, kinds, 1) - fullness(rank, kinds, 0));
    }
    group_max(group, &most, sizeof most);
    room->failures = most.first > 1 ? room->failures + (room->failures < MOST_FAILURES) : 0;
    room->exceeded = room->failures > PROMPT_RETRIES && most.now > 1;
    room->reserve = RESERVE_KEPT * room->reserve + (most.first > 1 ? RESERVE_STEP : 0);
    room->reserve = lesser(greater(room->reserve, most.growth), MOST_RESERVE);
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

/* The share of all weight at which `limits` items of each kind weigh as much as the mean rank. */
static void find_needs(unsigned kinds, const double *means, const double *limits, double *needed)
{
    double all = 0;
    for (unsigned kind = 0; kind < kinds; kind++)
        all += needed[kind] = limits[kind] > 0 ? means[kind] / limits[kind] : 0;
    for (unsigned kind = 0; all > 1 - LEAST_FREE_SHARE && kind < kinds; kind++)
        needed[kind] *= (1 - LEAST_FREE_SHARE) / all;
}

/*
 * No rank gets more than the mean weight. So if `most` items of a kind weigh that much, even at the
 * least factor, no rank gets more of them. A rank should weigh the greater of that and its time,
 * not their sum. So the other kinds get cheaper, and factors make up for it where they prevail.
 */
void room_keep(struct room *room, const struct forecast_group *group,
               const struct forecast_kinds *kinds, struct rank_room *ranks, size_t count,
               const double *usual, double *costs, double *factors)
{
    double usable = 1 - LEAST_RESERVE - room->reserve, means[FORECAST_KINDS];
    double all_ranks = mean_counts(group, ranks, count, NULL, usual, means);
    double weight = dot(costs, means, kinds->count), shortfall = TINY_AMOUNT;
    double limits[FORECAST_KINDS] = {0}; /* 0 where one rank could hold every item */
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        double limit = usable * kinds->most[kind];
        if (limit == 0 || means[kind] <= limit / all_ranks)
            continue;
        limits[kind] = limit;
        shortfall = greater(shortfall, weight / (limit * costs[kind]));
        room->exceeded |= means[kind] > kinds->most[kind];
    }
    double least_factor = lesser(FACTOR_MARGIN * shortfall, 1), base[FORECAST_KINDS];
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        limits[kind] *= least_factor;
        base[kind] = costs[kind] * (isfinite(all_ranks) ? clamp(1 / shortfall, CHEAPEST, 1) : 1);
    }
    for (size_t rank = 0; rank < count; rank++) {
        ranks[rank].time = factors[rank] * dot(costs, ranks[rank].counts, kinds->count);
        factors[rank] = greater(factors[rank], least_factor);
    }
    for (unsigned round = 0; round < (shortfall > 1 ? ROUNDS : 1); round++) {
        weight = dot(costs, means, kinds->count);
        for (size_t rank = 0; round > 0 && rank < count; rank++) {
            /* Several tight limits allow no safe costs. Then at least the rank's own mix fits. */
            double held = dot(costs, ranks[rank].counts, kinds->count);
            double wanted =
                greater(ranks[rank].time,
                        lesser(fullness(&ranks[rank], kinds, 0) / usable, MOST_FULLNESS) * weight);
            if (held > 0)
                factors[rank] = clamp(wanted / held, least_factor, 1 / TINY_AMOUNT);
        }
        double needed[FORECAST_KINDS];
        mean_counts(group, ranks, count, factors, usual, means);
        find_needs(kinds->count, means, limits, needed);
        memcpy(costs, base, kinds->count * sizeof *costs);
        raise_costs(kinds->count, means, needed, costs);
    }
}
