qremapctl_SOURCES += \
	src/ctl/run/supervise.c src/ctl/run/supervise.h

EXTRA_DIST += tests/on-nfs
SOAKS += soak-nfs
soak-nfs: qremapctl$(EXEEXT) qremapd$(EXEEXT)
	ON_NFS_SECONDS=900 PATH='$(abs_builddir)':"$$PATH" $(srcdir)/tests/on-nfs $(PYTHON) $(abs_srcdir)/tests/nfs_soak.py 200

check_PROGRAMS += tests/host_program
tests_host_program_LDFLAGS = -no-install
tests_host_program_LDADD = src/lib/libqremap.la

EXTRA_DIST += bench/runs.py
BENCHMARKS += bench-runs
bench-runs: qremapctl$(EXEEXT) qremapd$(EXEEXT)
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/runs.py
