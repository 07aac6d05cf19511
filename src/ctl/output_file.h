/* Writes a command's finished output. */
#ifndef QREMAP_CTL_OUTPUT_FILE_H
#define QREMAP_CTL_OUTPUT_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* To standard output if the path is NULL or "-". A file is replaced whole and durably, or not at
 * all. On failure returns false, with errno set. */
bool output_file_write(const char *path, bool owner_only, const char *data, size_t size);

#endif
