/* The envelope of JSON-RPC 2.0. */
#include "daemon/rpc/rpc.h"

#include <unistd.h>

#include "daemon/rpc/methods/methods.h"
#include "daemon/rpc/params.h"
#include "daemon/rpc/values.h"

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

const json_t *rpc_begin(struct request *request, const struct rpc_message *message, size_t index)
{
    const json_t *json =
        json_is_array(message->json) ? json_array_get(message->json, index) : message->json;
    const json_t *id = json_object_get(json, "id");
    const json_t *name = json_object_get(json, "method");
    const json_t *params = json_object_get(json, "params");
    request->method = NULL;
    const char *fault = envelope_fault(json, id, name, params);
    if (fault) {
        request_fail(request, ERROR_REQUEST, "%s", fault);
        return rpc_usable_id(json);
    }
    const struct method *method = methods_find(json_string_value(name), json_string_length(name));
    if (!method)
        request_fail(request, ERROR_METHOD, "there is no method '%.255s'", json_string_value(name));
    else if (json_array_size(params) > 0)
        request_fail(request, ERROR_PARAMETER, "params must be named, in an object");
    else
        request->params = params_read(request, params, "", method->parameters).list;
    request->method = method;
    request->step = method && !request->error ? method->run : NULL;
    return id;
}

static int add_text(const char *text, size_t size, void *out)
{
    return evbuffer_add(out, text, size);
}

void rpc_write_head(struct evbuffer *out, const json_t *id)
{
    ADD_LITERAL(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    json_dump_callback(id, add_text, out, JSON_ENCODE_ANY);
}

void rpc_write_result(struct evbuffer *out, const char *json)
{
    ADD_LITERAL(out, ",\"result\":");
    add_text(json, strlen(json), out);
    ADD_LITERAL(out, "}");
}

static json_t *error_to_json(enum error_kind kind, const char *message)
{
    return json_pack("{si so s{ss}}", "code", errors[kind].code, "message", json_text(message),
                     "data", "kind", errors[kind].kind);
}

void rpc_write_error(struct evbuffer *out, enum error_kind kind, const char *message)
{
    json_t *error = error_to_json(kind, message);
    ADD_LITERAL(out, ",\"error\":");
    json_dump_callback(error, add_text, out, JSON_COMPACT);
    ADD_LITERAL(out, "}");
    json_decref(error);
}

bool rpc_send(int fd, json_t *message)
{
    char *text = must(json_dumps(message, JSON_COMPACT));
    size_t length = strlen(text);
    text[length++] = '\n'; /* in place of the terminator */
    bool sent = write(fd, text, length) == (ssize_t)length;
    free(text);
    json_decref(message);
    return sent;
}

static void send_response(int fd, const json_t *request, const char *name, json_t *value)
{
    rpc_send(fd,
             json_pack("{ss sO so}", "jsonrpc", "2.0", "id", rpc_usable_id(request), name, value));
}

void rpc_send_error(int fd, const json_t *request, enum error_kind kind, const char *message)
{
    send_response(fd, request, "error", error_to_json(kind, message));
}

void rpc_send_result(int fd, const json_t *request, json_t *result)
{
    send_response(fd, request, "result", result);
}
