/* The learner's parameters: their defaults, and which ones the theory allows. */
#include "qlearn/qlearn.h"

#include <math.h>

#define DEFAULT_BOUND 1000
#define DEFAULT_GROWTH 10

/*
 * The step c / (k + c - 1) starts at 1 and forgets Q^f like k^(-c (1 - discount)). Condition (A5)
 * needs that exponent above 1/2; a larger one adds noise.
 */
#define FORGETTING_EXPONENT 1.5

/* Above this discount the horizon is set by absorption, if at all, and is unknown. */
#define MAX_HORIZON_DISCOUNT 0.999

static struct qlearn_step_size default_step_size(double discount)
{
    if (discount > MAX_HORIZON_DISCOUNT) /* a power below 1 meets (A5) at any horizon */
        return (struct qlearn_step_size){.scale = 10, .offset = 12, .power = 0.9};
    double scale = round(FORGETTING_EXPONENT / (1 - discount));
    return (struct qlearn_step_size){.scale = scale, .offset = scale - 1, .power = 1};
}

struct qlearn_params qlearn_default_params(uint32_t actions, double discount)
{
    return (struct qlearn_params){
        .actions = actions,
        .discount = discount,
        .step_size = default_step_size(discount),
        .bound = {.initial = DEFAULT_BOUND, .growth = DEFAULT_GROWTH},
    };
}

static bool is_above(double value, double limit)
{
    return isfinite(value) && value > limit;
}

static struct qlearn_fault check_step_size(const struct qlearn_step_size *step)
{
    if (!is_above(step->scale, 0))
        return (struct qlearn_fault){"step_size.scale", "must be above 0"};
    if (!is_above(step->offset, -1))
        return (struct qlearn_fault){"step_size.offset",
                                     "must be above -1, so that k + offset is positive"};
    if (step->power == 0 && step->scale > 1)
        return (struct qlearn_fault){"step_size.scale",
                                     "must be at most 1 for a constant step, or it overshoots"};
    if (step->power > 1)
        return (struct qlearn_fault){"step_size.power",
                                     "must be at most 1: the steps would have a finite sum, so "
                                     "learning would stop short"};
    if (step->power != 0 && !(step->power > 0.5))
        return (struct qlearn_fault){"step_size.power",
                                     "must be above 0.5, or 0 for a constant step: the squared "
                                     "steps must have a finite sum for the noise to die out"};
    return (struct qlearn_fault){0};
}

struct qlearn_fault qlearn_check_params(const struct qlearn_params *params)
{
    if (params->actions == 0)
        return (struct qlearn_fault){"actions", "must be at least 1"};
    if (!(params->discount >= 0 && params->discount <= 1))
        return (struct qlearn_fault){"discount", "must be from 0 to 1"};
    if (!is_above(params->bound.initial, 0))
        return (struct qlearn_fault){"bound.initial", "must be above 0"};
    if (!is_above(params->bound.growth, 1))
        return (struct qlearn_fault){"bound.growth",
                                     "must be above 1, so that the bound outgrows every Q-value"};
    if (!(fabs(params->reset_value) <= params->bound.initial))
        return (struct qlearn_fault){"reset_value",
                                     "must lie within the initial bound, or a reset would itself "
                                     "exceed it"};
    return check_step_size(&params->step_size);
}
