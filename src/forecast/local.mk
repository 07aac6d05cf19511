noinst_LTLIBRARIES += src/forecast/libforecast.la
src_forecast_libforecast_la_SOURCES = src/forecast/forecast.c src/forecast/forecast.h
src_forecast_libforecast_la_LIBADD = -lm

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_forecast
TESTS += tests/unit/test_forecast
tests_unit_test_forecast_LDADD = src/forecast/libforecast.la $(CMOCKA_LIBS)
endif
