/* For putting figures into words. */
#ifndef QREMAP_CTL_SENTENCE_H
#define QREMAP_CTL_SENTENCE_H

#include "ctl/analysis/job.h"
#include "output/table.h"

/* Begins a new paragraph in an array of them, or goes on with the last. */
#define say(paragraphs, ...) json_array_append_new(paragraphs, json_sprintf(__VA_ARGS__))
#define say_more(paragraphs, ...) say_append(paragraphs, json_sprintf(__VA_ARGS__))
void say_append(json_t *paragraphs, json_t *text); /* takes over the text */

/* Goes on with "400 steps on 4 ranks". */
void say_size(json_t *paragraphs, const struct job *job);

/* These texts live to the end of the enclosing expression. */
#define PERCENT(share) table_format(share, TABLE_PERCENT).text
#define SECONDS(time) table_format(time, TABLE_SECONDS).text
#define ROUGHLY(count) table_format(count, TABLE_ROUGH).text

#endif
