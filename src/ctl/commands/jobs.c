/* The commands `jobs` and `watch`. */
#include "ctl/commands/jobs.h"

#include <math.h>
#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/print.h"

const struct table_column jobs_columns[] = {
    {"job", "JOB", TABLE_COUNT},
    {"profile", "PROFILE", TABLE_TEXT},
    {"user", "USER", TABLE_TEXT},
    {"label", "LABEL", TABLE_TEXT},
    {"state", "STATE", TABLE_TEXT},
    {"started", "STARTED", TABLE_DATE},
    {"steps", "STEPS", TABLE_COUNT},
    {"remaps", "REMAPS", TABLE_COUNT},
    {"run_time", "TIME", TABLE_SECONDS},
    {"imbalance_text", "IMBALANCE", TABLE_SECONDS},
    {"remap_time", "REMAPPING", TABLE_SECONDS},
    {"lost_share", "LOST", TABLE_PERCENT},
    {0},
};

void jobs_complete(json_t *job)
{
    double remapping = member_number(job, "remap_time");
    double total = member_number(job, "step_time") + remapping;
    double share = (member_number(job, "imbalance_time") + remapping) / total;
    print_name_owner(job);
    json_object_set_new(job, "run_time", isfinite(total) ? json_real(total) : json_null());
    json_object_set_new(job, "lost_share", isfinite(share) ? json_real(share) : json_null());
}

void jobs_prepare_table(const json_t *jobs)
{
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        bool estimated = json_is_true(json_object_get(job, "estimated"));
        struct table_buffer time =
            table_format(member_number(job, "imbalance_time"), TABLE_SECONDS);
        json_object_set_new(job, "imbalance_text",
                            json_sprintf("%s%s", estimated ? "~" : "", time.text));
    }
}

/* {"jobs": [...], "more": whether older ones were left out}, or NULL. */
static json_t *fetch(struct session *session, double usual_limit)
{
    double wanted = session_number(session, "limit", usual_limit);
    size_t limit = wanted > 0 ? (size_t)wanted : SIZE_MAX;
    json_t *jobs = link_jobs(session, session->params, limit);
    if (!jobs)
        return NULL;
    bool more = json_array_size(jobs) > limit;
    while (json_array_size(jobs) > limit)
        json_array_remove(jobs, json_array_size(jobs) - 1);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        jobs_complete(json_array_get(jobs, i));
    return json_pack("{s:o, s:b}", "jobs", jobs, "more", more);
}

static void print_jobs(struct session *session, const json_t *result)
{
    const char *if_empty = json_object_get(session->params, "profile")
                               ? "No jobs on a profile of that name."
                               : "No jobs.";
    jobs_prepare_table(json_object_get(result, "jobs"));
    print_table(session, jobs_columns, json_object_get(result, "jobs"), if_empty);
    if (json_is_true(json_object_get(result, "more")))
        fputs("There are older jobs: --limit 0 shows them all.\n", session->out);
}

static void run_jobs(struct session *session)
{
    json_t *result = fetch(session, CTL_JOBS_SHOWN);
    if (result && !print_as_json(session, result))
        print_jobs(session, result);
    json_decref(result);
}

/* Fills the terminal, but for the heading, the titles, the last note and the cursor. */
static double rows_that_fit(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 5 ? size.ws_row - 4 : CTL_JOBS_SHOWN;
}

static void print_frame(struct session *session, const json_t *result)
{
    if (session_flag(session, "json")) {
        json_dumpf(result, session->out, JSON_COMPACT | JSON_ENSURE_ASCII);
        fputc('\n', session->out);
        return;
    }
    char clock[16] = "";
    strftime(clock, sizeof clock, "%T", localtime(&(time_t){time(NULL)}));
    fprintf(session->out, "%sJobs at %s\n", isatty(STDOUT_FILENO) ? "\033[H\033[J" : "", clock);
    print_jobs(session, result);
}

/* Connects anew for each frame, so that it outlasts a restart and keeps no database locked. */
static void run_watch(struct session *session)
{
    FILE *held_back = session->out;
    session->out = stdout;
    uint64_t frames = (uint64_t)session_number(session, "count", 0);
    for (uint64_t frame = 1;; frame++) {
        json_t *result = fetch(session, rows_that_fit());
        link_close(session);
        if (result)
            print_frame(session, result);
        json_decref(result);
        bool hopeless =
            session->status != CTL_OK && (frame == 1 || session->status != CTL_UNREACHABLE);
        if (hopeless || fflush(stdout) != 0 || frame == frames)
            break;
        session->status = CTL_OK;
        poll(NULL, 0, (int)(1000 * session_number(session, "interval", 2)));
    }
    session->out = held_back;
}

#define JOB_OPTIONS                                                                                \
    {"live", VALUE_FLAG, "live", "only the jobs that are running"},                                \
        {"limit", VALUE_COUNT, NULL, "at most this many jobs; 0 for all"}, OWNER_OPTION

const struct command jobs_command = {
    .name = "jobs",
    .operands = "[PROFILE]",
    .most = 1,
    .names_profile = true,
    .summary = "List live and recent runs, and the time they lost",
    .help =
        "The live jobs come first, then the newest. IMBALANCE is the time by which the busiest\n"
        "rank exceeded the mean; ~ marks an estimate, for a job without loads in seconds.\n"
        "LOST is IMBALANCE plus REMAPPING, as a share of TIME.\n"
        "\n"
        "Examples:\n"
        "  qremapctl jobs\n"
        "  qremapctl jobs solver --limit 0 --json\n",
    .options = (const struct command_option[]){JOB_OPTIONS, {0}},
    .run = run_jobs,
};

const struct command watch_command = {
    .name = "watch",
    .operands = "[PROFILE]",
    .most = 1,
    .names_profile = true,
    .summary = "Follow the jobs live",
    .help = "Redraws the table of `jobs` until you press Ctrl-C. With --json it prints one line\n"
            "each time.\n"
            "\n"
            "Examples:\n"
            "  qremapctl watch --live\n"
            "  qremapctl watch solver --json --interval 60 >>solver.log\n",
    .options =
        (const struct command_option[]){
            {"interval", VALUE_SECONDS, NULL, "between updates (default 2)"},
            {"count", VALUE_COUNT, NULL, "stop after this many updates"},
            JOB_OPTIONS,
            {0},
        },
    .run = run_watch,
};
