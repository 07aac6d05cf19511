/* Memory for one message, released all at once. jansson allocates from it, which is far cheaper. */
#ifndef QREMAP_DAEMON_ARENA_H
#define QREMAP_DAEMON_ARENA_H

#include <stddef.h>

/* All zero is an empty arena. A copy of the struct is a mark to rewind to. */
struct arena {
    struct arena_chunk *chunk;
    size_t used;  /* of that chunk */
    size_t bytes; /* in all chunks */
};

void *arena_allocate(struct arena *arena, size_t size);
void arena_rewind(struct arena *arena, struct arena mark);
void arena_clear(struct arena *arena);

/* Hooks jansson's allocator for the whole process. Call it before any thread starts. */
void arena_install(void);

/*
 * This thread's new JSON values now live in the arena, and need no json_decref; or on the heap
 * again, given NULL.
 */
void arena_use(struct arena *arena);

#endif
