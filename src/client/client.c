/* Exchanges JSON-RPC lines on a connected socket, one call at a time. */
#include "client/client.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client/limits.h"
#include "client/reply.h"
#include "client/socket.h"
#include "client/text.h"

struct client {
    int fd;
    json_int_t id; /* of the latest request */
    char *input;
    size_t length; /* of the unfinished line in `input` */
    size_t capacity;
    size_t reply_limit;

    /* Most steps get the reply of the step before but for its id, and need not be parsed again. */
    char head[CLIENT_HEAD]; /* what a request and its reply start with, up to the id */
    size_t head_length;     /* 0 unless the request came from client_send_numbers */
    char known_tail[CLIENT_SHORT_REQUEST];
    size_t known_length;
    json_t *known_result;
};

double client_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct client *client_create(int fd, size_t reply_limit, struct client_error *error)
{
    struct client *client = malloc(sizeof *client);
    if (!client) {
        client_out_of_memory(error);
        close(fd);
        return NULL;
    }
    *client = (struct client){.fd = fd, .id = CLIENT_NO_REQUEST, .reply_limit = reply_limit};
    return client;
}

void client_destroy(struct client *client)
{
    if (!client)
        return;
    close(client->fd);
    json_decref(client->known_result);
    free(client->input);
    free(client);
}

static bool send_request(struct client *client, const json_t *request, double deadline,
                         struct client_error *error)
{
    char short_line[CLIENT_SHORT_REQUEST];
    char *line = short_line;
    size_t length = client_dump(line, sizeof short_line, request);
    if (length >= sizeof short_line && (line = malloc(length + 1)))
        length = client_dump(line, length, request);
    if (line)
        line[length] = '\n';
    bool sent = line && length > 0
                    ? client_socket_write(client->fd, line, length + 1, deadline, error)
                    : client_out_of_memory(error);
    if (line != short_line)
        free(line);
    return sent;
}

bool client_send(struct client *client, const char *method, json_t *params, double deadline,
                 struct client_error *error)
{
    json_t *request = json_pack("{s:s, s:I, s:s, s:o*}", "jsonrpc", "2.0", "id", ++client->id,
                                "method", method, "params", params);
    client->head_length = 0;
    bool sent = send_request(client, request, deadline, error);
    json_decref(request);
    return sent;
}

bool client_send_numbers(struct client *client, const char *method,
                         const struct client_number *params, double deadline,
                         struct client_error *error)
{
    char *end = stpcpy(client->head, "{\"jsonrpc\":\"2.0\",\"id\":");
    end = stpcpy(client_put_number(end, (double)++client->id), ",");
    client->head_length = (size_t)(end - client->head);

    char line[CLIENT_SHORT_REQUEST];
    end = stpcpy(stpcpy(line, client->head), "\"method\":\"");
    end = stpcpy(stpcpy(end, method), "\",\"params\":{");
    for (; params->name; params++) {
        assert(strlen(params->name) + CLIENT_LONGEST_NUMBER + 8 < sizeof line - (end - line));
        end = stpcpy(stpcpy(stpcpy(end, "\""), params->name), "\":");
        end = stpcpy(client_put_number(end, params->value), params[1].name ? "," : "");
    }
    end = stpcpy(end, "}}\n");
    return client_socket_write(client->fd, line, (size_t)(end - line), deadline, error);
}

static bool make_room(struct client *client, struct client_error *error)
{
    if (client->length < client->capacity)
        return true;
    if (client->length >= client->reply_limit)
        return client_fail(error, CLIENT_NONSENSE, "the reply is longer than %zu bytes",
                           client->reply_limit);
    size_t capacity = client->capacity ? 2 * client->capacity : CLIENT_FIRST_BUFFER;
    char *input = realloc(client->input, capacity);
    if (!input)
        return client_out_of_memory(error);
    client->input = input;
    client->capacity = capacity;
    return true;
}

/* One request is in flight, so a reply ends where the input does: anything more is not JSON. */
static bool read_line(struct client *client, double deadline, struct client_error *error)
{
    while (make_room(client, error)) {
        char *end = client->input + client->length;
        size_t count =
            client_socket_read(client->fd, end, client->capacity - client->length, deadline, error);
        if (count == 0)
            return false;
        client->length += count;
        if (memchr(end, '\n', count))
            return true;
    }
    return false;
}

static json_t *decode(struct client *client, struct client_error *error)
{
    const char *tail = client->input + client->head_length;
    size_t length = client->length - client->head_length;
    bool usual = client->head_length > 0 && client->length > client->head_length &&
                 length <= sizeof client->known_tail &&
                 memcmp(client->input, client->head, client->head_length) == 0;
    if (usual && length == client->known_length && memcmp(tail, client->known_tail, length) == 0)
        return json_incref(client->known_result);

    json_t *result = client_reply_decode(client->input, client->length, client->id, error);
    if (usual && result) {
        json_decref(client->known_result);
        client->known_result = json_incref(result);
        client->known_length = length;
        memcpy(client->known_tail, tail, length);
    }
    return result;
}

json_t *client_receive(struct client *client, double deadline, struct client_error *error)
{
    if (!read_line(client, deadline, error))
        return NULL;
    json_t *result = decode(client, error);
    client->length = 0;
    return result;
}

json_t *client_call(struct client *client, const char *method, json_t *params, double deadline,
                    struct client_error *error)
{
    if (!client_send(client, method, params, deadline, error))
        return NULL;
    return client_receive(client, deadline, error);
}
