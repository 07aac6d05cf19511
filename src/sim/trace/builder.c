/* Takes rows in any order, checks them, and finds each object's first rank. */
#include "sim/trace/builder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/memory.h"

#define uthash_fatal(message) fatal("out of memory")
#include <uthash.h>

/* Where an object was in the earliest step that tells. */
struct earliest {
    uint64_t step; /* UINT64_MAX if none does */
    uint32_t rank;
};

struct trace_object {
    UT_hash_handle hh;
    struct earliest named_rank; /* by the rank column */
    struct earliest file;       /* by the file that its row is in */
    uint32_t line;              /* where it first appears */
    uint32_t index;             /* in the order of appearance */
    bool unmovable;
    char name[];
};

/* Lines are numbered through all the files. */
struct trace_row {
    uint64_t step;
    double seconds;
    uint32_t object; /* its index, and after sorting its place among the names */
    uint32_t line;
};

struct trace_source {
    const char *name;
    uint32_t lines_before;
    bool has_rows;
};

struct trace_builder {
    struct trace_options options;
    enum trace_format format;
    uint32_t last_line;
    struct trace_source *sources;
    size_t source_count, source_room;
    struct trace_row *rows;
    size_t row_count, row_room;
    struct trace_object *by_name;
    struct trace_object **objects;
    size_t object_count, object_room;
    uint32_t lowest_rank, highest_rank; /* in the rank column */
};

struct file_place {
    char text[400];
};

static struct file_place place_of(const struct trace_builder *builder, uint32_t line)
{
    const struct trace_source *source = &builder->sources[builder->source_count - 1];
    while (source->lines_before >= line)
        source--;
    struct file_place place;
    snprintf(place.text, sizeof place.text, "%s:%" PRIu32, source->name,
             line - source->lines_before);
    return place;
}

static struct trace_object *find_object(struct trace_builder *builder, const char *name,
                                        uint32_t line)
{
    struct trace_object *object;
    size_t length = strlen(name);
    HASH_FIND(hh, builder->by_name, name, length, object);
    if (object)
        return object;
    object = memory_array(1, sizeof *object + length + 1);
    object->named_rank.step = object->file.step = UINT64_MAX;
    object->line = line;
    object->index = (uint32_t)builder->object_count;
    memcpy(object->name, name, length);
    HASH_ADD_KEYPTR(hh, builder->by_name, object->name, length, object);
    builder->objects = memory_reserve(builder->objects, builder->object_count + 1,
                                      &builder->object_room, sizeof(struct trace_object *));
    return builder->objects[builder->object_count++] = object;
}

static void reserve_rows(struct trace_builder *builder, double count, size_t line)
{
    size_t most = builder->options.max_rows;
    if ((double)builder->row_count + count > (double)most || line > most)
        fatal("%s: a trace can have at most %zu lines, and as many loads",
              builder->sources[builder->source_count - 1].name, most);
    builder->rows = memory_reserve(builder->rows, builder->row_count + (size_t)count,
                                   &builder->row_room, sizeof(struct trace_row));
}

static struct trace_object *object_of(struct trace_builder *builder,
                                      const struct trace_record *record, uint32_t rank)
{
    char *local_name = NULL;
    if (builder->options.local_ids && asprintf(&local_name, "%s of %s %" PRIu32, record->object,
                                               record->has_rank ? "rank" : "file", rank) < 0)
        fatal("out of memory");
    struct trace_object *object =
        find_object(builder, local_name ? local_name : record->object, builder->last_line);
    free(local_name);
    return object;
}

void trace_builder_add(struct trace_builder *builder, const struct trace_record *record)
{
    struct trace_source *source = &builder->sources[builder->source_count - 1];
    reserve_rows(builder, 1, source->lines_before + record->line);
    source->has_rows = true;
    builder->last_line = source->lines_before + (uint32_t)record->line;

    uint32_t rank = (uint32_t)(record->has_rank ? record->rank : builder->source_count - 1);
    struct trace_object *object = object_of(builder, record, rank);
    object->unmovable = record->unmovable;
    if (record->has_rank) {
        builder->lowest_rank = rank < builder->lowest_rank ? rank : builder->lowest_rank;
        builder->highest_rank = rank > builder->highest_rank ? rank : builder->highest_rank;
    }
    struct earliest *earliest = record->has_rank ? &object->named_rank : &object->file;
    if (record->step < earliest->step)
        *earliest = (struct earliest){record->step, rank};

    builder->rows[builder->row_count++] =
        (struct trace_row){record->step, record->seconds, object->index, builder->last_line};
}

size_t trace_builder_row_count(const struct trace_builder *builder)
{
    return builder->row_count;
}

void trace_builder_repeat(struct trace_builder *builder, size_t first_row, size_t end_row,
                          uint64_t first, uint64_t last)
{
    if (first_row == end_row || first > last)
        return;
    reserve_rows(builder, (double)(end_row - first_row) * (double)(last - first + 1), 0);
    for (uint64_t step = first; step <= last; step++) {
        for (size_t row = first_row; row < end_row; row++) {
            builder->rows[builder->row_count] = builder->rows[row];
            builder->rows[builder->row_count++].step = step;
        }
    }
}

void trace_builder_begin_file(struct trace_builder *builder, const char *name)
{
    builder->sources = memory_reserve(builder->sources, builder->source_count + 1,
                                      &builder->source_room, sizeof(struct trace_source));
    builder->sources[builder->source_count++] =
        (struct trace_source){.name = name, .lines_before = builder->last_line};
}

void trace_builder_set_format(struct trace_builder *builder, enum trace_format format)
{
    builder->format = format;
}

static int compare_objects(const void *left, const void *right)
{
    const struct trace_object *a = *(struct trace_object *const *)left;
    const struct trace_object *b = *(struct trace_object *const *)right;
    return a->unmovable != b->unmovable ? a->unmovable - b->unmovable
                                        : strverscmp(a->name, b->name);
}

static int compare_rows(const void *left, const void *right)
{
    const struct trace_row *a = left, *b = right;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return a->line < b->line ? -1 : a->line > b->line;
}

/* Objects are numbered by name, so that the order of the rows makes no difference. */
static void sort(struct trace_builder *builder)
{
    qsort(builder->objects, builder->object_count, sizeof(struct trace_object *), compare_objects);
    uint32_t *places = memory_array(builder->object_count, sizeof *places);
    for (uint32_t place = 0; place < builder->object_count; place++)
        places[builder->objects[place]->index] = place;
    bool sorted = true;
    for (size_t i = 0; i < builder->row_count; i++) {
        builder->rows[i].object = places[builder->rows[i].object];
        sorted = sorted && (i == 0 || compare_rows(&builder->rows[i - 1], &builder->rows[i]) < 0);
    }
    free(places);
    if (!sorted)
        qsort(builder->rows, builder->row_count, sizeof(struct trace_row), compare_rows);
}

static void count_steps(const struct trace_builder *builder, struct trace *trace)
{
    trace->steps = 1;
    for (const struct trace_row *row = builder->rows + 1; row < builder->rows + builder->row_count;
         row++) {
        if (row->step != row[-1].step)
            trace->steps++;
        else if (row->object == row[-1].object)
            fatal("%s: object '%.80s' already has a row for step %" PRIu64 ", at %s%s",
                  place_of(builder, row->line).text, builder->objects[row->object]->name, row->step,
                  place_of(builder, row[-1].line).text,
                  builder->options.local_ids || builder->format == TRACE_WARPX
                      ? ""
                      : "; if each rank numbers its own objects, pass --local-ids");
    }
}

static void copy_rows(const struct trace_builder *builder, struct trace *trace)
{
    trace->step_numbers = memory_array(trace->steps, sizeof(uint64_t));
    trace->first_row = memory_array(trace->steps + 1, sizeof(size_t));
    trace->object = memory_array(trace->rows, sizeof(uint32_t));
    trace->seconds = memory_array(trace->rows, sizeof(double));
    for (size_t i = 0, step = 0; i < trace->rows; i++) {
        const struct trace_row *row = &builder->rows[i];
        step += i > 0 && row->step != row[-1].step;
        trace->step_numbers[step] = row->step;
        trace->first_row[step + 1] = i + 1;
        trace->object[i] = row->object;
        trace->seconds[i] = row->seconds;
    }
}

/* vt writes a file for every rank, so a rank that has neither rows nor a file was left out. */
static void count_vt_ranks(const struct trace_builder *builder, struct trace *trace)
{
    bool *seen = memory_array(trace->ranks, sizeof *seen);
    size_t ranks = 0;
    for (size_t i = 0; i < trace->objects; i++) {
        ranks += !seen[trace->first_rank[i]];
        seen[trace->first_rank[i]] = true;
    }
    free(seen);
    for (size_t i = 0; i < builder->source_count; i++)
        ranks += !builder->sources[i].has_rows;
    if (ranks < trace->ranks && builder->source_count < trace->ranks && !builder->options.ranks)
        fatal("the files go up to rank %zu, but hold only %zu of the ranks; give the "
              "file of every rank, or pass --ranks if the others are idle",
              trace->ranks - 1, ranks);
    trace->ranks = ranks > trace->ranks ? ranks : trace->ranks;
}

/* A table's ranks count from 1 if none is 0, unless the number given leaves room for a rank 0. */
static void place_by_column(const struct trace_builder *builder, struct trace *trace)
{
    uint32_t base = builder->format == TRACE_TABLE && builder->lowest_rank > 0 &&
                    builder->options.ranks <= builder->highest_rank;
    trace->ranks = builder->highest_rank + 1 - base;
    for (size_t i = 0; i < trace->objects; i++) {
        const struct trace_object *object = builder->objects[i];
        if (object->named_rank.step == UINT64_MAX)
            fatal("%s: object '%.80s' has no rank, but others have",
                  place_of(builder, object->line).text, object->name);
        trace->first_rank[i] = object->named_rank.rank - base;
    }
    if (builder->format == TRACE_VT)
        count_vt_ranks(builder, trace);
}

static void place_objects(const struct trace_builder *builder, struct trace *trace)
{
    size_t given = builder->options.ranks;
    trace->first_rank = memory_array(trace->objects, sizeof(uint32_t));
    if (builder->lowest_rank <= builder->highest_rank) {
        place_by_column(builder, trace);
    } else if (builder->source_count > 1) {
        trace->ranks = builder->source_count;
        for (size_t i = 0; i < trace->objects; i++)
            trace->first_rank[i] = builder->objects[i]->file.rank;
    } else if (given) {
        for (size_t i = 0; i < trace->objects; i++)
            trace->first_rank[i] = (uint32_t)(i * given / trace->objects);
    } else {
        fatal("%s: the number of ranks is unknown; pass --ranks N, add a column 'rank', "
              "or give one file per rank",
              builder->sources[0].name);
    }
    if (given && given < trace->ranks)
        fatal("--ranks is %zu, but the trace has %zu ranks", given, trace->ranks);
    trace->ranks = given ? given : trace->ranks;
}

struct trace *trace_builder_finish(struct trace_builder *builder)
{
    if (builder->row_count == 0)
        fatal("%s: there are no rows of step, object and seconds", builder->sources[0].name);
    HASH_CLEAR(hh, builder->by_name);
    sort(builder);
    struct trace *trace = memory_array(1, sizeof *trace);
    trace->format = builder->format;
    trace->rows = builder->row_count;
    trace->objects = builder->object_count;
    for (size_t i = 0; i < trace->objects; i++)
        trace->movable_objects += !builder->objects[i]->unmovable;
    count_steps(builder, trace);
    copy_rows(builder, trace);
    trace_check_names(trace, builder->sources[0].name);
    place_objects(builder, trace);
    return trace;
}

struct trace_builder *trace_builder_create(struct trace_options options)
{
    struct trace_builder *builder = memory_array(1, sizeof *builder);
    *builder = (struct trace_builder){.options = options, .lowest_rank = UINT32_MAX};
    return builder;
}

const struct trace_options *trace_builder_options(const struct trace_builder *builder)
{
    return &builder->options;
}

void trace_builder_destroy(struct trace_builder *builder)
{
    HASH_CLEAR(hh, builder->by_name);
    for (size_t i = 0; i < builder->object_count; i++)
        free(builder->objects[i]);
    free(builder->objects);
    free(builder->rows);
    free(builder->sources);
    free(builder);
}
