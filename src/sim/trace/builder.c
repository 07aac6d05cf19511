/* Takes rows in any order, checks them, and finds each object's first rank. */
#include "sim/trace/builder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "output/fatal.h"
#include "output/text.h"

#define uthash_fatal(message) fatal("out of memory")
#include <uthash.h>

struct trace_object {
    UT_hash_handle hh;
    /* Of its earliest row that names a rank. Failing that, of its earliest row and its file. */
    uint64_t step;
    uint32_t rank;
    bool has_rank;

    uint32_t line;  /* where it first appears */
    uint32_t index; /* in the order of appearance */
    bool unmovable;
    char name[];
};

struct trace_row {
    uint64_t step;
    double seconds;
    uint32_t object; /* its index, and after sorting its place among the names */
    uint32_t line;
};

struct trace_file {
    const char *name;
    uint32_t lines_before;
};

static struct text place_of(const struct trace_builder *builder, uint32_t line)
{
    const struct trace_file *file = &builder->files[builder->file_count - 1];
    while (file->lines_before >= line)
        file--;
    return text_format("%s:%" PRIu32, file->name, line - file->lines_before);
}

static struct trace_object *find_object(struct trace_builder *builder, const char *name)
{
    struct trace_object *object;
    size_t length = strlen(name);
    HASH_FIND(hh, builder->by_name, name, length, object);
    if (object)
        return object;
    object = memory_array(1, sizeof *object + length + 1);
    object->step = UINT64_MAX;
    object->line = builder->last_line;
    object->index = (uint32_t)builder->object_count;
    memcpy(object->name, name, length);
    HASH_ADD_KEYPTR(hh, builder->by_name, object->name, length, object);
    builder->objects = memory_reserve(builder->objects, builder->object_count + 1,
                                      &builder->object_room, sizeof(struct trace_object *));
    return builder->objects[builder->object_count++] = object;
}

static void reserve_rows(struct trace_builder *builder, double count)
{
    size_t most = builder->options.max_rows;
    if ((double)builder->row_count + count > (double)most || builder->last_line > most)
        fatal("%s: a trace can have at most %zu lines, and as many loads",
              builder->files[builder->file_count - 1].name, most);
    builder->rows = memory_reserve(builder->rows, builder->row_count + (size_t)count,
                                   &builder->row_room, sizeof(struct trace_row));
}

void trace_builder_begin_file(struct trace_builder *builder, const char *name)
{
    builder->files = memory_reserve(builder->files, builder->file_count + 1, &builder->file_room,
                                    sizeof(struct trace_file));
    builder->files[builder->file_count++] = (struct trace_file){name, builder->last_line};
}

void trace_builder_add(struct trace_builder *builder, const struct trace_record *record)
{
    size_t file = builder->file_count - 1, lines_before = builder->files[file].lines_before;
    builder->files_with_rows += builder->last_line == lines_before;
    builder->last_line = (uint32_t)MIN(lines_before + record->line, UINT32_MAX);
    reserve_rows(builder, 1);

    bool has_rank = record->has_rank;
    uint32_t rank = (uint32_t)(has_rank ? record->rank : file);
    builder->named_ranks = MAX(builder->named_ranks, has_rank ? rank + 1 : 0);
    builder->names_rank_0 |= has_rank && rank == 0;

    char *local_name = NULL;
    if (builder->options.local_ids && asprintf(&local_name, "%s of %s %" PRIu32, record->object,
                                               has_rank ? "rank" : "file", rank) < 0)
        fatal("out of memory");
    struct trace_object *object = find_object(builder, local_name ? local_name : record->object);
    free(local_name);
    object->unmovable = record->unmovable;
    if (has_rank == object->has_rank ? record->step < object->step : has_rank) {
        object->step = record->step;
        object->rank = rank;
        object->has_rank = has_rank;
    }
    builder->rows[builder->row_count++] =
        (struct trace_row){record->step, record->seconds, object->index, builder->last_line};
}

void trace_builder_repeat(struct trace_builder *builder, size_t first_row, size_t end_row,
                          uint64_t first, uint64_t last)
{
    if (first_row == end_row || first > last)
        return;
    reserve_rows(builder, (double)(end_row - first_row) * (double)(last - first + 1));
    for (uint64_t step = first; step <= last; step++) {
        for (size_t row = first_row; row < end_row; row++) {
            builder->rows[builder->row_count] = builder->rows[row];
            builder->rows[builder->row_count++].step = step;
        }
    }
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

static void copy_rows(const struct trace_builder *builder, struct trace *trace)
{
    const struct trace_row *rows = builder->rows;
    for (size_t i = 0; i < trace->rows; i++)
        trace->steps += i == 0 || rows[i].step != rows[i - 1].step;
    trace->step_numbers = memory_array(trace->steps, sizeof(uint64_t));
    trace->first_row = memory_array(trace->steps + 1, sizeof(size_t));
    trace->object = memory_array(trace->rows, sizeof(uint32_t));
    trace->seconds = memory_array(trace->rows, sizeof(double));
    for (size_t i = 0, step = 0; i < trace->rows; i++) {
        if (i > 0 && rows[i].step != rows[i - 1].step)
            step++;
        else if (i > 0 && rows[i].object == rows[i - 1].object)
            fatal("%s: object '%.80s' already has a row for step %" PRIu64 ", at %s%s",
                  place_of(builder, rows[i].line).text, builder->objects[rows[i].object]->name,
                  rows[i].step, place_of(builder, rows[i - 1].line).text,
                  builder->options.local_ids || builder->format == TRACE_WARPX
                      ? ""
                      : "; if each rank numbers its own objects, pass --local-ids");
        trace->step_numbers[step] = rows[i].step;
        trace->first_row[step + 1] = i + 1;
        trace->object[i] = rows[i].object;
        trace->seconds[i] = rows[i].seconds;
    }
}

/* vt writes a file for every rank, so a rank that has neither rows nor a file was left out. */
static void count_vt_ranks(const struct trace_builder *builder, struct trace *trace)
{
    bool *seen = memory_array(trace->ranks, sizeof *seen);
    size_t ranks = builder->file_count - builder->files_with_rows;
    for (size_t i = 0; i < trace->objects; i++) {
        ranks += !seen[trace->first_rank[i]];
        seen[trace->first_rank[i]] = true;
    }
    free(seen);
    if (ranks < trace->ranks && builder->file_count < trace->ranks && !builder->options.ranks)
        fatal("the files go up to rank %zu, but hold only %zu of the ranks; give the "
              "file of every rank, or pass --ranks if the others are idle",
              trace->ranks - 1, ranks);
    trace->ranks = MAX(trace->ranks, ranks);
}

/* By the ranks that the rows name, or else by file, or else in blocks. */
static void place_objects(const struct trace_builder *builder, struct trace *trace)
{
    size_t given = builder->options.ranks, named = builder->named_ranks;
    bool in_blocks = !named && builder->file_count == 1;
    if (in_blocks && !given)
        fatal("%s: the number of ranks is unknown; pass --ranks N, add a column 'rank', "
              "or give one file per rank",
              builder->files[0].name);
    /* A table's ranks count from 1 if none is 0, unless the number given leaves room for it. */
    uint32_t base = builder->format == TRACE_TABLE && !builder->names_rank_0 && given < named;
    trace->ranks = named ? named - base : builder->file_count;
    trace->first_rank = memory_array(trace->objects, sizeof(uint32_t));
    for (size_t i = 0; i < trace->objects; i++) {
        const struct trace_object *object = builder->objects[i];
        if (named && !object->has_rank)
            fatal("%s: object '%.80s' has no rank, but others have",
                  place_of(builder, object->line).text, object->name);
        trace->first_rank[i] =
            in_blocks ? (uint32_t)(i * given / trace->objects) : object->rank - base;
    }
    if (builder->format == TRACE_VT)
        count_vt_ranks(builder, trace);
    if (given && given < trace->ranks)
        fatal("--ranks is %zu, but the trace has %zu ranks", given, trace->ranks);
    trace->ranks = MAX(trace->ranks, given);
}

struct trace *trace_builder_finish(struct trace_builder *builder)
{
    if (builder->row_count == 0)
        fatal("%s: there are no rows of step, object and seconds", builder->files[0].name);
    HASH_CLEAR(hh, builder->by_name);
    sort(builder);
    struct trace *trace = memory_array(1, sizeof *trace);
    *trace = (struct trace){
        .format = builder->format, .rows = builder->row_count, .objects = builder->object_count};
    for (size_t i = 0; i < trace->objects; i++)
        trace->movable_objects += !builder->objects[i]->unmovable;
    copy_rows(builder, trace);
    free(builder->rows);
    trace_check_names(trace, builder->files[0].name);
    place_objects(builder, trace);
    for (size_t i = 0; i < builder->object_count; i++)
        free(builder->objects[i]);
    free(builder->objects);
    free(builder->files);
    return trace;
}
