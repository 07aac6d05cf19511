noinst_LTLIBRARIES += src/forecast/libforecast.la
src_forecast_libforecast_la_SOURCES = src/forecast/forecast.c src/forecast/forecast.h
src_forecast_libforecast_la_LIBADD = -lm
