/* Turns what the application did into transitions for the Q-table. */
#include "advisor/lesson.h"

#include "advisor/advisor.h"
#include "advisor/numbers.h"
#include "advisor/state.h"

/* In scales. No one report dominates, and no Q-value can reach the bound and wipe the table. */
static const double LEAST_STAY_COST = -8;
static const double MOST_STAY_COST = 1.6;
static const double LEAST_REMAP_COST = -1;
static const double MOST_REMAP_COST = 4.5;

const struct qlearn_params advisor_params = {
    .actions = ADVISOR_ACTIONS,
    .discount = 0.98,
    .step_size = {.scale = 0.6, .offset = 8, .power = 0.65},
    .bound = {.initial = 1024, .growth = 2},
    .reset_function = advisor_reset_value,
};

static void teach(struct qlearn *table, uint64_t state, uint32_t action, double cost, uint64_t next)
{
    qlearn_update(table,
                  &(struct qlearn_transition){state, action, cost, next, QLEARN_ALL_ACTIONS});
}

/*
 * Q(s, remap) is what a remap in s leaves undone in a step. Staying pays for that step by step, so
 * it is taken out of the next state's value, lest it be paid twice.
 */
static double left_undone(const struct qlearn *table, uint64_t state)
{
    return qlearn_value(table, state, ADVISOR_REMAP);
}

/*
 * Teaches each step again, as one long transition that ends where the table would next remap. A
 * wait that paid off only many steps later is then learned from a single try.
 */
static void teach_hindsight(struct lesson *lesson, struct qlearn *table)
{
    double onward = qlearn_value(table, lesson->states[lesson->steps], ADVISOR_STAY);
    while (lesson->steps > 0) {
        uint64_t next = lesson->states[lesson->steps--];
        double undone = left_undone(table, next);
        bool stays = qlearn_value(table, next, ADVISOR_STAY) <= undone;
        onward = lesson->costs[lesson->steps] +
                 (stays ? advisor_params.discount * (onward - undone) : 0);
        teach(table, lesson->states[lesson->steps], ADVISOR_STAY, onward, QLEARN_ABSORBING);
    }
}

void lesson_stayed(struct lesson *lesson, struct qlearn *table, uint64_t state, double excess,
                   uint64_t next)
{
    double cost = clamp(excess, LEAST_STAY_COST, MOST_STAY_COST);
    teach(table, state, ADVISOR_STAY, cost - advisor_params.discount * left_undone(table, next),
          next);
    lesson->states[lesson->steps] = (uint16_t)state;
    lesson->costs[lesson->steps] = (float)cost;
    lesson->states[++lesson->steps] = (uint16_t)next;
    if (lesson->steps == LESSON_STEPS)
        teach_hindsight(lesson, table);
}

void lesson_remapped(struct lesson *lesson, uint64_t state, double extra_cost, double scale)
{
    lesson->remap.pending = true;
    lesson->remap.state = state;
    lesson->remap.extra_cost = extra_cost;
    lesson->remap.scale = scale;
}

void lesson_result(struct lesson *lesson, struct qlearn *table, double extra_loss)
{
    if (!lesson->remap.pending)
        return;
    double cost = (extra_loss + lesson->remap.extra_cost) / lesson->remap.scale;
    teach(table, lesson->remap.state, ADVISOR_REMAP, clamp(cost, LEAST_REMAP_COST, MOST_REMAP_COST),
          QLEARN_ABSORBING);
    lesson->remap.pending = false;
}

void lesson_finish(struct lesson *lesson, struct qlearn *table)
{
    lesson_result(lesson, table, 0);
    teach_hindsight(lesson, table);
}
