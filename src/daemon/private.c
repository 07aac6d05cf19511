/* A private daemon's temporary folder, and its line to the process that started it. */
#include "daemon/private.h"

#include <errno.h>
#include <sched.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "daemon/net/connection.h"
#include "daemon/net/listeners.h"
#include "daemon/net/sockets.h"
#include "daemon/state/service.h"
#include "daemon/util.h"
#include "store/runs/files.h"

#define PREFIX "qremap-"
#define SOCKET "private.sock"
#define UNFINISHED_SOCKET "private.new"
#define TEMPORARY "@(" STORE_SCRATCH "|private.)*" /* all but a rescued database */

enum { ROOM_BYTES = 1 << 20 };

static struct path own_folder, own_socket;

void private_detach(void)
{
    struct listing listing;
    listing_open(&listing, "/proc/self/fd", "@([3-9]|[1-9]?*)");
    for (const char *name; (name = listing_next(&listing));)
        close((int)strtol(name, NULL, 10));
    listing_close(&listing);
    /* A rank is often bound to one core, which saving and merging must not take from it. */
    cpu_set_t all;
    memset(&all, UCHAR_MAX, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    unsetenv("NOTIFY_SOCKET");
}

static void end_stage(const char *text)
{
    send(STDOUT_FILENO, text, strlen(text) + 1, MSG_NOSIGNAL);
}

/* False if the path is too long. */
static bool socket_in(const char *folder, const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    return memccpy(address->sun_path, path_format("%s/%s", folder, name).text, '\0',
                   sizeof address->sun_path);
}

static bool is_abandoned(const char *folder)
{
    struct stat file;
    struct sockaddr_un address;
    return lstat(folder, &file) == 0 && S_ISDIR(file.st_mode) && file.st_uid == geteuid() &&
           socket_in(folder, SOCKET, &address) && socket_probe(&address) == ECONNREFUSED;
}

/* Only on a local file system: elsewhere the socket of a daemon on another host refuses too. */
static void remove_abandoned(const char *parent)
{
    struct listing listing = {0};
    if (store_is_local(parent))
        listing_open(&listing, parent, PREFIX "*");
    for (const char *name; (name = listing_next(&listing));)
        if (is_abandoned(path_format("%s/%s", parent, name).text))
            folder_remove(path_format("%s/%s", parent, name).text, TEMPORARY);
    listing_close(&listing);
}

/* The socket gets its name once it listens, so that nobody takes it for abandoned. */
static bool listen_in(const char *parent)
{
    struct statvfs disk;
    struct sockaddr_un address;
    remove_abandoned(parent);
    errno = ENOSPC;
    own_folder = path_format("%s/" PREFIX "XXXXXX", parent);
    if (statvfs(parent, &disk) != 0 ||
        (disk.f_blocks && disk.f_bavail * disk.f_frsize < ROOM_BYTES) ||
        !socket_in(own_folder.text, SOCKET, &address) || !mkdtemp(own_folder.text))
        return false;
    own_socket = path_format("%s/" SOCKET, own_folder.text);
    socket_in(own_folder.text, UNFINISHED_SOCKET, &address);
    int fd = socket_open_listener((struct sockaddr *)&address, sizeof address);
    if (fd < 0 || rename(address.sun_path, own_socket.text) != 0) {
        folder_remove(own_folder.text, TEMPORARY);
        return file_close(fd, false);
    }
    listeners_add(fd, connection_open_local);
    return true;
}

/*
 * SQLite locks the scratch file, which a cluster's file system may not allow. XDG_RUNTIME_DIR is no
 * choice, since it is removed when the user logs out and the job runs on.
 */
bool private_listen(bool for_job, struct store_use *use)
{
    const char *chosen = getenv("TMPDIR");
    chosen = chosen && *chosen == '/' ? chosen : "/tmp";
    if (!((store_is_local(chosen) && listen_in(chosen)) || listen_in("/tmp") ||
          listen_in(chosen))) {
        log_error("cannot make a temporary folder in %s: %m; set TMPDIR to a short, writable path",
                  chosen);
        return false;
    }
    *use = (struct store_use){own_folder.text, for_job ? own_socket.text : NULL};
    end_stage(own_socket.text);
    return true;
}

static void on_input(evutil_socket_t fd, short what, void *base)
{
    (void)fd, (void)what;
    event_base_loopbreak(base);
}

void private_serve(void)
{
    event_base_once(service.base, STDIN_FILENO, EV_READ, on_input, service.base, NULL);
    end_stage("");
    event_base_dispatch(service.base);
}

void private_finish(bool saved)
{
    folder_remove(own_folder.text, TEMPORARY);
    if (saved)
        end_stage("");
}
