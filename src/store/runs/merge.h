/* Puts the logs into a new version of the database, which takes the old one's place. */
#ifndef QREMAP_STORE_RUNS_MERGE_H
#define QREMAP_STORE_RUNS_MERGE_H

#include "store/runs/batch.h"

/* A merge costs what the database does, and readers replay the logs, so it can wait. */
enum merge_urgency {
    MERGE_MIDWAY, /* if the logs have grown long */
    MERGE_AT_END, /* then too, or if the database is small */
    MERGE_SOON,   /* if there is anything to merge */
    MERGE_NOW,    /* even while another merge is under way */
};

void merge_if_due(const char *database, enum merge_urgency urgency, store_log_fn *log_line);

/* A batch that is not empty makes it due, and goes in after all that anybody has saved so far. */
enum store_status merge_with(const char *database, enum merge_urgency urgency,
                             struct batch_change **batch, store_log_fn *log_line, char *error);

/* For one who is about to change the file in place, which leaves the spare copy behind. */
void merge_remove_spare(const char *database);

#endif
