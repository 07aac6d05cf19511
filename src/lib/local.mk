include src/lib/link.mk

src_lib_libqremap_la_SOURCES = \
	src/lib/advice.c src/lib/advice.h \
	src/lib/group.h \
	src/lib/job.c \
	src/lib/learner.c \
	src/lib/limits.h \
	src/lib/link.c src/lib/link.h \
	src/lib/settings.c src/lib/settings.h \
	src/lib/warning.c src/lib/warning.h
if HAVE_MPI
src_lib_libqremap_mpi_la_SOURCES = src/lib/mpi.c
endif
EXTRA_DIST += bench/library.py bench/neighbours.py tests/lib/cluster.c tests/lib/calls.f90 tests/lib/session.c

# Each function's name leads to the page that describes it.
dist_man_MANS += src/lib/qremap.3 src/lib/qremap_learner.3 src/lib/qremap_mpi.3
JOB_CALLS = open end_step item_weights step remapped close step_only set_steps ask ask_plan step_loads weights pause \
	resume set_elapsed report_step report_remap source version
LEARNER_CALLS = open choose learn error close
MPI_CALLS = open open_fortran end_step item_weights step remapped close step_only set_steps ask ask_plan weight pause \
	resume elapsed set_elapsed close_local source
JOB_PAGES = $(JOB_CALLS:%=src/lib/qremap_%.3)
LEARNER_PAGES = $(LEARNER_CALLS:%=src/lib/qremap_learner_%.3)
MPI_PAGES = $(MPI_CALLS:%=src/lib/qremap_mpi_%.3)
nodist_man3_MANS = $(JOB_PAGES) $(LEARNER_PAGES) $(MPI_PAGES)
CLEANFILES += $(nodist_man3_MANS)
$(JOB_PAGES): PAGE = qremap.3
$(LEARNER_PAGES): PAGE = qremap_learner.3
$(MPI_PAGES): PAGE = qremap_mpi.3
$(nodist_man3_MANS):
	$(AM_V_at)echo '.so man3/$(PAGE)' >$@

check_PROGRAMS += tests/lib/calls
tests_lib_calls_LDFLAGS = -no-install
tests_lib_calls_LDADD = src/lib/libqremap.la -ldl -lm

if HAVE_MPI
check_PROGRAMS += tests/lib/ranks
tests_lib_ranks_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
tests_lib_ranks_LDFLAGS = -no-install
tests_lib_ranks_LDADD = src/lib/libqremap-mpi.la $(MPI_LIBS) $(JANSSON_LIBS)

check_PROGRAMS += tests/lib/mixed
tests_lib_mixed_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
tests_lib_mixed_LDFLAGS = -no-install
tests_lib_mixed_LDADD = src/lib/libqremap-mpi.la $(MPI_LIBS) -lm

BENCHMARKS += bench-neighbours
bench-neighbours: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/neighbours.py $(NEIGHBOURS_FLAGS)

EXTRA_PROGRAMS += bench/library
bench_library_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
bench_library_LDFLAGS = -no-install
bench_library_LDADD = src/lib/libqremap-mpi.la src/lib/libqremap.la $(MPI_LIBS) -lm
BENCHMARKS += bench-library
bench-library: all bench/library$(EXEEXT)
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/library.py $(LIBRARY_FLAGS)
endif
