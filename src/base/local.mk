EXTRA_DIST += \
	src/base/address.h \
	src/base/bom.h \
	src/base/clamp.h \
	src/base/clock.h \
	src/base/descriptors.h \
	src/base/folders.h \
	src/base/random.h \
	src/base/recent.h
