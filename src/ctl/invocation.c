/* Reads an invocation's options and records its failure. */
#include "ctl/invocation.h"

#include <stdarg.h>

#include "output/text.h"

bool invocation_flag(const struct invocation *invocation, const char *option)
{
    return member_flag(invocation->options, option);
}

const char *invocation_text(const struct invocation *invocation, const char *option)
{
    return json_string_value(json_object_get(invocation->options, option));
}

double invocation_number(const struct invocation *invocation, const char *option, double otherwise)
{
    const json_t *value = json_object_get(invocation->options, option);
    return value ? json_number_value(value) : otherwise;
}

bool invocation_fail(struct invocation *invocation, enum ctl_status status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_error("%s", message);
    if (invocation->status == CTL_OK)
        invocation->status = status;
    return false;
}

json_t *invocation_profile_name(struct invocation *invocation, const char *text)
{
    json_t *name = json_string(text);
    if (!name)
        invocation_fail(invocation, CTL_USAGE, "the name '%s' is not UTF-8", text);
    return name;
}
