noinst_LTLIBRARIES += src/output/liboutput.la
src_output_liboutput_la_SOURCES = \
	src/output/axis.c src/output/axis.h \
	src/output/chart.c src/output/chart.h \
	src/output/fatal.c src/output/fatal.h \
	src/output/progress.c src/output/progress.h \
	src/output/table.c src/output/table.h \
	src/output/text.c src/output/text.h
src_output_liboutput_la_CPPFLAGS = $(AM_CPPFLAGS) $(SMARTCOLS_CFLAGS)
src_output_liboutput_la_LIBADD = $(SMARTCOLS_LIBS) $(JANSSON_LIBS) -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_output
TESTS += tests/unit/test_output
tests_unit_test_output_LDADD = src/output/liboutput.la $(CMOCKA_LIBS)
endif
