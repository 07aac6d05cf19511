/*
 * A batch is a mark, a length and a checksum, then that many bytes. Numbers are little-endian.
 * Each code_ function both writes and reads its part, so that the two cannot disagree.
 */
#include "store/runs/batch.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>
#include <utlist.h>

#include "store/internal.h"

#define MARK_2 UINT64_C(0x326e7572706d7271) /* "qrmprun2" */
#define MARK UINT64_C(0x336e7572706d7271)   /* "qrmprun3" */

enum { FRAME_BYTES = 3 * sizeof(uint64_t), MEMORY_TEXT_SIZE = 128 * ADVISOR_MEMORY + 8192 };

/* Which of the fields a log holds. */
enum {
    PROFILE_END = 19,
    PAIR_START = 1,
    PAIR_END = 16,
    JOB_START = 3,
    JOB_END_2 = 21,
    JOB_END = 24
};

struct codec {
    FILE *out; /* NULL when reading */
    const char *end;
    size_t left; /* to be read before `end` */
    bool format_2;
    bool failed;
};

/* `width` is the size of each number, a power of two. */
static void code_bytes(struct codec *codec, void *bytes, size_t count, size_t width)
{
    codec->failed |= !codec->out && count > codec->left;
    for (size_t i = 0; i < count && !codec->failed; i++) {
        char *byte = (char *)bytes + (BYTE_ORDER == LITTLE_ENDIAN ? i : i ^ (width - 1));
        if (codec->out) /* only this tells when a stream in memory cannot grow */
            codec->failed = putc_unlocked(*byte, codec->out) == EOF;
        else
            *byte = *(codec->end - codec->left--);
    }
}

static uint64_t code_integer(struct codec *codec, uint64_t value)
{
    code_bytes(codec, &value, sizeof value, sizeof value);
    return value;
}

/* When reading, `text` is all zeros. */
static void code_text(struct codec *codec, char *text, size_t size)
{
    size_t length = code_integer(codec, strlen(text));
    if (!(codec->failed |= length >= size))
        code_bytes(codec, text, length, 1);
}

/* Codes an array's length, and returns the array: when reading, a new one. */
static void *code_array(struct codec *codec, void *items, size_t *count, size_t item_size)
{
    *count = code_integer(codec, *count);
    if (codec->out || *count == 0)
        return items;
    items = *count <= codec->left ? calloc(*count, item_size) : NULL;
    if (!items) {
        codec->failed = true;
        *count = 0;
    }
    return items;
}

static void code_fields(struct codec *codec, void *whole, const struct field *fields, int start,
                        int end)
{
    for (const struct field *field = fields + start; field < fields + end; field++) {
        if (field->type == FIELD_TEXT)
            code_text(codec, (char *)whole + field->offset, field->size);
        else if (codec->out)
            code_integer(codec, (uint64_t)field_get(field, whole));
        else
            field_set(field, whole, (int64_t)code_integer(codec, 0));
    }
}

/* True if the profile was of an earlier encoding. Its memory goes by name, as in the database. */
static bool code_profile(struct codec *codec, struct store_profile *profile)
{
    code_fields(codec, profile, profile_fields, 0, PROFILE_END);
    char *text = codec->out ? store_dump_memory(profile) : calloc(1, MEMORY_TEXT_SIZE);
    if (!(codec->failed |= !text))
        code_text(codec, text, MEMORY_TEXT_SIZE);
    json_auto_t *memory = codec->out ? json_null() : json_loads(text, 0, NULL);
    free(text);
    codec->failed |= !memory;
    return !codec->out && store_upgrade_profile(profile, memory);
}

static void code_job(struct codec *codec, struct store_job *job)
{
    code_fields(codec, job, job_fields, JOB_START, codec->format_2 ? JOB_END_2 : JOB_END);
    job->point_count = code_integer(codec, job->point_count);
    codec->failed |= job->point_count > STORE_SERIES_POINTS;
    code_bytes(codec, job->points, job->point_count * sizeof *job->points, sizeof(float));
}

static void code_change(struct codec *codec, struct batch_change *change)
{
    change->kind = (enum store_change)code_integer(codec, change->kind);
    code_text(codec, change->generation, sizeof change->generation);
    code_profile(codec, &change->before);
    bool upgraded = code_profile(codec, &change->profile);

    struct qlearn_trace *trace = &change->trace;
    trace->words = code_array(codec, trace->words, &trace->count, sizeof *trace->words);
    code_bytes(codec, trace->words, trace->count * sizeof *trace->words, sizeof *trace->words);
    if (upgraded)
        trace->count = 0;

    size_t count = 0; /* only the logs of format 2 have pairs */
    change->pairs = code_array(codec, change->pairs, &count, sizeof *change->pairs);
    for (size_t i = 0; i < count; i++) {
        change->pairs[i].position = i;
        code_fields(codec, &change->pairs[i], pair_fields, PAIR_START, PAIR_END);
    }
    codec->failed |= change->kind != STORE_LEARNED && count < change->profile.pairs;

    struct store_job *job;
    DL_COUNT(change->jobs, job, count);
    for (count = code_integer(codec, count); !codec->out && !codec->failed && count > 0; count--) {
        if ((job = calloc(1, sizeof *job)))
            DL_APPEND(change->jobs, job);
        codec->failed = !job;
    }
    DL_FOREACH (change->jobs, job)
        code_job(codec, job);
}

/* Returns the number of changes. */
static size_t code_heading(struct codec *codec, struct batch_change *change, size_t count)
{
    code_text(codec, change->writer.text, sizeof change->writer);
    change->number = code_integer(codec, change->number);
    code_integer(codec, 0); /* unused */
    return code_integer(codec, count);
}

static uint64_t checksum(const char *bytes, size_t count)
{
    unsigned hash;
    HASH_JEN(bytes, count, hash);
    return hash;
}

char *batch_encode(struct batch_change *changes, size_t *size)
{
    char *bytes = NULL;
    struct codec codec = {.out = open_memstream(&bytes, size)};
    if (!codec.out)
        return NULL;
    struct batch_change *change;
    size_t count;
    DL_COUNT(changes, change, count);
    code_bytes(&codec, (char[FRAME_BYTES]){0}, FRAME_BYTES, 1);
    code_heading(&codec, changes, count);
    DL_FOREACH (changes, change)
        code_change(&codec, change);
    if (fclose(codec.out) != 0 || codec.failed || !bytes) {
        free(bytes);
        return NULL;
    }
    size_t length = *size - FRAME_BYTES;
    uint64_t frame[] = {htole64(MARK), htole64(length),
                        htole64(checksum(bytes + FRAME_BYTES, length))};
    return memcpy(bytes, frame, sizeof frame);
}

enum batch_status batch_decode(const char **bytes, const char *end, struct batch_change **changes)
{
    struct codec codec = {.end = end, .left = (size_t)(end - *bytes)};
    uint64_t mark = code_integer(&codec, MARK);
    uint64_t length = code_integer(&codec, 0);
    uint64_t sum = code_integer(&codec, 0);
    if (mark != MARK && mark != MARK_2)
        return BATCH_DAMAGED;
    if (codec.failed || length > codec.left)
        return BATCH_UNFINISHED;
    if (checksum(*bytes + FRAME_BYTES, length) != sum)
        return BATCH_DAMAGED;
    *bytes += FRAME_BYTES + length;
    codec = (struct codec){.end = *bytes, .left = length, .format_2 = mark == MARK_2};
    struct batch_change heading = {0}, *change;
    errno = EBADMSG; /* unless memory runs out */
    for (size_t count = code_heading(&codec, &heading, 0); count > 0 && !codec.failed; count--) {
        if (!(change = batch_add(changes, &heading)))
            return BATCH_FAILED;
        code_change(&codec, change);
    }
    return codec.failed ? BATCH_FAILED : BATCH_WHOLE;
}

struct batch_change *batch_add(struct batch_change **changes, const struct batch_change *change)
{
    struct batch_change *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = *change;
        DL_APPEND(*changes, copy);
    }
    return copy;
}

void batch_free(struct batch_change *changes)
{
    struct batch_change *change, *next;
    DL_FOREACH_SAFE (changes, change, next) {
        while (change->jobs)
            store_drop_job(&change->jobs);
        free(change->pairs);
        free(change->trace.words);
        free(change);
    }
}
