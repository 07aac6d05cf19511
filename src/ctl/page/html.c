/* Writes texts, records and tables as HTML. */
#include "ctl/page/html.h"

void html_element(const char *tag, const char *text)
{
    printf("<%s>", tag);
    text_print_markup(stdout, text);
    printf("</%s>", tag);
}

void html_elements(const char *tag, const json_t *texts, size_t first)
{
    for (size_t i = first; i < json_array_size(texts); i++) {
        html_element(tag, json_string_value(json_array_get(texts, i)));
        putchar('\n');
    }
}

void html_record(const struct table_column *fields, const json_t *record)
{
    struct text buffer;
    puts("<dl>");
    for (; fields->key; fields++) {
        fputs("<div>", stdout);
        html_element("dt", fields->title);
        html_element("dd", table_cell(record, fields, &buffer));
        puts("</div>");
    }
    puts("</dl>");
}

/* With no row, the titles. */
static void write_row(const struct table_column *columns, const json_t *row)
{
    struct text buffer;
    const char *tag = row ? "td" : "th";
    fputs("<tr>", stdout);
    for (; columns->key; columns++) {
        printf("<%s%s>", tag, table_aligns_left(columns) ? "" : " class=\"number\"");
        text_print_markup(stdout, row ? table_cell(row, columns, &buffer) : columns->title);
        printf("</%s>", tag);
    }
    puts("</tr>");
}

void html_table(const struct table_column *columns, const json_t *rows)
{
    puts("<div class=\"table\"><table>");
    write_row(columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        write_row(columns, json_array_get(rows, i));
    puts("</table></div>");
}
