/* The command `backup`. The daemon sends a snapshot, and qremapctl writes it as the caller. */
#include <ctype.h>

#include "ctl/command.h"
#include "ctl/link.h"

struct download {
    FILE *out;
    double size;
    double received;
};

static int digit_value(char digit)
{
    return isdigit((unsigned char)digit) ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

static bool write_part(json_t *page, void *context)
{
    struct download *download = context;
    download->size = member_number(page, "size");
    for (const char *hex = member_text(page, "data"); hex[0] && hex[1]; hex += 2) {
        putc_unlocked(16 * digit_value(hex[0]) + digit_value(hex[1]), download->out);
        download->received++;
    }
    return true;
}

static void run_backup(struct invocation *invocation)
{
    struct download download = {.out = invocation->out};
    invocation->out_path = *invocation->operands;
    invocation->out_owner_only = true;
    if (link_pages(invocation, "backup", NULL, write_part, &download) &&
        (download.received != download.size || download.size == 0))
        invocation_fail(invocation, CTL_FAILED,
                        "the daemon sent %.0f of %.0f bytes; nothing was written",
                        download.received, download.size);
}

const struct command backup_command = {
    .name = "backup",
    .operands = "FILE",
    .least = 1,
    .most = 1,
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
