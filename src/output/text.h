/* Writes users' text so that it stays text. */
#ifndef QREMAP_OUTPUT_TEXT_H
#define QREMAP_OUTPUT_TEXT_H

#include <stdio.h>

/* For a terminal: what the locale cannot print becomes \xNN. */
void text_print(FILE *out, const char *text);

/* For the content or a quoted attribute of SVG and HTML. The text is UTF-8. */
void text_print_markup(FILE *out, const char *text);

/* "program: message" on standard error, escaped as by text_print. */
void text_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
