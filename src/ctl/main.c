/* qremapctl: runs one command, and writes its output once the connection is closed. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/descriptors.h"
#include "ctl/command_line.h"
#include "ctl/link.h"
#include "ctl/output_file.h"

/* Replacing the file under the daemon would lose all that it saves afterwards. */
static bool is_served(struct invocation *invocation, const char *path)
{
    json_auto_t *status = link_call(invocation, "status", NULL);
    struct stat served;
    struct stat target;
    return stat(member_text(json_object_get(status, "store"), "path"), &served) == 0 &&
           stat(path, &target) == 0 && served.st_dev == target.st_dev &&
           served.st_ino == target.st_ino;
}

static void execute(const struct command *command, struct invocation *invocation)
{
    char *output = NULL;
    size_t size = 0;
    invocation->out = open_memstream(&output, &size);
    invocation->out_path = invocation_text(invocation, "output");
    if (invocation->out)
        command->run(invocation);
    if (invocation->out_path && is_served(invocation, invocation->out_path))
        invocation_fail(invocation, CTL_USAGE, "%s is the database itself; name another file",
                        invocation->out_path);
    link_close(invocation);

    bool wanted = invocation->status == CTL_OK || command->prints_on_failure;
    if (!invocation->out || (ferror(invocation->out) | fclose(invocation->out)))
        invocation_fail(invocation, CTL_FAILED, "out of memory");
    else if (wanted &&
             !output_file_write(invocation->out_path, invocation->out_owner_only, output, size))
        invocation_fail(invocation, CTL_FAILED, "cannot write %s: %s",
                        invocation->out_path ? invocation->out_path : "the output",
                        strerror(errno));
    free(output);
}

int main(int argc, char **argv)
{
    descriptors_occupy_standard();
    setlocale(LC_CTYPE, "");
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, children's exit statuses would be lost */
    struct invocation invocation = {.params = json_object(), .options = json_object()};
    const struct command *command = command_line_parse(&invocation, argc, argv);
    if (command)
        execute(command, &invocation);
    json_decref(invocation.params);
    json_decref(invocation.options);
    return (int)invocation.status;
}
