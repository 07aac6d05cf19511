/* Scales and ticks of linear and logarithmic axes. */
#include "output/axis.h"

#include <math.h>

static const double LARGEST_VALUE = 1e300; /* so that a range cannot overflow */

static double scaled(const struct axis *axis, double value)
{
    return axis->log ? log10(value) : value;
}

struct axis axis_make(bool log, double from, double to)
{
    return (struct axis){.log = log, .low = INFINITY, .high = -INFINITY, .from = from, .to = to};
}

bool axis_shows(const struct axis *axis, double value)
{
    return fabs(value) < LARGEST_VALUE && (!axis->log || value > 0);
}

void axis_cover(struct axis *axis, double value)
{
    if (!axis_shows(axis, value))
        return;
    axis->low = fmin(axis->low, scaled(axis, value));
    axis->high = fmax(axis->high, scaled(axis, value));
}

void axis_pad(struct axis *axis, double share)
{
    if (axis->low > axis->high)
        axis->low = axis->high = 0;
    double margin = (axis->high - axis->low) * share;
    if (axis->high - axis->low <= 1e-9 * fabs(axis->high))
        margin = isnormal(axis->high) ? fabs(axis->high) / 2 : 1;
    bool keep_zero = !axis->log && axis->low >= 0;
    axis->low = keep_zero ? fmax(0, axis->low - margin) : axis->low - margin;
    axis->high += margin;
}

double axis_pixel(const struct axis *axis, double value)
{
    double share = (scaled(axis, value) - axis->low) / (axis->high - axis->low);
    return axis->from + fmax(0, fmin(share, 1)) * (axis->to - axis->from);
}

/* The least of 1, 2 or 5 times a power of ten that reaches the value. */
static double round_step(double value)
{
    double power = pow(10, floor(log10(value)));
    double digit = value / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

unsigned axis_ticks(const struct axis *axis, double spacing, double ticks[AXIS_MAX_TICKS])
{
    /* A log axis too short for two powers of ten gets evenly spaced values. */
    bool powers = axis->log && floor(axis->high) > ceil(axis->low);
    double low = axis->log && !powers ? pow(10, axis->low) : axis->low;
    double high = axis->log && !powers ? pow(10, axis->high) : axis->high;
    double step = round_step((high - low) * spacing / fabs(axis->to - axis->from));
    if (floor(high / step) <= ceil(low / step)) /* one tick gives no scale */
        step = round_step((high - low) / 5);
    if (powers || axis->whole)
        step = fmax(step, 1);

    unsigned count = 0;
    double first = ceil(low / step - 1e-9);
    for (; count < AXIS_MAX_TICKS && first + count <= high / step + 1e-9; count++) {
        double value = (first + count) * step;
        ticks[count] = powers ? pow(10, value) : value;
    }
    return count;
}
