#include "sim/trace/fields.h"

#include <csv.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "output/fatal.h"
#include "sim/trace/trace.h"

void fields_free(struct fields *fields)
{
    free(fields->text);
    free(fields->starts);
}

static void keep_field(void *text, size_t length, void *context)
{
    struct fields *fields = context;
    if (length == 0 && fields->separator == ' ') /* blanks line the columns up */
        return;
    fields->starts =
        memory_reserve(fields->starts, fields->seen + 1, &fields->start_room, sizeof(uint32_t));
    fields->starts[fields->seen++] = (uint32_t)fields->text_size;
    if (length > 0)
        fields->count = fields->seen;
    memcpy(fields->text + fields->text_size, text, length + 1);
    fields->text_size += length + 1;
}

void fields_split(struct fields *fields, const char *line, char separator)
{
    size_t length = strlen(line);
    fields->line = line;
    fields->separator = separator;
    fields->text = memory_reserve(fields->text, length + 1, &fields->text_room, 1);
    fields->text_size = fields->count = fields->seen = 0;
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, length + 2); /* or one long field would grow it in small steps */
    if (csv_parse(&parser, line, length, keep_field, NULL, fields) != length)
        fatal("out of memory");
    csv_fini(&parser, keep_field, NULL, fields);
    csv_free(&parser);
}

bool fields_next_row(struct fields *fields)
{
    for (const char *line; (line = input_read_line(fields->input));) {
        fields_split(fields, line, fields->separator);
        if (fields->count > 0 && line[strspn(line, " \t")] != '#')
            return true;
    }
    if (fields->doubtful_comma && !fields->decimal_comma)
        input_fail_at(fields->input, fields->doubtful_comma,
                      "a comma in 'seconds' could mark decimals or thousands; "
                      "write a decimal point and no thousands mark");
    return false;
}

void fields_join(struct fields *fields, bool (*continues)(const char *before, const char *field))
{
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++) {
        char *field = fields->text + fields->starts[i];
        if (kept > 0 && continues(fields->text + fields->starts[kept - 1], field))
            field[-1] = fields->separator;
        else
            fields->starts[kept++] = fields->starts[i];
    }
    fields->count = fields->seen = kept;
}

const char *fields_text(const struct fields *fields, size_t index)
{
    return index < fields->count ? fields->text + fields->starts[index] : "";
}

double fields_number(const struct fields *fields, size_t index)
{
    const char *text = fields_text(fields, index);
    size_t digits = strspn(text, "0123456789");
    if (digits > 0 && digits <= DBL_DIG && !text[digits]) /* strtod is slow */
        return (double)strtoll(text, NULL, 10);
    char copy[64], *end;
    if (strchr(text, ',') && strlen(text) < sizeof copy) {
        snprintf(copy, sizeof copy, "%s", text);
        *strchr(copy, ',') = '.';
        text = copy;
    }
    double value = strtod(text, &end);
    return end == text || *end || isinf(value) ? NAN : value;
}

bool fields_is_number(const struct fields *fields, size_t index)
{
    return !isnan(fields_number(fields, index));
}

bool fields_is_whole(const struct fields *fields, size_t index)
{
    double value = fields_number(fields, index);
    return value == floor(value);
}

bool fields_is_missing(const struct fields *fields, size_t index)
{
    const char *text = fields_text(fields, index);
    return !*text || strcasecmp(text, "nan") == 0 || strcasecmp(text, "na") == 0;
}

static double number_up_to(const struct fields *fields, size_t index, const char *column,
                           double most, bool whole)
{
    double value = fields_number(fields, index);
    if (value >= 0 && value <= most && (!whole || value == floor(value)))
        return value;
    if (!*fields_text(fields, index))
        input_fail(fields->input, "no value for '%.80s'", column);
    input_fail(fields->input, "'%.80s' must be a %snumber from 0 to %.17g, not '%.80s'", column,
               whole ? "whole " : "", most, fields_text(fields, index));
}

uint64_t fields_count(const struct fields *fields, size_t index, const char *column, double most)
{
    return (uint64_t)number_up_to(fields, index, column, most, true);
}

/* A comma might also separate thousands, so the file as a whole has to settle what it means. */
double fields_load(struct fields *fields, size_t index, const char *column)
{
    double load = number_up_to(fields, index, column, TRACE_MAX_SECONDS, false);
    const char *text = fields_text(fields, index), *comma = strchr(text, ',');
    bool doubtful = comma && fields->separator != ';' && *text != '0' && comma - text <= 3 &&
                    strlen(comma) == 4;
    size_t *first = doubtful ? &fields->doubtful_comma
                    : comma  ? &fields->decimal_comma
                             : &fields->decimal_point;
    if (!*first && (comma || strchr(text, '.')))
        *first = fields->input->line;
    if (fields->decimal_point && fields->decimal_comma)
        input_fail(fields->input,
                   "line %zu has a decimal point and line %zu a decimal comma; use one of them",
                   fields->decimal_point, fields->decimal_comma);
    return load;
}
