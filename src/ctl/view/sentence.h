/* For putting figures into words. */
#ifndef QREMAP_CTL_SENTENCE_H
#define QREMAP_CTL_SENTENCE_H

#include <jansson.h>

#include "output/table.h"

/* Adds one to an array of sentences. */
#define SAY(sentences, ...) json_array_append_new(sentences, json_sprintf(__VA_ARGS__))

/* These texts live to the end of the enclosing expression. */
#define PERCENT(share) table_format(share, TABLE_PERCENT).text
#define SECONDS(time) table_format(time, TABLE_SECONDS).text
#define ROUGHLY(count) table_format(count, TABLE_ROUGH).text

#endif
