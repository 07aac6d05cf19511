/* The numbers that shape the advice. Losses and costs are in typical steps. */
#ifndef QREMAP_ADVISOR_TUNING_H
#define QREMAP_ADVISOR_TUNING_H

/* clang-format off */

/* `make tune` searches for better values of these. */
#define ADVISOR_FITTED(NUMBER) \
    NUMBER(SMOOTHING, 0.28)         /* the smoothed imbalance's window, as a share of the cycle */ \
    NUMBER(OPTIMISM, 0.8)           /* below 1, so that a level imbalance is remapped too */ \
    NUMBER(PRESENT_WEIGHT, 0.85)    /* of the present cycle's margin against the usual one */ \
    NUMBER(START_WEIGHT, 0.3)       /* the same before a job's first remap */ \
    NUMBER(FRESH_WEIGHT, 0.7)       /* of the present mapping's residual against the usual one */ \
    NUMBER(CYCLES_AVERAGED, 24)     /* for the usual cycle */ \
    NUMBER(MARGIN_NOISE, 1.5)       /* standard errors that are added to the margin */ \
    NUMBER(LOOKAHEAD, 1.2)          /* steps of the usual slope */ \
    NUMBER(INITIAL_SCALE, 0.4)      /* of a new table: the less, the sooner it is overturned */ \
    NUMBER(MOST_STAY_COST, 1.2)     /* in margins */ \
    NUMBER(EXPLORATION, 0.008)      /* what a first wait usually costs, in remap costs */ \
    NUMBER(EXPLORATION_DECAY, 0.75) /* a power of the state's visits */ \
    NUMBER(PAYBACK, 1.5)            /* remap costs that a job must have time to save */ \
    NUMBER(UNKNOWN_COST, 3)         /* of a remap, while nothing tells */ \
    NUMBER(HIDDEN_NOISE, 1.4)       /* standard deviations by which the step time must rise */ \
    NUMBER(HIDDEN_PRIOR, 2)         /* remaps that undid all of such a rise */ \
    NUMBER(TREND_STEPS, 75)         /* over which the work's own trend is averaged */ \
    NUMBER(UNSEEN_IMBALANCE, 0.07)  /* suspected where there are no loads */ \
    NUMBER(STANDING_TRIAL, 0.5)     /* remap costs of standing imbalance before a trial */ \
    NUMBER(LEAST_PARTIAL, 0.4)      /* the share of the imbalance that a partial remap leaves */ \
    NUMBER(LATEST_WEIGHT, 0.5)      /* of one remap, in that share and in the planning time */ \
    NUMBER(REFUTATION, 0.25)        /* remap costs that a kept mapping may lose beyond remapping */ \
    NUMBER(OUTLOOK, 3)              /* how far the first mapping's rise is extrapolated */

/* The guarantee of docs/advisor.md rests on these. */
#define ADVISOR_LIMITS(NUMBER) \
    NUMBER(DEADLINE, 3)             /* remap costs that a cycle may lose beyond what is excused */ \
    NUMBER(EXCUSED, 2)              /* times the residual */ \
    NUMBER(EARNINGS, 4)             /* remaps that a cycle earns by losing one remap cost */ \
    NUMBER(CREDIT, 4)               /* remaps that may come before they are earned */ \
    NUMBER(FIRST_DEADLINE, 24)      /* the latest deadline while the cost is unconfirmed */ \
    NUMBER(FIRST_TRIAL, 64)         /* the same for all loss, noise included */ \
    NUMBER(LATER_TRIAL, 16)         /* remap costs */ \
    NUMBER(TRIAL_BACKOFF, 4)        /* of the loss, from one trial to the next */ \
    NUMBER(PATIENCE, 32)            /* times the harm of remapping, before another trial */

/* Round numbers. */
#define ADVISOR_CHOSEN(NUMBER) \
    NUMBER(OUTLIER, 4)              /* the factor up to which a surprise is believed */ \
    NUMBER(SPAN, 32)                /* of moving averages and regressions */ \
    NUMBER(SLIGHT, 0.01)            /* a share that is next to nothing */ \
    NUMBER(CLEAR, 0.1)              /* a share that is clearly something */ \
    NUMBER(NOISE_PEAK, 6)           /* standard deviations that noise adds to the slowest rank */ \
    NUMBER(LEAST_FIXED_SHARE, 2e-3) /* of a remap's cost */ \
    NUMBER(LEAST_STAY_COST, -8)     /* in margins */

/* Where each level of the state but the first begins. A change needs a new ADVISOR_ENCODING. */
#define SMOOTHED_CUTS {-0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.45}
#define LATEST_CUTS {-1.5, -0.5, 0, 0.5, 1.5, 5, 20}
#define STREAK_CUTS {2, 4, 8}

/* The step size is constant, so that a table follows its application however old it is. */
#define TABLE_PARAMS \
     .discount = 0.98, .step_size.scale = 0.05, .bound = {.initial = 1024, .growth = 2}

/* clang-format on */

#define ADVISOR_NUMBERS(NUMBER) ADVISOR_FITTED(NUMBER) ADVISOR_LIMITS(NUMBER) ADVISOR_CHOSEN(NUMBER)

/* The programs of tests/advisor vary them. */
#ifdef ADVISOR_SEARCH
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name. */
#define ADVISOR_NUMBER(name, value) extern double name;
#else
#define ADVISOR_NUMBER(name, value) static const double name = value;
#endif
ADVISOR_NUMBERS(ADVISOR_NUMBER)

#endif
