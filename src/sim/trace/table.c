/*
 * Finds the separator and the layout, and reads the rows. A long table has a row for each step and
 * object, and a wide one a row for each step and a column for each object, or the other way
 * round if it is transposed.
 */
#include "sim/trace/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "sim/memory.h"
#include "sim/trace/header.h"
#include "sim/trace/warpx.h"

enum { MESSAGE_FIELDS = 5 };
static const char SEPARATORS[] = "\t;|, ";
#define LAYOUTS "step, object and seconds; or step and each object; or object and each step"

enum layout { LAYOUT_UNKNOWN, LAYOUT_LONG, LAYOUT_WIDE };

struct table_file {
    struct input *input;
    struct trace_builder *builder;
    struct fields fields; /* of the latest line */

    enum layout layout;
    struct header header;
    bool has_header;
    size_t width; /* 0 until known */

    /* A wide header. Prose can look like one, so it counts only once a row fits it. */
    struct fields names;
    size_t names_line; /* 0 for none */
    bool names_in_comment;
    struct wide_column *columns;
    bool has_step;
    uint64_t step; /* of the row before */

    size_t title_line; /* the latest line of text above the first row, or 0 */
    size_t title_fields[sizeof SEPARATORS];
    size_t broken_row; /* the first one, before any header or good row, or 0 */
};

#define FAIL(file, ...) input_fail((file)->input, input_line((file)->input), __VA_ARGS__)

_Noreturn static void fail_unit(struct table_file *file, size_t line, const char *name)
{
    input_fail(file->input, line, "the unit of '%.80s' is unknown; use " HEADER_UNITS, name);
}

/* Long tables */

/*
 * Prose can name columns by chance, so a comment or a line of words counts only if it names all the
 * three that are needed, and nothing but columns.
 */
static bool take_long_header(struct table_file *file, struct header header, bool prose)
{
    enum column missing = COLUMN_STEP;
    while (missing < COLUMN_RANK && header.places[missing] != COLUMN_ABSENT)
        missing++;
    if (prose ? missing < COLUMN_RANK || header.found < file->fields.count : header.found < 2)
        return false;
    if (missing < COLUMN_RANK)
        FAIL(file, "the header has no column named '%s'", header_column_name(missing));
    if (isnan(header.per_second))
        fail_unit(file, input_line(file->input),
                  fields_text(&file->fields, header.places[COLUMN_SECONDS]));
    file->layout = LAYOUT_LONG;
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
            FAIL(file, "%zu columns need a header that names " LAYOUTS, count);
        file->width = count;
        file->header.places[COLUMN_RANK] = count > COLUMN_RANK ? COLUMN_RANK : COLUMN_ABSENT;
    }
    if (count > file->width)
        FAIL(file, "%zu fields, where earlier lines have %zu", count, file->width);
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
        FAIL(file, "no value for 'object'");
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
    struct trace_record record = {.step = read_step(file), .line = input_line(file->input)};
    read_object(file, &record);
    record.seconds =
        fields_load(&file->fields, places[COLUMN_SECONDS], "seconds") / file->header.per_second;
    trace_builder_add(file->builder, &record);
}

/* Wide tables */

static void note_wide_header(struct table_file *file, const char *text, bool comment)
{
    fields_split(&file->names, text, file->fields.separator);
    file->header = header_read(&file->names);
    file->names_line = input_line(file->input);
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
    for (size_t i = 0; file->columns && i < file->width; i++) {
        free(file->columns[i].group);
        if (file->columns[i].may_be_label)
            input_fail(file->input, file->names_line,
                       "column '%.80s' could be a label or an object; remove it, or give it a "
                       "unit, as in 'a (s)'",
                       fields_text(&file->names, i));
    }
    free(file->columns);
    file->columns = NULL;
}

static void take_wide_header(struct table_file *file)
{
    file->layout = LAYOUT_WIDE;
    file->width = file->names.count;
    file->columns = header_wide_columns(&file->names, &file->header);
    for (size_t i = 0; i < file->width; i++)
        if (isnan(file->columns[i].per_second))
            fail_unit(file, file->names_line, fields_text(&file->names, i));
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
            FAIL(file, "'%.80s' changes here; a trace can hold the rows of only one",
                 fields_text(&file->names, i));
    }
    if (file->has_step && step == file->step)
        FAIL(file,
             "step %" PRIu64 " has a second row; if each row is one object, "
             "the header must name the columns step, object and seconds",
             step);
    file->has_step = true;
    return file->step = step;
}

static void read_wide_row(struct table_file *file, const char *text)
{
    struct fields *fields = &file->fields;
    bool transposed = file->header.transposed;
    size_t key = file->header.places[transposed ? COLUMN_OBJECT : COLUMN_STEP];
    bool like_header = transposed
                           ? strcmp(fields_text(fields, key), fields_text(&file->names, key)) == 0
                           : !fields_is_number(fields, key);
    if (like_header && header_read(fields).wide) {
        drop_wide_columns(file);
        note_wide_header(file, text, false);
        take_wide_header(file);
        return;
    }
    if (transposed && header_is_extra(fields_text(fields, key)))
        return;
    check_width(file);
    struct trace_record record = {.line = input_line(file->input)};
    if (transposed)
        read_object(file, &record);
    else
        record.step = read_new_step(file);
    if (fields->seen < file->width)
        FAIL(file, "%zu fields, where the header has %zu", fields->seen, file->width);
    for (size_t i = 0; i < file->width; i++) {
        struct wide_column *column = &file->columns[i];
        const char *name = fields_text(&file->names, i);
        if (fields_is_missing(fields, i))
            continue;
        if (i > 0 && !*name) /* the first may be the index that pandas writes */
            FAIL(file, "column %zu has a value, but no name in the header", i + 1);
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
        input_fail(file->input, file->broken_row,
                   "expected step, object, seconds and optionally a rank, or a header that "
                   "names " LAYOUTS);
}

/* A title as wide as the row is a header of unknown names, whose columns could be anything. */
static void take_first_row(struct table_file *file, size_t separator)
{
    /* A comment that is no whole header may still give the unit. */
    bool has_unit = file->names_line && file->names.count == file->fields.count &&
                    file->header.places[COLUMN_SECONDS] == COLUMN_SECONDS;
    file->layout = LAYOUT_LONG;
    file->header = (struct header){.places = {COLUMN_STEP, COLUMN_OBJECT, COLUMN_SECONDS},
                                   .per_second = has_unit ? file->header.per_second : 1};
    if (isnan(file->header.per_second))
        fail_unit(file, file->names_line, fields_text(&file->names, COLUMN_SECONDS));
    check_no_broken_row(file);
    if (file->title_fields[separator] == file->fields.count)
        input_fail(file->input, file->title_line, "a header must name the columns " LAYOUTS);
}

/* True if the line is a header that settles the layout. */
static bool try_header(struct table_file *file, const char *text, bool comment)
{
    struct header header = header_read(&file->fields);
    if (!header.wide && take_long_header(file, header, comment || file->fields.separator == ' '))
        return true;
    bool outranked = file->names_line == input_line(file->input) ||
                     (comment && file->names_line && !file->names_in_comment);
    bool has_unit = header.places[COLUMN_STEP] == COLUMN_STEP && header.per_second != 1;
    if (!outranked && (header.wide || (comment && has_unit)))
        note_wide_header(file, text, comment);
    return false;
}

static bool starts_wide_table(struct table_file *file, const char *text)
{
    if (!file->names_line || !file->header.wide)
        return false;
    fields_split(&file->fields, text, file->names.separator);
    if (!fits_wide_header(file))
        return false;
    take_wide_header(file);
    if (file->title_line > file->names_line)
        input_fail(file->input, file->title_line,
                   "expected a step and its loads; a unit belongs in the header, as in 'a (ms)'");
    check_no_broken_row(file);
    return true;
}

/* Tries each separator on the line. True if it is the first row, and has been split. */
static bool find_layout(struct table_file *file, const char *text, bool comment)
{
    if (!comment && starts_wide_table(file, text))
        return true;
    struct fields *fields = &file->fields;
    bool broken = false;
    size_t counts[sizeof SEPARATORS] = {0};
    for (size_t i = 0; SEPARATORS[i]; i++) {
        fields_split(fields, text, SEPARATORS[i]);
        if (warpx_read(fields, comment, file->builder)) {
            file->layout = LAYOUT_WIDE;
            return false;
        }
        bool step = fields_is_number(fields, COLUMN_STEP);
        bool seconds = fields_is_number(fields, COLUMN_SECONDS);
        if (!comment && step && seconds) {
            take_first_row(file, i);
            return true;
        }
        if (try_header(file, text, comment))
            return false;
        broken |= step || (SEPARATORS[i] != ' ' && seconds);
        counts[i] = fields->count;
    }
    if (comment || !text[strspn(text, SEPARATORS)])
        return false;
    file->title_line = input_line(file->input);
    if (broken && !file->broken_row && file->names_line != file->title_line)
        file->broken_row = file->title_line;
    memcpy(file->title_fields, counts, sizeof counts);
    return false;
}

static void read_line(struct table_file *file, const char *text)
{
    bool comment = text[strspn(text, " \t")] == '#';
    if (file->layout == LAYOUT_UNKNOWN) {
        if (!find_layout(file, comment ? strchr(text, '#') + 1 : text, comment))
            return;
    } else if (comment) {
        return;
    } else {
        fields_split(&file->fields, text, file->fields.separator);
    }
    if (file->fields.count > 0 && file->layout == LAYOUT_LONG)
        read_long_row(file);
    else if (file->fields.count > 0)
        read_wide_row(file, text);
}

void table_read(struct input *input, struct trace_builder *builder)
{
    struct table_file file = {.input = input, .builder = builder};
    fields_init(&file.fields, input);
    fields_init(&file.names, input);
    for (const char *text; (text = input_read_line(input));)
        read_line(&file, text);

    if (file.layout == LAYOUT_UNKNOWN)
        check_no_broken_row(&file);
    if (file.layout == LAYOUT_UNKNOWN && file.title_line) /* a stray file is no idle rank */
        input_fail(input, 0, "this text has no rows of step, object and seconds");
    fields_check_commas(&file.fields);
    drop_wide_columns(&file);
    fields_free(&file.fields);
    fields_free(&file.names);
}
