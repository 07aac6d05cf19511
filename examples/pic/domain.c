/* All of the messages: parcels between neighbours in a step, and whole patches in a remap. */
#include "domain.h"

#include <math.h>
#include <mpi.h>
#include <string.h>

#include "curve.h"
#include "memory.h"
#include "patch.h"

enum { PARCELS_TAG, SIZE_TAG, PATCHES_TAG };
enum { LARGEST_PARCEL = sizeof(struct parcel) + MOST_LEAVERS * sizeof(struct particle) };

struct buffer {
    char *bytes;
    int size, room;
};

/* A rank that holds neighbours of this rank's patches, which this rank itself does too. */
struct peer {
    int rank;
    int parcels; /* each way, in a step */
    struct buffer out, in;
};

/* The way from a patch to one neighbour. */
struct link {
    int patch;
    struct peer *peer;
    const struct parcel *arrived;
};

struct domain {
    int rank, ranks;
    struct curve curve;
    int *starts; /* rank r holds the patches from starts[r] to just before starts[r + 1] */
    int count;
    struct patch *patches;
    struct link (*links)[DIRECTIONS];
    int peer_count;
    struct peer *peers;
    MPI_Request *requests;
};

static void *allocate(size_t count, size_t size)
{
    return memset(resize(NULL, count, size), 0, count * size);
}

/* Returns the end of the buffer, with room for `size` more bytes. */
static void *buffer_reserve(struct buffer *buffer, int size)
{
    if (!buffer->bytes || buffer->size + size > buffer->room) {
        buffer->room = 2 * (buffer->size + size);
        buffer->bytes = resize(buffer->bytes, buffer->room, 1);
    }
    return buffer->bytes + buffer->size;
}

static void buffer_add(struct buffer *buffer, const void *bytes, int size)
{
    if (size > 0)
        memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

static int owner_of(const struct domain *domain, int patch)
{
    int low = 0, high = domain->ranks;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(domain->starts[middle] <= patch ? &low : &high) = middle;
    }
    return low;
}

static struct peer *peer_of(struct domain *domain, int rank)
{
    for (int i = 0; i < domain->peer_count; i++)
        if (domain->peers[i].rank == rank)
            return &domain->peers[i];
    struct peer *peer = &domain->peers[domain->peer_count++];
    peer->rank = rank;
    peer->parcels = 0;
    return peer;
}

static void find_neighbours(struct domain *domain)
{
    domain->links = resize(domain->links, domain->count, sizeof *domain->links);
    domain->peer_count = 0;
    for (int i = 0; i < domain->count; i++) {
        struct place here = curve_place(domain->curve, domain->starts[domain->rank] + i);
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            struct link *link = &domain->links[i][direction];
            link->patch =
                curve_index(domain->curve, (struct place){here.column + direction_x[direction],
                                                          here.row + direction_y[direction]});
            link->peer = peer_of(domain, owner_of(domain, link->patch));
            link->peer->parcels++;
        }
    }
}

struct domain *domain_create(int patches, int seed)
{
    struct domain *domain = allocate(1, sizeof *domain);
    MPI_Comm_rank(MPI_COMM_WORLD, &domain->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &domain->ranks);
    domain->curve = curve_of(patches);
    domain->peers = allocate(domain->ranks, sizeof *domain->peers);
    domain->requests = allocate(domain->ranks, 2 * sizeof(MPI_Request));
    domain->starts = allocate(domain->ranks + 1, sizeof *domain->starts);
    for (int rank = 0; rank <= domain->ranks; rank++)
        domain->starts[rank] = (int)((int64_t)patches * rank / domain->ranks);

    domain->count = domain->starts[domain->rank + 1] - domain->starts[domain->rank];
    domain->patches = allocate(domain->count, sizeof *domain->patches);
    for (int i = 0; i < domain->count; i++) {
        struct place place = curve_place(domain->curve, domain->starts[domain->rank] + i);
        patch_create(&domain->patches[i], place.column, place.row, seed);
    }
    find_neighbours(domain);
    return domain;
}

void domain_destroy(struct domain *domain)
{
    for (int i = 0; i < domain->count; i++)
        free(domain->patches[i].particles);
    for (int i = 0; i < domain->ranks; i++) {
        free(domain->peers[i].out.bytes);
        free(domain->peers[i].in.bytes);
    }
    free(domain->patches);
    free(domain->links);
    free(domain->peers);
    free(domain->requests);
    free(domain->starts);
    free(domain);
}

static int parcel_size(const struct parcel *parcel)
{
    return (int)(sizeof *parcel + parcel->count * sizeof *parcel->particles);
}

static void advance_and_pack(struct domain *domain)
{
    for (int i = 0; i < domain->peer_count; i++)
        domain->peers[i].out.size = 0;
    for (int i = 0; i < domain->count; i++) {
        patch_advance(&domain->patches[i]);
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            const struct link *link = &domain->links[i][direction];
            struct parcel *parcel = buffer_reserve(&link->peer->out, LARGEST_PARCEL);
            *parcel = (struct parcel){.patch = link->patch, .direction = direction};
            patch_fill_parcel(&domain->patches[i], parcel);
            link->peer->out.size += parcel_size(parcel);
        }
    }
}

static void exchange_parcels(struct domain *domain)
{
    int requests = 0;
    for (struct peer *peer = domain->peers; peer < domain->peers + domain->peer_count; peer++) {
        if (peer->rank == domain->rank)
            continue;
        int room = peer->parcels * LARGEST_PARCEL;
        MPI_Irecv(buffer_reserve(&peer->in, room), room, MPI_BYTE, peer->rank, PARCELS_TAG,
                  MPI_COMM_WORLD, &domain->requests[requests++]);
        MPI_Isend(peer->out.bytes, peer->out.size, MPI_BYTE, peer->rank, PARCELS_TAG,
                  MPI_COMM_WORLD, &domain->requests[requests++]);
    }
    MPI_Waitall(requests, domain->requests, MPI_STATUSES_IGNORE);
}

/* A patch takes its parcels by direction, not by sender, so that no mapping changes the result. */
static void unpack_and_collide(struct domain *domain)
{
    for (struct peer *peer = domain->peers; peer < domain->peers + domain->peer_count; peer++) {
        const char *bytes = peer->rank == domain->rank ? peer->out.bytes : peer->in.bytes;
        for (int i = 0; i < peer->parcels; i++) {
            const struct parcel *parcel = (const struct parcel *)bytes;
            int patch = parcel->patch - domain->starts[domain->rank];
            domain->links[patch][DIRECTIONS - 1 - parcel->direction].arrived = parcel;
            bytes += parcel_size(parcel);
        }
    }
    for (int i = 0; i < domain->count; i++) {
        for (int direction = 0; direction < DIRECTIONS; direction++)
            patch_take_parcel(&domain->patches[i], domain->links[i][direction].arrived);
        patch_collide(&domain->patches[i]);
    }
}

double domain_step(struct domain *domain)
{
    double start = MPI_Wtime();
    advance_and_pack(domain);
    double sent = MPI_Wtime();
    exchange_parcels(domain);
    double received = MPI_Wtime();
    unpack_and_collide(domain);
    return (sent - start) + (MPI_Wtime() - received);
}

void domain_count(const struct domain *domain, double counts[KINDS])
{
    counts[CELL] = domain->count * CELLS;
    counts[PARTICLE] = counts[COLLISION] = 0;
    for (int i = 0; i < domain->count; i++) {
        counts[PARTICLE] += domain->patches[i].count;
        counts[COLLISION] += domain->patches[i].collisions;
    }
}

static double weight_of(const struct patch *patch, const double weights[KINDS])
{
    return weights[CELL] * CELLS + weights[PARTICLE] * patch->count +
           weights[COLLISION] * patch->collisions;
}

/* A patch goes to the rank in whose share of the total weight its middle lies. */
static int *cut_curve(const struct domain *domain, const double weights[KINDS])
{
    double mine = 0, before = 0, total = 0;
    for (int i = 0; i < domain->count; i++)
        mine += weight_of(&domain->patches[i], weights);
    double *all = allocate(domain->ranks, sizeof *all);
    MPI_Allgather(&mine, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int rank = 0; rank < domain->ranks; rank++) {
        before += rank < domain->rank ? all[rank] : 0;
        total += all[rank];
    }
    free(all);

    int *starts = allocate(domain->ranks + 1, sizeof *starts);
    for (int i = 0; i < domain->count; i++) {
        double weight = weight_of(&domain->patches[i], weights);
        double share = (before + weight / 2) / total;
        starts[(int)fmin(fmax(share * domain->ranks, 0), domain->ranks - 1) + 1]++;
        before += weight;
    }
    MPI_Allreduce(MPI_IN_PLACE, starts, domain->ranks + 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int rank = 0; rank < domain->ranks; rank++)
        starts[rank + 1] += starts[rank];
    return starts;
}

struct stretch {
    int first, end;
};

/* The patches that go from one rank to another. */
static struct stretch moving(const struct domain *domain, const int *starts, int from, int to)
{
    const int *old = domain->starts;
    return (struct stretch){old[from] > starts[to] ? old[from] : starts[to],
                            old[from + 1] < starts[to + 1] ? old[from + 1] : starts[to + 1]};
}

/* Returns the number of requests, whose messages are in the peers' buffers. */
static int send_patches(struct domain *domain, const int *starts)
{
    int requests = 0;
    for (int rank = 0; rank < domain->ranks; rank++) {
        struct stretch stretch = moving(domain, starts, domain->rank, rank);
        if (rank == domain->rank || stretch.first >= stretch.end)
            continue;
        struct buffer *out = &domain->peers[requests / 2].out;
        out->size = 0;
        for (int i = stretch.first; i < stretch.end; i++) {
            struct patch *patch = &domain->patches[i - domain->starts[domain->rank]];
            buffer_add(out, patch, sizeof *patch);
            buffer_add(out, patch->particles, patch->count * (int)sizeof *patch->particles);
            free(patch->particles);
        }
        MPI_Isend(&out->size, 1, MPI_INT, rank, SIZE_TAG, MPI_COMM_WORLD,
                  &domain->requests[requests++]);
        MPI_Isend(out->bytes, out->size, MPI_BYTE, rank, PATCHES_TAG, MPI_COMM_WORLD,
                  &domain->requests[requests++]);
    }
    return requests;
}

static void receive_patches(struct buffer *in, int rank, struct patch *patches, int count)
{
    int size = 0;
    MPI_Recv(&size, 1, MPI_INT, rank, SIZE_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    char *bytes = buffer_reserve(in, size);
    MPI_Recv(bytes, size, MPI_BYTE, rank, PATCHES_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (struct patch *patch = patches; patch < patches + count; patch++) {
        memcpy(patch, bytes, sizeof *patch);
        size_t particle_bytes = patch->count * sizeof *patch->particles;
        patch->particles = resize(NULL, patch->room, sizeof *patch->particles);
        memcpy(patch->particles, bytes + sizeof *patch, particle_bytes);
        bytes += sizeof *patch + particle_bytes;
    }
}

void domain_remap(struct domain *domain, const double weights[KINDS])
{
    int *starts = cut_curve(domain, weights);
    int requests = send_patches(domain, starts);
    int count = starts[domain->rank + 1] - starts[domain->rank];
    struct patch *patches = resize(NULL, count, sizeof *patches);
    for (int rank = 0; rank < domain->ranks; rank++) {
        struct stretch stretch = moving(domain, starts, rank, domain->rank);
        if (stretch.first >= stretch.end)
            continue;
        struct patch *into = &patches[stretch.first - starts[domain->rank]];
        if (rank == domain->rank)
            memcpy(into, &domain->patches[stretch.first - domain->starts[rank]],
                   (stretch.end - stretch.first) * sizeof *into);
        else
            receive_patches(&domain->peers[0].in, rank, into, stretch.end - stretch.first);
    }
    MPI_Waitall(requests, domain->requests, MPI_STATUSES_IGNORE);

    free(domain->starts);
    free(domain->patches);
    domain->starts = starts;
    domain->patches = patches;
    domain->count = count;
    find_neighbours(domain);
}

uint64_t domain_checksum(const struct domain *domain)
{
    uint64_t sum = 0;
    for (int i = 0; i < domain->count; i++)
        sum += patch_checksum(&domain->patches[i]);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
