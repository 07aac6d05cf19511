/* JSON values from what JSON cannot hold. */
#ifndef QREMAP_DAEMON_VALUES_H
#define QREMAP_DAEMON_VALUES_H

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "daemon/util.h"

static inline json_t *json_finite(double number)
{
    return json_real(fmax(-DBL_MAX, fmin(number, DBL_MAX)));
}

static inline json_t *json_numbers(const double *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_finite(numbers[i]));
    return array;
}

/* A message that was cut short may end inside a character, and a path may be any bytes. */
static inline json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string || !text)
        return string;
    char *ascii = must(strdup(text));
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c > '~')
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

#endif
