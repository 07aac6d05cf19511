/* Checks and converts parameters. */
#include "daemon/rpc/params.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

enum { REASON_BYTES = 256 };

void param_refuse(struct params params, const char *name, const char *format, ...)
{
    char reason[REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    request_fail(params.request, ERROR_PARAMETER, "%s%.255s %s", params.path, name, reason);
}

struct params params_read(struct request *request, const json_t *object, const char *path,
                          const char *const *names)
{
    struct param *list = request_allocate(request, (MAX_PARAMETERS + 1) * sizeof *list),
                 *next = list;
    struct params params = {request, list, path};
    json_t *members = (json_t *)object; /* jansson's iterators change nothing, but take no const */
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        const char *key = json_object_iter_key(at), *const *name = names;
        while (*name && (**name != *key || strcmp(*name, key) != 0))
            name++;
        if (!*name)
            param_refuse(params, key, "is not a known parameter");
        *next++ = (struct param){*name, json_object_iter_value(at)};
    }
    *next = (struct param){0};
    return params;
}

const json_t *param_value(struct params params, const char *name)
{
    const json_t *value = param_given(params, name);
    if (!value)
        param_refuse(params, name, "is missing");
    return value;
}

static bool is_within(const json_t *value, struct range range)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= range.min && number <= range.max;
}

static _Noreturn void refuse_number(struct params params, const char *name, struct range range)
{
    if (range.max < DBL_MAX)
        param_refuse(params, name, "must be a number from %g to %g", range.min, range.max);
    if (range.min > -DBL_MAX)
        param_refuse(params, name, "must be a number, %g or more", range.min);
    param_refuse(params, name, "must be a number");
}

double param_number(struct params params, const char *name, struct range range)
{
    const json_t *value = param_value(params, name);
    if (!is_within(value, range))
        refuse_number(params, name, range);
    return json_number_value(value);
}

const double *param_numbers(struct params params, const char *name, size_t count,
                            struct range range)
{
    const json_t *array = param_array(params, name, 0, SIZE_MAX);
    if (json_array_size(array) != count)
        param_refuse(params, name, "must have %zu items", count);
    double *numbers = request_allocate(params.request, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(array, i);
        numbers[i] = json_number_value(value);
        if (!is_within(value, range)) {
            char item[REASON_BYTES];
            snprintf(item, sizeof item, "%s[%zu]", name, i);
            refuse_number(params, item, range);
        }
    }
    return numbers;
}

bool json_to_integer(const json_t *value, uint64_t max, uint64_t *integer)
{
    if (json_is_integer(value)) {
        *integer = (uint64_t)json_integer_value(value);
        return *integer <= max;
    }
    double real = json_real_value(value);
    bool whole = json_is_real(value) && real >= 0 && real <= (double)max && real == floor(real);
    *integer = whole ? (uint64_t)real : 0;
    return whole;
}

uint64_t param_integer(struct params params, const char *name, uint64_t min, uint64_t max)
{
    uint64_t integer;
    if (!json_to_integer(param_value(params, name), max, &integer) || integer < min)
        param_refuse(params, name, "must be an integer from %" PRIu64 " to %" PRIu64, min, max);
    return integer;
}

const json_t *param_array(struct params params, const char *name, size_t min, size_t max)
{
    const json_t *value = param_value(params, name);
    if (!json_is_array(value))
        param_refuse(params, name, "must be an array");
    if (json_array_size(value) < min)
        param_refuse(params, name, "must not be empty");
    if (json_array_size(value) > max)
        param_refuse(params, name, "must have at most %zu items", max);
    return value;
}

static const char *param_text(struct params params, const char *name)
{
    const json_t *value = param_value(params, name);
    const unsigned char *text = (const unsigned char *)json_string_value(value);
    size_t length = json_string_length(value);
    if (!text || length >= STORE_NAME_SIZE)
        param_refuse(params, name, "must be a string of up to %d bytes", STORE_NAME_SIZE - 1);
    for (size_t i = 0; i < length; i++) /* C0, DEL, and C1, which UTF-8 writes as C2 80 to C2 9F */
        if (text[i] < ' ' || text[i] == 0x7f || (text[i] == 0xc2 && text[i + 1] < 0xa0))
            param_refuse(params, name, "must not contain control characters");
    return json_string_value(value);
}

const char *param_text_or(struct params params, const char *name, const char *absent)
{
    return param_given(params, name) ? param_text(params, name) : absent;
}

double param_number_or(struct params params, const char *name, struct range range, double absent)
{
    return param_given(params, name) ? param_number(params, name, range) : absent;
}

uint64_t param_integer_or(struct params params, const char *name, uint64_t min, uint64_t max,
                          uint64_t absent)
{
    return param_given(params, name) ? param_integer(params, name, min, max) : absent;
}

bool param_flag_or(struct params params, const char *name, bool absent)
{
    const json_t *value = param_given(params, name);
    if (value && !json_is_boolean(value))
        param_refuse(params, name, "must be true or false");
    return value ? json_is_true(value) : absent;
}

struct params param_object(struct params params, const char *name, const char *const *names)
{
    const json_t *value = param_given(params, name);
    if (value && !json_is_object(value))
        param_refuse(params, name, "must be an object");
    size_t size = strlen(params.path) + strlen(name) + sizeof ".";
    char *path = request_allocate(params.request, size);
    snprintf(path, size, "%s%s.", params.path, name);
    return params_read(params.request, value, path, names);
}

static int64_t param_owner(struct params params)
{
    const struct user *user = params.request->caller->user;
    int64_t owner = (int64_t)param_integer_or(params, "owner", 0, UINT32_MAX, (uint64_t)user->uid);
    if (owner != user->uid && !params.request->caller->admin)
        request_fail(params.request, ERROR_DENIED, "only an admin may name another owner");
    return owner;
}

int64_t param_listed_owner(struct params params)
{
    bool all = params.request->caller->admin && !param_given(params, "owner");
    return all ? STORE_ANYONE : param_owner(params);
}

struct store_key param_key(struct params params)
{
    const char *name = param_text(params, "profile");
    if (!*name)
        param_refuse(params, "profile", "must not be empty");
    struct store_key key = {.owner = param_owner(params)};
    memcpy(key.name, name, strlen(name));
    return key;
}

size_t param_limit(struct params params, size_t page)
{
    uint64_t limit = param_integer_or(params, "limit", 1, QLEARN_MAX_INTEGER, page);
    return limit < page ? (size_t)limit : page;
}

bool param_has_cursor(struct params params)
{
    const json_t *cursor = param_given(params, "cursor");
    return cursor && !json_is_null(cursor);
}
