noinst_LTLIBRARIES += src/advisor/libadvisor.la
src_advisor_libadvisor_la_SOURCES = \
	src/advisor/advisor.c src/advisor/advisor.h \
	src/advisor/state.c src/advisor/state.h
src_advisor_libadvisor_la_LIBADD = -lm
