/* Checks option values against their ranges. */
#include "output/option.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/text.h"

/* NaN, which is in no range, for anything but a number. Wide enough to tell 2^53 + 1 from 2^53. */
static long double parse(const char *text)
{
    char *end;
    long double value = strtold(text, &end);
    return end == text || *end ? NAN : value;
}

bool option_number(const char *name, const char *text, double low, double high, double *value)
{
    double number = (double)parse(text);
    if (!(number >= low && number <= high)) {
        if (low == -DBL_MAX && high == DBL_MAX)
            text_error("%s needs a number, not '%s'", name, text);
        else
            text_error("%s needs a number from %g to %g, not '%s'", name, low, high, text);
        return false;
    }
    *value = number;
    return true;
}

bool option_count(const char *name, const char *text, uint64_t low, uint64_t high, uint64_t *value)
{
    long double number = parse(text);
    if (!(number >= low && number <= high && number == floorl(number))) {
        text_error("%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, low,
                   high, text);
        return false;
    }
    *value = (uint64_t)number;
    return true;
}

bool option_word(const char *name, const char *text, const char *const *words, unsigned *index)
{
    char list[512] = "";
    for (unsigned i = 0; words[i]; i++) {
        if (strcmp(text, words[i]) == 0) {
            *index = i;
            return true;
        }
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", words[i]);
    }
    text_error("%s needs one of %s, not '%s'", name, list, text);
    return false;
}
