noinst_LTLIBRARIES += src/forecast/libforecast.la
src_forecast_libforecast_la_SOURCES = \
	src/forecast/group.h \
	src/forecast/costs.c src/forecast/costs.h \
	src/forecast/drift.c src/forecast/drift.h \
	src/forecast/fit.c src/forecast/fit.h \
	src/forecast/job.c src/forecast/job.h \
	src/forecast/kinds.c src/forecast/kinds.h \
	src/forecast/memory.c src/forecast/memory.h \
	src/forecast/room.c src/forecast/room.h \
	src/forecast/samples.c src/forecast/samples.h \
	src/forecast/summary.c src/forecast/summary.h
src_forecast_libforecast_la_LIBADD = -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_costs tests/unit/test_drift
TESTS += tests/unit/test_costs tests/unit/test_drift
tests_unit_test_costs_SOURCES = tests/unit/test_costs.c bench/weights/codes.c bench/weights/codes.h
tests_unit_test_costs_LDADD = \
	src/advisor/libadvisor.la src/qlearn/libqlearn.la $(CMOCKA_LIBS) -lpthread
tests_unit_test_drift_LDADD = src/forecast/libforecast.la $(CMOCKA_LIBS)
endif
