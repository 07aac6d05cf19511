/* The built-in MDPs, as the JSON that a user could have written. */
#ifndef QREMAP_SIM_MDP_BUILTIN_H
#define QREMAP_SIM_MDP_BUILTIN_H

#include <jansson.h>
#include <stdint.h>

struct builtin_options {
    uint32_t states;  /* at least 2, or 0 for the model's own number */
    uint32_t actions; /* of a random MDP, or 0 likewise */
    uint64_t seed;    /* of a random MDP */
};

struct builtin {
    const char *name;
    const char *description;
    double discount;
    uint32_t states;
    uint32_t actions;
    json_t *(*make_state)(const struct builtin_options *options, uint32_t state);
};

/* Ends with {0}. */
extern const struct builtin builtins[];

/* NULL for an unknown name. */
const struct builtin *builtin_find(const char *name);

/* NULL if it could have more than MDP_MAX_PAIRS. */
json_t *builtin_make(const struct builtin *model, struct builtin_options options);

#endif
