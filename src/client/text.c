/* JSON to and from text. jansson misreads numbers, or aborts, in some locales (such as ps_AF). */
#include "client/text.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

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

static char *put_digits(char *text, long long number)
{
    char *end = text + 1;
    for (long long rest = number / 10; rest > 0; rest /= 10)
        end++;
    for (char *digit = end; digit > text; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

char *client_put_number(char *text, double value)
{
    if (value == floor(value) && value <= 0x1p53)
        return put_digits(text, (long long)value);
    int exponent = (int)fmax(floor(log10(value)) - 9, -300);
    text = put_digits(text, llround(value / pow(10, exponent)));
    *text++ = 'e';
    *text++ = exponent < 0 ? '-' : '+';
    return put_digits(text, abs(exponent));
}
