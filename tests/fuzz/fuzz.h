/* What libFuzzer calls with each input. scripts/fuzz builds and runs the targets. */
#ifndef QREMAP_TESTS_FUZZ_H
#define QREMAP_TESTS_FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
