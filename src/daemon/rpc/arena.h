/* Memory for one message, released all at once. */
#ifndef QREMAP_DAEMON_ARENA_H
#define QREMAP_DAEMON_ARENA_H

#include <stddef.h>

/* All zero is an empty arena. A copy of the struct is a mark to rewind to. */
struct arena {
    struct arena_chunk *chunk;
    char *next;   /* in that chunk */
    size_t room;  /* from there on */
    size_t bytes; /* in all chunks */
};

void arena_add_chunk(struct arena *arena, size_t needed);

static inline void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    if (arena->room <= size)
        arena_add_chunk(arena, size);
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

void arena_rewind(struct arena *arena, struct arena mark);
void arena_clear(struct arena *arena);

#endif
