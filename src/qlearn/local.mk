noinst_LTLIBRARIES += src/qlearn/libqlearn.la
src_qlearn_libqlearn_la_SOURCES = \
	src/qlearn/error_bar.h \
	src/qlearn/params.c \
	src/qlearn/qlearn.h \
	src/qlearn/record.c \
	src/qlearn/recursion.c \
	src/qlearn/table.c \
	src/qlearn/table.h \
	src/qlearn/trace.c
# A function that another library might replace cannot be inlined.
src_qlearn_libqlearn_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
src_qlearn_libqlearn_la_LIBADD = -lm

EXTRA_PROGRAMS += bench/qlearn
bench_qlearn_SOURCES = bench/qlearn.c
bench_qlearn_LDADD = src/qlearn/libqlearn.la
BENCHMARKS += bench-qlearn
bench-qlearn: bench/qlearn$(EXEEXT)
	bench/qlearn$(EXEEXT)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_qlearn
TESTS += tests/unit/test_qlearn
tests_unit_test_qlearn_LDADD = src/qlearn/libqlearn.la $(CMOCKA_LIBS)
tests_unit_test_qlearn_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=reallocarray
endif
