/* Gathers the rows of trace files in any order, checks them, and finds each object's first rank. */
#include "sim/trace/trace.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/memory.h"
#include "sim/trace/trace_limits.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

enum { ROWS_PER_PROGRESS = 1 << 16 };

/* Where an object was in the earliest step that tells. */
struct earliest {
    uint64_t step; /* UINT64_MAX if none does */
    uint32_t rank;
};

struct object {
    UT_hash_handle hh;
    struct earliest named_rank; /* by the rank column */
    struct earliest file;       /* by the file that its row is in */
    uint32_t line;              /* where it first appears */
    uint32_t index;             /* in the order of appearance */
    char name[];
};

/* Lines are numbered through all the files. */
struct row {
    uint64_t step;
    double seconds;
    uint32_t object; /* its index, and after sorting its place among the names */
    uint32_t line;
};

struct source {
    const char *name;
    uint32_t lines_before;
};

struct trace_reader {
    struct trace_options options;
    struct trace_error *error;
    struct source *sources;
    size_t source_count, source_room;
    struct row *rows;
    size_t row_count, row_room;
    struct object *by_name;
    struct object **objects;
    size_t object_count, object_room;
    uint32_t lowest_rank, highest_rank; /* in the rank column */
};

struct place {
    char text[400];
};

static struct place place_of(const struct trace_reader *reader, uint32_t line)
{
    const struct source *source = &reader->sources[reader->source_count - 1];
    while (source->lines_before >= line)
        source--;
    struct place place;
    snprintf(place.text, sizeof place.text, "%s:%" PRIu32, source->name,
             line - source->lines_before);
    return place;
}

/* Makes room for one more item. */
static void *grow(void *items, size_t count, size_t *room, size_t size)
{
    if (count < *room)
        return items;
    *room = 2 * count + 16;
    return memory_check(reallocarray(items, *room, size));
}

static struct object *find_object(struct trace_reader *reader, const char *name, uint32_t line)
{
    struct object *object;
    size_t length = strlen(name);
    HASH_FIND(hh, reader->by_name, name, length, object);
    if (object)
        return object;
    object = memory_array(1, sizeof *object + length + 1);
    object->named_rank.step = object->file.step = UINT64_MAX;
    object->line = line;
    object->index = (uint32_t)reader->object_count;
    memcpy(object->name, name, length);
    HASH_ADD_KEYPTR(hh, reader->by_name, object->name, length, object);
    reader->objects =
        grow(reader->objects, reader->object_count, &reader->object_room, sizeof(struct object *));
    return reader->objects[reader->object_count++] = object;
}

static void add_row(struct trace_reader *reader, const struct trace_record *record, uint32_t line)
{
    uint32_t rank = record->has_rank ? record->rank : (uint32_t)reader->source_count - 1;
    char local_name[TRACE_MAX_LINE_BYTES + 32];
    if (reader->options.local_ids)
        snprintf(local_name, sizeof local_name, "%s of %s %" PRIu32, record->object,
                 record->has_rank ? "rank" : "file", rank);
    struct object *object =
        find_object(reader, reader->options.local_ids ? local_name : record->object, line);

    if (record->has_rank) {
        reader->lowest_rank = rank < reader->lowest_rank ? rank : reader->lowest_rank;
        reader->highest_rank = rank > reader->highest_rank ? rank : reader->highest_rank;
    }
    struct earliest *earliest = record->has_rank ? &object->named_rank : &object->file;
    if (record->step < earliest->step)
        *earliest = (struct earliest){record->step, rank};

    reader->rows = grow(reader->rows, reader->row_count, &reader->row_room, sizeof(struct row));
    reader->rows[reader->row_count++] =
        (struct row){record->step, record->seconds, object->index, line};
}

static void show_progress(FILE *in, struct progress *progress)
{
    struct stat status;
    bool sized = fstat(fileno(in), &status) == 0 && S_ISREG(status.st_mode);
    progress_update(progress, sized ? (double)ftello(in) / (double)status.st_size : 0);
}

bool trace_reader_add(struct trace_reader *reader, FILE *in, const char *name,
                      struct progress *progress)
{
    uint32_t before = reader->row_count ? reader->rows[reader->row_count - 1].line : 0;
    reader->sources =
        grow(reader->sources, reader->source_count, &reader->source_room, sizeof(struct source));
    reader->sources[reader->source_count++] = (struct source){name, before};

    struct trace_file *file = trace_file_create(in, name, TRACE_MAX_LINES - before, reader->error);
    for (struct trace_record record; trace_file_next(file, &record);) {
        add_row(reader, &record, before + (uint32_t)record.line);
        if (reader->row_count % ROWS_PER_PROGRESS == 0)
            show_progress(in, progress);
    }
    trace_file_destroy(file);
    return !*reader->error->message;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp((*(struct object *const *)a)->name, (*(struct object *const *)b)->name);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return a->line < b->line ? -1 : a->line > b->line;
}

/* Objects are numbered by name, so that the order of the rows makes no difference. */
static void sort(struct trace_reader *reader)
{
    qsort(reader->objects, reader->object_count, sizeof(struct object *), compare_names);
    uint32_t *places = memory_array(reader->object_count, sizeof *places);
    for (uint32_t place = 0; place < reader->object_count; place++)
        places[reader->objects[place]->index] = place;
    bool sorted = true;
    for (size_t i = 0; i < reader->row_count; i++) {
        reader->rows[i].object = places[reader->rows[i].object];
        sorted = sorted && (i == 0 || compare_rows(&reader->rows[i - 1], &reader->rows[i]) < 0);
    }
    free(places);
    if (!sorted)
        qsort(reader->rows, reader->row_count, sizeof(struct row), compare_rows);
}

static bool count_steps(const struct trace_reader *reader, struct trace *trace)
{
    trace->steps = 1;
    for (const struct row *row = reader->rows + 1; row < reader->rows + reader->row_count; row++) {
        if (row->step != row[-1].step)
            trace->steps++;
        else if (row->object == row[-1].object)
            return trace_fail(reader->error,
                              "%s: object '%.80s' already has a row for step %" PRIu64 ", at %s%s",
                              place_of(reader, row->line).text, reader->objects[row->object]->name,
                              row->step, place_of(reader, row[-1].line).text,
                              reader->options.local_ids
                                  ? ""
                                  : "; if each rank numbers its own objects, pass --local-ids");
    }
    return true;
}

static void copy_rows(const struct trace_reader *reader, struct trace *trace)
{
    trace->step_numbers = memory_array(trace->steps, sizeof(uint64_t));
    trace->first_row = memory_array(trace->steps + 1, sizeof(size_t));
    trace->object = memory_array(trace->rows, sizeof(uint32_t));
    trace->seconds = memory_array(trace->rows, sizeof(double));
    for (size_t i = 0, step = 0; i < trace->rows; i++) {
        const struct row *row = &reader->rows[i];
        step += i > 0 && row->step != row[-1].step;
        trace->step_numbers[step] = row->step;
        trace->first_row[step + 1] = i + 1;
        trace->object[i] = row->object;
        trace->seconds[i] = row->seconds;
    }
}

/* Ranks count from 1 if none is 0, unless the number of ranks given leaves room for a rank 0. */
static bool place_by_column(const struct trace_reader *reader, struct trace *trace)
{
    uint32_t base = reader->lowest_rank > 0 && reader->options.ranks <= reader->highest_rank;
    trace->ranks = reader->highest_rank + 1 - base;
    for (size_t i = 0; i < trace->objects; i++) {
        const struct object *object = reader->objects[i];
        if (object->named_rank.step == UINT64_MAX)
            return trace_fail(reader->error, "%s: object '%.80s' has no rank, but others have",
                              place_of(reader, object->line).text, object->name);
        trace->first_rank[i] = object->named_rank.rank - base;
    }
    return true;
}

static bool place_objects(const struct trace_reader *reader, struct trace *trace)
{
    size_t given = reader->options.ranks;
    trace->first_rank = memory_array(trace->objects, sizeof(uint32_t));
    if (reader->lowest_rank <= reader->highest_rank) {
        if (!place_by_column(reader, trace))
            return false;
    } else if (reader->source_count > 1) {
        trace->ranks = reader->source_count;
        for (size_t i = 0; i < trace->objects; i++)
            trace->first_rank[i] = reader->objects[i]->file.rank;
    } else if (given) {
        for (size_t i = 0; i < trace->objects; i++)
            trace->first_rank[i] = (uint32_t)(i * given / trace->objects);
    } else {
        return trace_fail(
            reader->error,
            "%s: the number of ranks is unknown; pass --ranks N, add a column 'rank', "
            "or give one file per rank",
            reader->sources[0].name);
    }
    if (given && given < trace->ranks)
        return trace_fail(reader->error, "--ranks is %zu, but the trace has %zu ranks", given,
                          trace->ranks);
    trace->ranks = given ? given : trace->ranks;
    return true;
}

struct trace *trace_reader_finish(struct trace_reader *reader)
{
    if (reader->row_count == 0) {
        trace_fail(reader->error, "%s: there are no rows of step, object and seconds",
                   reader->sources[0].name);
        return NULL;
    }
    HASH_CLEAR(hh, reader->by_name);
    sort(reader);
    struct trace *trace = memory_array(1, sizeof *trace);
    trace->rows = reader->row_count;
    trace->objects = reader->object_count;
    if (!count_steps(reader, trace) || !place_objects(reader, trace)) {
        trace_destroy(trace);
        return NULL;
    }
    copy_rows(reader, trace);
    return trace;
}

struct trace_reader *trace_reader_create(struct trace_options options, struct trace_error *error)
{
    struct trace_reader *reader = memory_array(1, sizeof *reader);
    *reader = (struct trace_reader){.options = options, .error = error, .lowest_rank = UINT32_MAX};
    *error->message = '\0';
    return reader;
}

void trace_reader_destroy(struct trace_reader *reader)
{
    HASH_CLEAR(hh, reader->by_name);
    for (size_t i = 0; i < reader->object_count; i++)
        free(reader->objects[i]);
    free(reader->objects);
    free(reader->rows);
    free(reader->sources);
    free(reader);
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    free(trace->step_numbers);
    free(trace->first_row);
    free(trace->object);
    free(trace->seconds);
    free(trace->first_rank);
    free(trace);
}
