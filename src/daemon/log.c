/* Lines on standard error, with their priority when that is the journal. */
#include "daemon/log.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "daemon/limits.h"

static int least_urgent = LOG_INFO;
static atomic_ulong dropped;

void log_set_level(int level)
{
    least_urgent = level;
}

static bool within_rate(void)
{
    static _Thread_local time_t second;
    static _Thread_local unsigned lines;
    time_t now = time(NULL);
    lines = now == second ? lines + 1 : 1;
    second = now;
    return lines <= LOG_LINES_A_SECOND;
}

static bool can_write(void)
{
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) == 1;
}

/* Children inherit JOURNAL_STREAM, so systemd.exec(5) says to compare it with the stream. */
static bool is_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat file;
    char *end;
    return stream && fstat(STDERR_FILENO, &file) == 0 &&
           strtoull(stream, &end, 10) == file.st_dev && *end == ':' &&
           strtoull(end + 1, NULL, 10) == file.st_ino;
}

static void write_line(int level, const char *text)
{
    /* Not dprintf: glibc 2.36 leaks its buffer when the write fails. */
    char line[PIPE_BUF];
    int length = is_journal() ? snprintf(line, sizeof line, "<%d>%s\n", level, text)
                              : snprintf(line, sizeof line, "qremapd: %s\n", text);
    if (write(STDERR_FILENO, line, (size_t)length) < 0)
        dropped++;
}

void log_line(int level, const char *format, ...)
{
    if (level > least_urgent)
        return;
    if (((level == LOG_WARNING || level == LOG_INFO) && !within_rate()) || !can_write()) {
        dropped++;
        return;
    }
    char text[PIPE_BUF / 2];
    unsigned long missing = atomic_exchange(&dropped, 0);
    if (missing) {
        snprintf(text, sizeof text, "%lu lines were left out of this log", missing);
        write_line(LOG_WARNING, text);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *c = text; *c; c++) /* a path or an option may hold anything */
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    write_line(level, text);
}
