noinst_LTLIBRARIES += src/options/liboptions.la
src_options_liboptions_la_SOURCES = src/options/options.c src/options/options.h src/options/values.c

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_options
TESTS += tests/unit/test_options
tests_unit_test_options_LDADD = src/options/liboptions.la $(CMOCKA_LIBS)
endif
