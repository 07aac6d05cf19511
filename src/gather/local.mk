noinst_LTLIBRARIES += src/gather/libgather.la
src_gather_libgather_la_SOURCES = \
	src/gather/gathering.c src/gather/gathering.h \
	src/gather/group.h \
	src/gather/reporter.c src/gather/reporter.h \
	src/gather/schedule.c src/gather/schedule.h \
	src/gather/statistic.h
src_gather_libgather_la_LIBADD = -lm
