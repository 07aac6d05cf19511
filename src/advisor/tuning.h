/* Every fitted constant. `make tune` searches for better values, and prints them in this form. */
#ifndef QREMAP_ADVISOR_TUNING_H
#define QREMAP_ADVISOR_TUNING_H

/* clang-format off */
#define ADVISOR_TUNING(CONSTANT) \
    CONSTANT(SMOOTHING, 0.28)        /* the smoothed loss's window, as a share of the cycle */ \
    CONSTANT(SPIKE_CUTOFF, 1.5)      /* margins above the residual, for averages */ \
    CONSTANT(OPTIMISM, 0.8)          /* below 1, so that a level imbalance is remapped too */ \
    CONSTANT(PRESENT_WEIGHT, 0.74)   /* of the present cycle against earlier ones */ \
    CONSTANT(START_WEIGHT, 0.09)     /* the same before a run's first remap */ \
    CONSTANT(PERSISTENCE_GAIN, 0.87) /* how far surprises that repeat add to those weights */ \
    CONSTANT(CYCLES_RECALLED, 12)    /* what earlier runs count for in a new one */ \
    CONSTANT(FRESH_WEIGHT, 0.54)     /* of the present mapping in the residual, at first */ \
    CONSTANT(CALIBRATION_PRIOR, 5)   /* in cycles that lost just what was expected */ \
    CONSTANT(LOOKAHEAD, 0.32)        /* steps of the usual slope */ \
    CONSTANT(STREAK_BELIEF, 0.24)    /* how far a new table believes a rise that has lasted */ \
    CONSTANT(INITIAL_SCALE, 0.25)    /* of a new table: the less, the sooner it is overturned */ \
    CONSTANT(MOST_STAY_COST, 1.2)    /* in margins */ \
    CONSTANT(EXPLORATION, 0.024)     /* what a first wait usually costs, in remap costs */ \
    CONSTANT(EXPLORATION_DECAY, 0.65) /* a power of the state's visits */ \
    CONSTANT(STEADY_WEIGHT, 5)       /* how much more a standing loss counts towards a trial */
/* clang-format on */

#ifdef ADVISOR_SEARCH
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name. */
#define ADVISOR_CONSTANT(name, value) extern double name;
#else
#define ADVISOR_CONSTANT(name, value) static const double name = value;
#endif
ADVISOR_TUNING(ADVISOR_CONSTANT)

#endif
