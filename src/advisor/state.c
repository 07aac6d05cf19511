/* The advisor's states and Q^f. */
#include "advisor/state.h"

#include <math.h>

#include "advisor/advisor.h"

static const char *const ratios[] = {"<-1", "-1", "-.3", "-.1", "0", ".1", ".3", "1", ">3"};
static const char *const streaks[] = {"0-1", "2-3", "4-7", "8+"};

const struct advisor_axis advisor_axes[ADVISOR_AXES] = {
    {"this step's loss beyond the going rate", 9, ratios},
    {"the lasting loss beyond the going rate", 9, ratios},
    {"steps in a row above the going rate", 4, streaks},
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

double advisor_reset_value(uint64_t state, uint32_t action)
{
    static const double middles[] = {-1.2, -0.6, -0.2, -0.05, 0.05, 0.2, 0.6, 2, 4};
    if (action == ADVISOR_REMAP)
        return 0;
    return fmin(middles[advisor_state_level(state, 0)],
                middles[advisor_state_level(state, 1)] + .3);
}
