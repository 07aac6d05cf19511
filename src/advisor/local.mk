noinst_LTLIBRARIES += src/advisor/libadvisor.la
src_advisor_libadvisor_la_SOURCES = \
	src/advisor/accounts.c src/advisor/accounts.h \
	src/advisor/advisor.c src/advisor/advisor.h \
	src/advisor/asks.c src/advisor/asks.h \
	src/advisor/decide.c src/advisor/decide.h \
	src/advisor/estimate/cost.c src/advisor/estimate/cost.h \
	src/advisor/estimate/cycle.c src/advisor/estimate/cycle.h \
	src/advisor/estimate/estimates.c src/advisor/estimate/estimates.h \
	src/advisor/estimate/expected.c src/advisor/estimate/expected.h \
	src/advisor/estimate/sample.c src/advisor/estimate/sample.h \
	src/advisor/estimate/slowdown.c src/advisor/estimate/slowdown.h \
	src/advisor/estimate/futility.c src/advisor/estimate/futility.h \
	src/advisor/learning.c src/advisor/learning.h \
	src/advisor/limits.c src/advisor/limits.h \
	src/advisor/memory.c src/advisor/memory.h \
	src/advisor/estimate/numbers.h \
	src/advisor/profile.c src/advisor/profile.h \
	src/advisor/report.h \
	src/advisor/rule.c src/advisor/rule.h \
	src/advisor/state.c src/advisor/state.h \
	src/advisor/tuning.h
src_advisor_libadvisor_la_LIBADD = src/forecast/libforecast.la -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_advisor tests/unit/test_restraint
TESTS += tests/unit/test_advisor tests/unit/test_restraint
tests_unit_test_advisor_LDADD = src/advisor/libadvisor.la src/qlearn/libqlearn.la $(CMOCKA_LIBS)
tests_unit_test_restraint_LDADD = $(tests_unit_test_advisor_LDADD)
endif

if BUILD_DAEMON
include tests/advisor/local.mk
endif
