# The black-box tests. Each folder under src lists its own cmocka tests.
EXTRA_DIST += $(wildcard $(srcdir)/tests/*.py $(srcdir)/tests/*/*.py) tests/container.sh \
	tests/cluster.xml tests/pic/counted.c \
	tests/install/application.c

PYTHON_WITH_HARNESS = env QREMAP_BUILD='$(abs_builddir)' PYTHONPATH='$(abs_srcdir)/tests' \
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON)

# `all` runs a second make, so nothing may be built beside it.
.PHONY: test-programs pytest
test-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(check_LTLIBRARIES)

pytest: test-programs
	cd $(srcdir) && $(PYTHON_WITH_HARNESS) -m pytest $(PYTEST_FLAGS)

check_LTLIBRARIES += tests/faulty_disk.la
tests_faulty_disk_la_LDFLAGS = -module -avoid-version -rpath /nowhere

# The fault tests at full length.
SOAKS += soak-faults
soak-faults:
	QREMAP_SOAK=1 $(MAKE) $(AM_MAKEFLAGS) pytest PYTEST_FLAGS='-v -s tests/faults'

# libFuzzer targets. Only scripts/fuzz configures a tree in which they link.
EXTRA_DIST += tests/fuzz/seeds
EXTRA_PROGRAMS += tests/fuzz/import tests/fuzz/mdp tests/fuzz/reply tests/fuzz/request \
	tests/fuzz/trace
FUZZ_COMMON = tests/fuzz/fuzz.h tests/fuzz/mutate.c
FUZZ_DAEMON = tests/fuzz/serve.c tests/fuzz/serve.h
FUZZ_FLAGS = -fsanitize=fuzzer -no-install

tests_fuzz_import_SOURCES = tests/fuzz/import.c $(FUZZ_COMMON) $(FUZZ_DAEMON)
tests_fuzz_import_LDADD = src/ctl/libexportfile.la src/daemon/libdaemon.la
tests_fuzz_import_LDFLAGS = $(FUZZ_FLAGS)

tests_fuzz_mdp_SOURCES = tests/fuzz/mdp.c $(FUZZ_COMMON)
tests_fuzz_mdp_LDADD = src/sim/mdp/libmdp.la $(SIM_LIBS)
tests_fuzz_mdp_LDFLAGS = $(FUZZ_FLAGS)

tests_fuzz_reply_SOURCES = tests/fuzz/reply.c $(FUZZ_COMMON)
tests_fuzz_reply_LDADD = src/lib/libqremap.la
tests_fuzz_reply_LDFLAGS = $(FUZZ_FLAGS)

tests_fuzz_request_SOURCES = tests/fuzz/request.c $(FUZZ_COMMON) $(FUZZ_DAEMON)
tests_fuzz_request_LDADD = src/daemon/libdaemon.la
tests_fuzz_request_LDFLAGS = $(FUZZ_FLAGS)

tests_fuzz_trace_SOURCES = tests/fuzz/trace.c $(FUZZ_COMMON)
tests_fuzz_trace_LDADD = $(SIM_LIBS)
tests_fuzz_trace_LDFLAGS = $(FUZZ_FLAGS)
