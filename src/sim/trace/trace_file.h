/* Reads the rows of one trace file, however a program or a spreadsheet has laid them out. */
#ifndef QREMAP_SIM_TRACE_FILE_H
#define QREMAP_SIM_TRACE_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Holds users' text, so print it with text_error. Empty while nothing is wrong. */
struct trace_error {
    char message[1024];
};

/* Sets the message and returns false. */
bool trace_fail(struct trace_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct trace_record {
    uint64_t step;
    const char *object; /* lasts until the next record */
    double seconds;
    bool has_rank;
    uint32_t rank;
    size_t line;
};

struct trace_file;

/* The name is for messages. The stream stays the caller's. */
struct trace_file *trace_file_create(FILE *in, const char *name, size_t max_lines,
                                     struct trace_error *error);
void trace_file_destroy(struct trace_file *file);

/* False at the end of the file, or with a message in the error. */
bool trace_file_next(struct trace_file *file, struct trace_record *record);

#endif
