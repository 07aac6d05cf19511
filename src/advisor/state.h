/* The advisor's states, and their meaning in words for those who display a policy. */
#ifndef QREMAP_ADVISOR_STATE_H
#define QREMAP_ADVISOR_STATE_H

#include <stdint.h>

enum advisor_action { ADVISOR_STAY, ADVISOR_REMAP, ADVISOR_ACTIONS };

enum { ADVISOR_AXES = 3 };

/* A state is one level on each axis. Along axis 0 a remap becomes ever more attractive. */
struct advisor_axis {
    const char *title;
    unsigned levels;
    const char *const *labels; /* a few characters each */
};

extern const struct advisor_axis advisor_axes[ADVISOR_AXES];

uint64_t advisor_state(const unsigned levels[ADVISOR_AXES]);
unsigned advisor_state_level(uint64_t state, unsigned axis);

/* From the smoothed and the latest loss, in margins above the expected loss, and the streak. */
uint64_t advisor_state_of(double smoothed, double latest, double streak);

/* The same where the application has announced the coming loads. */
uint64_t advisor_state_announced(double coming);

/* Q^f: what the table holds for a pair that has learned nothing. */
double advisor_reset_value(uint64_t state, uint32_t action);

#endif
