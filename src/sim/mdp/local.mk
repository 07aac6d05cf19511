noinst_LTLIBRARIES += src/sim/mdp/libmdp.la
src_sim_mdp_libmdp_la_SOURCES = \
	src/sim/mdp/bellman.c \
	src/sim/mdp/bellman.h \
	src/sim/mdp/builtin.c \
	src/sim/mdp/builtin.h \
	src/sim/mdp/curve.c \
	src/sim/mdp/curve.h \
	src/sim/mdp/experiment.c \
	src/sim/mdp/experiment.h \
	src/sim/mdp/learn.c \
	src/sim/mdp/mdp.c \
	src/sim/mdp/mdp.h \
	src/sim/mdp/problem.c \
	src/sim/mdp/problem.h \
	src/sim/mdp/solve.c
# Its users also link $(SIM_LIBS).
src_sim_mdp_libmdp_la_LIBADD = $(JANSSON_LIBS) -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_convergence tests/unit/test_error_bars
TESTS += tests/unit/test_convergence tests/unit/test_error_bars
MDP_TEST_LIBS = src/sim/mdp/libmdp.la $(SIM_LIBS)
tests_unit_test_convergence_SOURCES = tests/unit/test_convergence.c tests/unit/known_mdp.h
tests_unit_test_convergence_LDADD = $(MDP_TEST_LIBS) $(CMOCKA_LIBS)
tests_unit_test_error_bars_SOURCES = tests/unit/test_error_bars.c tests/unit/known_mdp.h
tests_unit_test_error_bars_LDADD = $(MDP_TEST_LIBS) $(CMOCKA_LIBS)
endif
