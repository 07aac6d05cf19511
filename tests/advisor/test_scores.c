/* Scores the advisor in awkward applications: lost time over the best rule's, picked in hindsight.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "families.h"
#include "score.h"

enum { MENON, STOP_AT_RISE, LEARNING_OFF, COLD, WARM, COLUMNS };

struct table {
    double mean[COLUMNS], worst[COLUMNS];
};

static void print_row(const char *name, const double row[COLUMNS])
{
    print_message("%-28s", name);
    for (int column = 0; column < COLUMNS; column++)
        print_message("%8.3f", row[column]);
    print_message("\n");
}

static struct table score_all(const struct situation *situations)
{
    struct table table = {0};
    uint64_t count = 0;
    print_message("%-28s%8s%8s%8s%8s%8s\n", "", "Menon", "SAR", "off", "cold", "warm");
    for (const struct situation *situation = situations; situation->name; situation++)
        for (int cost = 0; cost < COSTS; cost++) {
            struct scored_case *scored =
                case_create(situation_traits(situation, situation_costs[cost]), ++count);
            struct score score = case_score(scored, LEARNS_ALL);
            double row[COLUMNS] = {scored->menon / scored->best_rule,
                                   scored->stop_at_rise / scored->best_rule,
                                   case_score(scored, LEARNS_NOTHING).cold, score.cold, score.warm};
            print_row(cost == 0 ? situation->name : "", row);
            for (int column = 0; column < COLUMNS; column++) {
                table.mean[column] += log(row[column]);
                table.worst[column] = fmax(table.worst[column], row[column]);
            }
            case_destroy(scored);
        }
    for (int column = 0; column < COLUMNS; column++)
        table.mean[column] = exp(table.mean[column] / (double)count);
    print_row("geometric mean", table.mean);
    print_row("worst", table.worst);
    return table;
}

static void assert_learning_helps(const struct table *table)
{
    assert_true(table->mean[WARM] - 1 <= 2.0 / 3 * (table->mean[LEARNING_OFF] - 1));
}

static void it_comes_near_the_best_rule_where_it_was_not_tuned(void **state)
{
    (void)state;
    struct table table = score_all(situations_held_out);
    assert_true(table.mean[COLD] <= 1.12 && table.worst[COLD] <= 1.75);
    assert_true(table.mean[WARM] <= 1.03 && table.worst[WARM] <= 1.25);
    assert_learning_helps(&table);
}

/*
 * The limits are wider here. A first job has to find out that its remap cost grows steeply, and
 * nothing foretells which of a partial balancer's remaps a slow wave will undo.
 */
static void it_comes_near_the_best_rule_in_the_hardest_cases(void **state)
{
    (void)state;
    struct table table = score_all(situations_for_tuning);
    assert_true(table.mean[COLD] <= 1.12 && table.worst[COLD] <= 2.5);
    assert_true(table.mean[WARM] <= 1.045 && table.worst[WARM] <= 1.6);
    assert_learning_helps(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_comes_near_the_best_rule_in_the_hardest_cases),
        cmocka_unit_test(it_comes_near_the_best_rule_where_it_was_not_tuned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
