/* Downsamples a job's steps as they come. */
#include "daemon/state/series.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "daemon/util.h"

static float mean_of(double sum, uint64_t count)
{
    return (float)fmin(sum / (double)count, FLT_MAX);
}

static struct store_point open_point(const struct series *series)
{
    return (struct store_point){mean_of(series->time, series->steps),
                                mean_of(series->imbalance, series->steps), (float)series->remaps};
}

static void halve(struct series *series)
{
    series->count /= 2;
    series->halvings++;
    for (size_t i = 0; i < series->count; i++) {
        struct store_point a = series->points[2 * i], b = series->points[2 * i + 1];
        series->points[i] = (struct store_point){
            a.time / 2 + b.time / 2, a.imbalance / 2 + b.imbalance / 2, a.remaps + b.remaps};
    }
}

static void close_point(struct series *series)
{
    size_t count = series->count;
    if (series->halvings == 0 && (count & (count - 1)) == 0) /* the array doubles */
        series->points =
            must(reallocarray(series->points, count ? 2 * count : 1, sizeof *series->points));
    series->points[series->count++] = open_point(series);
    series->steps = 0;
    series->time = series->imbalance = series->remaps = 0;
    if (series->count == STORE_SERIES_POINTS)
        halve(series);
}

/* A full point stays open until the next step, for a remap that follows its last one. */
void series_add_steps(struct series *series, uint64_t steps, double time, double imbalance)
{
    for (uint64_t left = steps; left > 0;) {
        if (series->steps >> series->halvings)
            close_point(series);
        uint64_t room = (UINT64_C(1) << series->halvings) - series->steps;
        uint64_t taken = left < room ? left : room;
        double share = (double)taken / (double)steps;
        series->steps += taken;
        series->time += share * time;
        series->imbalance += share * fmax(imbalance, 0);
        left -= taken;
    }
}

void series_add_remap(struct series *series)
{
    series->remaps++;
}

void series_copy(const struct series *series, struct store_job *job)
{
    job->stride = UINT64_C(1) << series->halvings;
    job->point_count = series->count;
    if (series->count)
        memcpy(job->points, series->points, series->count * sizeof *job->points);
    if (series->steps)
        job->points[job->point_count++] = open_point(series);
}

void series_free(struct series *series)
{
    free(series->points);
}
