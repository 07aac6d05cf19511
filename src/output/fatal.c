/* Ends the program with a message. */
#include "output/fatal.h"

#include <stdarg.h>

#include "output/progress.h"
#include "output/text.h"

void fatal_with(int status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_finish();
    text_print_error(message);
    quick_exit(status); /* what is still allocated is no leak */
}
