qremapctl_SOURCES += \
	src/ctl/run/database.c src/ctl/run/database.h \
	src/ctl/run/monitor.c src/ctl/run/monitor.h \
	src/ctl/run/private_daemon.c src/ctl/run/private_daemon.h \
	src/ctl/run/supervise.c src/ctl/run/supervise.h

EXTRA_DIST += bench/runs.py
BENCHMARKS += bench-runs
bench-runs: qremapctl$(EXEEXT) qremapd$(EXEEXT)
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/runs.py
