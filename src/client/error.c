/* Fills in a client_error. */
#include "client/error.h"

#include <stdarg.h>
#include <stdio.h>

/* Messages quote the peer and end up on terminals, so C0 and (UTF-8) C1 controls are masked. */
static void mask_controls(unsigned char *text)
{
    for (; *text; text++) {
        if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0)
            text[0] = text[1] = '?';
        else if (*text < ' ' || *text == 0x7f)
            *text = '?';
    }
}

bool client_fail(struct client_error *error, enum client_failure kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    mask_controls((unsigned char *)error->message);
    error->kind = kind;
    error->cause[0] = '\0';
    return false;
}

bool client_out_of_memory(struct client_error *error)
{
    return client_fail(error, CLIENT_UNREACHABLE, "out of memory");
}
