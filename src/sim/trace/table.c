/*
 * Finds the separator and the layout, and reads the rows. A long table has a row for each step and
 * object, and a wide one a row for each step and a column for each object, or the other way
 * round if it is transposed.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "output/fatal.h"
#include "sim/trace/formats.h"
#include "sim/trace/header.h"

enum { MESSAGE_FIELDS = 5 };
static const char SEPARATORS[] = "\t;|, ";
#define LAYOUTS "step, object and seconds; or step and each object; or object and each step"

struct table_file {
    struct input *input;
    struct trace_builder *builder;
    struct fields fields; /* of the latest line */
    struct header header;
    bool has_header;
    size_t width; /* 0 until known */

    /* A wide header. Prose can look like one, so it counts only once a row fits it. */
    struct fields names;
    size_t names_line; /* 0 for none */
    bool names_in_comment;
    struct wide_column *columns;
    uint64_t step; /* of the row before, or UINT64_MAX */

    size_t title_line; /* the latest line of text above the first row, or 0 */
    size_t title_fields[sizeof SEPARATORS];
    size_t broken_row; /* the first one, before any header or good row, or 0 */
};

static void check_unit(const struct table_file *file, double per_second, size_t line,
                       const char *name)
{
    if (isnan(per_second))
        input_fail_at(file->input, line,
                      "the unit of '%.80s' is unknown; use s, ms, us, ns, min or h", name);
}

/* Long tables */

/*
 * Prose can name columns by accident, so a comment or a line of words counts only if it names all
 * the three that are needed, and nothing but columns.
 */
static bool take_long_header(struct table_file *file, struct header header, bool prose)
{
    if (prose ? header.missing || header.found < file->fields.count : header.found < 2)
        return false;
    if (header.missing)
        input_fail(file->input, "the header has no column named '%s'", header.missing);
    check_unit(file, header.per_second, file->input->line,
               fields_text(&file->fields, header.places[COLUMN_SECONDS]));
    file->header = header;
    file->has_header = true;
    file->width = file->fields.count;
    return true;
}

/* DARMA's vt writes lines of five numbers, for messages, among those of three. */
static bool is_message(const struct table_file *file)
{
    bool message =
        !file->has_header && file->fields.count == MESSAGE_FIELDS && file->width <= COLUMN_RANK;
    for (size_t i = 0; message && i < MESSAGE_FIELDS; i++)
        message = fields_is_number(&file->fields, i);
    return message;
}

static void check_width(struct table_file *file)
{
    size_t count = file->fields.count;
    if (file->width == 0) {
        if (count > COLUMNS)
            input_fail(file->input, "%zu columns need a header that names " LAYOUTS, count);
        file->width = count;
        file->header.places[COLUMN_RANK] = count > COLUMN_RANK ? COLUMN_RANK : COLUMN_ABSENT;
    }
    if (count > file->width)
        input_fail(file->input, "%zu fields, where earlier lines have %zu", count, file->width);
}

static uint64_t read_step(const struct table_file *file)
{
    return fields_count(&file->fields, file->header.places[COLUMN_STEP], "step", TRACE_MAX_STEP);
}

static void read_object(const struct table_file *file, struct trace_record *record)
{
    const size_t *places = file->header.places;
    record->object = fields_text(&file->fields, places[COLUMN_OBJECT]);
    if (!*record->object)
        input_fail(file->input, "no value for 'object'");
    /* "The first rank" need not be repeated in an object's later rows. */
    record->has_rank = *fields_text(&file->fields, places[COLUMN_RANK]);
    if (record->has_rank)
        record->rank =
            fields_count(&file->fields, places[COLUMN_RANK], "rank", TRACE_MAX_RANKS - 1);
}

static void read_long_row(struct table_file *file)
{
    const size_t *places = file->header.places;
    if (is_message(file) || (!fields_is_number(&file->fields, places[COLUMN_STEP]) &&
                             take_long_header(file, header_read(&file->fields), false)))
        return;
    check_width(file);
    struct trace_record record = {.step = read_step(file), .line = file->input->line};
    read_object(file, &record);
    record.seconds =
        fields_load(&file->fields, places[COLUMN_SECONDS], "seconds") / file->header.per_second;
    trace_builder_add(file->builder, &record);
}

/* Wide tables */

static void note_wide_header(struct table_file *file, bool comment)
{
    fields_split(&file->names, file->fields.line, file->fields.separator);
    file->header = header_read(&file->names);
    file->names_line = file->input->line;
    file->names_in_comment = comment;
}

/* Under a comment, a row that a long table could have is one, unless its object is a fraction. */
static bool fits_wide_header(const struct table_file *file)
{
    const struct fields *row = &file->fields;
    size_t step = file->header.places[COLUMN_STEP];
    bool prose = file->names_in_comment || row->separator == ' ';
    if (file->header.transposed)
        return prose ? fields_is_number(row, step) && row->count == file->names.count
                     : fields_is_number(row, step) ||
                           (row->seen == file->names.seen && row->count > 0 &&
                            fields_is_missing(row, step));
    if (!fields_is_number(row, step) || (prose && (step > 1 || row->count != file->names.count)))
        return false;
    return !file->names_in_comment || row->count > COLUMNS ||
           (fields_is_number(row, COLUMN_OBJECT) && !fields_is_whole(row, COLUMN_OBJECT));
}

/* Only at the end of its rows is a column known to hold nothing but whole numbers. */
static void drop_wide_columns(struct table_file *file)
{
    for (size_t i = 0; i < file->width; i++) {
        free(file->columns[i].group);
        if (file->columns[i].may_be_label)
            input_fail_at(file->input, file->names_line,
                          "column '%.80s' could be a label or an object; remove it, or give it a "
                          "unit, as in 'a (s)'",
                          fields_text(&file->names, i));
    }
    free(file->columns);
}

static void take_wide_header(struct table_file *file)
{
    file->width = file->names.count;
    file->columns = header_wide_columns(&file->names, &file->header);
    for (size_t i = 0; i < file->width; i++)
        check_unit(file, file->columns[i].per_second, file->names_line,
                   fields_text(&file->names, i));
}

static uint64_t read_new_step(struct table_file *file)
{
    uint64_t step = read_step(file);
    for (size_t i = 0; i < file->width; i++) {
        struct wide_column *column = &file->columns[i];
        const char *text = fields_text(&file->fields, i);
        if (column->is_group && !column->group)
            column->group = memory_check(strdup(text));
        if (column->is_group && *text && strcmp(column->group, text) != 0)
            input_fail(file->input, "'%.80s' changes here; a trace can hold the rows of only one",
                       fields_text(&file->names, i));
    }
    if (step == file->step)
        input_fail(file->input,
                   "step %" PRIu64 " has a second row; if each row is one object, "
                   "the header must name the columns step, object and seconds",
                   step);
    return file->step = step;
}

static void read_wide_row(struct table_file *file)
{
    struct fields *fields = &file->fields;
    bool transposed = file->header.transposed;
    size_t key = file->header.places[transposed ? COLUMN_OBJECT : COLUMN_STEP];
    bool like_header = transposed
                           ? strcmp(fields_text(fields, key), fields_text(&file->names, key)) == 0
                           : !fields_is_number(fields, key);
    if (like_header && header_read(fields).wide) {
        drop_wide_columns(file);
        note_wide_header(file, false);
        take_wide_header(file);
        return;
    }
    if (transposed && header_is_extra(fields_text(fields, key)))
        return;
    check_width(file);
    struct trace_record record = {.line = file->input->line};
    if (transposed)
        read_object(file, &record);
    else
        record.step = read_new_step(file);
    if (fields->seen < file->width)
        input_fail(file->input, "%zu fields, where the header has %zu", fields->seen, file->width);
    for (size_t i = 0; i < file->width; i++) {
        struct wide_column *column = &file->columns[i];
        const char *name = fields_text(&file->names, i);
        if (fields_is_missing(fields, i))
            continue;
        if (i > 0 && !*name) /* the first may be the index that pandas writes */
            input_fail(file->input, "column %zu has a value, but no name in the header", i + 1);
        if (column->per_second == 0)
            continue;
        column->may_be_label = column->may_be_label && fields_is_whole(fields, i);
        record.step = transposed ? column->step : record.step;
        record.object = transposed ? record.object : name;
        record.seconds = fields_load(fields, i, name) / column->per_second;
        trace_builder_add(file->builder, &record);
    }
}

/* The lines before the first row */

static void check_no_broken_row(const struct table_file *file)
{
    if (file->broken_row)
        input_fail_at(file->input, file->broken_row,
                      "expected step, object, seconds and optionally a rank, or a header that "
                      "names " LAYOUTS);
}

/* These three are given a line, and if it starts their kind of table, read that to its end. */

static bool read_wide_table(struct table_file *file, const char *text)
{
    if (!file->header.wide)
        return false;
    fields_split(&file->fields, text, file->names.separator);
    if (!fits_wide_header(file))
        return false;
    take_wide_header(file);
    if (file->title_line > file->names_line)
        input_fail_at(
            file->input, file->title_line,
            "expected a step and its loads; a unit belongs in the header, as in 'a (ms)'");
    check_no_broken_row(file);
    do
        read_wide_row(file);
    while (fields_next_row(&file->fields));
    drop_wide_columns(file);
    return true;
}

static bool read_without_header(struct table_file *file, size_t title_fields)
{
    struct fields *row = &file->fields;
    if (!fields_is_number(row, COLUMN_STEP) || !fields_is_number(row, COLUMN_SECONDS))
        return false;
    /* A comment that is no whole header may still give the unit. */
    bool has_unit =
        file->names.count == row->count && file->header.places[COLUMN_SECONDS] == COLUMN_SECONDS;
    file->header = (struct header){.places = {COLUMN_STEP, COLUMN_OBJECT, COLUMN_SECONDS},
                                   .per_second = has_unit ? file->header.per_second : 1};
    check_unit(file, file->header.per_second, file->names_line,
               fields_text(&file->names, COLUMN_SECONDS));
    check_no_broken_row(file);
    /* A title as wide as the row is a header of unknown names, whose columns could be anything. */
    if (title_fields == row->count)
        input_fail_at(file->input, file->title_line, "a header must name the columns " LAYOUTS);
    do
        read_long_row(file);
    while (fields_next_row(row));
    return true;
}

/* A wide header is only noted. */
static bool read_under_header(struct table_file *file, bool comment)
{
    struct header header = header_read(&file->fields);
    if (!header.wide && take_long_header(file, header, comment || file->fields.separator == ' ')) {
        while (fields_next_row(&file->fields))
            read_long_row(file);
        return true;
    }
    bool outranked = file->names_line == file->input->line ||
                     (comment && file->names_line && !file->names_in_comment);
    bool has_unit = header.places[COLUMN_STEP] == COLUMN_STEP && header.per_second != 1;
    if (!outranked && (header.wide || (comment && has_unit)))
        note_wide_header(file, comment);
    return false;
}

/* Tests each separator on the line. True if a table starts there, and has been read. */
static bool read_from(struct table_file *file, const char *text)
{
    bool comment = text[strspn(text, " \t")] == '#';
    text = comment ? strchr(text, '#') + 1 : text;
    if (!comment && read_wide_table(file, text))
        return true;
    struct fields *fields = &file->fields;
    bool title = !comment && text[strspn(text, SEPARATORS)], broken = false;
    for (size_t i = 0; SEPARATORS[i]; i++) {
        fields_split(fields, text, SEPARATORS[i]);
        broken |= fields_is_number(fields, COLUMN_STEP) ||
                  (SEPARATORS[i] != ' ' && fields_is_number(fields, COLUMN_SECONDS));
        if (warpx_read(fields, comment, file->builder) ||
            (!comment && read_without_header(file, file->title_fields[i])) ||
            read_under_header(file, comment))
            return true;
        if (title)
            file->title_fields[i] = fields->count;
    }
    if (title)
        file->title_line = file->input->line;
    if (title && broken && !file->broken_row && file->names_line != file->title_line)
        file->broken_row = file->title_line;
    return false;
}

void table_read(struct input *input, struct trace_builder *builder)
{
    struct table_file file = {
        .input = input, .builder = builder, .fields.input = input, .step = UINT64_MAX};
    const char *text;
    do
        text = input_read_line(input);
    while (text && !read_from(&file, text));
    if (!text && file.title_line) { /* a stray file is no idle rank */
        check_no_broken_row(&file);
        input_fail_at(input, 0, "this text has no rows of step, object and seconds");
    }
    fields_free(&file.fields);
    fields_free(&file.names);
}
