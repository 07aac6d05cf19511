/* The commands `jobs` and `watch`. */
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"

static void print_jobs(struct invocation *invocation, const struct job_list *list, bool more)
{
    const char *if_empty = json_object_get(invocation->params, "profile")
                               ? "No jobs on a profile of that name."
                               : "No jobs.";
    jobs_prepare_table(list);
    print_table(invocation, jobs_columns, list->records, if_empty);
    if (more)
        fputs("There are older jobs: --limit 0 shows them all.\n", invocation->out);
}

/* What --json prints, or NULL. Call job_list_free either way. */
static json_t *fetch(struct invocation *invocation, double usual_limit, struct job_list *list)
{
    double wanted = invocation_number(invocation, "limit", usual_limit);
    size_t limit = wanted > 0 ? (size_t)wanted : SIZE_MAX;
    if (!jobs_fetch(invocation, limit, list))
        return NULL;
    bool more = list->count > limit;
    while (list->count > limit)
        json_array_remove(list->records, --list->count);
    return json_pack("{s:O, s:b}", "jobs", list->records, "more", more);
}

static void run_jobs(struct invocation *invocation)
{
    struct job_list list;
    json_auto_t *result = fetch(invocation, CTL_JOBS_SHOWN, &list);
    if (result && !print_as_json(invocation, result))
        print_jobs(invocation, &list, member_flag(result, "more"));
    job_list_free(&list);
}

/* Fills the terminal, but for the heading, the titles, the last note and the cursor. */
static double rows_that_fit(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 5 ? size.ws_row - 4 : CTL_JOBS_SHOWN;
}

static void print_frame(struct invocation *invocation, const struct job_list *list,
                        const json_t *result)
{
    if (invocation_flag(invocation, "json")) {
        print_json_item(invocation, result);
        fputc('\n', invocation->out);
        return;
    }
    char clock[16] = "";
    strftime(clock, sizeof clock, "%T", localtime(&(time_t){time(NULL)}));
    fprintf(invocation->out, "%sJobs at %s\n", isatty(STDOUT_FILENO) ? "\033[H\033[J" : "", clock);
    print_jobs(invocation, list, member_flag(result, "more"));
}

/* Connects anew for each frame, so that it outlasts a restart and sees what runs have saved. */
static void run_watch(struct invocation *invocation)
{
    FILE *held_back = invocation->out;
    invocation->out = stdout;
    uint64_t frames = (uint64_t)invocation_number(invocation, "count", 0);
    for (uint64_t frame = 1;; frame++) {
        struct job_list list;
        json_auto_t *result = fetch(invocation, rows_that_fit(), &list);
        link_close(invocation);
        if (result)
            print_frame(invocation, &list, result);
        job_list_free(&list);
        if (fflush(stdout) != 0)
            invocation_fail(invocation, CTL_FAILED, "cannot write the output: %s", strerror(errno));
        bool hopeless =
            invocation->status != CTL_OK && (frame == 1 || invocation->status != CTL_UNREACHABLE);
        if (hopeless || frame == frames)
            break;
        invocation->status = CTL_OK;
        poll(NULL, 0, (int)(1000 * invocation_number(invocation, "interval", 2)));
    }
    invocation->out = held_back;
}

#define JOB_OPTIONS                                                                                \
    {"live", VALUE_FLAG, "live", "only the jobs that are running"},                                \
        {"limit", VALUE_COUNT, NULL, "at most this many jobs; 0 for all"}, OWNER_OPTION

const struct command jobs_command = {
    .name = "jobs",
    .operands = "[PROFILE]",
    .most = 1,
    .names_profile = true,
    .summary = "List live and recent jobs, and the time they lost",
    .help = "The live jobs come first, then the newest. IMBALANCE is the time spent waiting for\n"
            "the busiest rank; ~ marks a job whose loads may have missed some of it.\n"
            "LOST is IMBALANCE plus REMAPPING, as a share of TIME.\n"
            "\n"
            "Examples:\n"
            "  qremapctl jobs\n"
            "  qremapctl jobs solver --limit 0 --json\n",
    .options = (const struct option_spec[]){JOB_OPTIONS, {0}},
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
        (const struct option_spec[]){
            {"interval", VALUE_SECONDS, NULL, "between updates (default 2)"},
            {"count", VALUE_COUNT, NULL, "stop after this many updates"},
            JOB_OPTIONS,
            {0},
        },
    .run = run_watch,
};
