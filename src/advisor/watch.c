/* Follows the loss through one cycle and says which state it is in. */
#include "advisor/watch.h"

#include "advisor/numbers.h"
#include "advisor/state.h"

static const double MOST_COUNTED = 1.72;    /* scales above the floor */
static const double SMOOTHING = 0.33;       /* the window, as a share of the cycle so far */
static const double ONE_STEP_EXCESS = -0.5; /* a single step shows nothing lasting */

/* Spikes, output steps and wild readings say nothing of the mapping, so averages cut them off. */
static double counted_loss(const struct watch *watch, double loss, const struct rate *rate)
{
    if (!rate)
        return loss;
    double most = rate->floor + MOST_COUNTED * rate->scale;
    return fmin(loss, watch->streak >= WATCH_LASTING_STREAK ? fmax(most, watch->latest) : most);
}

void watch_step(struct watch *watch, double loss, const struct rate *rate)
{
    struct cycle *cycle = &watch->cycle;
    double counted = counted_loss(watch, loss, rate);
    cycle->loss += counted;
    watch->latest = loss;
    if (++cycle->steps == 1) {
        cycle->fresh = watch->smooth = counted;
        watch->least = loss;
        return;
    }
    watch->smooth += (counted - watch->smooth) / (1 + SMOOTHING * cycle->steps);
    watch->least = fmin(watch->least, loss);
    if (cycle->steps == 2)
        cycle->fresh = watch->least;
}

void watch_forgive_start(struct watch *watch, double loss)
{
    if (watch->cycle.steps == 1)
        watch->cycle.loss = watch->smooth = fmin(watch->latest, loss);
}

uint64_t watch_classify(struct watch *watch, const struct rate *rate)
{
    double lasting = rate_excess(rate, watch->smooth), latest = rate_excess(rate, watch->latest);
    watch->streak = latest > 0 ? watch->streak + 1 : 0;
    if (watch->cycle.steps == 1)
        lasting = fmin(lasting, ONE_STEP_EXCESS);
    return advisor_state_of(lasting, latest, watch->streak);
}
