/* The envelope of JSON-RPC 2.0. */
#include "daemon/rpc/rpc.h"

#include <math.h>
#include <stdio.h>

#include "daemon/limits.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/rpc/params.h"
#include "daemon/util.h"

#define ADD_LITERAL(buffer, text) evbuffer_add(buffer, text, sizeof(text) - 1)

static const struct {
    int code;
    const char *kind;
} errors[] = {
    [ERROR_PARSE] = {-32700, "parse"},         [ERROR_REQUEST] = {-32600, "request"},
    [ERROR_METHOD] = {-32601, "method"},       [ERROR_PARAMETER] = {-32602, "parameter"},
    [ERROR_NOT_FOUND] = {-32602, "not_found"}, [ERROR_EXISTS] = {-32602, "exists"},
    [ERROR_CONFLICT] = {-32602, "conflict"},   [ERROR_INTERNAL] = {-32603, "internal"},
    [ERROR_DENIED] = {-32001, "denied"},       [ERROR_LIMIT] = {-32002, "limit"},
    [ERROR_STORE] = {-32003, "store"},         [ERROR_UNSAVED] = {-32003, "unsaved"},
};

struct source {
    const char *text;
    size_t left;
    const struct arena *arena;
};

/* Ends the input early once the parsed values take too much memory. */
static size_t read_source(void *buffer, size_t size, void *argument)
{
    struct source *source = argument;
    if (source->arena->bytes > MAX_PARSED_BYTES)
        return 0;
    size = size < source->left ? size : source->left;
    memcpy(buffer, source->text, size);
    source->text += size;
    source->left -= size;
    return size;
}

static json_t *load(const char *line, size_t length, struct arena *arena, size_t flags,
                    json_error_t *error)
{
    arena_clear(arena);
    struct source source = {line, length, arena};
    return json_load_callback(read_source, &source, flags | JSON_DECODE_ANY | JSON_ALLOW_NUL,
                              error);
}

static struct rpc_message refusal(json_t *json, enum error_kind kind, const json_t *reason)
{
    return (struct rpc_message){json, kind, json_string_value(reason)};
}

/* jansson's message quotes the input, and may end in the middle of a character. */
static json_t *describe_fault(json_error_t *error)
{
    for (char *c = error->text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return json_sprintf("%s, at byte %d", error->text, error->position);
}

static bool overflowed(const json_t *json, const json_error_t *error)
{
    return !json && json_error_code(error) == json_error_numeric_overflow;
}

/* Overwrites the number that ends here with an empty string, which no numeric parameter takes. */
static void blank_number(const char *line, char *end)
{
    while (end > line && end[-1] && strchr("0123456789+-.eE", end[-1]))
        *--end = ' ';
    end[0] = end[1] = '"';
}

/* An integer beyond 64 bits, or a real beyond a double, is good JSON and only a bad parameter. */
static json_t *load_any_numbers(char *line, size_t length, struct arena *arena, json_error_t *error)
{
    size_t flags = JSON_REJECT_DUPLICATES;
    json_t *json = load(line, length, arena, flags, error);
    if (overflowed(json, error))
        json = load(line, length, arena, flags | JSON_DECODE_INT_AS_REAL, error);
    for (int i = 0; i < MAX_OVERFLOWING_NUMBERS && overflowed(json, error); i++) {
        blank_number(line, line + error->position);
        json = load(line, length, arena, flags, error);
    }
    return json;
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
    json_error_t error;
    json_t *json = load_any_numbers(line, length, arena, &error);
    if (!json && json_error_code(&error) == json_error_duplicate_key) {
        json = load(line, length, arena, 0, NULL); /* for its id */
        return refusal(json, ERROR_REQUEST, describe_fault(&error));
    }
    if (arena->bytes > MAX_PARSED_BYTES)
        return refusal(NULL, ERROR_REQUEST,
                       json_sprintf("the message is past the limit of %d MiB once parsed",
                                    MAX_PARSED_BYTES >> 20));
    if (!json)
        return refusal(NULL, ERROR_PARSE, describe_fault(&error));
    if (json_is_array(json) &&
        (json_array_size(json) == 0 || json_array_size(json) > MAX_BATCH_REQUESTS))
        return refusal(NULL, ERROR_REQUEST,
                       json_sprintf("a batch is limited to 1 to %d requests", MAX_BATCH_REQUESTS));
    return (struct rpc_message){.json = json};
}

static bool is_id(const json_t *id)
{
    return json_is_number(id) || json_is_string(id) || json_is_null(id);
}

json_t *rpc_id(const json_t *json)
{
    json_t *id = json_object_get(json, "id");
    return is_id(id) ? id : json_null();
}

static const char *envelope_fault(const json_t *json, const json_t *id, const json_t *method,
                                  const json_t *params)
{
    const json_t *version = json_object_get(json, "jsonrpc");
    if (!json_is_object(json))
        return "a request must be an object";
    if (json_string_length(version) != 3 || strcmp(json_string_value(version), "2.0") != 0)
        return "jsonrpc must be \"2.0\"";
    if (id && !is_id(id))
        return "id must be a number, a string or null";
    if (!json_is_string(method))
        return "method must be a string";
    if (params && !json_is_object(params) && !json_is_array(params))
        return "params must be an object";
    return NULL;
}

json_t *rpc_begin(struct request *request, const json_t *json)
{
    json_t *id = json_object_get(json, "id");
    const json_t *name = json_object_get(json, "method");
    request->params = json_object_get(json, "params");
    request->method = NULL;
    const char *fault = envelope_fault(json, id, name, request->params);
    if (fault) {
        request_fail(request, ERROR_REQUEST, "%s", fault);
        return rpc_id(json);
    }
    const struct method *method = methods_find(json_string_value(name), json_string_length(name));
    if (!method)
        request_fail(request, ERROR_METHOD, "there is no method '%.255s'", json_string_value(name));
    else if (json_array_size(request->params) > 0)
        request_fail(request, ERROR_PARAMETER, "params must be named, in an object");
    else
        params_allow(params_of(request), method->parameters);
    request->method = method;
    request->step = method && !request->error ? method->run : NULL;
    return id;
}

static int add_text(const char *text, size_t size, void *out)
{
    return evbuffer_add(out, text, size);
}

/* printf would take a tenth of the time of a whole step. */
static void add_natural(struct evbuffer *out, uint64_t number)
{
    char digits[sizeof "18446744073709551615"], *end = digits + sizeof digits, *first = end;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    evbuffer_add(out, first, (size_t)(end - first));
}

void rpc_write_head(struct evbuffer *out, const json_t *id)
{
    ADD_LITERAL(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    if (json_is_integer(id) && json_integer_value(id) >= 0)
        add_natural(out, (uint64_t)json_integer_value(id));
    else
        json_dump_callback(id, add_text, out, JSON_ENCODE_ANY);
}

void rpc_write_result(struct evbuffer *out, const char *json)
{
    ADD_LITERAL(out, ",\"result\":");
    evbuffer_add(out, json, strlen(json));
    ADD_LITERAL(out, "}");
}

/* A message that was cut short may end inside a character, and a path may be any bytes. */
json_t *rpc_string(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = must(strdup(text));
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c > '~')
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

void rpc_write_error(struct evbuffer *out, enum error_kind kind, const char *message)
{
    json_t *error = json_pack("{si so s{ss}}", "code", errors[kind].code, "message",
                              rpc_string(message), "data", "kind", errors[kind].kind);
    ADD_LITERAL(out, ",\"error\":");
    json_dump_callback(error, add_text, out, JSON_COMPACT);
    ADD_LITERAL(out, "}");
    json_decref(error);
}

void rpc_send_error(int fd, const json_t *id, enum error_kind kind, const char *message)
{
    struct evbuffer *out = must(evbuffer_new());
    rpc_write_head(out, id);
    rpc_write_error(out, kind, message);
    ADD_LITERAL(out, "\n");
    evbuffer_write(out, fd);
    evbuffer_free(out);
}
