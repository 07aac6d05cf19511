/* A bump allocator over a stack of chunks. */
#include "daemon/rpc/arena.h"

#include <stdalign.h>

#include "daemon/util.h"

enum { FIRST_CHUNK_BYTES = 4 << 10, LARGEST_CHUNK_BYTES = 1 << 20 };

struct arena_chunk {
    struct arena_chunk *previous;
    alignas(max_align_t) char data[];
};

void arena_add_chunk(struct arena *arena, size_t needed)
{
    size_t size = arena->bytes < LARGEST_CHUNK_BYTES ? arena->bytes : LARGEST_CHUNK_BYTES;
    size = size > FIRST_CHUNK_BYTES ? size : FIRST_CHUNK_BYTES;
    size = size > needed ? size : needed;
    struct arena_chunk *chunk = must(malloc(sizeof *chunk + size));
    chunk->previous = arena->chunk;
    *arena = (struct arena){
        .chunk = chunk, .next = chunk->data, .room = size, .bytes = arena->bytes + size};
}

void arena_rewind(struct arena *arena, struct arena mark)
{
    while (arena->chunk != mark.chunk) {
        struct arena_chunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        free(chunk);
    }
    *arena = mark;
}

void arena_clear(struct arena *arena)
{
    arena_rewind(arena, (struct arena){0});
}
