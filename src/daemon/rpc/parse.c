/* jansson's parser, within limits. */
#include "daemon/rpc/parse.h"

#include <string.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/util.h"

/* Set only inside rpc_parse. Everywhere else JSON values are on the heap, and counted as usual. */
static _Thread_local struct arena *parsing_into;

/* Never NULL: jansson's lexer carries on unsafely after a failed allocation. */
static void *allocate_for_json(size_t size)
{
    return parsing_into ? arena_allocate(parsing_into, size) : must(malloc(size));
}

static void free_for_json(void *memory)
{
    if (!parsing_into)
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
    size_t granted; /* of the arena's bytes */
    bool out_of_memory;
};

/* Ends the input early once the values take too much. Arrays and strings grow by doubling. */
static size_t read_long_line(void *buffer, size_t size, void *argument)
{
    struct long_line *line = argument;
    if (parsing_into->bytes > line->granted) {
        line->granted = parsing_into->bytes;
        line->out_of_memory = !memory_available(line->granted, MEMORY_BULK);
    }
    if (line->out_of_memory || parsing_into->bytes > MAX_PARSED_BYTES)
        return 0;
    size = size < line->left ? size : line->left;
    memcpy(buffer, line->text, size);
    line->text += size;
    line->left -= size;
    return size;
}

static struct rpc_message refusal(enum error_kind kind, const json_t *reason)
{
    return (struct rpc_message){.error = kind, .reason = json_string_value(reason)};
}

/* jansson's message quotes the input, and may end in the middle of a character. */
static json_t *describe_fault(json_error_t *error)
{
    for (char *c = error->text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return json_sprintf("%s, at byte %d", error->text, error->position);
}

static struct rpc_message load(const char *text, size_t length, size_t flags, json_error_t *error)
{
    struct arena before = *parsing_into;
    flags |= JSON_DECODE_ANY | JSON_ALLOW_NUL;
    struct long_line line = {.text = text, .left = length};
    const json_t *json = length <= SHORT_LINE_BYTES
                             ? json_loadb(text, length, flags, error)
                             : json_load_callback(read_long_line, &line, flags, error);
    bool too_large = parsing_into->bytes > MAX_PARSED_BYTES;
    if (json && !too_large && !line.out_of_memory)
        return (struct rpc_message){.json = json};
    arena_rewind(parsing_into, before);
    if (line.out_of_memory)
        return refusal(ERROR_INTERNAL, json_string(memory_refuse()));
    if (too_large)
        return refusal(ERROR_REQUEST,
                       json_sprintf("the message is past the limit of %d MiB once parsed",
                                    MAX_PARSED_BYTES >> 20));
    return refusal(ERROR_PARSE, describe_fault(error));
}

static struct rpc_message load_unique_keys(const char *text, size_t length)
{
    json_error_t error;
    struct rpc_message message = load(text, length, JSON_REJECT_DUPLICATES, &error);
    if (message.error == ERROR_PARSE && json_error_code(&error) == json_error_duplicate_key) {
        const json_t *for_its_id = load(text, length, 0, &(json_error_t){0}).json;
        message = refusal(ERROR_REQUEST, describe_fault(&error));
        message.json = for_its_id;
    }
    return message;
}

static bool is_blank(const char *text, size_t length)
{
    while (length && (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'))
        text++, length--;
    return length == 0;
}

struct rpc_message rpc_parse(const char *line, size_t length, struct arena *arena)
{
    if (is_blank(line, length))
        return (struct rpc_message){0};
    parsing_into = arena;
    struct rpc_message message = load_unique_keys(line, length);
    size_t requests = json_array_size(message.json);
    if (json_is_array(message.json) && (requests == 0 || requests > MAX_BATCH_REQUESTS))
        message = refusal(ERROR_REQUEST, json_sprintf("a batch is limited to 1 to %d requests",
                                                      MAX_BATCH_REQUESTS));
    parsing_into = NULL;
    return message;
}
