/*
 * A cloud of stars orbits in a fixed potential. Each rank owns a slab of space, so the load drifts
 * as the cloud moves on. A remap cuts new slabs with an equal weight of stars.
 *
 * Usage: mpirun particles POLICY [STEPS [STARS]]
 *   never, always   remap never, or after every step
 *   usual           every 10 steps, if the busiest rank has over 1.1 times the mean
 *   qremap          when qremap advises it
 *   weights         the same, and cut the slabs with qremap's weights
 */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <qremap/qremap-mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUBSTEPS = 4, BISECTIONS = 24, MOST_STARS = 50000000 };
static const double substep = 1e-3;
static const double core_radius = 4;
static const double edge = 8; /* no star gets this far from the centre */

enum policy { NEVER, ALWAYS, USUAL, QREMAP, WEIGHTS, POLICIES };
static const char *const policy_names[POLICIES] = {"never", "always", "usual", "qremap", "weights"};

struct star {
    double x, y, vx, vy;
};

struct world {
    int rank;
    int ranks;
    double *cuts; /* rank r owns cuts[r - 1] <= x < cuts[r] */
    int total;
    int count;
    struct star *stars;
    struct star *outbox;
    int *counts; /* room for MPI_Alltoallv's four arrays */
};

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("particles: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
    return memory;
}

/*
 * A sunflower pattern fills a disc evenly, and the same way on any number of ranks. The disc turns
 * with its orbit, and so keeps its size.
 */
static struct star new_star(int index, int total)
{
    double radius = 0.15 * sqrt((index + 0.5) / total);
    double angle = 2.399963229728653 * index;
    double x = radius * cos(angle);
    double y = 1 + radius * sin(angle);
    return (struct star){.x = x, .y = y, .vx = 0.95 * y, .vy = -0.95 * x};
}

static struct world world_create(int total)
{
    struct world world = {.total = total};
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.ranks);
    world.cuts = allocate(world.ranks, sizeof *world.cuts);
    world.counts = allocate(world.ranks, 4 * sizeof *world.counts);
    world.stars = allocate(total, sizeof *world.stars);
    world.outbox = allocate(total, sizeof *world.outbox);
    for (int index = world.rank; index < total; index += world.ranks)
        world.stars[world.count++] = new_star(index, total);
    return world;
}

static void world_destroy(struct world *world)
{
    free(world->cuts);
    free(world->counts);
    free(world->stars);
    free(world->outbox);
}

static int compare_x(const void *left, const void *right)
{
    double difference = ((const struct star *)left)->x - ((const struct star *)right)->x;
    return (difference > 0) - (difference < 0);
}

/* How many of these stars, which are sorted by x, lie left of the cut. */
static int count_left_of(const struct star *stars, int count, double cut)
{
    int low = 0;
    while (low < count) {
        int middle = low + (count - low) / 2;
        if (stars[middle].x < cut)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Moves the stars outside this rank's slab to the outbox, sorted by x. Returns how many. */
static int pick_leavers(struct world *world)
{
    double left = world->rank > 0 ? world->cuts[world->rank - 1] : -INFINITY;
    int leavers = 0;
    for (int i = 0; i < world->count;) {
        if (world->stars[i].x >= left && world->stars[i].x < world->cuts[world->rank]) {
            i++;
        } else {
            world->outbox[leavers++] = world->stars[i];
            world->stars[i] = world->stars[--world->count];
        }
    }
    qsort(world->outbox, leavers, sizeof *world->outbox, compare_x);
    return leavers;
}

/* Sends each star to the owner of its slab. */
static void migrate(struct world *world)
{
    const int size = sizeof(struct star);
    int *sent = world->counts;
    int *sent_from = sent + world->ranks;
    int *received = sent_from + world->ranks;
    int *received_at = received + world->ranks;
    int leavers = pick_leavers(world);
    for (int rank = 0, offset = 0; rank < world->ranks; offset += sent[rank++]) {
        sent_from[rank] = offset;
        sent[rank] = size * count_left_of(world->outbox, leavers, world->cuts[rank]) - offset;
    }
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < world->ranks; rank++) {
        received_at[rank] = size * world->count;
        world->count += received[rank] / size;
    }
    MPI_Alltoallv(world->outbox, sent, sent_from, MPI_BYTE, world->stars, received, received_at,
                  MPI_BYTE, MPI_COMM_WORLD);
}

/* Of the stars left of the cut, on all ranks. This rank's are sorted by x, and each has `weight`.
 */
static double weight_left_of(const struct world *world, double weight, double cut)
{
    double sum = weight * count_left_of(world->stars, world->count, cut);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static double find_cut(const struct world *world, double weight, double wanted_left)
{
    double cut = 0;
    for (int i = 1; i <= BISECTIONS; i++)
        cut += ldexp(weight_left_of(world, weight, cut) < wanted_left ? edge : -edge, -i);
    return cut;
}

/* Each star that this rank now holds counts as `weight`. */
static void remap(struct world *world, double weight)
{
    qsort(world->stars, world->count, sizeof *world->stars, compare_x);
    double share = weight_left_of(world, weight, INFINITY) / world->ranks;
    for (int rank = 0; rank < world->ranks - 1; rank++)
        world->cuts[rank] = find_cut(world, weight, (rank + 1) * share);
    world->cuts[world->ranks - 1] = INFINITY;
    migrate(world);
}

/* Symplectic Euler steps in a Plummer potential. */
static void advance(struct world *world)
{
    for (struct star *star = world->stars; star < world->stars + world->count; star++) {
        for (int i = 0; i < SUBSTEPS; i++) {
            double softened =
                1 + (star->x * star->x + star->y * star->y) / (core_radius * core_radius);
            double pull = substep / (softened * sqrt(softened));
            star->vx -= pull * star->x;
            star->vy -= pull * star->y;
            star->x += substep * star->vx;
            star->y += substep * star->vy;
        }
    }
    migrate(world);
}

/* The busiest rank's stars over the mean. */
static double imbalance(const struct world *world)
{
    int most = 0;
    MPI_Allreduce(&world->count, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return (double)most * world->ranks / world->total;
}

/* These two return the number of remaps. */
static int run_with_qremap(struct world *world, int steps, bool weighted)
{
    int remaps = 0;
    qremap_mpi *advice = qremap_mpi_open(MPI_COMM_WORLD, "particles", NULL);
    for (int step = 0; step < steps; step++) {
        advance(world);
        if (qremap_mpi_step(advice, world->count)) {
            remap(world, weighted ? qremap_mpi_weight(advice) : 1);
            qremap_mpi_remapped(advice);
            remaps++;
        }
    }
    qremap_mpi_close(advice);
    return remaps;
}

static int run_with_rule(struct world *world, int steps, enum policy rule)
{
    int remaps = 0;
    for (int step = 1; step <= steps; step++) {
        advance(world);
        if (rule == ALWAYS || (rule == USUAL && step % 10 == 0 && imbalance(world) > 1.1)) {
            remap(world, 1);
            remaps++;
        }
    }
    return remaps;
}

/* The same under every policy, unless a star was lost, doubled or changed. */
static uint32_t checksum(const struct world *world)
{
    uint32_t sum = 0;
    for (int i = 0; i < world->count; i++)
        sum += (uint32_t)llround(1e12 * (world->stars[i].x + world->stars[i].y));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void run(enum policy policy, int steps, int stars)
{
    struct world world = world_create(stars);
    remap(&world, 1);
    double start = MPI_Wtime();
    int remaps = policy < QREMAP ? run_with_rule(&world, steps, policy)
                                 : run_with_qremap(&world, steps, policy == WEIGHTS);
    uint32_t sum = checksum(&world);
    if (world.rank == 0)
        printf("%-7s %7.2f s %6d remaps   checksum %08" PRIx32 "\n", policy_names[policy],
               MPI_Wtime() - start, remaps, sum);
    world_destroy(&world);
}

/* 0 unless the text is a whole number from 1 to the limit. */
static int parse_count(const char *text, int limit)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);
    return *end || count < 1 || count > limit ? 0 : (int)count;
}

/* POLICIES if the text names none. */
static enum policy parse_policy(const char *text)
{
    enum policy policy = NEVER;
    while (policy < POLICIES && strcmp(text, policy_names[policy]) != 0)
        policy++;
    return policy;
}

int main(int argc, char **argv)
{
    enum policy policy = parse_policy(argc > 1 ? argv[1] : "");
    int steps = argc > 2 ? parse_count(argv[2], INT_MAX) : 1000;
    int stars = argc > 3 ? parse_count(argv[3], MOST_STARS) : 60000;
    if (policy == POLICIES || !steps || !stars || argc > 4) {
        fputs("Usage: mpirun particles never|always|usual|qremap|weights [STEPS [STARS]]\n",
              stderr);
        return EXIT_FAILURE;
    }
    MPI_Init(&argc, &argv);
    run(policy, steps, stars);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
