#include "daemon/state/work.h"

#include "daemon/values.h"

static const double UNSURE = 0.5;  /* as a relative error; kinds that go together have more */
static const double SLIGHT = 0.05; /* as a share of all time, below which that is no matter */

static json_t *whole_to_json(double number)
{
    return json_integer((json_int_t)clamp(number, 0, UINT32_MAX));
}

static json_t *costs_to_json(const struct forecast_kinds *kinds,
                             const struct forecast_summary *summary)
{
    json_t *names = json_array(), *costs = json_array(), *slow_ranks = json_array();
    double all = dot(summary->costs, summary->counts, kinds->count);
    for (unsigned kind = 0; kind < kinds->count; kind++) {
        double cost = summary->costs[kind], time = cost * summary->counts[kind];
        bool known =
            cost > 0 && (summary->errors[kind] < UNSURE || (time > 0 && time < SLIGHT * all));
        json_array_append_new(names, json_string(kinds->names[kind]));
        json_array_append_new(costs, known ? json_real(cost) : json_null());
    }
    for (unsigned i = 0; i < FORECAST_SLOW_RANKS && summary->slowness[i] > 0; i++)
        json_array_append_new(slow_ranks,
                              json_pack("{so sf}", "rank", whole_to_json(summary->slow_ranks[i]),
                                        "slowness", summary->slowness[i]));
    /* clang-format off */
    return json_pack("{so so so so sf so so sf sf}",
        "kinds", names,
        "costs", costs,
        "errors", json_numbers(summary->errors, kinds->count),
        "counts", json_numbers(summary->counts, kinds->count),
        "overhead", summary->overhead,
        "slow_ranks", slow_ranks,
        "slow_count", whole_to_json(summary->slow_count),
        "missed", summary->missed,
        "uncut", summary->uncut);
    /* clang-format on */
}

void work_describe(const struct forecast_kinds *kinds, const struct forecast_summary *summary,
                   char text[STORE_COSTS_SIZE])
{
    size_t length = 0;
    if (summary->ranks > 0) {
        bool has_costs = dot(summary->costs, summary->counts, kinds->count) > 0;
        json_t *work = has_costs ? costs_to_json(kinds, summary) : json_object();
        json_object_set_new(work, "noise", json_real(summary->noise));
        json_object_set_new(work, "spread", json_real(summary->spread));
        length = json_dumpb(work, text, STORE_COSTS_SIZE, JSON_COMPACT | JSON_REAL_PRECISION(4));
        json_decref(work);
    }
    text[length < STORE_COSTS_SIZE ? length : 0] = '\0';
}
