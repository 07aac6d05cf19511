/* qremapd: starts the service and its sockets, follows signals, and stops in good order. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sysexits.h>

#include "base/descriptors.h"
#include "base/folders.h"
#include "daemon/command_line.h"
#include "daemon/memory.h"
#include "daemon/net/credential.h"
#include "daemon/net/sockets.h"
#include "daemon/private.h"
#include "daemon/rpc/parse.h"
#include "daemon/state/startup.h"
#include "daemon/systemd.h"
#include "daemon/util.h"

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct daemon {
    struct command_line options;
    struct settings initial; /* as read at the start */
    int activated;           /* sockets from systemd */
    struct event_base *base;
    struct event *events[COUNT_OF(handled_signals)]; /* those that stop or reload it */
    struct claim *claim;
    struct private_place place;
    struct service *service;
};

static bool read_settings(const char *path, struct settings *settings)
{
    if (!settings_read(path, settings))
        return false;
    if (!*settings->listen.port || credential_supported)
        return true;
    log_error("%s: listen is set, but this qremapd was built without MUNGE",
              path ? path : QREMAP_SYSTEM_CONFIG);
    return false;
}

static void reload(struct daemon *daemon)
{
    const struct settings *initial = &daemon->initial;
    struct settings settings;
    systemd_notify("RELOADING=1");
    if (read_settings(daemon->options.config, &settings)) {
        daemon->service->settings = settings;
        if (strcmp(settings.socket, initial->socket) != 0 ||
            strcmp(settings.database, initial->database) != 0 ||
            memcmp(&settings.listen, &initial->listen, sizeof settings.listen) != 0)
            log_warning("a change to socket, database or listen takes effect at the next start");
        log_line(LOG_NOTICE, "reloaded the settings");
    } else {
        log_error("keeping the old settings");
    }
    systemd_notify("READY=1");
}

static void on_signal(evutil_socket_t number, short what, void *argument)
{
    (void)what;
    struct daemon *daemon = argument;
    if (number == SIGHUP)
        reload(daemon);
    else
        event_base_loopbreak(daemon->base);
}

static bool activated_with(const struct daemon *daemon, bool local)
{
    for (int i = 0; i < daemon->activated; i++) {
        int domain = 0;
        getsockopt(SYSTEMD_FIRST_SOCKET + i, SOL_SOCKET, SO_DOMAIN, &domain,
                   &(socklen_t){sizeof domain});
        if ((domain == AF_UNIX) == local)
            return true;
    }
    return false;
}

/* The Unix socket comes last: once it is there, the daemon is ready. */
static bool listen_everywhere(const struct daemon *daemon, struct server *server)
{
    for (int i = 0; i < daemon->activated; i++)
        if (!server_listen(server, SYSTEMD_FIRST_SOCKET + i))
            return false;
    const struct address *tcp = &daemon->initial.listen;
    if (*tcp->port && !activated_with(daemon, false) && !listen_on_tcp(server, tcp))
        return false;
    return !daemon->claim || listen_on_unix(server, daemon->claim);
}

static int serve(const struct daemon *daemon)
{
    struct server *server = server_create(daemon->service);
    struct event *watchdog = systemd_start_watchdog(daemon->base);
    bool served = listen_everywhere(daemon, server);
    if (served) {
        log_info("version " PACKAGE_VERSION " is ready on %s, with the database %s",
                 daemon->claim ? daemon->options.socket : "systemd's socket",
                 daemon->options.database);
        systemd_notify("READY=1");
        served = event_base_dispatch(daemon->base) == 0;
        systemd_notify("STOPPING=1");
    }
    server_destroy(server);
    if (watchdog)
        event_free(watchdog);
    return served ? EX_OK : EX_OSERR;
}

static int exit_status(enum store_status status, int failed)
{
    if (status == STORE_IN_USE)
        return EX_TEMPFAIL;
    return status == STORE_REFUSED ? EX_DATAERR : failed;
}

static int run(struct daemon *daemon)
{
    const struct command_line *options = &daemon->options;
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        daemon->events[i] = must(evsignal_new(daemon->base, handled_signals[i], on_signal, daemon));
        evsignal_add(daemon->events[i], NULL);
    }
    enum claim_status claimed =
        activated_with(daemon, true) ? CLAIM_OK : claim_create(options->socket, &daemon->claim);
    if (claimed != CLAIM_OK)
        return claimed == CLAIM_IN_USE ? EX_TEMPFAIL : EX_OSERR;
    if (!folders_make_parents(options->database, 0700)) {
        log_error("cannot make the folder of %s: %s", options->database, strerror(errno));
        return EX_OSERR;
    }
    enum store_status status =
        service_create(daemon->base, &daemon->initial, options->database, NULL, &daemon->service);
    if (status != STORE_OK)
        return exit_status(status, EX_OSERR);
    int served = serve(daemon);
    if ((status = service_destroy(daemon->service)) != STORE_OK)
        return exit_status(status, EX_IOERR);
    if (served == EX_OK)
        log_info("stopped, with everything saved");
    return served;
}

/* It has no signals to follow: its starter has blocked them all. */
static int run_private(struct daemon *daemon)
{
    struct private_place *place = &daemon->place;
    if (!private_listen(place, strcmp(daemon->options.private_for, "job") == 0))
        return EX_OSERR;
    enum store_status status = service_create(
        daemon->base, &daemon->initial, daemon->options.database, &place->use, &daemon->service);
    if (status == STORE_OK) {
        struct server *server = server_create(daemon->service);
        server_listen(server, place->listener);
        private_serve(daemon->base);
        server_destroy(server);
        status = service_destroy(daemon->service);
    }
    private_finish(place, status == STORE_OK);
    return status == STORE_OK ? EX_OK : exit_status(status, EX_IOERR);
}

static void prepare_process(void)
{
    descriptors_occupy_standard();
    rpc_prepare_parser();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    memory_prepare();
}

int main(int argc, char **argv)
{
    struct daemon daemon = {.options = command_line_read(argc, argv),
                            .activated = systemd_sockets()};
    struct command_line *options = &daemon.options;
    if (options->private_for)
        private_detach();
    prepare_process();
    log_set_level(options->quiet ? LOG_WARNING : LOG_INFO);
    if (!read_settings(options->config, &daemon.initial))
        return EX_CONFIG;
    if (options->check_config) {
        puts("The settings are good.");
        return EX_OK;
    }
    options->socket = options->socket ? options->socket : daemon.initial.socket;
    options->database = options->database ? options->database : daemon.initial.database;

    daemon.base = must(event_base_new());
    int status = options->private_for ? run_private(&daemon) : run(&daemon);
    claim_destroy(daemon.claim);
    for (size_t i = 0; i < COUNT_OF(handled_signals) && daemon.events[i]; i++)
        event_free(daemon.events[i]);
    event_base_free(daemon.base);
    return status;
}
