/* Maxwell's equations as waves in the potentials, a Boris push, and binary collisions in cells. */
#include "patch.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "memory.h"

const int direction_x[DIRECTIONS] = {-1, 0, 1, -1, 1, -1, 0, 1};
const int direction_y[DIRECTIONS] = {-1, -1, -1, 0, 0, 1, 1, 1};

static const float two_pi = 6.2831853F;
static const float light_speed = 0.6F;
static const float damping = 0.02F;
static const float coupling = 1e-4F;      /* the squared plasma frequency of one particle a cell */
static const float collision_rate = 0.1F; /* of each pair in a cell */
static const float deflection = 0.3F;     /* the typical angle of a collision */

static const float background = 0.1F; /* particles a cell */
static const float drift_speed = 0.1F;
static const float thermal_speed = 0.015F;

/* In (0, 1), by SplitMix64. */
static float uniform(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return ((float)(bits >> 41) + 0.5F) / (1 << 23);
}

static float normal(uint64_t *state)
{
    float radius = sqrtf(-2 * logf(uniform(state)));
    return radius * cosf(two_pi * uniform(state));
}

/* A whole number whose mean is `expected`. */
static int round_at_random(float expected, uint64_t *state)
{
    return (int)(expected + uniform(state));
}

void patch_reserve(struct patch *patch, int count)
{
    if (count <= patch->room)
        return;
    patch->room = count + count / 2;
    patch->particles = resize(patch->particles, patch->room, sizeof *patch->particles);
}

/* A neutral disc of plasma, placed within its tile. */
struct cloud {
    float x, y, radius, density, vx, vy;
};

static struct cloud draw_cloud(uint64_t random)
{
    struct cloud cloud;
    cloud.radius = 40 + 20 * uniform(&random);
    cloud.density = 4 + 4 * uniform(&random);
    cloud.x = cloud.radius + (TILE_WIDTH * SIDE - 2 * cloud.radius) * uniform(&random);
    cloud.y = cloud.radius + (TILE_HEIGHT * SIDE - 2 * cloud.radius) * uniform(&random);
    float heading = two_pi * uniform(&random);
    cloud.vx = drift_speed * cosf(heading);
    cloud.vy = drift_speed * sinf(heading);
    return cloud;
}

static void fill_cell(struct patch *patch, int x, int y, float density, const struct cloud *flow)
{
    int count = round_at_random(density, &patch->random);
    patch_reserve(patch, patch->count + count);
    for (int i = 0; i < count; i++) {
        struct particle *particle = &patch->particles[patch->count++];
        particle->x = (float)x + 0.999F * uniform(&patch->random);
        particle->y = (float)y + 0.999F * uniform(&patch->random);
        particle->vx = flow->vx + thermal_speed * normal(&patch->random);
        particle->vy = flow->vy + thermal_speed * normal(&patch->random);
        particle->charge = patch->count % 2 ? 1 : -1;
    }
}

static uint64_t stream(int column, int row, int seed)
{
    return (uint64_t)seed << 40 | (uint64_t)row << 20 | (uint64_t)column;
}

void patch_create(struct patch *patch, int column, int row, int seed)
{
    *patch = (struct patch){.random = stream(column, row, seed)};
    struct cloud cloud = draw_cloud(~stream(column / TILE_WIDTH, row / TILE_HEIGHT, seed));
    const struct cloud at_rest = {0};
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            float out = hypotf((float)(column % TILE_WIDTH * SIDE + x) - cloud.x,
                               (float)(row % TILE_HEIGHT * SIDE + y) - cloud.y);
            float profile = fmaxf(1 - powf(out / cloud.radius, 4), 0);
            fill_cell(patch, x, y, cloud.density * profile, &cloud);
            fill_cell(patch, x, y, background, &at_rest);
        }
    }
    patch_collide(patch);
}

static int cell_of(const struct particle *particle)
{
    return (int)particle->y * SIDE + (int)particle->x;
}

static void deposit(const struct patch *patch, float sources[POTENTIALS][CELLS])
{
    for (int i = 0; i < patch->count; i++) {
        const struct particle *particle = &patch->particles[i];
        int cell = cell_of(particle);
        sources[PHI][cell] += particle->charge * light_speed * light_speed;
        sources[AX][cell] += particle->charge * particle->vx;
        sources[AY][cell] += particle->charge * particle->vy;
    }
}

struct field {
    float ex, ey, bz;
};

static struct field field_at(const struct patch *patch, int x, int y)
{
    const float(*now)[SIDE + 2][SIDE + 2] = patch->now;
    int i = x + 1, j = y + 1;
    return (struct field){
        .ex =
            (now[PHI][j][i - 1] - now[PHI][j][i + 1]) / 2 + patch->before[AX][y][x] - now[AX][j][i],
        .ey =
            (now[PHI][j - 1][i] - now[PHI][j + 1][i]) / 2 + patch->before[AY][y][x] - now[AY][j][i],
        .bz = (now[AY][j][i + 1] - now[AY][j][i - 1] - now[AX][j + 1][i] + now[AX][j - 1][i]) / 2};
}

static void solve_wave(float now[SIDE + 2][SIDE + 2], float before[SIDE][SIDE], const float *source)
{
    float next[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            float here = now[y + 1][x + 1];
            float around = now[y][x + 1] + now[y + 2][x + 1] + now[y + 1][x] + now[y + 1][x + 2];
            next[y][x] = here + (1 - damping) * (here - before[y][x]) +
                         light_speed * light_speed * (around - 4 * here) +
                         coupling * source[y * SIDE + x];
            before[y][x] = here;
        }
    }
    for (int y = 0; y < SIDE; y++)
        memcpy(&now[y + 1][1], next[y], sizeof next[y]);
}

static void push(struct particle *particle, const struct field *field)
{
    float half = particle->charge / 2;
    float vx = particle->vx + half * field->ex, vy = particle->vy + half * field->ey;
    float tangent = half * field->bz, sine = 2 * tangent / (1 + tangent * tangent);
    particle->vx = vx + (vy - vx * tangent) * sine + half * field->ex;
    particle->vy = vy - (vx + vy * tangent) * sine + half * field->ey;
    particle->x += particle->vx;
    particle->y += particle->vy;
}

/* -1 before the patch, 0 within it, 1 beyond it. */
static int side_of(float coordinate)
{
    return (coordinate >= SIDE) - (coordinate < 0);
}

static void set_leavers_aside(struct patch *patch)
{
    patch->leavers = 0;
    for (int i = patch->count - 1; i >= 0; i--) {
        struct particle particle = patch->particles[i];
        if (side_of(particle.x) || side_of(particle.y)) {
            patch->particles[i] = patch->particles[--patch->count];
            patch->particles[patch->count] = particle;
            patch->leavers++;
        }
    }
}

void patch_advance(struct patch *patch)
{
    float sources[POTENTIALS][CELLS] = {0};
    struct field fields[CELLS];
    deposit(patch, sources);
    for (int cell = 0; cell < CELLS; cell++)
        fields[cell] = field_at(patch, cell % SIDE, cell / SIDE);
    for (int potential = 0; potential < POTENTIALS; potential++)
        solve_wave(patch->now[potential], patch->before[potential], sources[potential]);
    for (int i = 0; i < patch->count; i++)
        push(&patch->particles[i], &fields[cell_of(&patch->particles[i])]);
    set_leavers_aside(patch);
}

/* The same place as the next patch sees it. Rounding must not put it on that patch's far edge. */
static float cross(float coordinate, int side)
{
    return fminf(coordinate - (float)(side * SIDE), nextafterf(SIDE, 0));
}

/* The index in `now` of the i-th cell along an edge, which is `low` or `high` across it. */
static int along_edge(int side, int i, int low, int high)
{
    if (side == 0)
        return i + 1;
    return side < 0 ? low : high;
}

static bool is_corner(int direction)
{
    return direction_x[direction] && direction_y[direction];
}

void patch_fill_parcel(const struct patch *patch, struct parcel *parcel)
{
    int dx = direction_x[parcel->direction], dy = direction_y[parcel->direction];
    for (int potential = 0; potential < POTENTIALS && !is_corner(parcel->direction); potential++)
        for (int i = 0; i < SIDE; i++)
            parcel->edge[potential][i] =
                patch->now[potential][along_edge(dy, i, 1, SIDE)][along_edge(dx, i, 1, SIDE)];
    for (int i = patch->count; i < patch->count + patch->leavers; i++) {
        struct particle particle = patch->particles[i];
        if (side_of(particle.x) != dx || side_of(particle.y) != dy)
            continue;
        particle.x = cross(particle.x, dx);
        particle.y = cross(particle.y, dy);
        assert(parcel->count < MOST_LEAVERS);
        parcel->particles[parcel->count++] = particle;
    }
}

void patch_take_parcel(struct patch *patch, const struct parcel *parcel)
{
    int dx = direction_x[parcel->direction], dy = direction_y[parcel->direction];
    for (int potential = 0; potential < POTENTIALS && !is_corner(parcel->direction); potential++)
        for (int i = 0; i < SIDE; i++)
            patch->now[potential][along_edge(dy, i, SIDE + 1, 0)][along_edge(dx, i, SIDE + 1, 0)] =
                parcel->edge[potential][i];
    patch_reserve(patch, patch->count + parcel->count);
    for (int i = 0; i < parcel->count; i++)
        patch->particles[patch->count++] = parcel->particles[i];
}

/* Turns the relative velocity, which keeps both momentum and energy. */
static void scatter(struct particle *a, struct particle *b, uint64_t *random)
{
    float angle = deflection * normal(random), sine = sinf(angle), cosine = cosf(angle);
    float ux = a->vx - b->vx, uy = a->vy - b->vy;
    float dvx = (ux * cosine - uy * sine - ux) / 2, dvy = (ux * sine + uy * cosine - uy) / 2;
    a->vx += dvx;
    a->vy += dvy;
    b->vx -= dvx;
    b->vy -= dvy;
}

static int collide_in_cell(struct patch *patch, const int *members, int count)
{
    float pairs = (float)(count * (count - 1)) / 2;
    int collisions = round_at_random(collision_rate * pairs, &patch->random);
    for (int i = 0; i < collisions; i++) {
        int first = (int)((float)count * uniform(&patch->random));
        int second = first + 1 + (int)((float)(count - 1) * uniform(&patch->random));
        scatter(&patch->particles[members[first % count]],
                &patch->particles[members[second % count]], &patch->random);
    }
    return collisions;
}

void patch_collide(struct patch *patch)
{
    int starts[CELLS + 1] = {0}, members[patch->count + 1];
    for (int i = 0; i < patch->count; i++)
        starts[cell_of(&patch->particles[i])]++;
    for (int cell = 0; cell < CELLS; cell++)
        starts[cell + 1] += starts[cell];
    for (int i = 0; i < patch->count; i++)
        members[--starts[cell_of(&patch->particles[i])]] = i;

    patch->collisions = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        int count = starts[cell + 1] - starts[cell];
        if (count > 1)
            patch->collisions += collide_in_cell(patch, &members[starts[cell]], count);
    }
}

static uint64_t hash(uint64_t sum, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return sum;
}

uint64_t patch_checksum(const struct patch *patch)
{
    return hash(hash(patch->random, patch->now, sizeof patch->now), patch->particles,
                patch->count * sizeof *patch->particles);
}
