#include "sim/trace/input.h"

#include <brotli/decode.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/bom.h"
#include "output/progress.h"
#include "sim/memory.h"
#include "sim/trace/trace.h"

enum { BLOCK_BYTES = 1 << 16 };

struct input {
    FILE *in;
    const char *name;
    struct progress progress;

    uint8_t block[BLOCK_BYTES]; /* as in the file */
    const uint8_t *unread;      /* of the block */
    size_t unread_size;

    BrotliDecoderState *brotli; /* NULL for a plain file */
    uint8_t unpacked[BLOCK_BYTES];

    const char *coming;
    size_t coming_size;

    size_t line_number;
    size_t lines_read, max_lines;
    char *line;
    size_t line_room;
};

void input_fail(const struct input *input, size_t line, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (line)
        fatal("%s:%zu: %s", input->name, line, cause);
    fatal("%s: %s", input->name, cause);
}

static void show_progress(struct input *input)
{
    struct stat status;
    bool sized = fstat(fileno(input->in), &status) == 0 && S_ISREG(status.st_mode);
    progress_update(&input->progress,
                    sized ? (double)ftello(input->in) / (double)status.st_size : 0);
}

/* False at the end of the file. */
static bool read_block(struct input *input)
{
    if (input->unread_size > 0)
        return true;
    input->unread = input->block;
    input->unread_size = fread(input->block, 1, BLOCK_BYTES, input->in);
    if (ferror(input->in))
        fatal("cannot read %s: %s", input->name, strerror(errno));
    if (input->unread_size > 0)
        show_progress(input);
    return input->unread_size > 0;
}

/* Unpacks as much of the block as fits. */
static BrotliDecoderResult unpack_block(struct input *input)
{
    uint8_t *out = input->unpacked;
    size_t room = BLOCK_BYTES;
    BrotliDecoderResult result = BrotliDecoderDecompressStream(input->brotli, &input->unread_size,
                                                               &input->unread, &room, &out, NULL);
    input->coming = (const char *)input->unpacked;
    input->coming_size = BLOCK_BYTES - room;
    return result;
}

static void unpack_more(struct input *input)
{
    while (input->coming_size == 0) {
        bool more = read_block(input);
        if (BrotliDecoderIsFinished(input->brotli)) {
            if (more)
                input_fail(input, 0, "more data follows the end of the Brotli stream");
            return;
        }
        BrotliDecoderResult result = unpack_block(input);
        if (result == BROTLI_DECODER_RESULT_ERROR)
            input_fail(input, 0, "the Brotli stream is damaged");
        else if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && !more && !input->coming_size)
            input_fail(input, 0, "the Brotli stream is cut short");
    }
}

static void take_block(struct input *input)
{
    input->coming = (const char *)input->unread;
    input->coming_size = input->unread_size;
    input->unread_size = 0;
}

static bool looks_binary(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < '\x1a'))
            return true;
    return false;
}

/* Brotli has no signature, and vt names such files .json too: only trying tells. */
static void try_brotli(struct input *input)
{
    size_t size = input->unread_size;
    input->brotli = memory_check(BrotliDecoderCreateInstance(NULL, NULL, NULL));
    if (unpack_block(input) != BROTLI_DECODER_RESULT_ERROR)
        return;
    BrotliDecoderDestroyInstance(input->brotli);
    input->brotli = NULL;
    input->unread = input->block;
    input->unread_size = size;
    take_block(input);
    if (memchr(input->block, '\0', size))
        input_fail(input, 1,
                   "UTF-16, binary or damaged data; save it as UTF-8 text, "
                   "plain or compressed with Brotli");
}

size_t input_peek(struct input *input, const char **bytes)
{
    if (input->brotli)
        unpack_more(input);
    else if (input->coming_size == 0 && read_block(input))
        take_block(input);
    *bytes = input->coming;
    return input->coming_size;
}

static void advance(struct input *input, size_t count)
{
    input->coming += count;
    input->coming_size -= count;
}

void input_skip(struct input *input, size_t count)
{
    const char *end = input->coming + count;
    for (const char *at = input->coming; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        input->line_number++;
    advance(input, count);
}

struct input *input_create(FILE *in, const char *name, size_t max_lines)
{
    struct input *input = memory_array(1, sizeof *input);
    input->in = in;
    input->name = name;
    input->max_lines = max_lines;
    input->progress = progress_start("Reading");
    input->coming = "";
    input->line_number = 1;
    if (read_block(input) && looks_binary(input->block, input->unread_size))
        try_brotli(input);
    const char *bytes;
    size_t size = input_peek(input, &bytes);
    advance(input, bom_length(bytes, size));
    return input;
}

void input_destroy(struct input *input)
{
    progress_finish();
    BrotliDecoderDestroyInstance(input->brotli);
    free(input->line);
    free(input);
}

/* Copies up to the end of the line, and returns the byte that ends it, or EOF. */
static int copy_line(struct input *input, size_t *length)
{
    const char *bytes;
    for (size_t size; (size = input_peek(input, &bytes)) > 0;) {
        size_t count = 0;
        while (count < size && bytes[count] != '\n' && bytes[count] != '\r' && bytes[count])
            count++;
        if (*length + count > (size_t)TRACE_MAX_LINE_MIB << 20)
            input_fail(input, input->line_number, "the line is longer than %d MiB",
                       TRACE_MAX_LINE_MIB);
        input->line = memory_reserve(input->line, *length + count + 1, &input->line_room, 1);
        memcpy(input->line + *length, bytes, count);
        *length += count;
        input->line[*length] = '\0';
        advance(input, count + (count < size));
        if (count < size)
            return bytes[count];
    }
    return EOF;
}

const char *input_read_line(struct input *input)
{
    size_t length = 0;
    const char *bytes;
    input->line_number = ++input->lines_read;
    int end = copy_line(input, &length);
    if (end == '\r' && input_peek(input, &bytes) && *bytes == '\n')
        advance(input, 1);
    if (end == '\0')
        input_fail(input, input->line_number, "UTF-16 or binary data; save it as UTF-8 text");
    if (end == EOF && length == 0)
        return NULL;
    if (input->line_number > input->max_lines)
        input_fail(input, input->line_number, "a trace can have at most %zu lines",
                   input->max_lines);
    /* Files that were joined with cat have marks in the middle. */
    return input->line + bom_length(input->line, length);
}

struct json_feed {
    struct input *input;
    size_t skipped;
    size_t offered; /* to jansson since then, which may not need it all */
};

static size_t feed_json(void *buffer, size_t room, void *context)
{
    struct json_feed *feed = context;
    input_skip(feed->input, feed->offered);
    feed->skipped += feed->offered;
    if (feed->skipped > (size_t)TRACE_MAX_LINE_MIB << 20)
        input_fail(feed->input, input_line(feed->input), "one JSON value is larger than %d MiB",
                   TRACE_MAX_LINE_MIB);
    const char *bytes;
    size_t size = input_peek(feed->input, &bytes);
    feed->offered = size < room ? size : room;
    memcpy(buffer, bytes, feed->offered);
    return feed->offered;
}

json_t *input_read_json(struct input *input, size_t flags)
{
    size_t line = input_line(input);
    struct json_feed feed = {.input = input};
    json_error_t error;
    json_t *value = json_load_callback(feed_json, &feed, flags | JSON_REJECT_DUPLICATES, &error);
    if (!value)
        input_fail(input, line + (size_t)(error.line > 0 ? error.line - 1 : 0),
                   "not valid JSON in UTF-8: %s", error.text);
    if ((size_t)error.position > feed.skipped)
        input_skip(input, (size_t)error.position - feed.skipped);
    return value;
}

size_t input_line(const struct input *input)
{
    return input->line_number;
}
