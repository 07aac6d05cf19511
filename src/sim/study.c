/* Reads the common options, and turns finished contests into JSON cases. */
#include "sim/study.h"

#include <math.h>

#include "output/option.h"
#include "sim/memory.h"
#include "sim/plot.h"

enum { DEFAULT_TRAINING_RUNS = 5, MAX_TRAINING_RUNS = 1000 };
static const double MAX_PRICE = 1e9;
static const struct price DEFAULT_PRICES[] = {{0.5, true}, {3, true}, {20, true}};
static const char *const REPORTINGS[] = {
    [REPORT_SECONDS] = "seconds", [REPORT_WORK] = "work", [REPORT_TIME] = "time", NULL};

const char study_options_help[] =
    "  --remap-cost SECONDS  what one remap costs; repeat it for more rows\n"
    "  --remap-steps N       the same, in balanced steps (default: 0.5, 3 and 20)\n"
    "  --report WHAT         what qremap is told of each step: seconds (the ranks' busy\n"
    "                        times; the default), work (their particle counts), or time\n"
    "                        (the step's time alone)\n"
    "  --no-guess            do not tell qremap the remap cost in advance\n"
    "  --training N          earlier runs that the warm profile has seen (default: 5)\n"
    "  --seed N              seed of all random numbers (default: 1)\n"
    "  --json                print JSON, with lost seconds and remap counts\n"
    "  --plot FILE.svg       draw step times and each policy's remaps, for the first row\n";

struct study *study_create(void)
{
    struct study *study = memory_array(1, sizeof *study);
    study->terms = (struct contest_terms){.guess = true, .seed = 1};
    study->training_runs = DEFAULT_TRAINING_RUNS;
    study->cases = memory_check(json_array());
    return study;
}

void study_destroy(struct study *study)
{
    json_decref(study->cases);
    free(study);
}

static bool add_price(struct study *study, const char *name, const char *text, bool in_steps)
{
    if (study->price_count == STUDY_MAX_PRICES) {
        text_error("at most %d remap costs can be given", STUDY_MAX_PRICES);
        return false;
    }
    struct price *price = &study->prices[study->price_count++];
    price->in_steps = in_steps;
    return option_number(name, text, 0, MAX_PRICE, &price->amount);
}

bool study_option(struct study *study, int option, const char *argument)
{
    unsigned index;
    switch (option) {
    case 'c':
        return add_price(study, "--remap-cost", argument, false);
    case 'C':
        return add_price(study, "--remap-steps", argument, true);
    case 'r':
        if (!option_word("--report", argument, REPORTINGS, &index))
            return false;
        study->terms.reporting = index;
        return true;
    case 'g':
        study->terms.guess = false;
        return true;
    case 't':
        return option_count("--training", argument, 0, MAX_TRAINING_RUNS, &study->training_runs);
    case 's':
        return option_count("--seed", argument, 0, UINT32_MAX, &study->terms.seed);
    case 'h':
        study->help = true;
        return true;
    case 'j':
        study->json = true;
        return true;
    case 'p':
        return plot_option(argument, &study->plot);
    default: /* getopt_long has said what is wrong */
        return false;
    }
}

size_t study_begin(const struct study *study, double step_seconds, size_t steps,
                   struct contest *contests[STUDY_MAX_PRICES])
{
    const struct price *prices = study->price_count ? study->prices : DEFAULT_PRICES;
    size_t count =
        study->price_count ? study->price_count : sizeof DEFAULT_PRICES / sizeof *DEFAULT_PRICES;
    for (size_t i = 0; i < count; i++) {
        double seconds = prices[i].amount * (prices[i].in_steps ? step_seconds : 1);
        contests[i] = contest_create(seconds, study->terms, steps);
    }
    return count;
}

static json_t *describe_policy(const struct contest *contest, enum contestant contestant)
{
    struct outcome outcome = contest->outcomes[contestant];
    /* json_real makes NULL of what is not finite, and "o?" makes null of that. */
    json_t *policy =
        json_pack("{s:o?, s:f, s:f, s:I}", "ratio", json_real(contest_ratio(contest, contestant)),
                  "lost_time", outcome.lost, "run_time", contest->ideal_time + outcome.lost,
                  "remaps", (json_int_t)outcome.remaps);
    if (contestant == TUNED)
        json_object_update_new(policy, json_pack("{s:I, s:o?}", "interval",
                                                 (json_int_t)contest->tuned.interval, "threshold",
                                                 json_real(contest->tuned.threshold)));
    return memory_check(policy);
}

static json_t *describe_case(const char *workload, double step_seconds,
                             const struct contest *contest)
{
    json_t *policies = memory_check(json_object());
    for (enum contestant i = NEVER; i < CONTESTANTS; i++)
        json_object_set_new(policies, contestant_names[i].key, describe_policy(contest, i));
    double least = contest->outcomes[BEST].lost;
    return memory_check(json_pack("{s:s, s:f, s:o?, s:o?, s:b, s:o}", "workload", workload,
                                  "remap_cost", contest->price, "remap_steps",
                                  json_real(contest->price / step_seconds), "best_lost_share",
                                  json_real(least / (contest->ideal_time + least)), "exact",
                                  contest->exact, "policies", policies));
}

bool study_record(struct study *study, const char *workload, double step_seconds,
                  const struct run *run, struct contest **contests, size_t count)
{
    bool ok = !study->plot || plot_contest(study->plot, workload, contests[0], run);
    study->plot = NULL;
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(study->cases, describe_case(workload, step_seconds, contests[i]));
        contest_destroy(contests[i]);
    }
    return ok;
}
