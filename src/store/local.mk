noinst_LTLIBRARIES += src/store/libstore.la
src_store_libstore_la_SOURCES = \
	src/store/backup.c \
	src/store/detached.c \
	src/store/detached.h \
	src/store/internal.h \
	src/store/jobs.c \
	src/store/open.c \
	src/store/profiles.c \
	src/store/runs/batch.c src/store/runs/batch.h \
	src/store/runs/cell.c src/store/runs/cell.h \
	src/store/runs/files.c src/store/runs/files.h \
	src/store/runs/format_1.c src/store/runs/format_1.h \
	src/store/runs/log.c src/store/runs/log.h \
	src/store/runs/merge.c src/store/runs/merge.h \
	src/store/runs/overlay.c src/store/runs/overlay.h \
	src/store/runs/private.c src/store/runs/private.h \
	src/store/runs/replay.c src/store/runs/replay.h \
	src/store/runs/version.c src/store/runs/version.h \
	src/store/schema.c \
	src/store/sql.c \
	src/store/store.h
src_store_libstore_la_CPPFLAGS = $(AM_CPPFLAGS) $(SQLITE_CFLAGS)
src_store_libstore_la_LIBADD = $(SQLITE_LIBS) $(JANSSON_LIBS)

# -rpath makes libtool build a shared object that it will not install.
check_LTLIBRARIES += tests/pretend_nfs.la
tests_pretend_nfs_la_SOURCES = tests/pretend_nfs.c
tests_pretend_nfs_la_LDFLAGS = -module -avoid-version -rpath /nowhere
check_LTLIBRARIES += tests/cluster_files.la
tests_cluster_files_la_LDFLAGS = -module -avoid-version -rpath /nowhere

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_store
TESTS += tests/unit/test_store
tests_unit_test_store_CPPFLAGS = $(AM_CPPFLAGS) $(SQLITE_CFLAGS)
tests_unit_test_store_LDADD = src/store/libstore.la src/advisor/libadvisor.la \
	src/qlearn/libqlearn.la $(CMOCKA_LIBS)
endif

EXTRA_DIST += tests/format-1.sql tests/format-1/files.tar.gz tests/format-2/files.tar.gz \
	tests/format-3/files.tar.gz
