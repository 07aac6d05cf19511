/* The advisor's states, and their meaning in words for those who display a policy. */
#ifndef QREMAP_ADVISOR_STATE_H
#define QREMAP_ADVISOR_STATE_H

#include <stdint.h>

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

/* From the smoothed and the latest loss, in scales above the going rate, and the streak. */
uint64_t advisor_state_of(double lasting, double latest, double streak);

/* Q^f: what the table holds for a pair that has learned nothing. */
double advisor_reset_value(uint64_t state, uint32_t action);

#endif
