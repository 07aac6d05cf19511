/* A tree takes many times the size of its text, so jansson is given one phase at a time. */
#include "sim/trace/vt.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "sim/memory.h"

enum { NAME_SIZE = 256, MAX_DIMENSIONS = 8 };

struct vt_phase {
    uint64_t id;
    size_t first_row, end_row; /* in the builder */
};

struct vt_file {
    struct input *input;
    struct trace_builder *builder;
    json_t *members; /* of the file's object, but for the phases */
    bool has_phases;
    struct vt_phase *phases;
    size_t phase_count, phase_room;
};

/* Streaming */

static json_t *read_value(struct input *input)
{
    return input_read_json(input, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK);
}

/* The first byte that is not a blank, or EOF. */
static int next_byte(struct input *input)
{
    const char *bytes;
    while (input_peek(input, &bytes)) {
        if (!isspace((unsigned char)*bytes))
            return (unsigned char)*bytes;
        input_skip(input, 1);
    }
    return EOF;
}

static bool take(struct input *input, char wanted)
{
    bool found = next_byte(input) == wanted;
    input_skip(input, found);
    return found;
}

static void expect(struct input *input, char wanted)
{
    if (!take(input, wanted))
        input_fail(input, input_line(input), "not valid JSON: expected '%c'%s", wanted,
                   next_byte(input) == EOF ? ", but the file is cut short" : "");
}

/* Reads the rest of an array or an object, whose opening has been taken. */
static void read_items(struct vt_file *file, void (*read_item)(struct vt_file *file), char closing)
{
    if (take(file->input, closing))
        return;
    do
        read_item(file);
    while (take(file->input, ','));
    expect(file->input, closing);
}

/* Phases and tasks */

static bool is_between(const json_t *json, double low, double high)
{
    return json_is_number(json) && json_number_value(json) >= low &&
           json_number_value(json) <= high;
}

static bool is_count(const json_t *json, double most)
{
    return is_between(json, 0, most) &&
           json_number_value(json) == (double)(uint64_t)json_number_value(json);
}

static uint64_t count_in(const json_t *json)
{
    return (uint64_t)json_number_value(json);
}

/*
 * Names sort by collection and index, which is the order that a curve would cut. Each rank has its
 * own unmovable objects, whose ids need not differ from another rank's.
 */
static void name_object(const json_t *entity, const json_t *id, const struct trace_record *record,
                        char name[NAME_SIZE])
{
    const json_t *collection = json_object_get(entity, "collection_id");
    const json_t *index = json_object_get(entity, "index");
    char *end = name;
    if (collection)
        end += sprintf(end, "%" JSON_INTEGER_FORMAT, json_integer_value(collection));
    for (size_t i = 0; i < json_array_size(index) && i < MAX_DIMENSIONS; i++)
        end += sprintf(end, "[%" JSON_INTEGER_FORMAT "]",
                       json_integer_value(json_array_get(index, i)));
    end += sprintf(end, "#%" JSON_INTEGER_FORMAT, json_integer_value(id));
    if (record->unmovable)
        sprintf(end, " on rank %" PRIu64, record->rank);
}

/* Returns what is wrong with the task, or NULL. */
static const char *read_task(const json_t *task, struct trace_record *record, char name[NAME_SIZE])
{
    const json_t *entity = json_object_get(task, "entity"), *id = json_object_get(entity, "id");
    const json_t *time = json_object_get(task, "time"), *node = json_object_get(task, "node");
    const json_t *migratable = json_object_get(entity, "migratable");
    id = id ? id : json_object_get(entity, "seq_id");
    if (!json_is_integer(id))
        return "\"entity\" needs an integer \"id\" or \"seq_id\"";
    if (migratable && !json_is_boolean(migratable))
        return "\"migratable\" must be true or false";
    if (!is_between(time, 0, TRACE_MAX_SECONDS))
        return "\"time\" must be a number of seconds, and not negative";
    if (!is_count(node, TRACE_MAX_RANKS - 1))
        return "\"node\" must be the number of a rank";
    record->seconds = json_number_value(time);
    record->rank = count_in(node);
    record->unmovable = json_is_false(migratable);
    name_object(entity, id, record, name);
    return NULL;
}

static void read_phase(struct vt_file *file)
{
    next_byte(file->input);
    size_t line = input_line(file->input);
    json_t *json = read_value(file->input);
    const json_t *id = json_object_get(json, "id"), *tasks = json_object_get(json, "tasks");
    if (!is_count(id, TRACE_MAX_STEP))
        input_fail(file->input, line, "a phase needs a whole number as its \"id\"");
    struct vt_phase phase = {.id = count_in(id),
                             .first_row = trace_builder_row_count(file->builder)};
    if (tasks && !json_is_array(tasks) && !json_is_null(tasks))
        input_fail(file->input, line, "phase %" PRIu64 ": \"tasks\" must be an array", phase.id);
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        char name[NAME_SIZE];
        struct trace_record record = {
            .step = phase.id, .object = name, .has_rank = true, .line = line};
        const char *fault = read_task(json_array_get(tasks, i), &record, name);
        if (fault)
            input_fail(file->input, line, "phase %" PRIu64 ", task %zu: %s", phase.id, i + 1,
                       fault);
        trace_builder_add(file->builder, &record);
    }
    phase.end_row = trace_builder_row_count(file->builder);
    file->phases =
        memory_reserve(file->phases, file->phase_count + 1, &file->phase_room, sizeof phase);
    file->phases[file->phase_count++] = phase;
    json_decref(json);
}

static void read_member(struct vt_file *file)
{
    if (next_byte(file->input) != '"')
        expect(file->input, '"');
    json_t *key = read_value(file->input);
    expect(file->input, ':');
    if (strcmp(json_string_value(key), "phases") == 0 && take(file->input, '[')) {
        file->has_phases = true;
        read_items(file, read_phase, ']');
    } else {
        json_object_set_new(file->members, json_string_value(key), read_value(file->input));
    }
    json_decref(key);
}

/* Phases that the file leaves out, because they are the same as the one before */

static int compare_phases(const void *left, const void *right)
{
    const struct vt_phase *a = left, *b = right;
    return a->id < b->id ? -1 : a->id > b->id;
}

static size_t phases_before(const struct vt_file *file, uint64_t id)
{
    size_t low = 0, high = file->phase_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->phases[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void repeat_phases(struct vt_file *file, const json_t *from, const json_t *to)
{
    size_t before = is_count(from, TRACE_MAX_STEP) ? phases_before(file, count_in(from)) : 0;
    if (before == 0 || !is_count(to, TRACE_MAX_STEP) || count_in(to) < count_in(from))
        input_fail(file->input, 0,
                   "\"identical_to_previous\" must list phases that follow one with data");
    /* As in vt, a phase that is in the file after all counts as it is there. */
    uint64_t first = count_in(from), last = count_in(to);
    for (const struct vt_phase *phase = &file->phases[before - 1]; first <= last; phase++) {
        bool split = phase + 1 < file->phases + file->phase_count && phase[1].id <= last;
        trace_builder_repeat(file->builder, phase->first_row, phase->end_row, first,
                             split ? phase[1].id - 1 : last);
        first = (split ? phase[1].id : last) + 1;
    }
}

static void add_identical_phases(struct vt_file *file, const json_t *identical)
{
    const json_t *list = json_object_get(identical, "list"), *item;
    const json_t *ranges = json_object_get(identical, "range");
    size_t i;
    if (file->phases)
        qsort(file->phases, file->phase_count, sizeof *file->phases, compare_phases);
    json_array_foreach (list, i, item)
        repeat_phases(file, item, item);
    json_array_foreach (ranges, i, item)
        repeat_phases(file, json_array_get(item, 0), json_array_get(item, 1));
}

static void finish(struct vt_file *file)
{
    const json_t *metadata = json_object_get(file->members, "metadata");
    const json_t *type = json_object_get(metadata, "type");
    const char *name = json_string_value(type ? type : json_object_get(file->members, "type"));
    if (next_byte(file->input) != EOF)
        input_fail(file->input, input_line(file->input),
                   "more follows the end of the JSON; give each rank's file by itself");
    if (name && strcmp(name, "LBDatafile") != 0)
        input_fail(file->input, 0, "its type is '%.80s', and only vt's LBDatafile holds loads",
                   name);
    if (!file->has_phases)
        input_fail(file->input, 0, "this JSON has no array \"phases\", as vt's LBDatafile has");
    add_identical_phases(
        file, json_object_get(json_object_get(metadata, "phases"), "identical_to_previous"));
}

void vt_read(struct input *input, struct trace_builder *builder)
{
    struct vt_file file = {.input = input, .builder = builder, .members = json_object()};
    trace_builder_set_format(builder, TRACE_VT);
    expect(input, '{');
    read_items(&file, read_member, '}');
    finish(&file);
    json_decref(file.members);
    free(file.phases);
}
