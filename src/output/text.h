/* Writes users' text so that it stays text. */
#ifndef QREMAP_OUTPUT_TEXT_H
#define QREMAP_OUTPUT_TEXT_H

#include <stdio.h>

struct text {
    char text[2048];
};

/* Cut off if it is too long. text_format(...).text lives to the end of the enclosing expression. */
struct text text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a terminal: what the locale cannot print becomes \xNN. */
void text_print(FILE *out, const char *text);

enum { TEXT_WIDTH = 80 }; /* columns of a terminal */

/* The same, broken at spaces into lines that fit a terminal, and with a line end. */
void text_print_paragraph(FILE *out, const char *text);

/* "s", or nothing for a count of 1. */
const char *text_plural(double count);

/* For the content or a quoted attribute of SVG and HTML. The text is UTF-8. */
void text_print_markup(FILE *out, const char *text);

/* "program: message" on standard error, escaped as by text_print. */
void text_print_error(const char *message);
#define text_error(...) text_print_error(text_format(__VA_ARGS__).text)

#endif
