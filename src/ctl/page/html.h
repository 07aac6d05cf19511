/* Parts of the report. Whatever came from the daemon goes through text_print_markup. */
#ifndef QREMAP_CTL_HTML_H
#define QREMAP_CTL_HTML_H

#include "output/table.h"

void html_element(const char *tag, const char *text);

/* An element for each text of the array, from the one at `first` on. */
void html_elements(const char *tag, const json_t *texts, size_t first);

/* As table_print_record and table_print. */
void html_record(const struct table_column *fields, const json_t *record);
void html_table(const struct table_column *columns, const json_t *rows);

#endif
