/* Memory for one message, released all at once. */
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

#endif
