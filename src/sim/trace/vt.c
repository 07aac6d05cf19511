/* A tree takes many times the size of its text, so jansson is given one phase at a time. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "output/fatal.h"
#include "sim/trace/formats.h"

enum { NAME_SIZE = 256, MAX_DIMENSIONS = 8 };

struct vt_phase {
    int64_t id;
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

static bool take(struct input *input, char wanted)
{
    bool found = input_peek(input) == wanted;
    input_skip(input, found);
    return found;
}

static void expect(struct input *input, char wanted)
{
    if (!take(input, wanted))
        input_fail(input, "not valid JSON: expected '%c'%s", wanted,
                   input_peek(input) == EOF ? ", but the file is cut short" : "");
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

/* Negative for anything but a number from 0 to `most`. */
static double number_in(const json_t *json, double most)
{
    return json_is_number(json) && json_number_value(json) <= most ? json_number_value(json) : -1;
}

/* The same for a whole number. */
static int64_t count_in(const json_t *json, double most)
{
    double number = number_in(json, most);
    return number >= 0 && number == floor(number) ? (int64_t)number : -1;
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
    const json_t *migratable = json_object_get(entity, "migratable");
    int64_t node = count_in(json_object_get(task, "node"), TRACE_MAX_RANKS - 1);
    record->seconds = number_in(json_object_get(task, "time"), TRACE_MAX_SECONDS);
    id = id ? id : json_object_get(entity, "seq_id");
    if (!json_is_integer(id))
        return "\"entity\" needs an integer \"id\" or \"seq_id\"";
    if (migratable && !json_is_boolean(migratable))
        return "\"migratable\" must be true or false";
    if (record->seconds < 0)
        return "\"time\" must be a number of seconds, and not negative";
    if (node < 0)
        return "\"node\" must be the number of a rank";
    record->rank = (uint64_t)node;
    record->unmovable = json_is_false(migratable);
    name_object(entity, id, record, name);
    return NULL;
}

static void add_phase(struct vt_file *file, struct vt_phase phase)
{
    file->phases =
        memory_reserve(file->phases, file->phase_count + 1, &file->phase_room, sizeof phase);
    file->phases[file->phase_count++] = phase;
}

static void read_phase(struct vt_file *file)
{
    input_peek(file->input);
    size_t line = file->input->line, first_row = file->builder->row_count;
    json_auto_t *json = read_value(file->input);
    const json_t *tasks = json_object_get(json, "tasks");
    int64_t id = count_in(json_object_get(json, "id"), TRACE_MAX_STEP);
    if (id < 0)
        input_fail_at(file->input, line, "a phase needs a whole number as its \"id\"");
    if (tasks && !json_is_array(tasks) && !json_is_null(tasks))
        input_fail_at(file->input, line, "phase %" PRId64 ": \"tasks\" must be an array", id);
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        char name[NAME_SIZE];
        struct trace_record record = {
            .step = (uint64_t)id, .object = name, .has_rank = true, .line = line};
        const char *fault = read_task(json_array_get(tasks, i), &record, name);
        if (fault)
            input_fail_at(file->input, line, "phase %" PRId64 ", task %zu: %s", id, i + 1, fault);
        trace_builder_add(file->builder, &record);
    }
    add_phase(file, (struct vt_phase){id, first_row, file->builder->row_count});
}

static void read_member(struct vt_file *file)
{
    if (input_peek(file->input) != '"')
        expect(file->input, '"');
    json_auto_t *key = read_value(file->input);
    expect(file->input, ':');
    if (strcmp(json_string_value(key), "phases") == 0 && take(file->input, '[')) {
        file->has_phases = true;
        read_items(file, read_phase, ']');
    } else {
        json_object_set_new(file->members, json_string_value(key), read_value(file->input));
    }
}

/* Phases that the file leaves out, because they are the same as the one before */

static int compare_phases(const void *left, const void *right)
{
    const struct vt_phase *a = left, *b = right;
    return a->id < b->id ? -1 : a->id > b->id;
}

/* For bsearch: finds the last phase before an id. */
static int compare_with_gap(const void *key, const void *item)
{
    const struct vt_phase *phase = item;
    int64_t id = *(const int64_t *)key;
    return id <= phase[0].id ? -1 : id > phase[1].id;
}

static void repeat_phases(struct vt_file *file, const json_t *from, const json_t *to)
{
    int64_t first = count_in(from, TRACE_MAX_STEP), last = count_in(to, TRACE_MAX_STEP);
    const struct vt_phase *phase =
        bsearch(&first, file->phases, file->phase_count - 1, sizeof *phase, compare_with_gap);
    if (!phase || last < first)
        input_fail_at(file->input, 0,
                      "\"identical_to_previous\" must list phases that follow one with data");
    /* As in vt, a phase that is in the file after all counts as it is there. */
    for (; phase->id < last; phase++)
        trace_builder_repeat(file->builder, phase->first_row, phase->end_row,
                             (uint64_t)MAX(first, phase->id + 1),
                             (uint64_t)MIN(last, phase[1].id - 1));
}

static void add_identical_phases(struct vt_file *file, const json_t *identical)
{
    const json_t *list = json_object_get(identical, "list"), *item;
    const json_t *ranges = json_object_get(identical, "range");
    size_t i;
    add_phase(file, (struct vt_phase){.id = INT64_MAX}); /* so that every real one has a next */
    qsort(file->phases, file->phase_count, sizeof *file->phases, compare_phases);
    json_array_foreach (list, i, item)
        repeat_phases(file, item, item);
    json_array_foreach (ranges, i, item)
        repeat_phases(file, json_array_get(item, 0), json_array_get(item, 1));
}

void vt_read(struct input *input, struct trace_builder *builder)
{
    json_auto_t *members = json_object();
    struct vt_file file = {.input = input, .builder = builder, .members = members};
    builder->format = TRACE_VT;
    expect(input, '{');
    read_items(&file, read_member, '}');
    if (input_peek(input) != EOF)
        input_fail(input, "more follows the end of the JSON; give each rank's file by itself");

    const json_t *metadata = json_object_get(members, "metadata");
    const json_t *type = json_object_get(metadata, "type");
    const char *name = json_string_value(type ? type : json_object_get(members, "type"));
    if (name && strcmp(name, "LBDatafile") != 0)
        input_fail_at(input, 0, "its type is '%.80s', and only vt's LBDatafile holds loads", name);
    if (!file.has_phases)
        input_fail_at(input, 0, "this JSON has no array \"phases\", as vt's LBDatafile has");
    add_identical_phases(
        &file, json_object_get(json_object_get(metadata, "phases"), "identical_to_previous"));
    free(file.phases);
}
