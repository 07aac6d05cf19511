noinst_LTLIBRARIES += src/client/libclient.la
src_client_libclient_la_SOURCES = \
	src/client/client.c src/client/client.h \
	src/client/dial.c src/client/dial.h \
	src/client/error.c src/client/error.h \
	src/client/limits.h \
	src/client/private.c src/client/private.h \
	src/client/socket.c src/client/socket.h \
	src/client/tcp.c src/client/tcp.h \
	src/client/text.c src/client/text.h
src_client_libclient_la_CFLAGS = $(AM_CFLAGS) $(MUNGE_CFLAGS) -pthread
src_client_libclient_la_CPPFLAGS = $(AM_CPPFLAGS) -DQREMAP_SBINDIR='"$(sbindir)"'
src_client_libclient_la_LIBADD = $(JANSSON_LIBS) $(MUNGE_LIBS) -lpthread -ldl -lm
