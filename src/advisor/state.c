/* The advisor's states and Q^f. A change here needs a new ADVISOR_ENCODING. */
#include "advisor/state.h"

#include <math.h>

#include "advisor/advisor.h"

enum { LASTING, LATEST, STREAK };
enum { LEVELS = 8, STREAK_LEVELS = 4 };

/* Where each level but the first begins. */
static const double LASTING_CUTS[] = {-0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.45};
static const double LATEST_CUTS[] = {-1.5, -0.5, 0, 0.5, 1.5, 5, 20};
static const double STREAK_CUTS[] = {2, 4, 8};

static const double MOST_BELIEVED = 1.7;
static const double FIRMNESS = 0.5; /* of Q^f: the less, the sooner experience overturns it */

static const char *const LASTING_LABELS[] = {"<-40%", "-40%", "-20%", "-10%",
                                             "+0%",   "+10%", "+20%", "+45%"};
static const char *const LATEST_LABELS[] = {"<-150%", "-150%", "-50%",  "+0%",
                                            "+50%",   "+150%", "+500%", "+2000%"};
static const char *const STREAK_LABELS[] = {"0-1", "2-3", "4-7", "8+"};

const struct advisor_axis advisor_axes[ADVISOR_AXES] = {
    [LASTING] = {"recent loss against the going rate", LEVELS, LASTING_LABELS},
    [LATEST] = {"latest step's loss against it", LEVELS, LATEST_LABELS},
    [STREAK] = {"steps in a row above it", STREAK_LEVELS, STREAK_LABELS},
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

uint64_t advisor_state_of(double lasting, double latest, double streak)
{
    return advisor_state((unsigned[]){[LASTING] = level_of(lasting, LASTING_CUTS, LEVELS),
                                      [LATEST] = level_of(latest, LATEST_CUTS, LEVELS),
                                      [STREAK] = level_of(streak, STREAK_CUTS, STREAK_LEVELS)});
}

static double typical(const double *cuts, unsigned level)
{
    if (level == 0 || level == LEVELS - 1)
        return 1.3 * cuts[level ? level - 1 : 0];
    return (cuts[level - 1] + cuts[level]) / 2;
}

/* A smoothed Stop-At-Rise, which believes the latest step more the longer the rise has lasted. */
double advisor_reset_value(uint64_t state, uint32_t action)
{
    static const double belief[STREAK_LEVELS] = {0, 0.1, 0.2, 0.35};
    if (action == ADVISOR_REMAP)
        return 0;
    double lasting = typical(LASTING_CUTS, advisor_state_level(state, LASTING));
    double latest = fmin(typical(LATEST_CUTS, advisor_state_level(state, LATEST)), MOST_BELIEVED);
    return FIRMNESS * fmin(latest, lasting + belief[advisor_state_level(state, STREAK)] * latest);
}
