#include "sim/fatal.h"

#include <stdarg.h>
#include <unistd.h>

#include "output/progress.h"
#include "output/text.h"

void fatal_with(int status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    progress_finish(&(struct progress){.drawn = status == EXIT_FAILURE && isatty(STDERR_FILENO)});
    text_error("%s", message);
    _Exit(status); /* what is still allocated is no leak */
}
