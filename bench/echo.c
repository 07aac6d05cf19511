/* The floor for qremapd: an event loop that sends back what it reads on the socket it is given. */
#include <err.h>
#include <event2/event.h>
#include <stdlib.h>
#include <unistd.h>

static void echo(evutil_socket_t fd, short events, void *unused)
{
    (void)events;
    (void)unused;
    char bytes[65536];
    ssize_t size = read(fd, bytes, sizeof bytes);
    if (size <= 0)
        exit(size < 0);
    if (write(fd, bytes, (size_t)size) != size)
        err(1, "write");
}

int main(void)
{
    struct event_base *base = event_base_new();
    struct event *readable = event_new(base, STDIN_FILENO, EV_READ | EV_PERSIST, echo, NULL);
    if (!readable || event_add(readable, NULL) != 0)
        errx(1, "standard input must be a connected socket");
    return event_base_dispatch(base);
}
