/* Tables and charts: units, escapes, ticks and the thinning of long series. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "output/axis.h"
#include "output/chart.h"
#include "output/table.h"
#include "output/text.h"

static char written[1 << 17];

static FILE *capture(void)
{
    return fmemopen(written, sizeof written, "w");
}

static void numbers_get_fitting_units(void **state)
{
    (void)state;
    assert_string_equal(table_format(0, TABLE_SECONDS).text, "0 s");
    assert_string_equal(table_format(17.04e-6, TABLE_SECONDS).text, "17 us");
    assert_string_equal(table_format(0.9999, TABLE_SECONDS).text, "1000 ms");
    assert_string_equal(table_format(105, TABLE_SECONDS).text, "105 s");
    assert_string_equal(table_format(630, TABLE_SECONDS).text, "10.5 min");
    assert_string_equal(table_format(2.46, TABLE_ROUGH).text, "2.5");
    assert_string_equal(table_format(123.4, TABLE_ROUGH).text, "123");
    assert_string_equal(table_format(5400, TABLE_SECONDS).text, "1.5 h");
    assert_string_equal(table_format(1536, TABLE_BYTES).text, "1.5 KiB");
    assert_string_equal(table_format(0.125, TABLE_PERCENT).text, "12.5%");
    assert_string_equal(table_format(1e300, TABLE_COUNT).text, "1e+300");
}

static void a_table_aligns_and_escapes(void **state)
{
    (void)state;
    static const struct table_column columns[] = {
        {"name", "name", TABLE_TEXT}, {"a.b", "count", TABLE_COUNT}, {0}};
    json_t *rows =
        json_pack("[{s:s, s:{s:i}}, {s:b}]", "name", "\033[2J\n", "a", "b", 7, "name", 1);
    FILE *out = capture();
    table_print(out, columns, rows);
    fclose(out);
    assert_string_equal(written, "name         count\n"
                                 "\\x1b[2J\\x0a      7\n"
                                 "yes              -\n");
    json_decref(rows);
}

static void text_stays_text(void **state)
{
    (void)state;
    FILE *out = capture();
    text_print(out, "a\033]0;\x9b\xff ");
    text_print_markup(out, "<b a='1'>&\"\001");
    fclose(out);
    assert_string_equal(written, "a\\x1b]0;\\x9b\\xff &#60;b a=&#39;1&#39;&#62;&#38;&#34;\\x01");
}

static void a_paragraph_breaks_only_at_spaces(void **state)
{
    (void)state;
    char text[256], expected[256];
    snprintf(text, sizeof text, "a %078d b %090d c", 0, 0);
    snprintf(expected, sizeof expected, "a %078d\nb\n%090d\nc\n", 0, 0);
    FILE *out = capture();
    text_print_paragraph(out, text);
    fclose(out);
    assert_string_equal(written, expected);
}

static void assert_ticks(bool log, double low, double high, unsigned count, double last)
{
    double ticks[AXIS_MAX_TICKS];
    struct axis axis = axis_make(log, 0, 500);
    axis_cover(&axis, low);
    axis_cover(&axis, high);
    axis_pad(&axis, 0);
    assert_int_equal(axis_ticks(&axis, 100, ticks), count);
    assert_true(fabs(ticks[count - 1] - last) <= 1e-12 * last);
}

static void ticks_are_round(void **state)
{
    (void)state;
    assert_ticks(false, 0, 93, 5, 80);
    assert_ticks(true, 0.5, 2000, 4, 1000);
    assert_ticks(true, 2.5, 6.5, 4, 6);
    assert_ticks(false, 4, 4, 5, 6);
}

static void write_series(struct chart_series series, bool log)
{
    struct chart_panel panel = {.log_y = log, .series = &series, .series_count = 1};
    FILE *out = capture();
    chart_write(out, &(struct chart){.panels = &panel, .panel_count = 1});
    fclose(out);
    assert_non_null(strstr(written, "</svg>"));
}

/* The highest point of the last path: SVG's y runs downwards. */
static double top_of_last_path(void)
{
    const char *path = written;
    for (const char *next; (next = strstr(path + 1, " d='"));)
        path = next;
    double top = INFINITY;
    for (char *end = (char *)path + strlen(" d='"); *end != '\'';) {
        strtod(end + 1, &end);
        top = fmin(top, strtod(end, &end));
    }
    return top;
}

static void thinning_keeps_a_lone_spike(void **state)
{
    (void)state;
    enum { COUNT = 1000000 };
    double *y = malloc(COUNT * sizeof *y);
    assert_non_null(y);
    for (size_t i = 0; i < COUNT; i++)
        y[i] = i == 654321 ? 100 : (double)(i % 7);
    write_series((struct chart_series){.y = y, .count = COUNT}, false);
    assert_true(strlen(written) < 40000);
    double long_top = top_of_last_path();
    write_series((struct chart_series){.y = (double[]){0, 100}, .count = 2}, false);
    assert_true(long_top == top_of_last_path());
    free(y);
}

static void odd_values_are_left_out(void **state)
{
    (void)state;
    const double y[] = {NAN, INFINITY, 0, -1, 1e308, 5e-324};
    for (size_t count = 0; count <= sizeof y / sizeof *y; count++) {
        for (enum chart_style style = CHART_LINE; style <= CHART_EVENTS; style++) {
            write_series((struct chart_series){"<x>", style, .y = y, .count = count}, count % 2);
            assert_null(strstr(written, "nan"));
            assert_null(strstr(written, "inf"));
            assert_null(strstr(written, "<x>"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_get_fitting_units),
        cmocka_unit_test(a_table_aligns_and_escapes),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_paragraph_breaks_only_at_spaces),
        cmocka_unit_test(ticks_are_round),
        cmocka_unit_test(thinning_keeps_a_lone_spike),
        cmocka_unit_test(odd_values_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
