/* Reads a session's options and records its failure. */
#include "ctl/session.h"

#include <stdarg.h>

#include "output/text.h"

bool session_flag(const struct session *session, const char *option)
{
    return json_is_true(json_object_get(session->options, option));
}

const char *session_text(const struct session *session, const char *option)
{
    return json_string_value(json_object_get(session->options, option));
}

double session_number(const struct session *session, const char *option, double otherwise)
{
    const json_t *value = json_object_get(session->options, option);
    return value ? json_number_value(value) : otherwise;
}

bool session_fail(struct session *session, enum ctl_status status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_error("%s", message);
    if (session->status == CTL_OK)
        session->status = status;
    return false;
}

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double member_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}
