#include "forecast/memory.h"

#include <stdint.h>
#include <string.h>

#define KIND_NAMES(kind) kind "_name", kind "_cost", kind "_error", kind "_count"

const char *const forecast_memory_names[FORECAST_MEMORY] = {
    "drift_xy",          "drift_xx",          KIND_NAMES("kind0"), KIND_NAMES("kind1"),
    KIND_NAMES("kind2"), KIND_NAMES("kind3"), KIND_NAMES("kind4"), KIND_NAMES("kind5"),
    KIND_NAMES("kind6"), KIND_NAMES("kind7")};

enum { KIND_SLOTS = sizeof(struct remembered_kind) / sizeof(double) };

/* FNV-1a, cut to what a double holds exactly, and never 0. Stored profiles depend on it. */
static double hash_of(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3U;
    return (double)(hash % (UINT64_C(1) << 52) + 1);
}

static struct remembered_kind kind_at(const double memory[FORECAST_MEMORY], size_t place)
{
    const double *slots = &memory[FORECAST_FIRST_KIND + place * KIND_SLOTS];
    return (struct remembered_kind){slots[0], slots[1], slots[2], slots[3]};
}

/* The last place if no other has the name. */
static size_t place_of(const double memory[FORECAST_MEMORY], double name)
{
    size_t place = 0;
    while (place < FORECAST_KINDS - 1 && kind_at(memory, place).name != name)
        place++;
    return place;
}

bool forecast_recall(const double memory[FORECAST_MEMORY], const char *name,
                     struct remembered_kind *kind)
{
    double hash = hash_of(name);
    struct remembered_kind found = kind_at(memory, place_of(memory, hash));
    *kind = found.name == hash ? found : (struct remembered_kind){.name = hash};
    return found.name == hash;
}

void forecast_remember(double memory[FORECAST_MEMORY], const struct remembered_kind *kind)
{
    double *first = &memory[FORECAST_FIRST_KIND];
    memmove(first + KIND_SLOTS, first, place_of(memory, kind->name) * sizeof *kind);
    memcpy(first, kind, sizeof *kind);
}

/* Each value is a recent one rather than a total, so the later one serves. */
void forecast_merge_memory(double memory[FORECAST_MEMORY], const double base[FORECAST_MEMORY],
                           const double learned[FORECAST_MEMORY])
{
    for (size_t slot = 0; slot < FORECAST_FIRST_KIND; slot++)
        if (learned[slot] != base[slot])
            memory[slot] = learned[slot];
    for (size_t place = FORECAST_KINDS; place-- > 0;) {
        struct remembered_kind now = kind_at(learned, place);
        struct remembered_kind before = kind_at(base, place_of(base, now.name));
        if (now.name != 0 && (now.name != before.name || now.cost != before.cost))
            forecast_remember(memory, &now);
    }
}
