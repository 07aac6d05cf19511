/*
 * The physics of one square patch of a plasma: fields on cells, charged particles, and collisions.
 * Lengths are in cells and times in steps. No MPI, and nothing depends on the rank that holds it.
 */
#ifndef PIC_PATCH_H
#define PIC_PATCH_H

#include <stdint.h>

enum { SIDE = 8, CELLS = SIDE * SIDE, DIRECTIONS = 8 };

/* The plasma starts as one cloud in each tile of this many patches. */
enum { TILE_WIDTH = 32, TILE_HEIGHT = 16 };

enum { PHI, AX, AY, POTENTIALS };

/* Direction d is the opposite of DIRECTIONS - 1 - d. */
extern const int direction_x[DIRECTIONS], direction_y[DIRECTIONS];

struct particle {
    float x, y, vx, vy, charge;
};

struct patch {
    float now[POTENTIALS][SIDE + 2][SIDE + 2]; /* with a halo of the neighbours' cells */
    float before[POTENTIALS][SIDE][SIDE];
    uint64_t random;
    int collisions; /* in the latest step */
    int count;
    int leavers; /* the particles that follow the first `count`, until they are sent */
    int room;
    struct particle *particles;
};

/* What a patch sends to one neighbour in a step. Particles are too slow to fill it. */
enum { MOST_LEAVERS = 256 };

struct parcel {
    int patch, direction; /* where it goes, and which way */
    float edge[POTENTIALS][SIDE];
    int count;
    struct particle particles[];
};

void patch_create(struct patch *patch, int column, int row, int seed);
void patch_reserve(struct patch *patch, int count);

/* A step is these four in turn, with a parcel out and in for every direction. */
void patch_advance(struct patch *patch);
void patch_fill_parcel(const struct patch *patch, struct parcel *parcel);
void patch_take_parcel(struct patch *patch, const struct parcel *parcel);
void patch_collide(struct patch *patch);

uint64_t patch_checksum(const struct patch *patch);

#endif
