/* The library's only output. */
#include "lib/warning.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/limits.h"

static void write_without_sigpipe(int fd, const char *text)
{
    sigset_t sigpipe;
    sigset_t previous;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &previous);
    if (write(fd, text, strlen(text)) < 0 && errno == EPIPE)
        sigtimedwait(&sigpipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

void warning(const char *format, ...)
{
    char message[LONGEST_WARNING];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char line[sizeof "qremap: \n" + LONGEST_WARNING];
    snprintf(line, sizeof line, "qremap: %s\n", message);
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&output, 1, 0) > 0)
        write_without_sigpipe(STDERR_FILENO, line);
}
