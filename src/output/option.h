/* Reads the values of command-line options. On a bad one, says why and returns false. */
#ifndef QREMAP_OUTPUT_OPTION_H
#define QREMAP_OUTPUT_OPTION_H

#include <stdbool.h>
#include <stdint.h>

/* The exit status for a mistake on the command line. */
enum { EXIT_USAGE = 2 };

/* The name is the option as typed, such as "--steps". */
bool option_number(const char *name, const char *text, double low, double high, double *value);

/* Takes 1e6 too. The limits are at most 2^53. */
bool option_count(const char *name, const char *text, uint64_t low, uint64_t high, uint64_t *value);

/* The list of words ends with NULL. */
bool option_word(const char *name, const char *text, const char *const *words, unsigned *index);

#endif
