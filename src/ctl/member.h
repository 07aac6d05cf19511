/* Members of JSON objects, such as the daemon's replies. */
#ifndef QREMAP_CTL_MEMBER_H
#define QREMAP_CTL_MEMBER_H

#include <jansson.h>
#include <stdbool.h>

/* A key such as "store.path" reaches inside. What is missing or null reads as "", 0 or false. */
const char *member_text(const json_t *object, const char *key);
double member_number(const json_t *object, const char *key);
bool member_flag(const json_t *object, const char *key);

/* A new value: null for a number that is not finite. */
json_t *member_real(double number);

#endif
