/* The commands have nothing to save, so an error ends them. */
#ifndef QREMAP_SIM_FATAL_H
#define QREMAP_SIM_FATAL_H

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* Prints the message, in which users' text stays text, and exits. */
_Noreturn void fatal_with(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define fatal(...) fatal_with(EXIT_FAILURE, __VA_ARGS__)
#define fatal_usage(...) fatal_with(EXIT_USAGE, __VA_ARGS__)

#endif
