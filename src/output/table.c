/* Formats JSON values as cells and lays them out with libsmartcols. */
#include "output/table.h"

#include <libsmartcols.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "output/fatal.h"

/* A list of units, largest first, ends with {0}. */
struct unit {
    const char *name;
    double size;
    double from; /* the least value that is shown in it */
};

static const struct unit time_units[] = {{"d", 86400, 86400},
                                         {"h", 3600, 3600},
                                         {"min", 60, 600},
                                         {"s", 1, 1},
                                         {"ms", 1e-3, 1e-3},
                                         {"us", 1e-6, 0},
                                         {0}};
static const struct unit size_units[] = {
    {"GiB", 0x1p30, 0x1p30}, {"MiB", 0x1p20, 0x1p20}, {"KiB", 0x1p10, 0x1p10}, {"B", 1, 0}, {0}};

static struct text format_with_unit(double value, const struct unit *unit)
{
    while (unit[1].name && (value == 0 ? unit->size > 1 : fabs(value) < unit->from))
        unit++;
    double scaled = value / unit->size;
    bool whole = fabs(scaled) >= 999.5 && fabs(scaled) < 1e9; /* where %.3g turns to exponents */
    return text_format(whole ? "%.0f %s" : "%.3g %s", scaled, unit->name);
}

static struct text format_date(double value)
{
    time_t when = (time_t)fmax(0, fmin(value, 1e11));
    struct tm local;
    struct text date;
    bool known =
        localtime_r(&when, &local) && strftime(date.text, sizeof date.text, "%F %T", &local);
    return known ? date : text_format("-");
}

struct text table_format(double value, enum table_format format)
{
    if (fabs(value) > 1e19) /* too long to write out */
        format = TABLE_NUMBER;
    switch (format) {
    case TABLE_COUNT:
        return text_format("%.0f", value);
    case TABLE_ROUGH:
        return text_format(fabs(value) < 10 ? "%.2g" : "%.0f", value);
    case TABLE_RATIO:
        return text_format("%.3f", value);
    case TABLE_PERCENT:
        return text_format("%.1f%%", 100 * value);
    case TABLE_SECONDS:
        return format_with_unit(value, time_units);
    case TABLE_BYTES:
        return format_with_unit(value, size_units);
    case TABLE_DATE:
        return format_date(value);
    default:
        return text_format("%.5g", value);
    }
}

const json_t *table_value(const json_t *row, const char *key)
{
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1)
        row = json_object_get(row, strndupa(key, (size_t)(dot - key)));
    return json_object_get(row, key);
}

double table_number(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *table_cell(const json_t *row, const struct table_column *column, struct text *buffer)
{
    const json_t *value = table_value(row, column->key);
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (!json_is_number(value))
        return "-";
    *buffer = table_format(json_number_value(value), column->format);
    return buffer->text;
}

bool table_aligns_left(const struct table_column *column)
{
    return column->format == TABLE_TEXT || column->format == TABLE_DATE;
}

void table_print(FILE *out, const struct table_column *columns, const json_t *rows)
{
    struct libscols_table *table = memory_check(scols_new_table());
    struct text buffer;
    int failure = 0;
    for (const struct table_column *column = columns; column->key; column++)
        memory_check(scols_table_new_column(table, column->title, 0,
                                            table_aligns_left(column) ? 0 : SCOLS_FL_RIGHT));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct libscols_line *line = memory_check(scols_table_new_line(table, NULL));
        const json_t *row = json_array_get(rows, i);
        for (size_t c = 0; columns[c].key; c++)
            failure |= scols_line_set_data(line, c, table_cell(row, &columns[c], &buffer));
    }
    scols_table_set_stream(table, out);
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER); /* which would cut or drop columns */
    failure |= scols_table_set_column_separator(table, "  ");
    if (failure || (scols_print_table(table) && !ferror(out)))
        fatal("out of memory");
    scols_unref_table(table);
}

void table_print_record(FILE *out, const struct table_column *columns, const json_t *record)
{
    struct text buffer;
    int width = 0;
    for (const struct table_column *column = columns; column->key; column++)
        width = MAX(width, (int)strlen(column->title));
    for (const struct table_column *column = columns; column->key; column++) {
        fprintf(out, "%-*s  ", width, column->title);
        text_print(out, table_cell(record, column, &buffer));
        fputc('\n', out);
    }
}

void table_print_json(FILE *out, const json_t *value)
{
    if (json_dumpf(value, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY) &&
        !ferror(out))
        fatal("out of memory");
    fputc('\n', out);
}
