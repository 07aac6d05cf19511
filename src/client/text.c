/* JSON to and from text. printf obeys the locale, and jansson aborts in some (such as ps_AF). */
#include "client/text.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>

/* Affects this thread only. The C library keeps a "C" locale ready, so this allocates nothing. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

json_t *client_parse(const char *text, size_t length)
{
    fenv_t traps; /* reading 1e999 raises an overflow, which the application may trap */
    feholdexcept(&traps);
    locale_t previous = enter_c_locale();
    json_t *value = json_loadb(text, length, 0, NULL);
    leave_c_locale(previous);
    fesetenv(&traps);
    return value;
}

size_t client_dump(char *text, size_t capacity, const json_t *value)
{
    locale_t previous = enter_c_locale();
    size_t length = json_dumpb(value, text, capacity, JSON_COMPACT);
    leave_c_locale(previous);
    return length;
}

size_t client_vformat(char *text, size_t capacity, const char *format, va_list values)
{
    locale_t previous = enter_c_locale();
    int length = vsnprintf(text, capacity, format, values);
    leave_c_locale(previous);
    return (size_t)length;
}
