# The daemon's benchmark. Each folder under src lists its own. The tests use bench/load too.
EXTRA_DIST += bench/daemon.py
check_PROGRAMS += bench/echo bench/load
bench_echo_LDADD = $(LIBEVENT_LIBS)
bench_load_LDADD = -lm

BENCHMARKS += bench-daemon
bench-daemon: test-programs
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/daemon.py $(DAEMON_FLAGS)
