/* Times the learner alone: updates on a small table, then each operation as the table grows. */
#include <err.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "qlearn/qlearn.h"

enum { ACTIONS = 2, SMALL_STATES = 100, UPDATES = 2000000, PAGE = 1000, REPEATS = 5 };

/* Processor time, so that other programs do not count. */
static double seconds(void)
{
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

/* Spread over the whole range of states. */
static uint64_t state_number(uint32_t index)
{
    return index * UINT64_C(0x9e3779b97f4a7c15) % QLEARN_MAX_INTEGER;
}

static void update(struct qlearn *table, uint32_t state, uint32_t action, double cost,
                   uint32_t next)
{
    struct qlearn_transition step = {state_number(state), action, cost, state_number(next),
                                     QLEARN_ALL_ACTIONS};
    if (qlearn_update(table, &step).status == QLEARN_NO_MEMORY)
        errx(EXIT_FAILURE, "out of memory");
}

static struct qlearn *create(const struct qlearn_params *params)
{
    struct qlearn *table = qlearn_create(params);
    if (!table)
        errx(EXIT_FAILURE, "out of memory");
    return table;
}

/* A table of `states` states, of which `busy`, evenly spread, are in use. */
struct load {
    struct qlearn *table;
    uint32_t states;
    uint32_t busy;
};

/* Each of these does an operation many times, and returns how many. */
typedef unsigned operation(struct load load, struct random *random);

static uint32_t busy_state(struct load load, struct random *random)
{
    return random_below(random, load.busy) * (load.states / load.busy);
}

static unsigned walk(struct load load, struct random *random)
{
    uint32_t state = 0;
    for (unsigned i = 0; i < UPDATES; i++) {
        uint32_t next = busy_state(load, random);
        update(load.table, state, random_below(random, ACTIONS), random_uniform(random), next);
        state = next;
    }
    return UPDATES;
}

static unsigned truncate_and_restore(struct load load, struct random *random)
{
    for (unsigned i = 0; i < UPDATES / 10; i++) {
        update(load.table, busy_state(load, random), 0, INFINITY, 0);
        if (!qlearn_restore(load.table))
            errx(EXIT_FAILURE, "an infinite cost did not truncate");
    }
    return UPDATES / 10;
}

static unsigned read_pages(struct load load, struct random *random)
{
    for (unsigned page = 0; page < UPDATES / PAGE; page++) {
        size_t cursor = random_below(random, load.states * ACTIONS - PAGE);
        for (size_t index = cursor; index < cursor + PAGE; index++)
            if (qlearn_entry_at(load.table, index).visits == 0)
                errx(EXIT_FAILURE, "a page holds an unvisited pair");
    }
    return UPDATES / PAGE;
}

/* Seconds for one operation, in the best of a few rounds. */
static double measure(operation *run, struct load load)
{
    struct random random = {1};
    double best = INFINITY;
    for (unsigned round = 0; round < REPEATS; round++) {
        double start = seconds();
        unsigned count = run(load, &random);
        best = fmin(best, (seconds() - start) / count);
    }
    return best;
}

static void time_small_table(const char *name, const struct qlearn_params *params)
{
    struct qlearn *table = create(params);
    struct load load = {table, SMALL_STATES, SMALL_STATES};
    printf("%-18s %5.1f million updates/s\n", name, 1e-6 / measure(walk, load));
    qlearn_destroy(table);
}

static size_t allocated(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Returns the longest time that a new state took. */
static double fill(struct qlearn *table, uint32_t states)
{
    double longest = 0;
    for (uint32_t state = 0; state < states; state++) {
        double start = seconds();
        for (uint32_t action = 0; action < ACTIONS; action++)
            update(table, state, action, 1, 0);
        longest = fmax(longest, seconds() - start);
    }
    return longest;
}

static void time_large_table(const struct qlearn_params *params, uint32_t states)
{
    size_t before = allocated();
    struct qlearn *table = create(params);
    double longest = fill(table, states);
    struct load few = {table, states, SMALL_STATES};
    struct load all = {table, states, states};
    printf("%8u %10zu", states, (allocated() - before) / qlearn_pair_count(table));
    printf(" %10.0f ns", 1e9 * measure(walk, few));
    printf(" %10.0f ns", 1e9 * measure(walk, all));
    printf(" %10.0f ns", 1e9 * measure(truncate_and_restore, few));
    printf(" %10.1f us", 1e6 * measure(read_pages, all));
    printf(" %10.2f ms\n", 1e3 * longest);
    qlearn_destroy(table);
}

int main(void)
{
    struct qlearn_params params = qlearn_default_params(ACTIONS, QLEARN_DEFAULT_DISCOUNT);
    struct qlearn_params other = params;
    printf("The learner alone, on %d states and %d actions\n", SMALL_STATES, ACTIONS);
    time_small_table("default step", &params);
    other.step_size = QLEARN_PLAIN_STEP_SIZE;
    time_small_table("step k^-0.7", &other);
    other.step_size = (struct qlearn_step_size){.scale = 0.01};
    time_small_table("constant step", &other);

    printf("\n%8s %10s %13s %13s %13s %13s %13s\n", "States", "Bytes/pair", "Update, 100",
           "Update, all", "Truncation", "Page of 1000", "Worst insert");
    for (uint32_t states = 1000; states <= 1000000; states *= 10)
        time_large_table(&params, states);
    return EXIT_SUCCESS;
}
