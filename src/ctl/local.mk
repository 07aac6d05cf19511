# The reader of exports stands alone, for the fuzzer.
noinst_LTLIBRARIES += src/ctl/libexportfile.la
src_ctl_libexportfile_la_SOURCES = src/ctl/export_file.c src/ctl/export_file.h
src_ctl_libexportfile_la_LIBADD = $(JANSSON_LIBS)

bin_PROGRAMS += qremapctl
qremapctl_SOURCES = \
	src/ctl/analysis/comparison.c src/ctl/analysis/comparison.h \
	src/ctl/analysis/diagnosis.c src/ctl/analysis/diagnosis.h \
	src/ctl/analysis/job.c src/ctl/analysis/job.h \
	src/ctl/analysis/statistics.c src/ctl/analysis/statistics.h \
	src/ctl/arguments.c src/ctl/arguments.h \
	src/ctl/command.h \
	src/ctl/commands/backup.c \
	src/ctl/commands/compare.c \
	src/ctl/commands/jobs.c \
	src/ctl/commands/learn.c \
	src/ctl/commands/metrics.c \
	src/ctl/commands/profiles.c \
	src/ctl/commands/report.c \
	src/ctl/commands/run.c \
	src/ctl/commands/show.c \
	src/ctl/commands/status.c \
	src/ctl/commands/transfer.c \
	src/ctl/ctl.h \
	src/ctl/link.c src/ctl/link.h \
	src/ctl/main.c \
	src/ctl/member.c src/ctl/member.h \
	src/ctl/output.c src/ctl/output.h \
	src/ctl/page/charts.c src/ctl/page/charts.h \
	src/ctl/page/html.c src/ctl/page/html.h \
	src/ctl/page/page.c src/ctl/page/page.h \
	src/ctl/view/decisions.c src/ctl/view/decisions.h \
	src/ctl/view/jobs.c src/ctl/view/jobs.h \
	src/ctl/view/map.c src/ctl/view/map.h \
	src/ctl/view/print.c src/ctl/view/print.h \
	src/ctl/view/savings.c src/ctl/view/savings.h \
	src/ctl/view/sentence.c src/ctl/view/sentence.h \
	src/ctl/view/summary.c src/ctl/view/summary.h
qremapctl_CPPFLAGS = $(AM_CPPFLAGS) $(SQLITE_CFLAGS)
qremapctl_LDADD = src/ctl/libexportfile.la src/output/liboutput.la src/client/libclient.la \
	src/options/liboptions.la src/store/libstore.la src/advisor/libadvisor.la \
	src/qlearn/libqlearn.la -lm

dist_man_MANS += src/ctl/qremapctl.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/ctl/completion/qremapctl

SOAKS += soak-remedies
soak-remedies:
	QREMAP_SOAK=1 $(MAKE) $(AM_MAKEFLAGS) pytest PYTEST_FLAGS='tests/ctl/test_remedies.py'

EXTRA_DIST += bench/ctl.py
BENCHMARKS += bench-ctl
bench-ctl: qremapctl$(EXEEXT) qremapd$(EXEEXT)
	QREMAP_BUILD='$(abs_builddir)' PYTHONPATH='$(srcdir)/tests' $(PYTHON) -B $(srcdir)/bench/ctl.py

include src/ctl/run/local.mk
