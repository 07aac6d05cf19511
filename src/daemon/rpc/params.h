/* Reads parameters. A bad one fails the request, with a message that names it. */
#ifndef QREMAP_DAEMON_PARAMS_H
#define QREMAP_DAEMON_PARAMS_H

#include <float.h>

#include "daemon/rpc/request.h"

enum { MAX_PARAMETERS = 15 }; /* in one object */

/* A list of these ends with a NULL name. */
struct param {
    const char *name;
    const json_t *value;
};

struct range {
    double min;
    double max;
};

#define ANY_NUMBER ((struct range){-DBL_MAX, DBL_MAX})
#define FROM_ZERO ((struct range){0, DBL_MAX})

/* Refuses any member that `names`, which ends in NULL, lacks. A NULL object has no members. */
struct params params_read(struct request *request, const json_t *object, const char *path,
                          const char *const *names);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Fails with "<name> <reason>". */
_Noreturn void param_refuse(struct params params, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* NULL if it is not given. So few are found faster in a list than in jansson's hash table. */
static inline const json_t *param_given(struct params params, const char *name)
{
    const struct param *param = params.list;
    while (param->name && (*param->name != *name || strcmp(param->name, name) != 0))
        param++;
    return param->value;
}

/* These require the parameter. */
const json_t *param_value(struct params params, const char *name);
double param_number(struct params params, const char *name, struct range range);
uint64_t param_integer(struct params params, const char *name, uint64_t min, uint64_t max);
const json_t *param_array(struct params params, const char *name, size_t min, size_t max);

/* An array of exactly `count` numbers, which last as long as the request. */
const double *param_numbers(struct params params, const char *name, size_t count,
                            struct range range);

/* These are optional. A text has up to 255 bytes and no control characters: it is safe to log. */
double param_number_or(struct params params, const char *name, struct range range, double absent);
uint64_t param_integer_or(struct params params, const char *name, uint64_t min, uint64_t max,
                          uint64_t absent);
bool param_flag_or(struct params params, const char *name, bool absent);
const char *param_text_or(struct params params, const char *name, const char *absent);
struct params param_object(struct params params, const char *name, const char *const *names);

/* `profile` and `owner`, which only an admin may set to another user than the caller. */
struct store_key param_key(struct params params);

/* `owner` for a list, where an admin sees STORE_ANYONE by default. */
int64_t param_listed_owner(struct params params);

/* `limit`, cut to a page. */
size_t param_limit(struct params params, size_t page);

/* Whether there is a `cursor` other than null. */
bool param_has_cursor(struct params params);

/* Whether a value is a whole number up to `max`, which is at most 2^53. */
bool json_to_integer(const json_t *value, uint64_t max, uint64_t *integer);

#endif
