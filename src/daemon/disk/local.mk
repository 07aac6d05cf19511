src_daemon_libdaemon_la_SOURCES += \
	src/daemon/disk/pool.c \
	src/daemon/disk/pool.h \
	src/daemon/disk/readers.c \
	src/daemon/disk/readers.h \
	src/daemon/disk/saver.c \
	src/daemon/disk/saver.h \
	src/daemon/disk/waiter.h \
	src/daemon/private.c \
	src/daemon/private.h
