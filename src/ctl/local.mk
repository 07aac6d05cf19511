# The reader of exports stands alone, for the fuzzer.
noinst_LTLIBRARIES += src/ctl/libexportfile.la
src_ctl_libexportfile_la_SOURCES = src/ctl/export_file.c src/ctl/export_file.h
src_ctl_libexportfile_la_LIBADD = $(JANSSON_LIBS)

bin_PROGRAMS += qremapctl
qremapctl_SOURCES = \
	src/ctl/backup.c \
	src/ctl/branch.c src/ctl/branch.h \
	src/ctl/command.c src/ctl/command.h \
	src/ctl/ctl.h \
	src/ctl/deliver.c src/ctl/deliver.h \
	src/ctl/describe.c src/ctl/describe.h \
	src/ctl/help.c \
	src/ctl/jobs.c src/ctl/jobs.h \
	src/ctl/keeper.c src/ctl/keeper.h \
	src/ctl/learn.c \
	src/ctl/link.c src/ctl/link.h \
	src/ctl/main.c \
	src/ctl/map.c src/ctl/map.h \
	src/ctl/metrics.c \
	src/ctl/page.c src/ctl/page.h \
	src/ctl/policy.c src/ctl/policy.h \
	src/ctl/print.c src/ctl/print.h \
	src/ctl/private_daemon.c src/ctl/private_daemon.h \
	src/ctl/profiles.c \
	src/ctl/report.c \
	src/ctl/run.c \
	src/ctl/session.c src/ctl/session.h \
	src/ctl/show.c \
	src/ctl/status.c \
	src/ctl/supervise.c src/ctl/supervise.h \
	src/ctl/transfer.c \
	src/ctl/userdb.c src/ctl/userdb.h \
	src/store/merge.c src/store/merge.h
qremapctl_CPPFLAGS = $(AM_CPPFLAGS) $(SQLITE_CFLAGS) -DQREMAP_SBINDIR='"$(sbindir)"'
qremapctl_LDADD = src/ctl/libexportfile.la src/output/liboutput.la src/client/libclient.la \
	src/store/libstore.la src/advisor/libadvisor.la src/qlearn/libqlearn.la -lm

dist_man_MANS += src/ctl/qremapctl.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/ctl/completion/qremapctl

EXTRA_DIST += bench/ctl.py
BENCHMARKS += bench-ctl
bench-ctl: qremapctl$(EXEEXT) qremapd$(EXEEXT)
	QREMAP_BUILD='$(abs_builddir)' PYTHONPATH='$(srcdir)/tests' $(PYTHON) -B $(srcdir)/bench/ctl.py
