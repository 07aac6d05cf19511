/* qremapd: starts the service and its sockets, follows signals, and stops in good order. */
#include <signal.h>
#include <sysexits.h>

#include "base/descriptors.h"
#include "base/folders.h"
#include "daemon/command_line.h"
#include "daemon/memory.h"
#include "daemon/net/connection.h"
#include "daemon/net/credential.h"
#include "daemon/net/handshake.h"
#include "daemon/net/listeners.h"
#include "daemon/net/sockets.h"
#include "daemon/private.h"
#include "daemon/rpc/parse.h"
#include "daemon/state/startup.h"
#include "daemon/systemd.h"
#include "daemon/util.h"

static struct command_line options;
static struct settings initial; /* as read at the start */

static bool read_settings(void)
{
    struct settings settings;
    if (!settings_read(options.config, &settings))
        return false;
    if (*settings.listen.port && !credential_supported) {
        log_error("%s: listen is set, but this qremapd was built without MUNGE",
                  options.config ? options.config : QREMAP_SYSTEM_CONFIG);
        return false;
    }
    service.settings = settings;
    return true;
}

static void reload(void)
{
    const struct settings *settings = &service.settings;
    systemd_notify("RELOADING=1");
    if (read_settings()) {
        if (strcmp(settings->socket, initial.socket) != 0 ||
            strcmp(settings->database, initial.database) != 0 ||
            memcmp(&settings->listen, &initial.listen, sizeof initial.listen) != 0)
            log_warning("a change to socket, database or listen takes effect at the next start");
        log_line(LOG_NOTICE, "reloaded the settings");
    } else {
        log_error("keeping the old settings");
    }
    systemd_notify("READY=1");
}

static void on_signal(evutil_socket_t number, short what, void *unused)
{
    (void)what, (void)unused;
    if (number == SIGHUP)
        reload();
    else
        event_base_loopbreak(service.base);
}

static int exit_status(enum store_status status, int failed)
{
    if (status == STORE_IN_USE)
        return EX_TEMPFAIL;
    return status == STORE_REFUSED ? EX_DATAERR : failed;
}

static enum store_status stop(void)
{
    listeners_close();
    handshakes_close();
    connections_close();
    return service_stop();
}

static bool serve(void)
{
    const char *socket = sockets_listen(&initial.listen);
    if (!socket)
        return false;
    log_info("version " PACKAGE_VERSION " is ready on %s, with the database %s", socket,
             options.database);
    systemd_start_watchdog(service.base);
    systemd_notify("READY=1");
    bool served = event_base_dispatch(service.base) == 0;
    systemd_notify("STOPPING=1");
    return served;
}

static int run(void)
{
    const int signals[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        evsignal_add(must(evsignal_new(service.base, signals[i], on_signal, NULL)), NULL);
    int error = sockets_claim(options.socket);
    if (error)
        return error == EADDRINUSE ? EX_TEMPFAIL : EX_OSERR;
    if (!folders_make_parents(options.database, 0700)) {
        log_error("cannot make the folder of %s: %m", options.database);
        return EX_OSERR;
    }
    enum store_status status = service_start(options.database, NULL);
    if (status != STORE_OK)
        return exit_status(status, EX_OSERR);
    bool served = serve();
    if ((status = stop()) != STORE_OK)
        return exit_status(status, EX_IOERR);
    if (served)
        log_info("stopped, with everything saved");
    return served ? EX_OK : EX_OSERR;
}

/* It has no signals to follow: its starter has blocked them all. */
static int run_private(void)
{
    struct store_use use;
    if (!private_listen(strcmp(options.private_for, "job") == 0, &use))
        return EX_OSERR;
    enum store_status status = service_start(options.database, &use);
    if (status == STORE_OK) {
        private_serve();
        status = stop();
    }
    private_finish(status == STORE_OK);
    return status == STORE_OK ? EX_OK : exit_status(status, EX_IOERR);
}

int main(int argc, char **argv)
{
    options = command_line_read(argc, argv);
    if (options.private_for)
        private_detach();
    descriptors_occupy_standard();
    rpc_prepare_parser();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    memory_prepare();
    log_set_level(options.quiet ? LOG_WARNING : LOG_INFO);
    if (!read_settings())
        return EX_CONFIG;
    if (options.check_config) {
        puts("The settings are good.");
        return EX_OK;
    }
    initial = service.settings;
    options.socket = options.socket ? options.socket : initial.socket;
    options.database = options.database ? options.database : initial.database;

    service.base = must(event_base_new());
    int status = options.private_for ? run_private() : run();
    sockets_release();
    return status;
}
