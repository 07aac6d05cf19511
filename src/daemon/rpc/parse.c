/* jansson's parser, within limits and with numbers of any size. */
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

static struct rpc_message load_unique_keys(const char *text, size_t length, json_error_t *error)
{
    struct rpc_message message = load(text, length, JSON_REJECT_DUPLICATES, error);
    if (message.error == ERROR_PARSE && json_error_code(error) == json_error_duplicate_key) {
        const json_t *for_its_id = load(text, length, 0, &(json_error_t){0}).json;
        message = refusal(ERROR_REQUEST, describe_fault(error));
        message.json = for_its_id;
    }
    return message;
}

/* Oversized numbers are good JSON, but jansson refuses the whole line for one of them. */

/* A string, what may be a number, or else one byte. */
static size_t token_length(const char *text, const char *end)
{
    const char *at = text + 1;
    if (*text == '"') {
        while (at < end && *at != '"')
            at += *at == '\\' ? 2 : 1;
        return (size_t)((at < end ? at + 1 : end) - text);
    }
    if (*text == '-' || (*text >= '0' && *text <= '9'))
        while (at < end && *at && strchr("0123456789+-.eE", *at))
            at++;
    return (size_t)(at - text);
}

static bool overflows(const char *token, size_t length, size_t flags)
{
    if (*token == '"' || length < strlen("1e309"))
        return false;
    struct arena mark = *parsing_into;
    json_error_t error;
    bool result = !json_loadb(token, length, flags | JSON_DECODE_ANY, &error) &&
                  json_error_code(&error) == json_error_numeric_overflow &&
                  (size_t)error.position == length;
    arena_rewind(parsing_into, mark);
    return result;
}

static void keep_text(const char **slot, const char *token, size_t length)
{
    if (*slot)
        return;
    char *text = arena_allocate(parsing_into, length + 1);
    text[length] = '\0';
    *slot = memcpy(text, token, length);
}

static void overwrite(char *token, size_t length, const char *text)
{
    memcpy(memset(token, ' ', length), text, strnlen(text, length));
}

/*
 * Makes each oversized integer a real, and each oversized real a value that no parameter takes.
 * Returns the oversized ids, by the index of their request.
 */
static const char **rewrite_numbers(char *text, const char *end)
{
    size_t size = MAX_BATCH_REQUESTS * sizeof(const char *), depth = 0, index = 0;
    const char **ids = memset(arena_allocate(parsing_into, size), 0, size);
    bool batch = false, after_id = false;
    for (size_t length; text < end && index < MAX_BATCH_REQUESTS; text += length) {
        length = token_length(text, end);
        batch |= depth == 0 && *text == '[';
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        index += batch && depth == 1 && *text == ',';
        bool is_id = after_id;
        if (!strchr(": \t\r", *text))
            after_id = depth == 1U + batch && length == 4 && memcmp(text, "\"id\"", 4) == 0;
        if (!overflows(text, length, 0))
            continue;
        if (is_id) {
            keep_text(&ids[index], text, length);
            overwrite(text, length, "0");
        } else if (overflows(text, length, JSON_DECODE_INT_AS_REAL)) {
            overwrite(text, length, "[[]]");
        } else {
            overwrite(text + length - 2, 2, "e2"); /* 17 digits are left, as in a double */
        }
    }
    return ids;
}

static struct rpc_message load_any_numbers(char *line, size_t length)
{
    json_error_t error;
    struct rpc_message message = load_unique_keys(line, length, &error);
    if (message.error == ERROR_PARSE && json_error_code(&error) == json_error_numeric_overflow) {
        const char **long_ids = rewrite_numbers(line, line + length);
        message = load_unique_keys(line, length, &error);
        message.long_ids = long_ids;
    }
    return message;
}

static bool is_blank(const char *text, size_t length)
{
    while (length && (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'))
        text++, length--;
    return length == 0;
}

struct rpc_message rpc_parse(char *line, size_t length, struct arena *arena)
{
    if (is_blank(line, length))
        return (struct rpc_message){0};
    parsing_into = arena;
    struct rpc_message message = load_any_numbers(line, length);
    size_t requests = json_array_size(message.json);
    if (json_is_array(message.json) && (requests == 0 || requests > MAX_BATCH_REQUESTS))
        message = refusal(ERROR_REQUEST, json_sprintf("a batch is limited to 1 to %d requests",
                                                      MAX_BATCH_REQUESTS));
    parsing_into = NULL;
    return message;
}
