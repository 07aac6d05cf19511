/* The command `status`. */
#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/output.h"
#include "ctl/view/print.h"

static const struct table_column fields[] = {
    {"version", "Version", TABLE_TEXT},
    {"uptime", "Up for", TABLE_SECONDS},
    {"admin", "You are an admin", TABLE_TEXT},
    {"connections", "Connections", TABLE_COUNT},
    {"jobs", "Live jobs", TABLE_COUNT},
    {"profiles", "Profiles", TABLE_COUNT},
    {"pairs", "Q-values", TABLE_COUNT},
    {"counters.steps", "Steps advised", TABLE_COUNT},
    {"counters.remaps", "Remaps reported", TABLE_COUNT},
    {"counters.truncations", "Truncations", TABLE_COUNT},
    {"counters.errors", "Refused requests", TABLE_COUNT},
    {"limits.memory", "Memory cap", TABLE_BYTES},
    {"store.path", "Database", TABLE_TEXT},
    {"store.bytes", "Size", TABLE_BYTES},
    {"healthy", "Healthy", TABLE_TEXT},
    {"store.last_commit", "Last saved", TABLE_DATE},
    {"store.unsaved_profiles", "Unsaved profiles", TABLE_COUNT},
    {0},
};

/* The rest would describe only the private daemon that was started to answer. */
static const struct table_column database_fields[] = {
    {"version", "Version", TABLE_TEXT},
    {"store.path", "Database", TABLE_TEXT},
    {"store.bytes", "Size", TABLE_BYTES},
    {"healthy", "Healthy", TABLE_TEXT},
    {"profiles", "Profiles", TABLE_COUNT},
    {"pairs", "Q-values", TABLE_COUNT},
    {0},
};

static void print_status(const json_t *status)
{
    if (link_is_database()) {
        table_print_record(stdout, database_fields, status);
        puts("\nNo daemon serves this database. 'qremapctl run' starts one for each job.");
        return;
    }
    const json_t *limits = json_object_get(status, "limits");
    table_print_record(stdout, fields, status);
    printf("\nEach user may have %.0f connections, %.0f jobs, %.0f profiles and %.0f Q-values.\n",
           member_number(limits, "connections"), member_number(limits, "jobs"),
           member_number(limits, "profiles"), member_number(limits, "pairs"));
}

static void run_status(void)
{
    json_auto_t *status = link_call("status", NULL);
    if (!print_as_json(status))
        print_status(status);
    bool cannot_save = json_is_false(table_value(status, "store.healthy"));
    if (!cannot_save && !json_is_false(json_object_get(status, "healthy")))
        return;
    output_release();
    if (cannot_save)
        fatal_with(
            CTL_UNHEALTHY,
            "the daemon cannot save: %s; advice goes on, and all is saved once the fault clears",
            member_text(status, "store.error"));
    fatal_with(CTL_UNHEALTHY, "%s; it refuses new work, and live jobs go on",
               member_text(status, "error"));
}

const struct command status_command = {
    .name = "status",
    .summary = "Say whether the daemon runs and is healthy",
    .help =
        "Exits with 3 if no daemon answers, and with 6 if it cannot save or is short of memory.\n"
        "\n"
        "Examples:\n"
        "  qremapctl status\n"
        "  qremapctl status --socket tcp://head-node\n",
    .run = run_status,
};
