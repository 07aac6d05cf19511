/* Uses jansson inside an application, whatever its locale and its other libraries. */
#ifndef QREMAP_CLIENT_TEXT_H
#define QREMAP_CLIENT_TEXT_H

#include <jansson.h>
#include <stdbool.h>

/* NULL unless the text is a JSON object or array. */
json_t *client_parse(const char *text, size_t length);

/* Passes the text to `append` in pieces. False if that fails, or if `value` is NULL. */
bool client_dump(const json_t *value, json_dump_callback_t append, void *destination);

/*
 * In place of json_object_get. json-c exports that name and json_object_iter_next too, and an
 * application's json-c would get our calls to them.
 */
static inline json_t *client_member(json_t *object, const char *name)
{
    return json_object_iter_value(json_object_iter_at(object, name));
}

#endif
