qremapctl_SOURCES += \
	src/ctl/run/branch.c src/ctl/run/branch.h \
	src/ctl/run/keeper.c src/ctl/run/keeper.h \
	src/ctl/run/private_daemon.c src/ctl/run/private_daemon.h \
	src/ctl/run/supervise.c src/ctl/run/supervise.h \
	src/ctl/run/userdb.c src/ctl/run/userdb.h \
	src/store/merge.c src/store/merge.h
