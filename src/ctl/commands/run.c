/* The command `run`: tells the user's command where its private daemon is, and runs it. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/run/monitor.h"
#include "ctl/run/supervise.h"
#include "output/text.h"

#define OUR_PREFIX "QREMAP_"

/*
 * After `sbatch --export=NONE` or `--export=LIST`, srun gives its tasks only the variables that one
 * of its own lists. Adds qremap's to that.
 */
static void export_through_srun(const char *setting)
{
    const char *listed = getenv(setting);
    char *list = NULL;
    size_t size;
    FILE *out = listed && strcasecmp(listed, "ALL") != 0 ? open_memstream(&list, &size) : NULL;
    if (!out)
        return;
    if (*listed && strcasecmp(listed, "NONE") != 0 && strcasecmp(listed, "NIL") != 0)
        fprintf(out, "%s,", listed);
    const char *comma = "";
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, OUR_PREFIX, strlen(OUR_PREFIX)) == 0) {
            fprintf(out, "%s%.*s", comma, (int)strcspn(*entry, "="), *entry);
            comma = ",";
        }
    }
    if (fclose(out) == 0)
        setenv(setting, list, 1);
    free(list);
}

static void run_run(struct invocation *invocation)
{
    if (invocation_text(invocation, "socket")) {
        invocation_fail(invocation, CTL_USAGE,
                        "run makes its own socket; to use a running daemon, set QREMAP_SOCKET");
        return;
    }
    struct monitor monitor;
    struct private_daemon *daemon = private_daemon_create();
    bool served =
        daemon && monitor_start(&monitor, daemon, invocation_text(invocation, "database"));
    if (served) {
        setenv("QREMAP_SOCKET", private_daemon_socket(daemon), 1);
        export_through_srun("SLURM_EXPORT_ENV");
        export_through_srun("SRUN_EXPORT_ENV");
    } else {
        text_error("the command runs without a private daemon");
    }

    int status = supervise_command(invocation->operands);
    if (served)
        monitor_finish(&monitor);
    private_daemon_destroy(daemon);
    supervise_exit_like(status);
}

const struct command run_command = {
    .name = "run",
    .operands = "[--] COMMAND [ARGUMENT...]",
    .least = 1,
    .most = INT_MAX,
    .wraps_command = true,
    .summary = "Run a command with a private daemon and your own database",
    .help = "Needs no root. Passes on signals and the exit status, and saves before it returns.\n"
            "Any number of runs may share one database, from any hosts. Put it in front of mpirun\n"
            "or srun, on the host of rank 0. Other commands read the database with --user.\n"
            "\n"
            "Examples:\n"
            "  qremapctl run -- mpirun -n 64 ./solver input.toml\n"
            "  qremapctl run --database ~/project/qremap.db -- srun ./solver\n",
    .options =
        (const struct option_spec[]){
            {"database", VALUE_PATH, NULL, "in place of ~/.local/state/qremap/qremap.db"},
            {"user", VALUE_FLAG, NULL, "your own database, which is the default"},
            {0},
        },
    .run = run_run,
};
