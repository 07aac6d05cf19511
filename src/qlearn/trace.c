/* Writes down the updates of a table, and reads them back. */
#include <string.h>

#include "qlearn/table.h"

/* An item of a trace. The words of `allowed` follow it. */
enum { STATE = 0, NEXT = 2, COST = 4, ACTION = 6, ALLOWED_COUNT, ITEM_WORDS };

static void put_wide(uint32_t *words, uint64_t value)
{
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value >> 32);
}

static uint64_t get_wide(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

void qlearn_start_trace(struct qlearn *table)
{
    table->tracing = true;
}

struct qlearn_trace qlearn_take_trace(struct qlearn *table)
{
    struct qlearn_trace trace = table->trace;
    table->trace = (struct qlearn_trace){0};
    table->trace_capacity = 0;
    return trace;
}

bool qlearn_table_trace(struct qlearn *table, const struct qlearn_transition *step)
{
    struct qlearn_trace *trace = &table->trace;
    size_t end = trace->count + ITEM_WORDS + step->allowed.count;
    if (end > QLEARN_MAX_TRACE_WORDS)
        return true;
    if (end > table->trace_capacity) {
        uint32_t *words = reallocarray(trace->words, 2 * end, sizeof *words);
        if (!words)
            return false;
        trace->words = words;
        table->trace_capacity = 2 * end;
    }
    uint32_t *item = &trace->words[trace->count];
    uint64_t cost;
    memcpy(&cost, &step->cost, sizeof cost);
    put_wide(&item[STATE], step->state);
    put_wide(&item[NEXT], step->next);
    put_wide(&item[COST], cost);
    item[ACTION] = step->action;
    item[ALLOWED_COUNT] = (uint32_t)step->allowed.count;
    for (size_t i = 0; i < step->allowed.count; i++)
        item[ITEM_WORDS + i] = step->allowed.list[i];
    trace->count = end;
    return true;
}

bool qlearn_table_read_trace(const struct qlearn_trace *trace, size_t *at,
                             struct qlearn_transition *step)
{
    if (*at + ITEM_WORDS > trace->count)
        return false;
    const uint32_t *item = &trace->words[*at];
    *step = (struct qlearn_transition){.state = get_wide(&item[STATE]),
                                       .action = item[ACTION],
                                       .next = get_wide(&item[NEXT]),
                                       .allowed = {&item[ITEM_WORDS], item[ALLOWED_COUNT]}};
    memcpy(&step->cost, &(uint64_t){get_wide(&item[COST])}, sizeof step->cost);
    *at += ITEM_WORDS + step->allowed.count;
    return *at <= trace->count;
}
