/* Usage: costs RANKS [packed]. Prints each code's lost time over that with all true times known. */
#include <stdio.h>
#include <stdlib.h>

#include "codes.h"

enum { STEPS = 400, BOXES_A_RANK = 64, LEAST_SIDE = 64, PACKED_SIDE = 32 };
enum { COLUMNS = 6 };

#define PIC .shares = {0.4, 0.6}, .misjudged = {0.25, 1}
#define COLLIDING .shares = {0.2, 0.4, 0.4}, .misjudged = {1, 1}

/* The forecast's constants were chosen without the codes marked †, and without two of the flows. */
static const struct code CODES[] = {
    {"Cells underweighted", PIC},
    {"Nearly right", .shares = {0.4, 0.6}, .misjudged = {0.7, 1}},
    {"Right weights", .shares = {0.4, 0.6}, .misjudged = {1, 1}},
    {"Collisions", COLLIDING},
    {"Chemistry", .shares = {0.5, 0, 0, 0.5}, .misjudged = {1, 0, 0, 0.2}},
    {"Uncounted work", COLLIDING, .hidden[PAIRS] = true},
    {"One weight", .shares = {0.2, 0.4, 0.4}, .misjudged = {0.25, 1}, .one_weight = true},
    {"Slow nodes", PIC, .slow_share = 0.125, .slow_ranks_change = true},
    {"Cost changes", .shares = {0.4, 0.24}, .misjudged = {1, 2.5}, .later[PARTICLES] = 3},
    {"Stalls", PIC, .noise = 0.07, .stalls = 0.02},
    {"Timer overhead", COLLIDING, .overhead = 0.5},
    {"Bursts", PIC, .period = 10},
    {"Tight memory", .shares = {0.03, 0.97}, .misjudged = {30, 1}, .most[CELLS] = 2.5},
    {"Four kinds †", .shares = {0.1, 0.3, 0.2, 0.4}, .misjudged = {3, 1}},
    {"Half the ranks slow †", COLLIDING, .slow_share = 0.5},
    {"Uncounted cells", .shares = {0.4, 0.6}, .misjudged = {0, 1}, .hidden[CELLS] = true},
    {"All at once †", .shares = {0.3, 0.3, 0.2, 0.2}, .misjudged = {0.2, 1},
     .hidden[REACTING] = true, .later[PAIRS] = 1, .slow_share = 0.25, .overhead = 0.2,
     .noise = 0.02, .stalls = 0.01},
    {"Tight on particles", .shares = {0.8, 0.2}, .misjudged = {0.2, 1}, .most[PARTICLES] = 3},
};

static struct outcome play(const struct code *code, const struct flow *earlier,
                           const struct flow *flow, struct setup setup, enum policy policy)
{
    struct advisor_profile profile = {.table = qlearn_create(&advisor_params)};
    if (!profile.table)
        abort();
    if (earlier)
        code_play(code, earlier, setup, policy, &profile);
    setup.seed++;
    struct outcome outcome = code_play(code, flow, setup, policy, &profile);
    qlearn_destroy(profile.table);
    return outcome;
}

/* Adds the logarithms of one case's scores. Returns the overflows of the jobs with counts. */
static unsigned score(const struct code *code, const struct flow flows[2], struct setup setup,
                      double scores[COLUMNS])
{
    double known = play(code, NULL, &flows[1], setup, KNOWN).lost;
    struct outcome outcomes[COLUMNS] = {
        play(code, NULL, &flows[1], setup, GUESSED), play(code, NULL, &flows[1], setup, TIMED),
        play(code, flows, &flows[1], setup, PLAIN),  play(code, flows, &flows[1], setup, AIMED),
        play(code, NULL, &flows[1], setup, COUNTED), play(code, flows, &flows[1], setup, COUNTED)};
    for (unsigned column = 0; column < COLUMNS; column++)
        scores[column] += log(outcomes[column].lost / known);
    return outcomes[COLUMNS - 2].overflows + outcomes[COLUMNS - 1].overflows;
}

static void print_row(const char *name, const double sums[COLUMNS], double cases)
{
    printf("| %s |", name);
    for (unsigned column = 0; column < COLUMNS; column++)
        printf(" %.2f |", exp(sums[column] / cases));
    printf("\n");
}

int main(int count, char **arguments)
{
    enum { ROWS = sizeof CODES / sizeof *CODES };
    struct setup setup = {count > 1 ? strtoul(arguments[1], NULL, 10) : 0, .packed = count > 2};
    if (setup.ranks < 2 || setup.ranks > 4096) {
        fprintf(stderr, "usage: costs RANKS [packed], with 2 to 4096 ranks\n");
        return 2;
    }
    unsigned side = setup.packed ? PACKED_SIDE : LEAST_SIDE, overflows = 0;
    while ((size_t)side * side < BOXES_A_RANK * setup.ranks)
        side *= 2;
    double scores[ROWS][COLUMNS] = {0}, means[COLUMNS] = {0}, unlimited = 0;
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        struct flow flows[2] = {flow_create(shape, side, STEPS, 2 * (uint64_t)shape),
                                flow_create(shape, side, STEPS, 2 * (uint64_t)shape + 1)};
        for (unsigned row = 0; row < ROWS; row++)
            for (unsigned dear = 0; dear < 2; dear++) {
                setup.remap_cost = dear ? 6 : 1;
                setup.seed += 2;
                overflows += score(&CODES[row], flows, setup, scores[row]);
            }
        free(flows[0].particles);
        free(flows[1].particles);
    }
    printf("| | Own weights | Scaled by timers | qremap | Factors | Counts, first job | Second |\n"
           "|---|--:|--:|--:|--:|--:|--:|\n");
    for (unsigned row = 0; row < ROWS; row++) {
        print_row(CODES[row].name, scores[row], 2 * SHAPES);
        if (dot(CODES[row].most, CODES[row].most, WORK_KINDS) > 0)
            continue;
        unlimited++;
        for (unsigned column = 0; column < COLUMNS; column++)
            means[column] += scores[row][column];
    }
    print_row("**Mean, without limits**", means, 2 * SHAPES * unlimited);
    printf("Steps with a rank above `most`: %u\n", overflows);
    return 0;
}
