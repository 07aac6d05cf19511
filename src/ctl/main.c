/* qremapctl: runs one command. */
#include <locale.h>
#include <signal.h>

#include "base/descriptors.h"
#include "ctl/command_line.h"
#include "ctl/link.h"
#include "ctl/output.h"

static void *allocate(size_t size)
{
    return memory_check(malloc(size));
}

int main(int argc, char **argv)
{
    descriptors_occupy_standard();
    setlocale(LC_CTYPE, "");
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, children's exit statuses would be lost */
    json_set_alloc_funcs(allocate, free);
    at_quick_exit(link_abandon);

    const struct command *command = command_line_parse(argc, argv);
    output_hold();
    command->run();
    output_release();
    return CTL_OK;
}
