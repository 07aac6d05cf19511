/* The command `metrics`: Prometheus's text format, version 0.0.4. */
#include <string.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"

/* A name that ends in _total is a counter's, any other a gauge's. */
struct metric {
    const char *name;
    const char *key; /* as of a table's column */
    const char *help;
};

static const struct metric daemon_metrics[] = {
    {"uptime_seconds", "uptime", "Time since the daemon started."},
    {"healthy", "healthy", "1 while the daemon can save and has memory, else 0."},
    {"connections", "connections", "Open connections."},
    {"jobs", "jobs", "Live jobs."},
    {"profiles", "profiles", "Profiles."},
    {"pairs", "pairs", "Q-values in all profiles."},
    {"accepted_connections_total", "counters.connections", "Connections accepted."},
    {"authentication_failures_total", "counters.authentication_failures",
     "TCP peers that failed to authenticate."},
    {"requests_total", "counters.requests", "Requests received."},
    {"request_errors_total", "counters.errors", "Requests refused."},
    {"memory_refusals_total", "counters.memory_refusals", "Refusals for lack of memory."},
    {"opened_jobs_total", "counters.jobs", "Jobs opened."},
    {"steps_total", "counters.steps", "Steps reported."},
    {"remaps_total", "counters.remaps", "Remaps reported."},
    {"learns_total", "counters.learns", "Transitions taught to custom profiles."},
    {"truncations_total", "counters.truncations", "Truncations of any table."},
    {"store_commits_total", "counters.commits", "Commits to the database."},
    {"store_commit_failures_total", "counters.commit_failures", "Commits that failed."},
    {"store_healthy", "store.healthy", "1 while the daemon can save, else 0."},
    {"store_size_bytes", "store.bytes", "Size of the database."},
    {"store_unsaved_profiles", "store.unsaved_profiles", "Profiles with changes not on disk."},
    {"store_last_commit_timestamp_seconds", "store.last_commit", "Date of the last commit."},
};

static const struct metric profile_metrics[] = {
    {"profile_runs_total", "runs", "Jobs ever opened on the profile."},
    {"profile_updates_total", "updates", "Updates of its table."},
    {"profile_truncations_total", "sigma", "Truncations of its table."},
    {"profile_pairs", "pairs", "Q-values in its table."},
    {"profile_jobs", "jobs", "Its live jobs."},
    {"profile_live_step_seconds", "live.step_time", "Time its live jobs have spent in steps."},
    {"profile_live_imbalance_seconds", "live.imbalance_time",
     "Time its live jobs have lost to imbalance."},
    {"profile_live_residual_seconds", "live.residual_time",
     "Time its live jobs have lost to imbalance that remaps leave."},
    {"profile_live_remap_seconds", "live.remap_time", "Time its live jobs have spent remapping."},
};

static void print_heading(const struct metric *metric)
{
    printf("# HELP qremap_%s %s\n# TYPE qremap_%s %s\n", metric->name, metric->help, metric->name,
           strstr(metric->name, "_total") ? "counter" : "gauge");
}

static void print_label(const char *name, const char *value)
{
    printf("%s=\"", name);
    for (; *value; value++) {
        if (strchr("\\\"\n", *value))
            putchar('\\');
        putchar(*value == '\n' ? 'n' : *value);
    }
    putchar('"');
}

/* A profile's samples are labelled with its name and owner. A value not yet known is left out. */
static void print_sample(const struct metric *metric, const json_t *source)
{
    const json_t *value = table_value(source, metric->key);
    if (!json_is_number(value) && !json_is_boolean(value))
        return;
    printf("qremap_%s", metric->name);
    if (json_object_get(source, "profile")) {
        print_label("{profile", member_text(source, "profile"));
        printf(",uid=\"%.0f\"}", member_number(source, "owner"));
    }
    printf(" %.15g\n", json_is_true(value) ? 1 : json_number_value(value));
}

static void print_metrics(const json_t *status, const json_t *profiles)
{
    puts("# HELP qremap_build_info The daemon's version.\n# TYPE qremap_build_info gauge");
    print_label("qremap_build_info{version", member_text(status, "version"));
    puts("} 1");
    for (size_t m = 0; m < COUNT(daemon_metrics); m++) {
        print_heading(&daemon_metrics[m]);
        print_sample(&daemon_metrics[m], status);
    }
    for (size_t m = 0; m < COUNT(profile_metrics); m++) {
        print_heading(&profile_metrics[m]);
        for (size_t i = 0; i < json_array_size(profiles); i++)
            print_sample(&profile_metrics[m], json_array_get(profiles, i));
    }
}

/* The times of the live jobs of the row's profile. `sums` makes them on first use. */
static json_t *live_times(json_t *sums, const json_t *row, bool make)
{
    struct text key =
        text_format("%.0f/%s", member_number(row, "owner"), member_text(row, "profile"));
    if (make && !json_object_get(sums, key.text))
        json_object_set_new(sums, key.text, json_object());
    return json_object_get(sums, key.text);
}

/* A sum is unknown if one of its terms is. */
static void add_time(json_t *sums, const char *key, double seconds)
{
    if (!json_is_null(json_object_get(sums, key)))
        json_object_set_new(sums, key, member_real(member_number(sums, key) + seconds));
}

static void add_live_times(json_t *profiles, const struct job_list *list)
{
    json_auto_t *sums = json_object();
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++) {
        json_t *sum = live_times(sums, job->record, true);
        add_time(sum, "step_time", job->figures.step_time);
        add_time(sum, "imbalance_time", job->figures.imbalance_time);
        add_time(sum, "residual_time", job->figures.residual_time);
        add_time(sum, "remap_time", job->figures.remap_time);
    }
    for (size_t i = 0; i < json_array_size(profiles); i++) {
        json_t *profile = json_array_get(profiles, i);
        json_object_set(profile, "live", live_times(sums, profile, false));
    }
}

static void run_metrics(void)
{
    json_auto_t *status = link_call("status", NULL);
    json_auto_t *profiles = link_list("profile.list", arguments.params, "profiles", SIZE_MAX);
    struct job_list jobs = jobs_fetch(true, SIZE_MAX);
    add_live_times(profiles, &jobs);
    json_auto_t *result = json_pack("{s:O, s:O}", "status", status, "profiles", profiles);
    if (!print_as_json(result))
        print_metrics(status, profiles);
    job_list_free(&jobs);
}

const struct command metrics_command = {
    .name = "metrics",
    .summary = "Print figures for Prometheus",
    .help = "Run it from a timer, into the folder of node_exporter's textfile collector.\n"
            "\n"
            "Example:\n"
            "  qremapctl metrics -o /var/lib/prometheus/node-exporter/qremap.prom\n",
    .options = (const struct option_spec[]){OUTPUT_OPTION, OWNER_OPTION, {0}},
    .run = run_metrics,
};
