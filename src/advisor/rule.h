/* The published rules for when to remap: qremap's rivals, in the simulator and in real jobs. */
#ifndef QREMAP_ADVISOR_RULE_H
#define QREMAP_ADVISOR_RULE_H

#include <stdbool.h>
#include <stdint.h>

enum rule_kind {
    RULE_NONE, /* no rival: the advisor decides */
    RULE_NEVER,
    RULE_OWN,       /* never either, for a program that remaps by a rule of its own */
    RULE_EVERY,     /* after every `interval` steps */
    RULE_THRESHOLD, /* the same, if max / mean exceeds `ratio` */
    RULE_MENON,     /* once the cycle has lost what a remap costs */
    RULE_SAR,       /* Stop-At-Rise: once a step raises the cycle's mean loss, remap included */
};

struct remap_rule {
    enum rule_kind kind;
    uint64_t interval;
    double ratio;
};

enum { RULE_NAME_SIZE = 64 };

#define RULE_FORMS "never, own, every:N, threshold:N:RATIO, sar, menon or qremap"

/* Reads one of RULE_FORMS, in any letter case and locale. False if the text is none of them. */
bool rule_parse(const char *text, struct remap_rule *rule);

/* The one spelling of a rule, which rule_parse reads back. */
void rule_name(const struct remap_rule *rule, char name[RULE_NAME_SIZE]);

/* What a rule has seen of a job. Start it at zero. Losses and costs share any one unit. */
struct rule_progress {
    uint64_t steps;
    uint64_t cycle_steps;
    double cycle_loss;
    uint64_t checked; /* `steps` at the previous ask */
};

/* Adds steps that together lost `loss`. */
static inline void rule_observe(struct rule_progress *progress, uint64_t steps, double loss)
{
    progress->steps += steps;
    progress->cycle_steps += steps;
    progress->cycle_loss += loss;
}

/*
 * The answer at an ask, where a step loses `step_loss` at a max / mean of `ratio`. An
 * interval that ended since the previous ask counts as ending now.
 */
bool rule_due(const struct remap_rule *rule, struct rule_progress *progress, double step_loss,
              double ratio, double remap_cost);

static inline void rule_restart_cycle(struct rule_progress *progress)
{
    progress->cycle_steps = 0;
    progress->cycle_loss = 0;
}

#endif
