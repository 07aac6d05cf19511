/* Lines on standard error. Neither a flood of events nor a blocked reader can stall the caller. */
#ifndef QREMAP_DAEMON_LOG_H
#define QREMAP_DAEMON_LOG_H

#include <syslog.h>

/* Drops the lines that are less urgent than this syslog level. */
void log_set_level(int level);

/* LOG_WARNING and LOG_INFO are for what clients can cause, so their rate is limited. */
void log_line(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_error(...) log_line(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)

#endif
