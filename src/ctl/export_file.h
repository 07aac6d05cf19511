/* Reads an export: a JSON array of pages, each {"profile", "header"?, "rows"}, one at a time. */
#ifndef QREMAP_CTL_EXPORT_FILE_H
#define QREMAP_CTL_EXPORT_FILE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Start as {.in = file}. */
struct export_file {
    FILE *in;
    unsigned long line; /* where the latest page began, or where the fault is */
    char fault[JSON_ERROR_TEXT_LENGTH + 32]; /* empty unless the file is bad */

    unsigned long newlines;
    size_t page_bytes;
};

/* The next page, which the caller owns. NULL at the end or on a fault; do not call again then. */
json_t *export_file_next(struct export_file *file);

#endif
