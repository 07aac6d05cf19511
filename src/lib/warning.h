/* The library's only output. */
#ifndef QREMAP_LIB_WARNING_H
#define QREMAP_LIB_WARNING_H

/* Writes one line to standard error, unless that would block. Raises no SIGPIPE. */
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
