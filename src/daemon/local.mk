DAEMON_CPPFLAGS = $(AM_CPPFLAGS) $(LIBEVENT_CFLAGS) $(INIH_CFLAGS) $(MUNGE_CFLAGS) $(SYSTEMD_CFLAGS) \
	-DQREMAP_SYSTEM_CONFIG='"$(sysconfdir)/qremap/qremapd.conf"' \
	-DQREMAP_SYSTEM_DATABASE='"$(localstatedir)/lib/qremap/qremap.db"'

# Everything up to the session, which needs no socket.
noinst_LTLIBRARIES += src/daemon/libdaemon.la
src_daemon_libdaemon_la_SOURCES = \
	src/daemon/cgroup.c \
	src/daemon/cgroup.h \
	src/daemon/disk/pool.c \
	src/daemon/disk/pool.h \
	src/daemon/disk/saver.c \
	src/daemon/disk/saver.h \
	src/daemon/limits.h \
	src/daemon/log.c \
	src/daemon/log.h \
	src/daemon/memory.c \
	src/daemon/memory.h \
	src/daemon/rpc/methods/access.c \
	src/daemon/rpc/methods/access.h \
	src/daemon/rpc/methods/custom.c \
	src/daemon/rpc/methods/forms.c \
	src/daemon/rpc/methods/forms.h \
	src/daemon/rpc/methods/history.c \
	src/daemon/rpc/methods/import.c \
	src/daemon/rpc/methods/methods.h \
	src/daemon/rpc/methods/profile.c \
	src/daemon/rpc/methods/remap.c \
	src/daemon/rpc/methods/snapshot.c \
	src/daemon/rpc/methods/status.c \
	src/daemon/rpc/outbox.c \
	src/daemon/rpc/outbox.h \
	src/daemon/rpc/params.c \
	src/daemon/rpc/params.h \
	src/daemon/rpc/parse.c \
	src/daemon/rpc/parse.h \
	src/daemon/rpc/request.c \
	src/daemon/rpc/request.h \
	src/daemon/rpc/rpc.c \
	src/daemon/rpc/rpc.h \
	src/daemon/rpc/session.c \
	src/daemon/rpc/session.h \
	src/daemon/settings.c \
	src/daemon/settings.h \
	src/daemon/state/changes.c \
	src/daemon/state/changes.h \
	src/daemon/state/jobs.c \
	src/daemon/state/jobs.h \
	src/daemon/state/profiles.c \
	src/daemon/state/profiles.h \
	src/daemon/state/series.c \
	src/daemon/state/series.h \
	src/daemon/state/service.c \
	src/daemon/state/service.h \
	src/daemon/state/startup.c \
	src/daemon/state/startup.h \
	src/daemon/state/work.c \
	src/daemon/state/work.h \
	src/daemon/util.h \
	src/daemon/values.h
src_daemon_libdaemon_la_CPPFLAGS = $(DAEMON_CPPFLAGS)
src_daemon_libdaemon_la_LIBADD = src/store/libstore.la src/advisor/libadvisor.la \
	src/qlearn/libqlearn.la $(LIBEVENT_LIBS) $(INIH_LIBS) -lpthread -lm

sbin_PROGRAMS += qremapd
qremapd_SOURCES = \
	src/daemon/command_line.c \
	src/daemon/command_line.h \
	src/daemon/main.c \
	src/daemon/net/connection.c \
	src/daemon/net/connection.h \
	src/daemon/net/credential.c \
	src/daemon/net/credential.h \
	src/daemon/net/handshake.c \
	src/daemon/net/handshake.h \
	src/daemon/net/listeners.c \
	src/daemon/net/listeners.h \
	src/daemon/net/sockets.c \
	src/daemon/net/sockets.h \
	src/daemon/private.c \
	src/daemon/private.h \
	src/daemon/systemd.c \
	src/daemon/systemd.h
qremapd_CPPFLAGS = $(DAEMON_CPPFLAGS)
qremapd_LDADD = src/daemon/libdaemon.la src/options/liboptions.la $(MUNGE_LIBS) $(SYSTEMD_LIBS)
dist_man_MANS += src/daemon/qremapd.8

EXTRA_DIST += tests/daemon/format-1-export.json

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_series
TESTS += tests/unit/test_series
tests_unit_test_series_LDADD = src/daemon/libdaemon.la $(CMOCKA_LIBS)
endif
