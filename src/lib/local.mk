include src/lib/link.mk

src_lib_libqremap_la_SOURCES = \
	src/lib/advice.c src/lib/advice.h \
	src/lib/amount.h \
	src/lib/environment.c src/lib/environment.h \
	src/lib/group.h \
	src/lib/job.c \
	src/lib/learner.c \
	src/lib/limits.h \
	src/lib/link.c src/lib/link.h \
	src/lib/root.c src/lib/root.h \
	src/lib/schedule.c src/lib/schedule.h \
	src/lib/warning.c src/lib/warning.h \
	src/lib/window.c src/lib/window.h
if HAVE_MPI
src_lib_libqremap_mpi_la_SOURCES = src/lib/mpi.c
endif
EXTRA_DIST += bench/library.py

# Each function's name leads to the page that describes it.
dist_man_MANS += src/lib/qremap.3 src/lib/qremap_learner.3 src/lib/qremap_mpi.3
JOB_PAGES = src/lib/qremap_open.3 src/lib/qremap_step.3 src/lib/qremap_remapped.3 \
	src/lib/qremap_close.3 src/lib/qremap_report_step.3 src/lib/qremap_report_remap.3 \
	src/lib/qremap_source.3 src/lib/qremap_version.3
LEARNER_PAGES = src/lib/qremap_learner_open.3 src/lib/qremap_learner_choose.3 \
	src/lib/qremap_learner_learn.3 src/lib/qremap_learner_error.3 src/lib/qremap_learner_close.3
MPI_PAGES = src/lib/qremap_mpi_open.3 src/lib/qremap_mpi_open_fortran.3 src/lib/qremap_mpi_step.3 \
	src/lib/qremap_mpi_remapped.3 src/lib/qremap_mpi_close.3 src/lib/qremap_mpi_elapsed.3 \
	src/lib/qremap_mpi_source.3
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

EXTRA_PROGRAMS += bench/library
bench_library_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
bench_library_LDFLAGS = -no-install
bench_library_LDADD = src/lib/libqremap-mpi.la $(MPI_LIBS) -lm
BENCHMARKS += bench-library
bench-library: all bench/library$(EXEEXT)
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/library.py $(LIBRARY_FLAGS)
endif
