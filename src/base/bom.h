/* The byte-order mark that some editors and spreadsheets put before UTF-8 text. */
#ifndef QREMAP_BASE_BOM_H
#define QREMAP_BASE_BOM_H

#include <string.h>

/* How many of a file's first `size` bytes to skip: 3 or 0. */
static inline size_t bom_length(const void *start, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(start, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

#endif
