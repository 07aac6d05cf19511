/* Q-learning in qremapd on a program's own states, actions and costs. See qremap_learner(3). */
#ifndef QREMAP_LEARNER_H
#define QREMAP_LEARNER_H

#include <qremap/qremap.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As the next state: the absorbing state, in which nothing costs anything. */
#define QREMAP_TERMINAL (-1)

typedef struct qremap_learner qremap_learner;

/*
 * Uses a custom profile, and creates it if need be. `settings` is NULL or a JSON object such as
 * {"discount": 0.9}. Of the options, socket and timeout count. Returns NULL only when out of
 * memory; every call accepts a NULL learner.
 */
qremap_learner *qremap_learner_open(const char *profile, int actions, const char *settings,
                                    const struct qremap_options *options);

/*
 * The cheapest of `count` allowed actions (NULL for all), or with probability `explore` a random
 * one. Returns -1 on failure.
 */
int qremap_learner_choose(qremap_learner *learner, int64_t state, const int *allowed, int count,
                          double explore);

/*
 * Teaches one transition. `allowed` lists the actions of `next` (NULL for all).
 * Returns 0, or 1 if the update truncated the table, or -1 on failure.
 */
int qremap_learner_learn(qremap_learner *learner, int64_t state, int action, double cost,
                         int64_t next, const int *allowed, int count);

/* Why the latest call failed, or NULL if it did not. Valid until the next call. */
const char *qremap_learner_error(const qremap_learner *learner);

/* Frees the learner. Returns 0 if the daemon confirmed that all is on disk, else -1. */
int qremap_learner_close(qremap_learner *learner);

#ifdef __cplusplus
}
#endif

#endif
