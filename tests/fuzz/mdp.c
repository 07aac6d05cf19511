/* Reads the input as an MDP file, and samples every pair of one that is accepted. */
#include "sim/mdp/mdp.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct failure error = {""};
    FILE *file = fmemopen((void *)bytes, size, "r");
    json_t *source = mdp_read_json(file, "input", &error);
    fclose(file);
    struct mdp *mdp = source ? mdp_create(source, &error) : NULL;
    assert(mdp || error.text[0]);

    struct random random = {1};
    for (size_t pair = 0; mdp && pair < mdp->pair_count; pair++) {
        struct qlearn_transition transition = mdp_sample(mdp, pair, &random);
        assert(isfinite(transition.cost));
    }
    mdp_destroy(mdp);
    return 0;
}
