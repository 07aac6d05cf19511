/* Builds paragraphs as JSON strings, which text, JSON and HTML all print. */
#include "ctl/view/sentence.h"

#include <math.h>
#include <stdarg.h>

#include "output/text.h"

void say(json_t *paragraphs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(paragraphs, json_vsprintf(format, arguments));
    va_end(arguments);
}

void say_more(json_t *paragraphs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *more = json_vsprintf(format, arguments);
    va_end(arguments);
    size_t last = json_array_size(paragraphs) - 1;
    const char *begun = json_string_value(json_array_get(paragraphs, last));
    if (begun && more)
        json_array_set_new(paragraphs, last, json_sprintf("%s%s", begun, json_string_value(more)));
}

void say_size(json_t *paragraphs, const struct job *job)
{
    double steps = job->figures.steps, ranks = (double)job->ranks;
    say_more(paragraphs, "%s step%s", isnan(steps) ? "?" : table_format(steps, TABLE_COUNT).text,
             text_plural(steps));
    if (ranks > 0)
        say_more(paragraphs, " on %.0f rank%s", ranks, text_plural(ranks));
}
