/* jansson's parser, within limits. */
#include "daemon/rpc/parse.h"

#include <sys/param.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/util.h"

/* Set only inside rpc_parse. Everywhere else JSON values are on the heap, and counted as usual. */
static _Thread_local struct rpc_message *parsing;

/* Never NULL: jansson's lexer carries on unsafely after a failed allocation. */
static void *allocate_for_json(size_t size)
{
    if (!parsing)
        return must(malloc(size));
    parsing->bytes += size;
    return arena_allocate(&parsing->arena, size);
}

static void free_for_json(void *memory)
{
    if (!parsing)
        free(memory);
}

void rpc_prepare_parser(void)
{
    json_set_alloc_funcs(allocate_for_json, free_for_json);
    json_object_seed(0);
}

struct long_line {
    const char *text;
    size_t left;
    size_t granted; /* of the message's bytes */
    bool out_of_memory;
};

/* Ends the input early once the values take too much. Arrays and strings grow by doubling. */
static size_t read_long_line(void *buffer, size_t size, void *argument)
{
    struct long_line *line = argument;
    if (parsing->bytes >= line->granted) {
        line->granted = parsing->bytes + LONG_LINE_CHUNK_BYTES;
        line->out_of_memory = !memory_available(line->granted, MEMORY_BULK);
    }
    if (line->out_of_memory || parsing->bytes > MAX_PARSED_BYTES)
        return 0;
    size = MIN(size, line->left);
    memcpy(buffer, line->text, size);
    line->text += size;
    line->left -= size;
    return size;
}

static void refuse(enum error_kind kind, const json_t *reason)
{
    parsing->error = kind;
    parsing->reason = json_string_value(reason);
}

/* jansson's message quotes the input, and may end in the middle of a character. */
static json_t *describe_fault(json_error_t *error)
{
    for (char *c = error->text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return json_sprintf("%s, at byte %d", error->text, error->position);
}

/* NULL if it refuses the line. */
static const json_t *load(const char *text, size_t length, size_t flags, json_error_t *error)
{
    void *start = arena_allocate(&parsing->arena, 0);
    flags |= JSON_DECODE_ANY | JSON_ALLOW_NUL;
    struct long_line line = {.text = text, .left = length};
    const json_t *json = length <= SHORT_LINE_BYTES
                             ? json_loadb(text, length, flags, error)
                             : json_load_callback(read_long_line, &line, flags, error);
    bool too_large = parsing->bytes > MAX_PARSED_BYTES;
    if (json && !too_large && !line.out_of_memory)
        return json;
    obstack_free(&parsing->arena, start);
    parsing->bytes = 0;
    if (line.out_of_memory)
        refuse(ERROR_INTERNAL, json_string(memory_refuse()));
    else if (too_large)
        refuse(ERROR_REQUEST, json_sprintf("the message is past the limit of %d MiB once parsed",
                                           MAX_PARSED_BYTES >> 20));
    else
        refuse(ERROR_PARSE, describe_fault(error));
    return NULL;
}

static bool is_blank(const char *text, size_t length)
{
    while (length && (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'))
        text++, length--;
    return length == 0;
}

static void *allocate_chunk(long size)
{
    return must(malloc((size_t)size));
}

void rpc_parse(struct rpc_message *message, const char *line, size_t length)
{
    if (is_blank(line, length))
        return;
    parsing = message;
    obstack_specify_allocation(&message->arena,
                               length > SHORT_LINE_BYTES ? LONG_LINE_CHUNK_BYTES : 0,
                               sizeof(double), allocate_chunk, free);
    json_error_t error;
    message->json = load(line, length, JSON_REJECT_DUPLICATES, &error);
    size_t requests = json_array_size(message->json);
    if (message->error == ERROR_PARSE && json_error_code(&error) == json_error_duplicate_key) {
        message->json = load(line, length, 0, &(json_error_t){0}); /* for its id */
        refuse(ERROR_REQUEST, describe_fault(&error));
    } else if (json_is_array(message->json) && (requests == 0 || requests > MAX_BATCH_REQUESTS)) {
        refuse(ERROR_REQUEST,
               json_sprintf("a batch is limited to 1 to %d requests", MAX_BATCH_REQUESTS));
    }
    parsing = NULL;
}
