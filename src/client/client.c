/* Exchanges JSON-RPC lines on a connected socket, one call at a time. */
#include "client/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/limits.h"
#include "client/socket.h"
#include "client/text.h"

enum { NO_REQUEST = -1 };

struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
};

struct client {
    int fd;
    json_int_t id;        /* of the latest request, or NO_REQUEST */
    struct buffer output; /* notifications that wait for the next request */
    struct buffer input;  /* the unfinished line */
    size_t reply_limit;
};

struct client *client_create(int fd, size_t reply_limit, struct client_error *error)
{
    if (fd < 0)
        return NULL;
    struct client *client = malloc(sizeof *client);
    if (!client) {
        client_out_of_memory(error);
        close(fd);
        return NULL;
    }
    *client = (struct client){.fd = fd, .id = NO_REQUEST, .reply_limit = reply_limit};
    return client;
}

void client_destroy(struct client *client)
{
    if (!client)
        return;
    close(client->fd);
    free(client->output.bytes);
    free(client->input.bytes);
    free(client);
}

static bool make_room(struct buffer *buffer, size_t length)
{
    if (length <= buffer->capacity - buffer->length)
        return true;
    size_t capacity = buffer->capacity ? buffer->capacity : CLIENT_FIRST_BUFFER;
    while (length > capacity - buffer->length)
        capacity *= 2;
    char *bytes = realloc(buffer->bytes, capacity);
    if (bytes)
        *buffer = (struct buffer){bytes, buffer->length, capacity};
    return bytes != NULL;
}

static int append(const char *bytes, size_t length, void *destination)
{
    struct buffer *buffer = destination;
    if (!make_room(buffer, length))
        return -1;
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    return 0;
}

/* Steals `id` and `params`. */
static bool queue(struct client *client, json_t *id, const char *method, json_t *params,
                  struct client_error *error)
{
    json_auto_t *message = json_pack("{s:s, s:o*, s:s, s:o*}", "jsonrpc", "2.0", "id", id, "method",
                                     method, "params", params);
    return (client_dump(message, append, &client->output) &&
            append("\n", 1, &client->output) == 0) ||
           client_out_of_memory(error);
}

static bool flush(struct client *client, double deadline, struct client_error *error)
{
    size_t length = client->output.length;
    client->output.length = 0;
    return client_socket_write(client->fd, client->output.bytes, length, deadline, error);
}

bool client_send(struct client *client, const char *method, json_t *params, double deadline,
                 struct client_error *error)
{
    return queue(client, json_integer(++client->id), method, params, error) &&
           flush(client, deadline, error);
}

bool client_notify(struct client *client, const char *method, json_t *params, double deadline,
                   struct client_error *error)
{
    return queue(client, NULL, method, params, error) &&
           (client->output.length < CLIENT_MOST_QUEUED || flush(client, deadline, error));
}

/* One request is in flight, so a reply ends where the input does: anything more is not JSON. */
static bool read_line(struct client *client, double deadline, struct client_error *error)
{
    struct buffer *input = &client->input;
    while (input->length < client->reply_limit) {
        if (!make_room(input, 1))
            return client_out_of_memory(error);
        char *end = input->bytes + input->length;
        size_t count =
            client_socket_read(client->fd, end, input->capacity - input->length, deadline, error);
        if (count == 0)
            return false;
        input->length += count;
        if (memchr(end, '\n', count))
            return true;
    }
    return client_fail(error, CLIENT_NONSENSE, "the reply is longer than %zu bytes",
                       client->reply_limit);
}

static void take_refusal(json_t *refusal, struct client_error *error)
{
    const char *message = NULL, *cause = "";
    if (json_unpack(refusal, "{s:i, s:s}", "code", &(int){0}, "message", &message) != 0) {
        client_fail(error, CLIENT_NONSENSE, "the reply holds neither a result nor an error");
        return;
    }
    json_unpack(refusal, "{s:{s:s}}", "data", "kind", &cause);
    client_fail(error, CLIENT_REFUSED, "%s", message);
    snprintf(error->cause, sizeof error->cause, "%s", cause);
}

json_t *client_receive(struct client *client, double deadline, struct client_error *error)
{
    if (!read_line(client, deadline, error))
        return NULL;
    json_auto_t *reply = client_parse(client->input.bytes, client->input.length);
    client->input.length = 0;
    json_t *id = client_member(reply, "id"), *result = client_member(reply, "result");
    /* A daemon that turns the whole connection away has no id to quote. */
    bool turned_away = json_is_null(id) && !result;
    if (!reply)
        client_fail(error, CLIENT_NONSENSE, "the reply is not JSON");
    else if (client->id == NO_REQUEST && client_member(reply, "params"))
        return json_incref(client_member(reply, "params"));
    else if (!turned_away && (!json_is_integer(id) || json_integer_value(id) != client->id))
        client_fail(error, CLIENT_NONSENSE, "the reply does not match the request");
    else if (!result)
        take_refusal(client_member(reply, "error"), error);
    else
        return json_incref(result);
    return NULL;
}

json_t *client_call(struct client *client, const char *method, json_t *params, double deadline,
                    struct client_error *error)
{
    if (!client_send(client, method, params, deadline, error))
        return NULL;
    return client_receive(client, deadline, error);
}
