#include "sim/trace/header.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "output/fatal.h"
#include "sim/trace/trace.h"

enum { MAX_SYNONYMS = 24, KEY_SIZE = 48 };
static const char DIGITS[] = "0123456789";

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
static const char *const OTHER_COLUMNS[MAX_SYNONYMS] = {
    "total",  "totaltime",  "sum",     "mean",      "avg",       "average", "max",
    "min",    "dt",         "simtime", "imbalance", "timestamp", "note",    "comment",
    "remark", "grandtotal", "all",     "epoch",     "batch",     "index",   NULL};
static const char *const GROUPS[] = {"layer", "layerid", "layeridx", "level", "run", "seed", NULL};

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

bool header_is_extra(const char *name)
{
    struct name_key key = key_of(name);
    double unit;
    return place_with_unit(OTHER_COLUMNS, &key, &unit) < UNKNOWN_UNIT;
}

static bool names_an_object(const char *field)
{
    struct name_key key = key_of(field);
    double unit;
    return *field && preference(COLUMN_STEP, &key, &unit) == COLUMN_ABSENT &&
           preference(COLUMN_SECONDS, &key, &unit) >= UNKNOWN_UNIT && !header_is_extra(field) &&
           place_in(GROUPS, key.text) == COLUMN_ABSENT;
}

/* "step_7" and dates do. "7" and "t7" could name objects, unless the rows are known to be those. */
static bool names_a_step(const struct fields *fields, size_t index, bool rows_are_objects)
{
    struct name_key key = key_of(fields_text(fields, index));
    bool date = strspn(key.text, DIGITS) >= strlen("dmyyyy") && !fields_is_number(fields, index);
    key.text[strcspn(key.text, DIGITS)] = '\0';
    return date || place_in(NAMES[COLUMN_STEP], key.text) != COLUMN_ABSENT ||
           (rows_are_objects && (!*key.text || strcmp(key.text, "t") == 0));
}

/* Any other column could be a step as well, so every name must be understood. */
static void find_step_columns(const struct fields *fields, struct header *header)
{
    size_t *places = header->places, first = 0, steps = 0;
    bool named = places[COLUMN_OBJECT] != COLUMN_ABSENT;
    const char *corner = fields_text(fields, 0);
    if (!named && (strpbrk(corner, "0123456789([") || places[COLUMN_RANK] == 0))
        return;
    for (size_t i = 0; i < fields->count; i++) {
        const char *name = fields_text(fields, i);
        bool numbered = strpbrk(name, DIGITS);
        if (!numbered && (i == 0 || i == places[COLUMN_OBJECT] || i == places[COLUMN_RANK] ||
                          header_is_extra(name)))
            continue;
        if (!numbered || !names_a_step(fields, i, named))
            return;
        first = steps++ ? first : i;
    }
    if (steps < 2)
        return;
    header->wide = header->transposed = true;
    places[COLUMN_STEP] = first;
    places[COLUMN_OBJECT] = named ? places[COLUMN_OBJECT] : 0;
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
    for (enum column column = COLUMN_STEP; column < COLUMN_RANK && !header.missing; column++)
        header.missing = best[column] == COLUMN_ABSENT ? NAMES[column][0] : NULL;
    /* One unknown column between a step and a time is rather the name of an object. */
    header.wide = best[COLUMN_STEP] != COLUMN_ABSENT && best[COLUMN_OBJECT] == COLUMN_ABSENT &&
                  best[COLUMN_RANK] == COLUMN_ABSENT &&
                  objects > (best[COLUMN_SECONDS] != COLUMN_ABSENT);
    if (best[COLUMN_STEP] == COLUMN_ABSENT && best[COLUMN_SECONDS] == COLUMN_ABSENT)
        find_step_columns(fields, &header);
    return header;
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
static void find_units(const struct fields *fields, struct wide_column *columns)
{
    struct name_key first = {0};
    size_t objects = 0, known = 0, alike = 0;
    for (size_t i = 0; i < fields->count; i++) {
        if (columns[i].per_second == 0)
            continue;
        struct name_key suffix = suffix_of(fields_text(fields, i));
        first = objects++ ? first : suffix;
        columns[i].per_second = unit_named(suffix.text, suffix.bracketed);
        known += !isnan(columns[i].per_second);
        alike += suffix.bracketed && strcmp(suffix.text, first.text) == 0;
    }
    bool unknown = objects > 1 && alike == objects && *first.text && !isdigit(*first.text);
    for (size_t i = 0; known < objects && !unknown && i < fields->count; i++) {
        double *unit = &columns[i].per_second;
        if (isnan(*unit) || (*unit > 0 && !suffix_of(fields_text(fields, i)).bracketed))
            *unit = 1;
    }
}

/* Steps go by the one number in each name, and dates or fractions by their order. */
static void number_steps(const struct fields *fields, struct wide_column *columns)
{
    bool numbered = true;
    for (size_t i = 0; i < fields->count; i++) {
        char *digits = strpbrk(fields_text(fields, i), DIGITS);
        columns[i].per_second = digits != NULL;
        columns[i].step = digits ? strtoull(digits, &digits, 10) : 0;
        numbered &=
            !digits || (!strpbrk(digits, DIGITS) && (double)columns[i].step <= TRACE_MAX_STEP);
    }
    for (size_t i = 0, step = 0; !numbered && i < fields->count; i++)
        columns[i].step = columns[i].per_second ? step++ : 0;
}

static void find_objects(const struct fields *fields, struct wide_column *columns)
{
    size_t numbered = 0, others = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const char *name = fields_text(fields, i);
        columns[i].per_second = names_an_object(name);
        columns[i].is_group = place_in(GROUPS, key_of(name).text) != COLUMN_ABSENT;
        columns[i].may_be_label = columns[i].per_second && !strpbrk(name, "0123456789([");
        numbered += strpbrk(name, DIGITS) != NULL;
        others += columns[i].may_be_label;
    }
    for (size_t i = 0; (numbered < 2 || numbered < others) && i < fields->count; i++)
        columns[i].may_be_label = false;
}

struct wide_column *header_wide_columns(const struct fields *fields, const struct header *header)
{
    struct wide_column *columns = memory_array(fields->count, sizeof *columns);
    (header->transposed ? number_steps : find_objects)(fields, columns);
    find_units(fields, columns);
    return columns;
}
