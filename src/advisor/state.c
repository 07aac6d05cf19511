/* The advisor's states and Q^f. A change here needs a new ADVISOR_ENCODING. */
#include "advisor/state.h"

#include "advisor/estimate/numbers.h"

enum { SMOOTHED, LATEST, STREAK };
enum { LEVELS = 8, STREAK_LEVELS = 5, ANNOUNCED = STREAK_LEVELS - 1 };

static const double SMOOTHED_FROM[] = SMOOTHED_CUTS;
static const double LATEST_FROM[] = LATEST_CUTS;
static const double STREAK_FROM[] = STREAK_CUTS;

/* Where each level begins, with the break-even point at 1. */
static const char *const SMOOTHED_LABELS[] = {"<0.6", "0.6", "0.8", "0.9",
                                              "1",    "1.1", "1.2", "1.45+"};
static const char *const LATEST_LABELS[] = {"<-0.5", "-0.5", "0.5", "1", "1.5", "2.5", "6", "21+"};
static const char *const STREAK_LABELS[] = {"0-1", "2-3", "4-7", "8+", "told"};

const struct advisor_axis advisor_axes[ADVISOR_AXES] = {
    [SMOOTHED] = {"recent imbalance, where 0 is what a remap leaves and 1 is where remapping "
                  "breaks even",
                  LEVELS, SMOOTHED_LABELS},
    [LATEST] = {"the latest step's imbalance, on the same scale", LEVELS, LATEST_LABELS},
    [STREAK] = {"reports in a row above 1, or \"told\" if the program gave the coming loads",
                STREAK_LEVELS, STREAK_LABELS},
};

uint64_t advisor_state(const unsigned levels[ADVISOR_AXES])
{
    uint64_t state = 0;
    for (unsigned axis = ADVISOR_AXES; axis-- > 0;)
        state = state * advisor_axes[axis].levels + levels[axis];
    return state;
}

unsigned advisor_state_level(uint64_t state, unsigned axis)
{
    for (unsigned lower = 0; lower < axis; lower++)
        state /= advisor_axes[lower].levels;
    return state % advisor_axes[axis].levels;
}

static unsigned level_of(double value, const double *cuts, unsigned levels)
{
    unsigned level = 0;
    for (unsigned cut = 0; cut + 1 < levels; cut++)
        level += value >= cuts[cut];
    return level;
}

static uint64_t state_with(double smoothed, double latest, unsigned streak_level)
{
    return advisor_state((unsigned[]){[SMOOTHED] = level_of(smoothed, SMOOTHED_FROM, LEVELS),
                                      [LATEST] = level_of(latest, LATEST_FROM, LEVELS),
                                      [STREAK] = streak_level});
}

uint64_t advisor_state_of(double smoothed, double latest, double streak)
{
    return state_with(smoothed, latest, level_of(streak, STREAK_FROM, ANNOUNCED));
}

uint64_t advisor_state_announced(double coming)
{
    return state_with(coming, coming, ANNOUNCED);
}

/* The middle of a level, or where it begins if it has no end. */
static double typical(const double *cuts, unsigned level)
{
    return (cuts[level > 0 ? level - 1 : 0] + cuts[level < LEVELS - 1 ? level : level - 1]) / 2;
}

/* A smoothed Stop-At-Rise that the latest step must confirm. */
double advisor_reset_value(uint64_t state, uint32_t action)
{
    if (action == ADVISOR_REMAP)
        return 0;
    double smoothed = typical(SMOOTHED_FROM, advisor_state_level(state, SMOOTHED));
    double latest =
        lesser(typical(LATEST_FROM, advisor_state_level(state, LATEST)), MOST_STAY_COST);
    return INITIAL_SCALE * lesser(latest, smoothed);
}
