/* The command `run`: tells the user's command where its private daemon is, and runs it. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "client/private.h"
#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/run/supervise.h"
#include "output/text.h"

#define OUR_PREFIX "QREMAP_"

enum { SAVE_SECONDS = 30 }; /* then `run` returns, and the saving goes on without it */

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

static void run_run(void)
{
    if (arguments.socket)
        fatal_usage("run makes its own socket; to use a running daemon, set QREMAP_SOCKET");
    struct path database = link_database();
    struct private_daemon daemon = {0};
    struct client_error error;
    if (!private_daemon_start(&daemon, database.text, "job", clock_now() + PRIVATE_START_SECONDS,
                              &error))
        text_error("%s, so the command starts %s its daemon", error.message,
                   error.kind == CLIENT_TIMEOUT ? "ahead of" : "without");
    setenv("QREMAP_DATABASE", database.text, 1);
    if (*daemon.address)
        setenv("QREMAP_SOCKET", daemon.address, 1);
    export_through_srun("SLURM_EXPORT_ENV");
    export_through_srun("SRUN_EXPORT_ENV");

    int status = supervise_command(arguments.operands);
    if (!private_daemon_stop(&daemon, clock_now() + SAVE_SECONDS))
        text_error("the private qremapd died, failed or is still saving; the end of what the "
                   "command learned may be missing");
    supervise_exit_like(status);
}

const struct command run_command = {
    .name = "run",
    .operands = "COMMAND [ARGUMENT...]",
    .wraps_command = true,
    .summary = "Run a command with a private daemon and your own database",
    .help = "Needs no root. Passes on signals and the exit status, and saves before it returns.\n"
            "Any number of jobs may share one database, from any hosts. Put it in front of mpirun\n"
            "or srun. Other commands read the database with --user.\n"
            "\n"
            "Examples:\n"
            "  qremapctl run -- mpirun -n 64 ./solver input.toml\n"
            "  qremapctl run --database ~/project/qremap.db -- srun ./solver\n",
    .options =
        (const struct option_spec[]){
            OPTION_TEXT("database", "PATH", &arguments.database,
                        "in place of QREMAP_DATABASE or your own"),
            OPTION_FLAG("user", &arguments.user, "your own, ~/.local/state/qremap/qremap.db"),
            {0},
        },
    .run = run_run,
};
