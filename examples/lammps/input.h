/* Reads a LAMMPS input as a sequence of commands, the same on every rank. */
#ifndef QREMAP_EXAMPLES_LAMMPS_INPUT_H
#define QREMAP_EXAMPLES_LAMMPS_INPUT_H

#include <stdbool.h>

/* Prints the message on rank 0 and ends the program. Every rank must call it. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Commands one after another, each ended by a NUL, and an empty one at the end. Free it. */
char *input_read(const char *path);
const char *input_next(const char *command);

/* The text after `count` words. */
const char *input_skip_words(const char *text, int count);

/* Whether the word at this position, counted from 0, is `word`. */
bool input_word_is(const char *command, int position, const char *word);

#endif
