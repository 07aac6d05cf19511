/* JSON to and from text. jansson misreads numbers, or aborts, in some locales (such as ps_AF). */
#include "client/text.h"

#include <fenv.h>
#include <locale.h>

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

bool client_dump(const json_t *value, json_dump_callback_t append, void *destination)
{
    locale_t previous = enter_c_locale();
    int failure = json_dump_callback(value, append, destination, JSON_COMPACT);
    leave_c_locale(previous);
    return !failure;
}
