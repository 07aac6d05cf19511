/* qremapctl: runs one command, and delivers its output once the daemon has been let go. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ctl/command.h"
#include "ctl/deliver.h"
#include "ctl/link.h"

/* Replacing the file under the daemon would lose all that it saves afterwards. */
static bool is_served(struct session *session, const char *path)
{
    json_t *status = link_call(session, "status", NULL);
    struct stat served;
    struct stat target;
    bool same = stat(member_text(json_object_get(status, "store"), "path"), &served) == 0 &&
                stat(path, &target) == 0 && served.st_dev == target.st_dev &&
                served.st_ino == target.st_ino;
    json_decref(status);
    return same;
}

static void execute(const struct command *command, struct session *session)
{
    char *output = NULL;
    size_t size = 0;
    session->out = open_memstream(&output, &size);
    session->out_path = session_text(session, "output");
    if (session->out)
        command->run(session);
    if (session->out_path && is_served(session, session->out_path))
        session_fail(session, CTL_USAGE, "%s is the database itself; name another file",
                     session->out_path);
    link_close(session);

    /* An unhealthy daemon's status is worth printing. Half an export is not. */
    bool wanted = session->status == CTL_OK || command == &status_command;
    if (!session->out || (ferror(session->out) | fclose(session->out)))
        session_fail(session, CTL_FAILED, "out of memory");
    else if (wanted && !deliver(session->out_path, session->out_owner_only, output, size))
        session_fail(session, CTL_FAILED, "cannot write %s: %s",
                     session->out_path ? session->out_path : "the output", strerror(errno));
    free(output);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, children's exit statuses would be lost */
    struct session session = {.params = json_object(), .options = json_object()};
    const struct command *command = command_parse(&session, argc, argv);
    if (command)
        execute(command, &session);
    json_decref(session.params);
    json_decref(session.options);
    return (int)session.status;
}
