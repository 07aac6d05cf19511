/* Writes texts, records and tables as HTML. */
#include "ctl/page/html.h"

#include "output/text.h"

void html_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    text_print_markup(out, text);
    fprintf(out, "</%s>", tag);
}

void html_elements(FILE *out, const char *tag, const json_t *texts, size_t first)
{
    for (size_t i = first; i < json_array_size(texts); i++) {
        html_element(out, tag, json_string_value(json_array_get(texts, i)));
        fputc('\n', out);
    }
}

void html_record(FILE *out, const struct table_column *fields, const json_t *record)
{
    struct table_buffer buffer;
    fputs("<dl>\n", out);
    for (; fields->key; fields++) {
        fputs("<div>", out);
        html_element(out, "dt", fields->title);
        html_element(out, "dd", table_cell(record, fields, &buffer));
        fputs("</div>\n", out);
    }
    fputs("</dl>\n", out);
}

/* With no row, the titles. */
static void write_row(FILE *out, const struct table_column *columns, const json_t *row)
{
    struct table_buffer buffer;
    const char *tag = row ? "td" : "th";
    fputs("<tr>", out);
    for (; columns->key; columns++) {
        fprintf(out, "<%s%s>", tag, table_aligns_left(columns) ? "" : " class=\"number\"");
        text_print_markup(out, row ? table_cell(row, columns, &buffer) : columns->title);
        fprintf(out, "</%s>", tag);
    }
    fputs("</tr>\n", out);
}

void html_table(FILE *out, const struct table_column *columns, const json_t *rows)
{
    fputs("<div class=\"table\"><table>\n", out);
    write_row(out, columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        write_row(out, columns, json_array_get(rows, i));
    fputs("</table></div>\n", out);
}
