/* The command `show`. */
#include <string.h>

#include "ctl/command.h"
#include "ctl/view/jobs.h"
#include "ctl/view/map.h"
#include "ctl/view/print.h"
#include "ctl/view/summary.h"

static bool details, all_states;

static const struct table_column parameter_fields[] = {
    {"parameters.actions", "Actions", TABLE_COUNT},
    {"parameters.discount", "Discount", TABLE_NUMBER},
    {"parameters.step_size.scale", "Step size: scale", TABLE_NUMBER},
    {"parameters.step_size.offset", "Step size: offset", TABLE_NUMBER},
    {"parameters.step_size.power", "Step size: power", TABLE_NUMBER},
    {"parameters.bound.growth", "Growth of the bound", TABLE_NUMBER},
    {"parameters.reset_value", "Reset value", TABLE_NUMBER},
    {0},
};

static const struct table_column remap_columns[] = {
    {"place", "ON THE MAP", TABLE_TEXT},
    {"visits", "VISITS", TABLE_COUNT},
    {"stay.q", "Q(STAY)", TABLE_RATIO},
    {"stay.error", "+/-", TABLE_RATIO},
    {"remap.q", "Q(REMAP)", TABLE_RATIO},
    {"remap.error", "+/-", TABLE_RATIO},
    {"advice", "ADVICE", TABLE_TEXT},
    {"settled", "SETTLED", TABLE_TEXT},
    {0},
};

static const struct table_column custom_columns[] = {
    {"state", "STATE", TABLE_COUNT},
    {"action", "ACTION", TABLE_COUNT},
    {"visits", "VISITS", TABLE_COUNT},
    {"q", "Q", TABLE_NUMBER},
    {"error", "+/-", TABLE_NUMBER},
    {"best", "BEST TRIED", TABLE_TEXT},
    {0},
};

static void add_remap_row(json_t *rows, const struct decision *decision)
{
    json_t *row = map_decision_json(decision);
    json_object_set_new(row, "place", map_place(decision->state));
    json_array_append_new(rows, row);
}

static void add_custom_rows(json_t *rows, const struct decision *decision)
{
    const char *best = decision->settled ? "best, settled" : "best";
    for (size_t i = 0; i < decision->count; i++) {
        const struct qlearn_entry *entry = &decision->entries[i];
        json_t *row = decision_entry_json(entry);
        json_object_set_new(row, "best",
                            json_string(entry->action == decision->action ? best : ""));
        json_array_append_new(rows, row);
    }
}

static void print_values(const struct decision_table *table)
{
    bool all = all_states || table->decision_count <= CTL_STATES_SHOWN;
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < (all ? table->decision_count : CTL_STATES_SHOWN); i++)
        (table->mapped ? add_remap_row : add_custom_rows)(rows, &table->decisions[i]);
    printf("\n%s. Q is the cost to expect.\n",
           all ? "Every state met so far" : "The commonest states (--all shows the rest)");
    table_print(stdout, table->mapped ? remap_columns : custom_columns, rows);
}

static void print_details(const struct decision_table *table)
{
    table_print_record(stdout, decision_table_fields, table->description);
    if (!table->mapped)
        table_print_record(stdout, parameter_fields, table->description);
    if (member_flag(table->description, "restorable"))
        puts("\n'qremapctl restore' can bring back the values from before the latest truncation.");
    if (table->decision_count == 0) {
        puts("\nNothing has been learned yet.");
        return;
    }
    if (table->mapped) {
        puts("\nWhen to remap:");
        map_print(table);
    }
    putchar('\n');
    decision_table_print_settled(table);
    print_values(table);
}

static void print_profile(const struct decision_table *table)
{
    if (table->mapped) {
        print_paragraphs(table_value(table->description, "summary.sentences"), "", "\n");
        putchar('\n');
    }
    if (!table->mapped || details || all_states)
        print_details(table);
    else
        puts("'qremapctl compare' measures what qremap saves against other rules.\n"
             "--details adds what the advisor has learned.");
}

/* Entry by entry: a million of them would take a gigabyte as one JSON value. */
static void print_json(const struct decision_table *table)
{
    if (table->mapped)
        json_object_set_new(table->description, "map", map_json(table));
    char *head = json_dumps(table->description, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    printf("%.*s,\n  \"entries\": [\n", (int)(strlen(head) - strlen("\n}")), head);
    free(head);
    for (size_t i = 0; i < table->entry_count; i++) {
        json_auto_t *entry = decision_entry_json(&table->entries[i]);
        fputs("    ", stdout);
        print_json_item(entry, i + 1 < table->entry_count ? ",\n" : "\n");
    }
    puts("  ]\n}");
}

static void run_show(void)
{
    struct decision_table table = decision_table_fetch();
    if (table.mapped) {
        struct job_list jobs = jobs_of_profile(table.description);
        json_object_set_new(table.description, "summary", summary_create(&jobs, table.description));
        job_list_free(&jobs);
    }
    if (arguments.json)
        print_json(&table);
    else
        print_profile(&table);
    decision_table_free(&table);
}

const struct command show_command = {
    .name = "show",
    .operands = "PROFILE",
    .summary = "Say where a program loses time, and what would help",
    .help = "The figures are those of its latest jobs. The details, which are all that a custom\n"
            "profile has, are a map of when to remap and Q-values with their 95% error bars.\n"
            "An error bar of - is not known yet.\n"
            "\n"
            "Examples:\n"
            "  qremapctl show solver\n"
            "  qremapctl show solver --json | jq .summary\n",
    .options =
        (const struct option_spec[]){
            OPTION_FLAG("details", &details, "add what the advisor has learned"),
            OPTION_FLAG("all", &all_states, "the same, with every state in place of the commonest"),
            OWNER_OPTION,
            {0},
        },
    .run = run_show,
};
