DAEMON_CPPFLAGS = $(AM_CPPFLAGS) $(LIBEVENT_CFLAGS) $(INIH_CFLAGS) $(MUNGE_CFLAGS) $(SYSTEMD_CFLAGS) \
	-DQREMAP_SYSTEM_CONFIG='"$(sysconfdir)/qremap/qremapd.conf"' \
	-DQREMAP_SYSTEM_DATABASE='"$(localstatedir)/lib/qremap/qremap.db"'

# Everything up to the session, which needs no socket.
noinst_LTLIBRARIES += src/daemon/libdaemon.la
src_daemon_libdaemon_la_SOURCES = \
	src/daemon/arena.c \
	src/daemon/arena.h \
	src/daemon/jobs.c \
	src/daemon/jobs.h \
	src/daemon/limits.h \
	src/daemon/log.c \
	src/daemon/log.h \
	src/daemon/methods/custom.c \
	src/daemon/methods/history.c \
	src/daemon/methods/import.c \
	src/daemon/methods/internal.h \
	src/daemon/methods/methods.c \
	src/daemon/methods/methods.h \
	src/daemon/methods/profile.c \
	src/daemon/methods/remap.c \
	src/daemon/methods/snapshot.c \
	src/daemon/methods/status.c \
	src/daemon/outbox.c \
	src/daemon/outbox.h \
	src/daemon/params.c \
	src/daemon/params.h \
	src/daemon/pool.c \
	src/daemon/pool.h \
	src/daemon/profile.c \
	src/daemon/profiles.c \
	src/daemon/profiles.h \
	src/daemon/readers.c \
	src/daemon/readers.h \
	src/daemon/request.c \
	src/daemon/request.h \
	src/daemon/rpc.c \
	src/daemon/rpc.h \
	src/daemon/saver.c \
	src/daemon/saver.h \
	src/daemon/series.c \
	src/daemon/series.h \
	src/daemon/service.c \
	src/daemon/service.h \
	src/daemon/session.c \
	src/daemon/session.h \
	src/daemon/settings.c \
	src/daemon/settings.h \
	src/daemon/users.c \
	src/daemon/users.h \
	src/daemon/util.h \
	src/daemon/waiter.h
src_daemon_libdaemon_la_CPPFLAGS = $(DAEMON_CPPFLAGS)
src_daemon_libdaemon_la_LIBADD = src/store/libstore.la src/advisor/libadvisor.la \
	src/qlearn/libqlearn.la $(LIBEVENT_LIBS) $(INIH_LIBS) -lpthread -lm

sbin_PROGRAMS += qremapd
qremapd_SOURCES = \
	src/daemon/connection.c \
	src/daemon/connection.h \
	src/daemon/credential.c \
	src/daemon/credential.h \
	src/daemon/handshake.c \
	src/daemon/handshake.h \
	src/daemon/main.c \
	src/daemon/options.c \
	src/daemon/options.h \
	src/daemon/server.c \
	src/daemon/server.h \
	src/daemon/sockets.c \
	src/daemon/sockets.h \
	src/daemon/systemd.c \
	src/daemon/systemd.h
qremapd_CPPFLAGS = $(DAEMON_CPPFLAGS)
qremapd_LDADD = src/daemon/libdaemon.la $(MUNGE_LIBS) $(SYSTEMD_LIBS)
dist_man_MANS += src/daemon/qremapd.8

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_series
TESTS += tests/unit/test_series
tests_unit_test_series_LDADD = src/daemon/libdaemon.la $(CMOCKA_LIBS)
endif
