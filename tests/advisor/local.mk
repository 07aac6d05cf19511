INVENTED_APPLICATIONS = \
	tests/advisor/application.c tests/advisor/application.h \
	tests/advisor/families.c tests/advisor/families.h \
	tests/advisor/play.c \
	tests/advisor/score.c tests/advisor/score.h

if HAVE_CMOCKA
check_PROGRAMS += tests/advisor/test_guarantee tests/advisor/test_scores
TESTS += tests/advisor/test_guarantee tests/advisor/test_scores
ADVISOR_TEST_LIBS = src/advisor/libadvisor.la src/qlearn/libqlearn.la $(CMOCKA_LIBS)
tests_advisor_test_guarantee_SOURCES = tests/advisor/test_guarantee.c $(INVENTED_APPLICATIONS)
tests_advisor_test_guarantee_LDADD = $(ADVISOR_TEST_LIBS)
tests_advisor_test_scores_SOURCES = tests/advisor/test_scores.c $(INVENTED_APPLICATIONS)
tests_advisor_test_scores_LDADD = $(ADVISOR_TEST_LIBS)

SOAKS += soak-guarantee
soak-guarantee: tests/advisor/test_guarantee$(EXEEXT)
	tests/advisor/test_guarantee$(EXEEXT) 10000
endif

# The advisor once more, with variables for its fitted constants.
EXTRA_PROGRAMS += tests/advisor/tune
tests_advisor_tune_SOURCES = tests/advisor/tune.c $(INVENTED_APPLICATIONS) \
	$(src_advisor_libadvisor_la_SOURCES)
tests_advisor_tune_CPPFLAGS = $(AM_CPPFLAGS) -DADVISOR_SEARCH
tests_advisor_tune_LDADD = src/forecast/libforecast.la src/qlearn/libqlearn.la -lm

GENERATIONS = 20
tune: tests/advisor/tune$(EXEEXT)
	tests/advisor/tune$(EXEEXT) $(GENERATIONS) $(RECORDINGS)
