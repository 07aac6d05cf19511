/* The lines or JSON of one file, unpacked if it is compressed with Brotli. */
#ifndef QREMAP_SIM_TRACE_INPUT_H
#define QREMAP_SIM_TRACE_INPUT_H

#include <jansson.h>
#include <stdint.h>

#include "output/progress.h"
#include "output/text.h"

#define INPUT_BLANKS " \t\n\v\f\r"
enum { INPUT_BLOCK_BYTES = 1 << 16 };

struct input {
    size_t line;  /* the one that was read last, or else the one that the coming byte is in */
    char *coming; /* the next `size` bytes, and a NUL. At first that is a whole block */
    size_t size;

    /* The rest is private. */
    FILE *in;
    const char *name;
    struct progress progress;
    char *buffer; /* which `coming` is in */
    size_t room, lines_read;
    size_t fed; /* how much of `coming` jansson has been given */

    struct BrotliDecoderStateStruct *brotli; /* NULL for a plain file */
    uint8_t block[INPUT_BLOCK_BYTES];
    const uint8_t *packed; /* what is left of the block */
    size_t packed_size;
};

/* Skips a byte-order mark. */
struct input *input_create(FILE *in, const char *name);
void input_destroy(struct input *input);

/* The next line without its end, or NULL. It lasts until the next call. */
const char *input_read_line(struct input *input);

/* The next value, under jansson's flags. */
json_t *input_read_json(struct input *input, size_t flags);

/* Skips blanks, and returns the byte after them without taking it, or EOF. */
int input_peek(struct input *input);
void input_skip(struct input *input, size_t count);

/* A fatal error, with the file's name and a line, if not 0. */
_Noreturn void input_refuse(const struct input *input, size_t line, const char *cause);
#define input_fail_at(input, line, ...) input_refuse(input, line, text_format(__VA_ARGS__).text)
#define input_fail(input, ...) input_fail_at(input, (input)->line, __VA_ARGS__)

#endif
