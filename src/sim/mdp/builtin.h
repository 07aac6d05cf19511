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

/* NULL for an unknown name. */
json_t *builtin_make(const char *name, struct builtin_options options);

/* A line for each. */
void builtin_print_list(void);

#endif
