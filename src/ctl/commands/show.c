/* The command `show`. */
#include "ctl/command.h"
#include "ctl/view/describe.h"
#include "ctl/view/jobs.h"
#include "ctl/view/map.h"
#include "ctl/view/print.h"
#include "ctl/view/summary.h"
#include "output/text.h"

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
    json_t *row = describe_decision(decision);
    json_object_set_new(row, "place", map_place(decision->state));
    json_array_append_new(rows, row);
}

static void add_custom_rows(json_t *rows, const struct decision *decision)
{
    const char *best = decision->settled ? "best, settled" : "best";
    for (size_t i = 0; i < decision->count; i++) {
        const struct qlearn_entry *entry = &decision->entries[i];
        json_t *row = describe_entry(entry);
        json_object_set_new(row, "best",
                            json_string(entry->action == decision->action ? best : ""));
        json_array_append_new(rows, row);
    }
}

static void print_values(struct invocation *invocation, const struct decision_table *table)
{
    bool all = invocation_flag(invocation, "all") || table->decision_count <= CTL_STATES_SHOWN;
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < (all ? table->decision_count : CTL_STATES_SHOWN); i++)
        (table->mapped ? add_remap_row : add_custom_rows)(rows, &table->decisions[i]);
    fprintf(invocation->out, "\n%s. Q is the cost to expect.\n",
            all ? "Every state met so far" : "The commonest states (--all shows the rest)");
    print_table(invocation, table->mapped ? remap_columns : custom_columns, rows, "");
}

static void print_details(struct invocation *invocation, const struct decision_table *table)
{
    FILE *out = invocation->out;
    print_record(invocation, describe_fields, table->description);
    if (!table->mapped)
        print_record(invocation, parameter_fields, table->description);
    if (member_flag(table->description, "restorable"))
        fputs(
            "\n'qremapctl restore' can bring back the values from before the latest truncation.\n",
            out);
    if (table->decision_count == 0) {
        fputs("\nNothing has been learned yet.\n", out);
        return;
    }
    if (table->mapped) {
        fputs("\nWhen to remap:\n", out);
        map_print(out, table);
    }
    fputc('\n', out);
    describe_settled(out, table);
    print_values(invocation, table);
}

static void print_profile(struct invocation *invocation, const struct decision_table *table)
{
    FILE *out = invocation->out;
    const json_t *sentences = table_value(table->description, "summary.sentences");
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        text_print_paragraph(out, json_string_value(json_array_get(sentences, i)));
        fputc('\n', out);
    }
    if (!table->mapped || invocation_flag(invocation, "details") ||
        invocation_flag(invocation, "all"))
        print_details(invocation, table);
    else
        fputs("'qremapctl compare' measures what qremap saves against other rules.\n"
              "--details adds what the advisor has learned.\n",
              out);
}

/* Entry by entry: a million of them would take a gigabyte as one JSON value. */
static void print_json(struct invocation *invocation, const struct decision_table *table)
{
    FILE *out = invocation->out;
    if (table->mapped)
        json_object_set_new(table->description, "map", describe_map(table));
    fputc('{', out);
    json_dumpf(table->description, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_EMBED);
    fseek(out, -1, SEEK_CUR); /* the line end */
    fputs(",\n  \"entries\": [", out);
    for (size_t i = 0; i < table->entry_count; i++) {
        json_auto_t *entry = describe_entry(&table->entries[i]);
        fputs(i ? ",\n    " : "\n    ", out);
        print_json_item(invocation, entry);
    }
    fputs("\n  ]\n}\n", out);
}

static bool add_summary(struct invocation *invocation, json_t *description)
{
    struct job_list jobs;
    jobs_of_profile(invocation, description, &jobs);
    json_object_set_new(description, "summary", summary_create(&jobs, description));
    job_list_free(&jobs);
    return invocation->status == CTL_OK;
}

static void run_show(struct invocation *invocation)
{
    struct decision_table table;
    if (decision_table_fetch(invocation, &table) &&
        (!table.mapped || add_summary(invocation, table.description))) {
        if (invocation_flag(invocation, "json"))
            print_json(invocation, &table);
        else
            print_profile(invocation, &table);
    }
    decision_table_free(&table);
}

const struct command show_command = {
    .name = "show",
    ONE_PROFILE,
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
            {"details", VALUE_FLAG, NULL, "add what the advisor has learned"},
            {"all", VALUE_FLAG, NULL, "the same, with every state in place of the commonest"},
            OWNER_OPTION,
            {0},
        },
    .run = run_show,
};
