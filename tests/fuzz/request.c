/* The input is all that one client sends to the daemon. */
#include "fuzz.h"
#include "serve.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    serve_and_check(bytes, size);
    return 0;
}
