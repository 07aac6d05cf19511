noinst_LTLIBRARIES += src/advisor/libadvisor.la
src_advisor_libadvisor_la_SOURCES = \
	src/advisor/advisor.c src/advisor/advisor.h \
	src/advisor/memory.h \
	src/advisor/meter.c src/advisor/meter.h \
	src/advisor/numbers.h \
	src/advisor/price.c src/advisor/price.h \
	src/advisor/rate.c src/advisor/rate.h \
	src/advisor/state.c src/advisor/state.h \
	src/advisor/trail.c src/advisor/trail.h
src_advisor_libadvisor_la_LIBADD = -lm
