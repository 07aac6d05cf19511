/* Comparable jobs side by side, by the method that timed their remaps. */
#ifndef QREMAP_CTL_COMPARISON_H
#define QREMAP_CTL_COMPARISON_H

#include "ctl/analysis/job.h"

enum { JOBS_WANTED = 3 }; /* of each method */

enum verdict { NO_VERDICT, TOO_FEW_JOBS, UNCLEAR, EQUAL, FASTER, SLOWER };

/* What the first row saves against another. */
struct saving {
    enum verdict verdict;
    double seconds;
    double margin;          /* of 95% confidence; NaN with too few jobs */
    double work_difference; /* apart from lost time; NaN unless that hints at another input */
};

struct comparison_row {
    struct job_group group;
    struct sample_moments time; /* by the comparison's clock */
    struct saving saving;
    size_t jobs_wanted;
};

struct comparison {
    const struct job_list *list;
    struct job model; /* the jobs that are like it are compared */
    bool by_wall_clock;
    bool advised;                /* the first row is qremap's */
    struct comparison_row *rows; /* then the fastest first */
    size_t row_count;
};

/* Of the closed jobs of the model's size. With no model, of the latest size that ran by several
 * methods. The caller frees `rows`. */
struct comparison comparison_make(const struct job_list *list, const struct job *model);

#endif
