/* Reads the values of options, and checks them against their ranges. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "options/options.h"

/* NaN, which is in no range, for anything but a number. Wide enough to tell 2^53 + 1 from 2^53. */
static long double parse(const char *text)
{
    char *end;
    long double value = strtold(text, &end);
    return end == text || *end ? NAN : value;
}

bool options_number(struct option_parser *parser, const char *text, double low, double high,
                    double *number)
{
    double value = (double)parse(text);
    if (value >= low && value <= high) {
        *number = value;
        return true;
    }
    if (low == -DBL_MAX && high == DBL_MAX)
        return options_fail(parser, "needs a number, not '%s'", text);
    return options_fail(parser, "needs a number from %g to %g, not '%s'", low, high, text);
}

bool options_count(struct option_parser *parser, const char *text, uint64_t low, uint64_t high,
                   uint64_t *count)
{
    long double value = parse(text);
    if (!(value >= low && value <= high && value == (uint64_t)value))
        return options_fail(parser,
                            "needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", low,
                            high, text);
    *count = (uint64_t)value;
    return true;
}

bool options_word(struct option_parser *parser, const char *text, const char *const *words,
                  unsigned *index)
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
    return options_fail(parser, "needs one of %s, not '%s'", list, text);
}

bool options_set_flag(struct option_parser *parser, const char *text)
{
    (void)text;
    *(bool *)parser->option->target = true;
    return true;
}

bool options_set_text(struct option_parser *parser, const char *text)
{
    *(const char **)parser->option->target = text;
    return *text || options_fail(parser, "is empty");
}

bool options_set_number(struct option_parser *parser, const char *text)
{
    const struct option_spec *option = parser->option;
    return options_number(parser, text, option->low, option->high, option->target);
}

bool options_set_count(struct option_parser *parser, const char *text)
{
    const struct option_spec *option = parser->option;
    return options_count(parser, text, (uint64_t)option->low, (uint64_t)option->high,
                         option->target);
}

bool options_set_word(struct option_parser *parser, const char *text)
{
    return options_word(parser, text, parser->option->words, parser->option->target);
}
