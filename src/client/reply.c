/* Decodes one line from the daemon. No I/O. */
#include "client/reply.h"

#include <stdio.h>

#include "client/text.h"

static void decode_refusal(json_t *refusal, struct client_error *error)
{
    int code = 0;
    const char *message = NULL;
    if (json_unpack(refusal, "{s:i, s:s}", "code", &code, "message", &message) != 0) {
        client_fail(error, CLIENT_NONSENSE, "the reply holds neither a result nor an error");
        return;
    }
    client_fail(error, CLIENT_REFUSED, "%s", message);
    error->code = code;
    const char *cause = "";
    json_unpack(refusal, "{s:{s:s}}", "data", "kind", &cause);
    snprintf(error->cause, sizeof error->cause, "%s", cause);
}

static json_t *take_result(json_t *reply, json_int_t id, struct client_error *error)
{
    json_t *answered = client_member(reply, "id");
    json_t *result = client_member(reply, "result");
    /* A daemon that turns the whole connection away has no id to quote. */
    bool turned_away = json_is_null(answered) && !result;

    if (id == CLIENT_NO_REQUEST && client_member(reply, "params"))
        return json_incref(client_member(reply, "params"));
    if (!turned_away && (!json_is_integer(answered) || json_integer_value(answered) != id)) {
        client_fail(error, CLIENT_NONSENSE, "the reply does not match the request");
        return NULL;
    }
    if (!result)
        decode_refusal(client_member(reply, "error"), error);
    return json_incref(result);
}

json_t *client_reply_decode(const char *line, size_t length, json_int_t id,
                            struct client_error *error)
{
    json_t *reply = client_parse(line, length);
    if (!reply) {
        client_fail(error, CLIENT_NONSENSE, "the reply is not JSON");
        return NULL;
    }
    json_t *result = take_result(reply, id, error);
    json_decref(reply);
    return result;
}
