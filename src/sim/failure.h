/* Why some input was refused. */
#ifndef QREMAP_SIM_FAILURE_H
#define QREMAP_SIM_FAILURE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* Holds users' text, so print it with text_error. */
struct failure {
    char text[1024];
};

/* Always false, for `return failure_set(...)`. */
__attribute__((format(printf, 2, 3))) static inline bool failure_set(struct failure *failure,
                                                                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->text, sizeof failure->text, format, arguments);
    va_end(arguments);
    return false;
}

#endif
