/*
 * The fuzz target for a reader of qremap-sim, which exits on bad input. Here that returns to
 * libFuzzer, and what the reader held is freed. An input that is accepted must still leak nothing.
 */
#ifndef QREMAP_TESTS_FUZZ_REFUSAL_H
#define QREMAP_TESTS_FUZZ_REFUSAL_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "fuzz.h"
#include "output/fatal.h"

enum { MAX_BLOCKS = 1 << 20 };

/* The target's. */
static void read_input(const uint8_t *bytes, size_t size);

static jmp_buf refused;
static FILE *open_file;
static _Thread_local bool reading;
static const volatile void *blocks[MAX_BLOCKS];
static size_t block_count;

static void note_block(const volatile void *block, size_t size)
{
    (void)size;
    assert(block_count < MAX_BLOCKS);
    if (reading)
        blocks[block_count++] = block;
}

static void forget_block(const volatile void *block)
{
    for (size_t i = reading ? block_count : 0; i-- > 0;) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            return;
        }
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers', whose header gcc lacks */
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

__attribute__((constructor)) static void watch_blocks(void)
{
    __sanitizer_install_malloc_and_free_hooks(note_block, forget_block);
}

/* Closes the one before. */
static FILE *open_bytes(const uint8_t *bytes, size_t size)
{
    if (open_file)
        fclose(open_file);
    return open_file = bytes ? fmemopen((void *)bytes, size, "r") : NULL;
}

void fatal_with(int status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    assert(status == EXIT_FAILURE && length > 0);
    longjmp(refused, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    reading = true;
    if (setjmp(refused) == 0) {
        read_input(bytes, size);
        open_bytes(NULL, 0);
        assert(block_count == 0);
    }
    open_bytes(NULL, 0);
    reading = false;
    while (block_count > 0)
        free((void *)blocks[--block_count]);
    return 0;
}

#endif
