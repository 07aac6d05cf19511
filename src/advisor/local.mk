noinst_LTLIBRARIES += src/advisor/libadvisor.la
src_advisor_libadvisor_la_SOURCES = \
	src/advisor/advisor.c src/advisor/advisor.h \
	src/advisor/explore.c src/advisor/explore.h \
	src/advisor/lesson.c src/advisor/lesson.h \
	src/advisor/memory.c src/advisor/memory.h \
	src/advisor/meter.c src/advisor/meter.h \
	src/advisor/numbers.h \
	src/advisor/price.c src/advisor/price.h \
	src/advisor/rate.c src/advisor/rate.h \
	src/advisor/rule.c src/advisor/rule.h \
	src/advisor/state.c src/advisor/state.h \
	src/advisor/watch.c src/advisor/watch.h
src_advisor_libadvisor_la_LIBADD = src/forecast/libforecast.la -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_advisor
TESTS += tests/unit/test_advisor
tests_unit_test_advisor_LDADD = src/advisor/libadvisor.la src/qlearn/libqlearn.la $(CMOCKA_LIBS)
endif
