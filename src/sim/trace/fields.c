#include "sim/trace/fields.h"

#include <math.h>
#include <string.h>

#include "sim/memory.h"
#include "sim/trace/trace.h"

void fields_init(struct fields *fields, struct input *input)
{
    *fields = (struct fields){.input = input};
    csv_init(&fields->parser, CSV_APPEND_NULL);
}

void fields_free(struct fields *fields)
{
    csv_free(&fields->parser);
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
    fields->text =
        memory_reserve(fields->text, fields->text_size + length + 1, &fields->text_room, 1);
    memcpy(fields->text + fields->text_size, text, length + 1);
    fields->text_size += length + 1;
}

void fields_split(struct fields *fields, const char *line, char separator)
{
    fields->separator = separator;
    fields->text_size = fields->count = fields->seen = 0;
    csv_set_delim(&fields->parser, (unsigned char)separator);
    size_t length = strlen(line);
    /* libcsv grows its buffer by this much at a time, and a wrong separator makes one long field.
     */
    csv_set_blk_size(&fields->parser, length + 2);
    if (csv_parse(&fields->parser, line, length, keep_field, NULL, fields) != length)
        fatal("out of memory");
    csv_fini(&fields->parser, keep_field, NULL, fields);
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

_Noreturn static void fail_number(const struct fields *fields, size_t index, const char *column,
                                  const char *kind, double most)
{
    const char *text = fields_text(fields, index);
    size_t line = input_line(fields->input);
    if (!*text)
        input_fail(fields->input, line, "no value for '%.80s'", column);
    input_fail(fields->input, line, "'%.80s' must be a %s from 0 to %.17g, not '%.80s'", column,
               kind, most, text);
}

uint64_t fields_count(const struct fields *fields, size_t index, const char *column, double most)
{
    double value = fields_number(fields, index);
    if (!(value >= 0 && value <= most && value == floor(value)))
        fail_number(fields, index, column, "whole number", most);
    return (uint64_t)value;
}

/* A comma might also separate thousands, so the file as a whole has to settle what it means. */
static void check_decimal_mark(struct fields *fields, const char *text)
{
    const char *comma = strchr(text, ',');
    bool doubtful = comma && fields->separator != ';' && *text != '0' && comma - text <= 3 &&
                    strlen(comma) == 4;
    size_t line = input_line(fields->input);
    size_t *first = doubtful ? &fields->doubtful_comma
                    : comma  ? &fields->decimal_comma
                             : &fields->decimal_point;
    if (!*first && (comma || strchr(text, '.')))
        *first = line;
    if (fields->decimal_point && fields->decimal_comma)
        input_fail(fields->input, line,
                   "line %zu has a decimal point and line %zu a decimal comma; use one of them",
                   fields->decimal_point, fields->decimal_comma);
}

double fields_load(struct fields *fields, size_t index, const char *column)
{
    double load = fields_number(fields, index);
    if (!(load >= 0 && load <= TRACE_MAX_SECONDS))
        fail_number(fields, index, column, "number", TRACE_MAX_SECONDS);
    check_decimal_mark(fields, fields_text(fields, index));
    return load;
}

void fields_check_commas(struct fields *fields)
{
    if (fields->doubtful_comma && !fields->decimal_comma)
        input_fail(fields->input, fields->doubtful_comma,
                   "a comma in 'seconds' could mark decimals or thousands; "
                   "write a decimal point and no thousands mark");
}
