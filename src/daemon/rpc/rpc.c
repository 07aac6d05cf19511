/* The envelope of JSON-RPC 2.0. */
#include "daemon/rpc/rpc.h"

#include "daemon/rpc/methods/methods.h"
#include "daemon/values.h"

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

static bool is_id(const json_t *id)
{
    return json_is_number(id) || json_is_string(id) || json_is_null(id);
}

const json_t *rpc_usable_id(const json_t *request)
{
    const json_t *id = json_object_get(request, "id");
    return is_id(id) ? id : json_null();
}

/* The frequent methods come first. */
static const struct method *find_method(struct request *request, const json_t *name)
{
    static const struct method *const tables[] = {
        remap_methods,   custom_methods,   status_methods, history_methods,
        profile_methods, snapshot_methods, import_methods, NULL};
    const char *text = json_string_value(name);
    for (size_t i = 0; tables[i]; i++)
        for (const struct method *method = tables[i]; method->name; method++)
            if (strcmp(method->name, text) == 0 && strlen(text) == json_string_length(name))
                return method;
    request_fail(request, ERROR_METHOD, "there is no method '%.255s'", text);
}

void rpc_begin(struct request *request)
{
    const json_t *version = json_object_get(request->json, "jsonrpc");
    const json_t *id = json_object_get(request->json, "id");
    const json_t *name = json_object_get(request->json, "method");
    const json_t *params = json_object_get(request->json, "params");
    request->id = is_id(id) ? id : json_null();
    if (!json_is_object(request->json))
        request_fail(request, ERROR_REQUEST, "a request must be an object");
    if (json_string_length(version) != 3 || strcmp(json_string_value(version), "2.0") != 0)
        request_fail(request, ERROR_REQUEST, "jsonrpc must be \"2.0\"");
    if (id && !is_id(id))
        request_fail(request, ERROR_REQUEST, "id must be a number, a string or null");
    if (!json_is_string(name))
        request_fail(request, ERROR_REQUEST, "method must be a string");
    if (params && !json_is_object(params) && !json_is_array(params))
        request_fail(request, ERROR_REQUEST, "params must be an object");

    request->id = id; /* only a valid request can be a notification */
    request->method = find_method(request, name);
    if (json_array_size(params) > 0)
        request_fail(request, ERROR_PARAMETER, "params must be named, in an object");
    request->params = params_read(request, params, "", request->method->parameters);
    request->phase = request->method->run;
    request->phase(request);
}

static int add_text(const char *text, size_t size, void *out)
{
    return evbuffer_add(out, text, size);
}

/* Nearly every id is a count, for which jansson's writer takes ten times as long. */
static void add_count(struct evbuffer *out, json_int_t count)
{
    char digits[sizeof "9223372036854775807"], *end = digits + sizeof digits, *start = end;
    do
        *--start = (char)('0' + count % 10);
    while (count /= 10);
    evbuffer_add(out, start, (size_t)(end - start));
}

void rpc_write_head(struct evbuffer *out, const json_t *id)
{
    ADD_LITERAL(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    if (json_is_integer(id) && json_integer_value(id) >= 0)
        add_count(out, json_integer_value(id));
    else
        json_dump_callback(id, add_text, out, JSON_ENCODE_ANY);
}

void rpc_write_outcome(struct evbuffer *out, enum error_kind error, const char *text)
{
    if (error) {
        json_auto_t *object = json_pack("{si so s{ss}}", "code", errors[error].code, "message",
                                        json_text(text), "data", "kind", errors[error].kind);
        ADD_LITERAL(out, ",\"error\":");
        json_dump_callback(object, add_text, out, JSON_COMPACT);
    } else {
        ADD_LITERAL(out, ",\"result\":");
        add_text(text, strlen(text), out);
    }
    ADD_LITERAL(out, "}");
}

void rpc_send(int fd, const json_t *request, enum error_kind error, const char *text)
{
    struct evbuffer *line = must(evbuffer_new());
    rpc_write_head(line, rpc_usable_id(request));
    rpc_write_outcome(line, error, text);
    ADD_LITERAL(line, "\n");
    evbuffer_write(line, fd);
    evbuffer_free(line);
}
