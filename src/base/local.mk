EXTRA_DIST += src/base/random.h
