/* The command `backup`. The daemon sends a snapshot, and qremapctl writes it as the caller. */
#include <ctype.h>

#include "ctl/command.h"
#include "ctl/link.h"

static int digit_value(char digit)
{
    return isdigit((unsigned char)digit) ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

static void run_backup(void)
{
    arguments.output = *arguments.operands;
    arguments.private_output = true;
    double size = 0, received = 0;
    for (json_t *page = NULL; link_next_page(&page, "backup", arguments.params);) {
        size = member_number(page, "size");
        for (const char *hex = member_text(page, "data"); hex[0] && hex[1]; hex += 2, received++)
            putchar_unlocked(16 * digit_value(hex[0]) + digit_value(hex[1]));
    }
    if (received != size || size == 0)
        fatal("the daemon sent %.0f of %.0f bytes; nothing was written", received, size);
}

const struct command backup_command = {
    .name = "backup",
    .operands = "FILE",
    .summary = "Copy the database while the daemon serves it",
    .help =
        "The copy is consistent, and only you can read it. An admin's holds everything; anyone\n"
        "else's holds their own profiles and jobs. The file - is standard output.\n"
        "To get a profile back, export it from the copy and import it.\n"
        "\n"
        "Examples:\n"
        "  qremapctl backup copy.db\n"
        "  qremapctl export --database copy.db solver | qremapctl import --replace -\n",
    .run = run_backup,
};
