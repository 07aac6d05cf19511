/* The numbers of advisor/tuning.h as variables, for programs that link the advisor's varied build.
 */
#ifndef QREMAP_TESTS_ADVISOR_VARIED_H
#define QREMAP_TESTS_ADVISOR_VARIED_H

#ifndef ADVISOR_SEARCH
#define ADVISOR_SEARCH 1
#endif
#include "advisor/tuning.h"

/* Large enough to switch off whatever it bounds. */
#define ENDLESS 1e9

/* A part of the advisor, and the values that switch it off. */
struct part {
    const char *name;
    struct {
        double *number;
        double value;
    } off[3];
};

/* Puts every other number back. NULL puts all back. */
void switch_off(const struct part *part);

#endif
