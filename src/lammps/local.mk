EXTRA_DIST += bench/lammps.py bench/lammps_inputs src/lammps/qremap-lammps.1

if BUILD_LAMMPS
noinst_LTLIBRARIES += src/lammps/libfix.la
src_lammps_libfix_la_SOURCES = \
	src/lammps/balancer.cpp src/lammps/balancer.h \
	src/lammps/fix_advised_balance.cpp src/lammps/fix_advised_balance.h \
	src/lammps/fmt/format.h \
	src/lammps/install.cpp src/lammps/install.h \
	src/lammps/job.cpp src/lammps/job.h \
	src/lammps/load_timer.cpp src/lammps/load_timer.h \
	src/lammps/safe_pointers.h src/lammps/styles.h \
	src/lammps/work.h
src_lammps_libfix_la_CPPFLAGS = $(AM_CPPFLAGS) $(LAMMPS_CPPFLAGS)
src_lammps_libfix_la_LIBADD = src/lib/libqremap-mpi.la

bin_PROGRAMS += qremap-lammps
dist_man_MANS += src/lammps/qremap-lammps.1
qremap_lammps_SOURCES = src/lammps/main.cpp src/lammps/zeroed_new.cpp
qremap_lammps_CPPFLAGS = $(src_lammps_libfix_la_CPPFLAGS)
# So that a plugin which it loads calls the same install(), and no fix is advised twice.
qremap_lammps_LDFLAGS = -export-dynamic
qremap_lammps_LDADD = src/lammps/libfix.la $(LAMMPS_LIBS) $(MPI_LIBS)

# It takes LAMMPS's symbols from the lmp that loads it, which may be linked statically.
# LAMMPS_PLUGIN_PATH finds only names that end in plugin.so.
if BUILD_LAMMPS_PLUGIN
lammpsplugindir = $(pkglibdir)/lammps
lammpsplugin_LTLIBRARIES = src/lammps/qremapplugin.la
src_lammps_qremapplugin_la_SOURCES = src/lammps/plugin.cpp
src_lammps_qremapplugin_la_CPPFLAGS = $(src_lammps_libfix_la_CPPFLAGS)
src_lammps_qremapplugin_la_LIBADD = src/lammps/libfix.la $(MPI_LIBS)
src_lammps_qremapplugin_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete
endif

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_excess
TESTS += tests/unit/test_excess
tests_unit_test_excess_SOURCES = tests/unit/test_excess.cpp
tests_unit_test_excess_LDADD = $(CMOCKA_LIBS)
endif

check_PROGRAMS += tests/lammps/counted
tests_lammps_counted_SOURCES = tests/lammps/counted.cpp
tests_lammps_counted_CPPFLAGS = $(qremap_lammps_CPPFLAGS)
tests_lammps_counted_LDFLAGS = -no-install
tests_lammps_counted_LDADD = $(qremap_lammps_LDADD)

if BUILD_DAEMON
BENCHMARKS += bench-lammps bench-lammps-counted
bench-lammps-counted: all tests/lammps/counted$(EXEEXT)
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/lammps.py --counted 8 $(or $(CASES),disc gas)
bench-lammps: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/lammps.py $(if $(QUICK),--quick $(QUICK)) $(CASES)

SOAKS += soak-lammps
soak-lammps: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/tests/lammps/sweep.py lammps-sweep $(RANKS)
endif
endif
