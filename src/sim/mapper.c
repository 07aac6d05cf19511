#include "sim/mapper.h"

#include <math.h>
#include <stdbool.h>

#include "output/fatal.h"

static double sum(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

void mapper_cut(const double *weights, size_t count, const double *shares, size_t ranks,
                uint32_t *cuts)
{
    double total = sum(weights, count), all_shares = sum(shares, ranks);
    double wanted = 0, given = 0;
    uint32_t place = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        cuts[rank] = place;
        wanted += shares[rank];
        if (total > 0 && all_shares > 0) {
            double end = total * wanted / all_shares;
            for (; place < count && given + weights[place] / 2 < end; place++)
                given += weights[place];
        } else {
            place = (uint32_t)(count * (rank + 1) / ranks);
        }
    }
    cuts[ranks] = (uint32_t)count;
}

/* The load that all ranks reach, but for those whose unmovable work alone is more. */
static double even_load(double movable, const double *unmovable, size_t ranks)
{
    for (double level = INFINITY;;) {
        double total = movable, below = 0;
        for (size_t rank = 0; rank < ranks; rank++) {
            total += unmovable[rank] < level ? unmovable[rank] : 0;
            below += unmovable[rank] < level;
        }
        if (below == 0 || total / below >= level)
            return level;
        level = total / below;
    }
}

void mapper_curve(const double *weights, size_t count, const double *unmovable, size_t ranks,
                  uint32_t *owners)
{
    double *shares = memory_array(ranks, sizeof *shares);
    uint32_t *cuts = memory_array(ranks + 1, sizeof *cuts);
    double level = even_load(sum(weights, count), unmovable, ranks);
    for (size_t rank = 0; rank < ranks; rank++)
        shares[rank] = fmax(0, level - unmovable[rank]);
    mapper_cut(weights, count, shares, ranks, cuts);
    for (uint32_t rank = 0; rank < ranks; rank++)
        for (uint32_t place = cuts[rank]; place < cuts[rank + 1]; place++)
            owners[place] = rank;
    free(cuts);
    free(shares);
}

/* An object or a rank. */
struct weighted {
    double weight;
    size_t index;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct weighted *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

static bool lighter(struct weighted a, struct weighted b)
{
    return a.weight < b.weight || (a.weight == b.weight && a.index < b.index);
}

/* Restores the order of a binary heap that has the lightest rank at its top. */
static void sift_down(struct weighted *heap, size_t count, size_t place)
{
    struct weighted rank = heap[place];
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && lighter(heap[child + 1], heap[child]);
        if (!lighter(heap[child], rank))
            break;
        heap[place] = heap[child];
    }
    heap[place] = rank;
}

static struct weighted *number_all(const double *weights, size_t count)
{
    struct weighted *items = memory_array(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct weighted){weights[i], i};
    return items;
}

void mapper_greedy(const double *weights, size_t count, const double *unmovable, size_t ranks,
                   uint32_t *owners)
{
    struct weighted *objects = number_all(weights, count), *heap = number_all(unmovable, ranks);
    qsort(objects, count, sizeof *objects, heaviest_first);
    for (size_t place = ranks / 2; place-- > 0;)
        sift_down(heap, ranks, place);
    for (size_t i = 0; i < count; i++) {
        owners[objects[i].index] = (uint32_t)heap[0].index;
        heap[0].weight += objects[i].weight;
        sift_down(heap, ranks, 0);
    }
    free(heap);
    free(objects);
}
