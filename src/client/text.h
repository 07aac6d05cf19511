/* JSON to and from text, whatever the application's locale. */
#ifndef QREMAP_CLIENT_TEXT_H
#define QREMAP_CLIENT_TEXT_H

#include <jansson.h>

/* NULL unless the text is a JSON object or array. */
json_t *client_parse(const char *text, size_t length);

/* Returns the length of the whole text, which is cut off if that exceeds the capacity. */
size_t client_dump(char *text, size_t capacity, const json_t *value);

enum { CLIENT_LONGEST_NUMBER = 24 };

/*
 * Writes a finite number from 0 up, and returns its end. Whole numbers up to 2^53 are exact, and
 * others keep 10 digits. Several times quicker than printf.
 */
char *client_put_number(char *text, double value);

#endif
