/* Every fitted constant. `make tune` searches for better values, and prints them in this form. */
#ifndef QREMAP_ADVISOR_TUNING_H
#define QREMAP_ADVISOR_TUNING_H

/* clang-format off */
#define ADVISOR_TUNING(CONSTANT) \
    CONSTANT(SMOOTHING, 0.25)        /* the smoothed loss's window, as a share of the cycle */ \
    CONSTANT(SPIKE_CUTOFF, 1.3)      /* margins above the residual, for averages */ \
    CONSTANT(OPTIMISM, 0.87)         /* below 1, so that a level imbalance is remapped in the end */ \
    CONSTANT(PRESENT_WEIGHT, 0.83)   /* of the present cycle against earlier ones */ \
    CONSTANT(START_WEIGHT, 0.12)     /* the same before a run's first remap */ \
    CONSTANT(PERSISTENCE_GAIN, 0.9)  /* how far surprises that repeat add to those weights */ \
    CONSTANT(CYCLES_RECALLED, 5)     /* what earlier runs count for in a new one */ \
    CONSTANT(FRESH_WEIGHT, 0.7)      /* of the present mapping in the residual */ \
    CONSTANT(CALIBRATION_PRIOR, 6)   /* in cycles that lost just what was expected */ \
    CONSTANT(LOOKAHEAD, 0.3)         /* steps of the usual slope */ \
    CONSTANT(STREAK_BELIEF, 0.37)    /* how far a new table believes a rise that has lasted */ \
    CONSTANT(INITIAL_SCALE, 0.5)     /* of a new table: the less, the sooner it is overturned */ \
    CONSTANT(MOST_STAY_COST, 1.2)    /* in margins */ \
    CONSTANT(EXPLORATION, 0.015)     /* what a wait usually costs, in remap costs */ \
    CONSTANT(FIRST_TRIAL, 0.9)       /* the loss that earns a new profile a remap, in remap costs */ \
    CONSTANT(STEADY_WEIGHT, 5)       /* how much more of that a loss without noise counts */ \
    CONSTANT(X1, 1) CONSTANT(X2, 1) CONSTANT(X3, 1)
/* clang-format on */

#ifdef ADVISOR_SEARCH
#define ADVISOR_CONSTANT(name, value) extern double name;
#else
#define ADVISOR_CONSTANT(name, value) static const double name = value;
#endif
ADVISOR_TUNING(ADVISOR_CONSTANT)

#endif
