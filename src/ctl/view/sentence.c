/* Builds paragraphs as JSON strings, which text, JSON and HTML all print. */
#include "ctl/view/sentence.h"

#include <math.h>

void say_append(json_t *paragraphs, json_t *text)
{
    json_auto_t *more = text;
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
