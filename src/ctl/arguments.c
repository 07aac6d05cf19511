/* Reads the values of options that become parameters for the daemon. */
#include "ctl/arguments.h"

#include <float.h>
#include <pwd.h>
#include <string.h>

#include "ctl/ctl.h"

struct arguments arguments = {.timeout = CTL_ANSWER_SECONDS, .job = NOT_GIVEN};

const char *arguments_profile_name(const char *text)
{
    json_auto_t *name = json_string(text);
    if (!name)
        fatal_usage("the name '%s' is not UTF-8", text);
    return text;
}

/* Takes over the value. */
static bool set_param(const struct option_parser *parser, json_t *value)
{
    json_t *object = arguments.params;
    const char *key = parser->option->key, *dot = strchr(key, '.');
    if (dot) {
        const char *outer = strndupa(key, (size_t)(dot - key));
        if (!json_object_get(object, outer))
            json_object_set_new(object, outer, json_object());
        object = json_object_get(object, outer);
        key = dot + 1;
    }
    return json_object_set_new(object, key, value) == 0;
}

bool param_read_count(struct option_parser *parser, const char *text)
{
    uint64_t count;
    return options_count(parser, text, 0, QLEARN_MAX_INTEGER, &count) &&
           set_param(parser, json_integer((json_int_t)count));
}

bool param_read_number(struct option_parser *parser, const char *text)
{
    double number;
    return options_number(parser, text, -DBL_MAX, DBL_MAX, &number) &&
           set_param(parser, json_real(number));
}

bool param_read_state(struct option_parser *parser, const char *text)
{
    return strcmp(text, "none") == 0 ? set_param(parser, json_null())
                                     : param_read_count(parser, text);
}

bool param_read_list(struct option_parser *parser, const char *text)
{
    json_auto_t *list = json_array();
    for (char *rest = strdupa(text); rest;) {
        uint64_t count;
        if (!options_count(parser, strsep(&rest, ","), 0, QLEARN_MAX_INTEGER, &count))
            return false;
        json_array_append_new(list, json_integer((json_int_t)count));
    }
    return set_param(parser, json_incref(list));
}

bool param_read_user(struct option_parser *parser, const char *text)
{
    if (text[strspn(text, "0123456789")] == '\0')
        return param_read_count(parser, text);
    const struct passwd *user = getpwnam(text);
    return user ? set_param(parser, json_integer(user->pw_uid))
                : options_fail(parser, "needs a user, and there is no user '%s'", text);
}
