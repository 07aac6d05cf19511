#include "sim/trace/input.h"

#include <brotli/decode.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/bom.h"
#include "output/fatal.h"
#include "sim/trace/trace.h"

void input_refuse(const struct input *input, size_t line, const char *cause)
{
    if (line)
        fatal("%s:%zu: %s", input->name, line, cause);
    fatal("%s: %s", input->name, cause);
}

/* These two return the size, which is 0 only at the end of the file. */

static size_t read_block(struct input *input, uint8_t *block)
{
    size_t size = fread(block, 1, INPUT_BLOCK_BYTES, input->in);
    if (ferror(input->in))
        fatal("cannot read %s: %s", input->name, strerror(errno));
    struct stat status;
    bool sized = fstat(fileno(input->in), &status) == 0 && status.st_size > 0;
    progress_update(&input->progress,
                    sized ? (double)ftello(input->in) / (double)status.st_size : 0);
    return size;
}

static size_t unpack_block(struct input *input, uint8_t *block)
{
    size_t room = INPUT_BLOCK_BYTES;
    while (room == INPUT_BLOCK_BYTES) {
        if (input->packed_size == 0) {
            input->packed_size = read_block(input, input->block);
            input->packed = input->block;
        }
        bool more = input->packed_size > 0;
        if (BrotliDecoderIsFinished(input->brotli)) {
            if (more)
                input_fail_at(input, 0, "more data follows the end of the Brotli stream");
            break;
        }
        BrotliDecoderResult result = BrotliDecoderDecompressStream(
            input->brotli, &input->packed_size, &input->packed, &room, &block, NULL);
        if (result == BROTLI_DECODER_RESULT_ERROR)
            input_fail_at(input, 0, "the Brotli stream is damaged");
        if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && !more && room == INPUT_BLOCK_BYTES)
            input_fail_at(input, 0, "the Brotli stream is cut short");
    }
    return INPUT_BLOCK_BYTES - room;
}

/* Adds a block to the coming bytes, which may move. False at the end of the file. */
static bool read_more(struct input *input)
{
    if (input->coming != input->buffer)
        memmove(input->buffer, input->coming, input->size);
    input->coming = input->buffer =
        memory_reserve(input->buffer, input->size + INPUT_BLOCK_BYTES + 1, &input->room, 1);
    uint8_t *end = (uint8_t *)input->coming + input->size;
    size_t added = input->brotli ? unpack_block(input, end) : read_block(input, end);
    end[added] = '\0';
    input->size += added;
    return added > 0;
}

static bool looks_binary(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < '\x1a'))
            return true;
    return false;
}

/* Brotli has no signature, and vt names such files .json too: only decoding tells. */
static void start_brotli(struct input *input)
{
    BrotliDecoderState *brotli = memory_check(BrotliDecoderCreateInstance(NULL, NULL, NULL));
    input->packed = memcpy(input->block, input->coming, input->size);
    input->packed_size = input->size;
    if (BrotliDecoderDecompressStream(brotli, &input->packed_size, &input->packed, &(size_t){0},
                                      NULL, NULL) != BROTLI_DECODER_RESULT_ERROR) {
        input->brotli = brotli;
        input->size = 0;
        read_more(input);
        return;
    }
    BrotliDecoderDestroyInstance(brotli);
    if (strlen(input->coming) < input->size)
        input_fail(input, "UTF-16, binary or damaged data; save it as UTF-8 text, "
                          "plain or compressed with Brotli");
}

struct input *input_create(FILE *in, const char *name)
{
    struct input *input = memory_array(1, sizeof *input);
    *input =
        (struct input){.line = 1, .in = in, .name = name, .progress = progress_start("Reading")};
    read_more(input);
    if (looks_binary((uint8_t *)input->coming, input->size))
        start_brotli(input);
    input_skip(input, bom_length(input->coming, input->size));
    return input;
}

void input_destroy(struct input *input)
{
    progress_finish();
    BrotliDecoderDestroyInstance(input->brotli);
    free(input->buffer);
    free(input);
}

void input_skip(struct input *input, size_t count)
{
    const char *end = input->coming + count;
    for (const char *at = input->coming; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        input->line++;
    input->coming += count;
    input->size -= count;
}

int input_peek(struct input *input)
{
    do
        input_skip(input, strspn(input->coming, INPUT_BLANKS));
    while (input->size == 0 && read_more(input));
    return input->size > 0 ? (unsigned char)*input->coming : EOF;
}

const char *input_read_line(struct input *input)
{
    input->line = ++input->lines_read;
    size_t length = 0;
    do {
        length += strcspn(input->coming + length, "\r\n");
        if (length > (size_t)TRACE_MAX_LINE_MIB << 20)
            input_fail(input, "the line is longer than %d MiB", TRACE_MAX_LINE_MIB);
    } while (length + strlen("\r\n") > input->size && read_more(input));
    if (input->size == 0)
        return NULL;
    char *line = input->coming, *end = line + length;
    if (!*end && length < input->size)
        input_fail(input, "UTF-16 or binary data; save it as UTF-8 text");
    if (input->line > TRACE_MAX_ROWS)
        input_fail(input, "a trace can have at most %d lines", TRACE_MAX_ROWS);
    size_t taken = length + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    input->coming += taken;
    input->size -= taken;
    *end = '\0';
    /* Files that were joined with cat have marks in the middle. */
    return line + bom_length(line, length);
}

static size_t feed_json(void *buffer, size_t room, void *context)
{
    struct input *input = context;
    if (input->fed > (size_t)TRACE_MAX_LINE_MIB << 20)
        input_fail(input, "one JSON value is larger than %d MiB", TRACE_MAX_LINE_MIB);
    if (input->fed == input->size)
        read_more(input);
    size_t count = MIN(room, input->size - input->fed);
    memcpy(buffer, input->coming + input->fed, count);
    input->fed += count;
    return count;
}

json_t *input_read_json(struct input *input, size_t flags)
{
    json_error_t error;
    input->fed = 0;
    json_t *value = json_load_callback(feed_json, input, flags | JSON_REJECT_DUPLICATES, &error);
    if (!value)
        input_fail_at(input, input->line + (size_t)MAX(error.line - 1, 0),
                      "not valid JSON in UTF-8: %s", error.text);
    input_skip(input, (size_t)error.position); /* jansson may not have needed all that it got */
    return value;
}
