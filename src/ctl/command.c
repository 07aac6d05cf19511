/* Reads the values of a command's options into its invocation. */
#include "ctl/command.h"

#include <float.h>
#include <pwd.h>
#include <string.h>

#include "qlearn/qlearn.h"

/* Takes over the value. */
static bool set_value(struct option_parser *parser, json_t *value)
{
    const struct invocation *invocation = parser->context;
    const struct option_spec *option = parser->option;
    json_t *object = option->key ? invocation->params : invocation->options;
    const char *key = option->key ? option->key : option->name;
    const char *dot = strchr(key, '.');
    if (dot) {
        const char *outer = strndupa(key, (size_t)(dot - key));
        if (!json_object_get(object, outer))
            json_object_set_new(object, outer, json_object());
        object = json_object_get(object, outer);
        key = dot + 1;
    }
    return json_object_set_new(object, key, value) == 0 ||
           options_fail(parser, "cannot be read: out of memory");
}

bool command_read_flag(struct option_parser *parser, const char *text)
{
    (void)text;
    return set_value(parser, json_true());
}

bool command_read_path(struct option_parser *parser, const char *text)
{
    /* A path need not be UTF-8. */
    return *text ? set_value(parser, json_string_nocheck(text)) : options_fail(parser, "is empty");
}

bool command_read_name(struct option_parser *parser, const char *text)
{
    json_t *name = json_string(text);
    return name ? set_value(parser, name) : options_fail(parser, "'%s' is not UTF-8", text);
}

bool command_read_count(struct option_parser *parser, const char *text)
{
    uint64_t count;
    return options_count(parser, text, 0, QLEARN_MAX_INTEGER, &count) &&
           set_value(parser, json_integer((json_int_t)count));
}

static bool read_in_range(struct option_parser *parser, const char *text, double low, double high)
{
    double number;
    return options_number(parser, text, low, high, &number) && set_value(parser, json_real(number));
}

bool command_read_number(struct option_parser *parser, const char *text)
{
    return read_in_range(parser, text, -DBL_MAX, DBL_MAX);
}

bool command_read_seconds(struct option_parser *parser, const char *text)
{
    return read_in_range(parser, text, 0.01, 86400);
}

bool command_read_state(struct option_parser *parser, const char *text)
{
    return strcmp(text, "none") == 0 ? set_value(parser, json_null())
                                     : command_read_count(parser, text);
}

bool command_read_list(struct option_parser *parser, const char *text)
{
    json_t *list = json_array();
    if (!set_value(parser, list))
        return false;
    for (char *rest = strdupa(text); rest;) {
        uint64_t count;
        if (!options_count(parser, strsep(&rest, ","), 0, QLEARN_MAX_INTEGER, &count))
            return false;
        json_array_append_new(list, json_integer((json_int_t)count));
    }
    return true;
}

bool command_read_user(struct option_parser *parser, const char *text)
{
    if (text[strspn(text, "0123456789")] == '\0')
        return command_read_count(parser, text);
    const struct passwd *user = getpwnam(text);
    return user ? set_value(parser, json_integer(user->pw_uid))
                : options_fail(parser, "needs a user, and there is no user '%s'", text);
}
