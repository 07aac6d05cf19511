# Invented applications, with the advisor once more: this time its numbers are variables.
check_LTLIBRARIES += tests/advisor/libinvented.la
tests_advisor_libinvented_la_SOURCES = $(src_advisor_libadvisor_la_SOURCES) \
	tests/advisor/application.c tests/advisor/application.h \
	tests/advisor/families.c tests/advisor/families.h \
	tests/advisor/play.c \
	tests/advisor/score.c tests/advisor/score.h \
	tests/advisor/varied.c tests/advisor/varied.h
tests_advisor_libinvented_la_CPPFLAGS = $(AM_CPPFLAGS) -DADVISOR_SEARCH
tests_advisor_libinvented_la_LIBADD = src/gather/libscored.la src/forecast/libforecast.la \
	src/qlearn/libqlearn.la -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/advisor/test_guarantee tests/advisor/test_scores
TESTS += tests/advisor/test_guarantee tests/advisor/test_scores
tests_advisor_test_guarantee_SOURCES = tests/advisor/test_guarantee.c \
	tests/advisor/adversary.c tests/advisor/adversary.h
tests_advisor_test_guarantee_LDADD = tests/advisor/libinvented.la $(CMOCKA_LIBS)
tests_advisor_test_scores_LDADD = tests/advisor/libinvented.la $(CMOCKA_LIBS)

SOAKS += soak-guarantee
soak-guarantee: tests/advisor/test_guarantee$(EXEEXT)
	tests/advisor/test_guarantee$(EXEEXT) 3000
endif

EXTRA_PROGRAMS += tests/advisor/tune tests/advisor/parts
tests_advisor_tune_LDADD = tests/advisor/libinvented.la
tests_advisor_parts_LDADD = tests/advisor/libinvented.la

GENERATIONS = 20
tune: tests/advisor/tune$(EXEEXT)
	tests/advisor/tune$(EXEEXT) $(GENERATIONS)

CASES = 400
advisor-parts: tests/advisor/parts$(EXEEXT)
	tests/advisor/parts$(EXEEXT) $(CASES) $(SEED)
