/* JSON to and from text, whatever the application's locale. */
#ifndef QREMAP_CLIENT_TEXT_H
#define QREMAP_CLIENT_TEXT_H

#include <jansson.h>
#include <stdarg.h>

/* NULL unless the text is a JSON object or array. */
json_t *client_parse(const char *text, size_t length);

/* These return the length of the whole text, which is cut off if that exceeds the capacity. */
size_t client_dump(char *text, size_t capacity, const json_t *value);
size_t client_vformat(char *text, size_t capacity, const char *format, va_list values)
    __attribute__((format(printf, 3, 0)));

#endif
