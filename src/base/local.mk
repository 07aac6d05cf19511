EXTRA_DIST += src/base/address.h src/base/random.h
