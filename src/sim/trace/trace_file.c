/* Splits lines into fields with libcsv, finds the separator and the columns, and reads numbers. */
#include "sim/trace/trace_file.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "sim/memory.h"
#include "sim/trace/trace_limits.h"

enum column { STEP, OBJECT, SECONDS, RANK, COLUMNS };
enum { ABSENT = TRACE_MAX_COLUMNS, MESSAGE_FIELDS = 5, MAX_SYNONYMS = 12 };

static const char SEPARATORS[] = "\t;|, ";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* In lower case without punctuation. Where a header has two names for a column, the first wins. */
static const char *const NAMES[COLUMNS][MAX_SYNONYMS] = {
    [STEP] = {"step", "timestep", "phase", "iteration", "iter", "cycle"},
    [OBJECT] = {"object", "objectid", "obj", "task", "taskid", "block", "patch", "id"},
    [SECONDS] = {"seconds", "secs", "sec", "load", "loads", "duration", "durations", "time",
                 "times", "timeseconds"},
    [RANK] = {"rank", "firstrank", "initialrank", "homerank", "mpirank", "process", "proc", "pe"},
};

struct trace_file {
    FILE *in;
    const char *name;
    struct trace_error *error;
    size_t max_lines;
    size_t line_number;
    char line[TRACE_MAX_LINE_BYTES + 1];

    struct csv_parser parser;
    char field_text[TRACE_MAX_LINE_BYTES + TRACE_MAX_COLUMNS];
    size_t field_bytes;
    char *fields[TRACE_MAX_COLUMNS];
    size_t field_count; /* up to the last that is not empty */
    size_t fields_seen;

    char separator; /* 0 until a header or a row has been seen */
    bool has_header;
    size_t width; /* 0 until known */
    size_t places[COLUMNS];

    size_t title_line; /* the latest line of text above the first row, or 0 */
    size_t title_fields[sizeof SEPARATORS];

    /* The first line with each of these, or 0. */
    size_t broken_row; /* before any header or good row */
    size_t decimal_point;
    size_t decimal_comma;
    size_t doubtful_comma; /* as in 1,234 */
};

bool trace_fail(struct trace_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

#define FAIL_AT(file, line, format, ...)                                                           \
    trace_fail((file)->error, "%s:%zu: " format, (file)->name, line, __VA_ARGS__)
#define FAIL(file, ...) FAIL_AT(file, (file)->line_number, __VA_ARGS__)

static void note_first(size_t *line, const struct trace_file *file)
{
    *line = *line ? *line : file->line_number;
}

static bool read_line(struct trace_file *file)
{
    size_t length = 0;
    int byte;
    file->line_number++;
    while ((byte = getc_unlocked(file->in)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == '\0')
            return FAIL(file, "%s", "UTF-16, compressed or binary data; save it as UTF-8 text");
        if (length == TRACE_MAX_LINE_BYTES)
            return FAIL(file, "the line is longer than %d bytes", TRACE_MAX_LINE_BYTES);
        file->line[length++] = (char)byte;
    }
    file->line[length] = '\0';
    if (byte == '\r' && (byte = getc_unlocked(file->in)) != '\n')
        ungetc(byte, file->in);
    if (byte == EOF && ferror(file->in))
        return trace_fail(file->error, "cannot read %s: %s", file->name, strerror(errno));
    if (byte == EOF && length == 0)
        return false;
    return file->line_number <= file->max_lines ||
           FAIL(file, "a trace can have at most %d lines", TRACE_MAX_LINES);
}

static void keep_field(void *text, size_t length, void *context)
{
    struct trace_file *file = context;
    if (length == 0 && csv_get_delim(&file->parser) == ' ') /* blanks line the columns up */
        return;
    size_t index = file->fields_seen++;
    if (length > 0)
        file->field_count = file->fields_seen;
    if (index < TRACE_MAX_COLUMNS) {
        file->fields[index] = memcpy(file->field_text + file->field_bytes, text, length + 1);
        file->field_bytes += length + 1;
    }
}

static void split(struct trace_file *file, const char *text, char separator)
{
    file->field_bytes = file->field_count = file->fields_seen = 0;
    csv_set_delim(&file->parser, (unsigned char)separator);
    size_t length = strlen(text);
    if (csv_parse(&file->parser, text, length, keep_field, NULL, file) != length)
        memory_exhausted();
    csv_fini(&file->parser, keep_field, NULL, file);
}

static const char *field(const struct trace_file *file, size_t index)
{
    return index < file->field_count && index < TRACE_MAX_COLUMNS ? file->fields[index] : "";
}

/* Takes a decimal comma too. NaN for anything but a finite number. */
static double number_in(const char *text)
{
    char copy[64], *end;
    if (strchr(text, ',') && strlen(text) < sizeof copy) {
        snprintf(copy, sizeof copy, "%s", text);
        *strchr(copy, ',') = '.';
        text = copy;
    }
    double value = strtod(text, &end);
    return end == text || *end || isinf(value) ? NAN : value;
}

static bool is_number(const struct trace_file *file, size_t index)
{
    return !isnan(number_in(field(file, index)));
}

static bool is_named(const char *text, const char *name)
{
    for (; *text; text++)
        if (isalnum((unsigned char)*text) && tolower((unsigned char)*text) != *name++)
            return false;
    return *name == '\0';
}

static size_t find_column(const struct trace_file *file, enum column column)
{
    for (const char *const *name = NAMES[column]; *name; name++)
        for (size_t index = 0; index < file->field_count && index < TRACE_MAX_COLUMNS; index++)
            if (is_named(field(file, index), *name))
                return index;
    return ABSENT;
}

/*
 * Whether the fields are a header. Prose can name columns by chance, so a comment or a line of
 * words counts only if it names all the three that are needed, and nothing but columns.
 */
static bool take_header(struct trace_file *file, bool prose)
{
    size_t places[COLUMNS], found = 0;
    for (enum column column = STEP; column < COLUMNS; column++) {
        places[column] = find_column(file, column);
        found += places[column] != ABSENT;
    }
    bool whole = places[STEP] != ABSENT && places[OBJECT] != ABSENT && places[SECONDS] != ABSENT;
    if (prose ? !whole || found < file->field_count : found < 2)
        return false;
    for (enum column column = STEP; column < RANK; column++)
        if (places[column] == ABSENT)
            FAIL(file, "the header has no column named '%s'", NAMES[column][0]);
    memcpy(file->places, places, sizeof places);
    file->width = file->field_count;
    file->has_header = true;
    file->separator = (char)csv_get_delim(&file->parser);
    return true;
}

static bool fail_broken_row(struct trace_file *file, size_t line)
{
    return FAIL_AT(file, line, "%s", "expected step, object, seconds and optionally a rank");
}

/* A title as wide as the row is a header of unknown names, whose columns could be anything. */
static bool take_first_row(struct trace_file *file, size_t separator)
{
    file->separator = SEPARATORS[separator];
    if (file->broken_row)
        return fail_broken_row(file, file->broken_row);
    return file->title_fields[separator] != file->field_count ||
           FAIL_AT(file, file->title_line, "%s",
                   "a header must name the columns step, object and seconds, "
                   "and each row is one object in one step");
}

/* Tries each separator on a line before the first row. True if this is that row. */
static bool find_layout(struct trace_file *file, const char *text, bool comment)
{
    bool broken = false;
    size_t fields[sizeof SEPARATORS] = {0};
    for (size_t i = 0; SEPARATORS[i]; i++) {
        bool blanks = SEPARATORS[i] == ' ';
        split(file, text, SEPARATORS[i]);
        if (take_header(file, comment || blanks))
            return false;
        if (!comment && is_number(file, STEP) && is_number(file, SECONDS))
            return take_first_row(file, i);
        broken |= is_number(file, STEP) || (!blanks && is_number(file, SECONDS));
        fields[i] = file->field_count;
    }
    if (comment || !text[strspn(text, SEPARATORS)])
        return false;
    if (broken)
        note_first(&file->broken_row, file);
    file->title_line = file->line_number;
    memcpy(file->title_fields, fields, sizeof fields);
    return false;
}

/* DARMA's vt writes lines of five numbers, for messages, among those of three. */
static bool is_message(const struct trace_file *file)
{
    bool message = !file->has_header && file->field_count == MESSAGE_FIELDS && file->width <= RANK;
    for (size_t i = 0; message && i < MESSAGE_FIELDS; i++)
        message = is_number(file, i);
    return message;
}

/* Splits the line. True if it is a row: not empty, a title, a comment, a header or a message. */
static bool find_row(struct trace_file *file)
{
    const char *text = file->line;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    bool comment = text[strspn(text, " \t")] == '#';
    if (!file->separator)
        return find_layout(file, comment ? strchr(text, '#') + 1 : text, comment) &&
               !is_message(file);
    if (comment)
        return false;
    split(file, text, file->separator);
    if (file->field_count == 0 || is_message(file))
        return false;
    return is_number(file, file->places[STEP]) || !take_header(file, false);
}

static bool check_width(struct trace_file *file)
{
    if (file->width == 0) {
        if (file->field_count > COLUMNS)
            return FAIL(file, "%zu columns need a header that names step, object and seconds",
                        file->field_count);
        file->width = file->field_count;
        file->places[RANK] = file->field_count > RANK ? RANK : ABSENT;
    }
    return file->field_count <= file->width ||
           FAIL(file, "%zu fields, where earlier lines have %zu", file->field_count, file->width);
}

static bool read_number(struct trace_file *file, enum column column, double limit, double *value)
{
    const char *text = field(file, file->places[column]);
    *value = number_in(text);
    if (*value >= 0 && *value <= limit && (column == SECONDS || *value == floor(*value)))
        return true;
    if (!*text)
        return FAIL(file, "no value for '%s'", NAMES[column][0]);
    return FAIL(file, "'%s' must be a %snumber from 0 to %.17g, not '%.80s'", NAMES[column][0],
                column == SECONDS ? "" : "whole ", limit, text);
}

/* A comma might also separate thousands, so the file as a whole has to settle what it means. */
static bool check_decimal_mark(struct trace_file *file)
{
    const char *text = field(file, file->places[SECONDS]), *comma = strchr(text, ',');
    if (comma && file->separator != ';' && *text != '0' && comma - text <= 3 && strlen(comma) == 4)
        note_first(&file->doubtful_comma, file);
    else if (comma)
        note_first(&file->decimal_comma, file);
    else if (strchr(text, '.'))
        note_first(&file->decimal_point, file);
    return !file->decimal_point || !file->decimal_comma ||
           FAIL(file, "line %zu has a decimal point and line %zu a decimal comma; use one of them",
                file->decimal_point, file->decimal_comma);
}

static bool read_record(struct trace_file *file, struct trace_record *record)
{
    double step, rank = 0;
    if (!check_width(file) || !read_number(file, STEP, TRACE_MAX_STEP, &step))
        return false;
    *record = (struct trace_record){.step = (uint64_t)step,
                                    .object = field(file, file->places[OBJECT]),
                                    .line = file->line_number};
    if (!*record->object)
        return FAIL(file, "no value for '%s'", NAMES[OBJECT][0]);
    if (!read_number(file, SECONDS, TRACE_MAX_SECONDS, &record->seconds) ||
        !check_decimal_mark(file))
        return false;
    /* "The first rank" need not be repeated in an object's later rows. */
    record->has_rank = *field(file, file->places[RANK]);
    if (record->has_rank && !read_number(file, RANK, TRACE_MAX_RANKS - 1, &rank))
        return false;
    record->rank = (uint32_t)rank;
    return true;
}

bool trace_file_next(struct trace_file *file, struct trace_record *record)
{
    while (!*file->error->message && read_line(file))
        if (find_row(file))
            return read_record(file, record);
    if (*file->error->message)
        return false;
    if (file->broken_row && !file->separator)
        return fail_broken_row(file, file->broken_row);
    if (file->title_line && !file->separator) /* a stray file must not pass for an idle rank */
        return trace_fail(file->error, "%s: this text has no rows of step, object and seconds",
                          file->name);
    if (file->doubtful_comma && !file->decimal_comma)
        return FAIL_AT(file, file->doubtful_comma, "%s",
                       "a comma in 'seconds' could mark decimals or thousands; "
                       "write a decimal point and no thousands mark");
    return false;
}

struct trace_file *trace_file_create(FILE *in, const char *name, size_t max_lines,
                                     struct trace_error *error)
{
    struct trace_file *file = memory_array(1, sizeof *file);
    file->in = in;
    file->name = name;
    file->max_lines = max_lines;
    file->error = error;
    for (enum column column = STEP; column < COLUMNS; column++)
        file->places[column] = column;
    csv_init(&file->parser, CSV_APPEND_NULL);
    return file;
}

void trace_file_destroy(struct trace_file *file)
{
    csv_free(&file->parser);
    free(file);
}
