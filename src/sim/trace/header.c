#include "sim/trace/header.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "sim/memory.h"

enum { MAX_SYNONYMS = 14, KEY_SIZE = 48 };

/* As keys. Where a header has two names for a column, the first of the list wins. */
static const char *const NAMES[COLUMNS][MAX_SYNONYMS] = {
    [COLUMN_STEP] = {"step", "timestep", "phase", "iteration", "iter", "cycle"},
    [COLUMN_OBJECT] = {"object", "objectid", "obj", "task", "taskid", "block", "patch", "id"},
    [COLUMN_SECONDS] = {"seconds", "secs", "sec", "load", "loads", "duration", "durations", "time",
                        "times", "walltime", "runtime", "cputime", "elapsed"},
    [COLUMN_RANK] = {"rank", "firstrank", "initialrank", "homerank", "mpirank", "process", "proc",
                     "pe"},
};

/* Columns that a wide table may have beside its objects. */
static const char *const OTHER_COLUMNS[] = {
    "total", "totaltime", "sum",       "mean",      "avg",  "average", "max",    "min",
    "dt",    "simtime",   "imbalance", "timestamp", "note", "comment", "remark", NULL};

static const struct {
    double per_second;
    const char *names[MAX_SYNONYMS];
} UNITS[] = {
    {1, {"s", "sec", "secs", "second", "seconds"}},
    {1e3, {"ms", "msec", "msecs", "millis", "millisec", "millisecond", "milliseconds"}},
    {1e6, {"us", "usec", "usecs", "micros", "microsec", "microsecond", "microseconds"}},
    {1e9, {"ns", "nsec", "nsecs", "nanos", "nanosec", "nanosecond", "nanoseconds"}},
    {1.0 / 60, {"mins", "minute", "minutes"}},
    {1.0 / 3600, {"h", "hr", "hrs", "hour", "hours"}},
};

static const struct {
    const char *bytes;
    char plain;
} SPELLINGS[] = {
    {"\xc2\xb5", 'u'},     /* the micro sign */
    {"\xce\xbc", 'u'},     /* mu */
    {"\xce\x9c", 'u'},     /* either of them in upper case */
    {"\xb5", 'u'},         /* the micro sign in Latin-1 */
    {"\xc2\xa0", ' '},     /* the no-break space */
    {"\xa0", ' '},         /* in Latin-1 */
    {"\xef\xbc\x88", '('}, /* full width */
    {"\xef\xbc\x89", ')'},
};

/* A name in lower case, without blanks and punctuation. */
struct name_key {
    char text[KEY_SIZE];
    bool bracketed; /* the name has an opening bracket */
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Takes the first character of *text, and returns it as ASCII in lower case, or else '?'. */
static char take_character(const char **text)
{
    unsigned char byte = (unsigned char)**text;
    for (size_t i = 0; byte >= 0x80 && i < sizeof SPELLINGS / sizeof *SPELLINGS; i++) {
        if (starts_with(*text, SPELLINGS[i].bytes)) {
            *text += strlen(SPELLINGS[i].bytes);
            return SPELLINGS[i].plain;
        }
    }
    ++*text;
    return (char)(byte >= 0x80 ? '?' : tolower(byte));
}

static struct name_key key_of(const char *text)
{
    struct name_key key = {0};
    for (size_t length = 0; *text && length + 1 < KEY_SIZE;) {
        char character = take_character(&text);
        key.bracketed |= character == '(' || character == '[';
        if (isalnum((unsigned char)character) || character == '?' || character == '%')
            key.text[length++] = character;
    }
    return key;
}

static size_t place_in(const char *const *names, const char *key)
{
    for (size_t i = 0; names[i]; i++)
        if (*names[i] == *key && strcmp(names[i], key) == 0)
            return i;
    return COLUMN_ABSENT;
}

/* NaN if it is no unit. Outside brackets, "min" would be a minimum. */
static double unit_named(const char *key, bool bracketed)
{
    key += starts_with(key, "in") ? strlen("in") : 0;
    key = bracketed && strcmp(key, "min") == 0 ? "mins" : key;
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++)
        if (place_in(UNITS[i].names, key) != COLUMN_ABSENT)
            return UNITS[i].per_second;
    return NAN;
}

enum { UNIT_ALONE = MAX_SYNONYMS, UNKNOWN_UNIT };

/* The place in `names` of a name that may have a unit after it, or one of the two above. */
static size_t place_with_unit(const char *const *names, const struct name_key *key,
                              double *per_second)
{
    size_t place = COLUMN_ABSENT;
    for (size_t i = 0; names[i]; i++) {
        if (*names[i] != *key->text || !starts_with(key->text, names[i]))
            continue;
        const char *unit = key->text + strlen(names[i]);
        *per_second = *unit ? unit_named(unit, key->bracketed) : 1;
        if (!isnan(*per_second))
            return i;
        place = key->bracketed ? UNKNOWN_UNIT : place;
    }
    return place;
}

/* The lower, the better the key names the column. COLUMN_ABSENT if it does not. */
static size_t preference(enum column column, const struct name_key *key, double *per_second)
{
    if (column != COLUMN_SECONDS)
        return place_in(NAMES[column], key->text);
    size_t place = place_with_unit(NAMES[column], key, per_second);
    if (place != COLUMN_ABSENT || strlen(key->text) < 2) /* objects may be named a to z */
        return place;
    *per_second = unit_named(key->text, false);
    return isnan(*per_second) ? COLUMN_ABSENT : UNIT_ALONE;
}

static bool names_an_object(const char *field)
{
    struct name_key key = key_of(field);
    double unit;
    return *field && preference(COLUMN_STEP, &key, &unit) == COLUMN_ABSENT &&
           preference(COLUMN_SECONDS, &key, &unit) >= UNKNOWN_UNIT &&
           place_with_unit(OTHER_COLUMNS, &key, &unit) >= UNKNOWN_UNIT;
}

/* As in "time (ms)", "time / ms" and "time in ms". */
static bool continues_name(const char *before, const char *field)
{
    struct name_key name = key_of(before), key = key_of(field);
    if (*field == '(' || *field == '[')
        return true;
    size_t length = strlen(name.text);
    if (length > 2 && strcmp(name.text + length - 2, "in") == 0)
        name.text[length - 2] = '\0';
    return place_in(NAMES[COLUMN_SECONDS], name.text) != COLUMN_ABSENT &&
           (strcmp(field, "/") == 0 || strcmp(key.text, "in") == 0 ||
            !isnan(unit_named(key.text, false)));
}

struct header header_read(struct fields *fields)
{
    if (fields->separator == ' ')
        fields_join(fields, continues_name);
    struct header header = {.per_second = 1};
    size_t best[COLUMNS], objects = 0;
    for (enum column column = COLUMN_STEP; column < COLUMNS; column++)
        header.places[column] = best[column] = COLUMN_ABSENT;
    for (size_t index = 0; index < fields->count; index++) {
        struct name_key key = key_of(fields_text(fields, index));
        objects += names_an_object(fields_text(fields, index));
        for (enum column column = COLUMN_STEP; column < COLUMNS; column++) {
            double unit = header.per_second;
            size_t order = preference(column, &key, &unit);
            if (order >= best[column])
                continue;
            header.found += best[column] == COLUMN_ABSENT;
            best[column] = order;
            header.places[column] = index;
            header.per_second = unit;
        }
    }
    /* One unknown column between a step and a time is rather the name of an object. */
    header.wide = best[COLUMN_STEP] != COLUMN_ABSENT && best[COLUMN_OBJECT] == COLUMN_ABSENT &&
                  best[COLUMN_RANK] == COLUMN_ABSENT &&
                  objects > (best[COLUMN_SECONDS] != COLUMN_ABSENT);
    return header;
}

const char *header_column_name(enum column column)
{
    return NAMES[column][0];
}

/* What is in brackets at the end of a name, or else its last word. */
static struct name_key suffix_of(const char *name)
{
    const char *bracket = "", *word = "";
    char last = 0;
    while (*name) {
        const char *at = name;
        last = take_character(&name);
        bracket = last == '(' || last == '[' ? at : bracket;
        word = strchr(" _/", last) ? at : word;
    }
    return key_of(last == ')' || last == ']' ? bracket : word);
}

/* A suffix may be part of the name, as in wall_s or cell[x], so the other columns have a say. */
double *header_object_units(const struct fields *fields)
{
    double *units = memory_array(fields->count, sizeof *units);
    struct name_key first = {0};
    size_t objects = 0, known = 0, alike = 0;
    for (size_t i = 0; i < fields->count; i++) {
        if (!names_an_object(fields_text(fields, i)))
            continue;
        struct name_key suffix = suffix_of(fields_text(fields, i));
        first = objects++ ? first : suffix;
        units[i] = unit_named(suffix.text, suffix.bracketed);
        known += !isnan(units[i]);
        alike += suffix.bracketed && strcmp(suffix.text, first.text) == 0;
    }
    bool unknown = objects > 1 && alike == objects && *first.text && !isdigit(*first.text);
    for (size_t i = 0; known < objects && !unknown && i < fields->count; i++)
        if (isnan(units[i]) || (units[i] > 0 && !suffix_of(fields_text(fields, i)).bracketed))
            units[i] = 1;
    return units;
}
