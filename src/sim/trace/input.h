/* The bytes, lines or JSON of one file, unpacked if it is compressed with Brotli. */
#ifndef QREMAP_SIM_TRACE_INPUT_H
#define QREMAP_SIM_TRACE_INPUT_H

#include <jansson.h>
#include <stdbool.h>

struct input;

/* Skips a byte-order mark. */
struct input *input_create(FILE *in, const char *name, size_t max_lines);
void input_destroy(struct input *input);

/* Some of the coming bytes, which last until they have all been skipped. 0 at the end. */
size_t input_peek(struct input *input, const char **bytes);
void input_skip(struct input *input, size_t count);

/* The next line without its end, or NULL. It lasts until the next call. */
const char *input_read_line(struct input *input);

/* The next value, under jansson's flags. */
json_t *input_read_json(struct input *input, size_t flags);

/* The number of the line that was read last, or else of the one that the coming byte is in. */
size_t input_line(const struct input *input);

/* A fatal error, with the file's name and a line, if not 0. */
_Noreturn void input_fail(const struct input *input, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
