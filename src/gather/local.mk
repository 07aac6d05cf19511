noinst_LTLIBRARIES += src/gather/libgather.la
src_gather_libgather_la_SOURCES = \
	src/gather/gathering.c src/gather/gathering.h \
	src/gather/group.h \
	src/gather/reporter.c src/gather/reporter.h \
	src/gather/schedule.c src/gather/schedule.h \
	src/gather/statistic.h
src_gather_libgather_la_LIBADD = -lm

# For the simulator and the advisor's tests.
if BUILD_DAEMON
noinst_LTLIBRARIES += src/gather/libscored.la
src_gather_libscored_la_SOURCES = src/gather/scored.c src/gather/scored.h
src_gather_libscored_la_LIBADD = src/gather/libgather.la
endif

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_gathering
TESTS += tests/unit/test_gathering
tests_unit_test_gathering_LDADD = src/gather/libgather.la src/forecast/libforecast.la $(CMOCKA_LIBS)
endif
