/* The commands `jobs` and `watch`. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/output.h"
#include "ctl/run/supervise.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"

static bool live;
static uint64_t limit = NOT_GIVEN, frames;
static double interval = 2;

static void list_jobs(uint64_t usual_limit, bool on_one_line)
{
    uint64_t wanted = limit == NOT_GIVEN ? usual_limit : limit;
    size_t most = wanted > 0 ? (size_t)wanted : SIZE_MAX;
    struct job_list list = jobs_fetch(live, most);
    bool more = list.count > most;
    while (list.count > most)
        json_array_remove(list.records, --list.count);

    json_auto_t *result = json_pack("{s:O, s:b}", "jobs", list.records, "more", more);
    if (arguments.json && on_one_line)
        print_json_item(result, "\n");
    else if (arguments.json)
        table_print_json(stdout, result);
    else if (list.count == 0)
        puts(*arguments.operands ? "No jobs on a profile of that name." : "No jobs.");
    else
        table_print(stdout, jobs_columns, jobs_rows(&list));
    if (more && !arguments.json)
        puts("There are older jobs: --limit 0 shows them all.");
    job_list_free(&list);
}

static void run_jobs(void)
{
    list_jobs(CTL_JOBS_SHOWN, false);
}

/* Fills the terminal, but for the heading, the titles, the last note and the cursor. */
static uint64_t rows_that_fit(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 5 ? size.ws_row - 4U : CTL_JOBS_SHOWN;
}

static _Noreturn void print_frame(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char clock[16] = "";
    strftime(clock, sizeof clock, "%T", localtime(&(time_t){time(NULL)}));
    if (!arguments.json)
        printf("%sJobs at %s\n", isatty(STDOUT_FILENO) ? "\033[H\033[J" : "", clock);
    list_jobs(rows_that_fit(), true);
    output_release();
    _Exit(CTL_OK);
}

/* Each frame is a process that connects anew, so that watching outlasts a restart of the daemon,
 * and sees what other jobs have saved to a database. */
static void run_watch(void)
{
    for (uint64_t frame = 1;; frame++) {
        int status;
        pid_t child = fork();
        if (child == 0)
            print_frame();
        if (child < 0 || waitpid(child, &status, 0) < 0)
            fatal("cannot start a process: %s", strerror(errno));
        bool may_recover = frame > 1 && status == W_EXITCODE(CTL_UNREACHABLE, 0);
        if ((status != 0 && !may_recover) || frame == frames)
            supervise_exit_like(status);
        poll(NULL, 0, (int)(1000 * interval));
    }
}

#define LIST_OPTIONS                                                                               \
    OPTION_FLAG("live", &live, "only the jobs that are running"),                                  \
        OPTION_COUNT("limit", "N", &limit, 0, QLEARN_MAX_INTEGER,                                  \
                     "at most this many jobs; 0 for all"),                                         \
        OWNER_OPTION

const struct command jobs_command = {
    .name = "jobs",
    .operands = "[PROFILE]",
    .summary = "List live and recent jobs, and the time they lost",
    .help = "The live jobs come first, then the newest. IMBALANCE is the time spent waiting for\n"
            "the busiest rank; ~ marks a job whose loads may have missed some of it.\n"
            "LOST is IMBALANCE plus REMAPPING, as a share of TIME.\n"
            "\n"
            "Examples:\n"
            "  qremapctl jobs\n"
            "  qremapctl jobs solver --limit 0 --json\n",
    .options = (const struct option_spec[]){LIST_OPTIONS, {0}},
    .run = run_jobs,
};

const struct command watch_command = {
    .name = "watch",
    .operands = "[PROFILE]",
    .summary = "Follow the jobs live",
    .help = "Redraws the table of `jobs` until you press Ctrl-C. With --json it prints one line\n"
            "each time.\n"
            "\n"
            "Examples:\n"
            "  qremapctl watch --live\n"
            "  qremapctl watch solver --json --interval 60 >>solver.log\n",
    .options =
        (const struct option_spec[]){
            SECONDS_OPTION("interval", &interval, "between updates (default 2)"),
            OPTION_COUNT("count", "N", &frames, 0, QLEARN_MAX_INTEGER,
                         "stop after this many updates"),
            LIST_OPTIONS,
            {0},
        },
    .run = run_watch,
};
