#include "forecast/kinds.h"

#include <string.h>

static const char BLANKS[] = " \t";

const char *forecast_add_kind(struct forecast_kinds *kinds, const char *name, size_t length)
{
    if (kinds->count == FORECAST_KINDS)
        return "must have at most 8 names";
    if (length == 0 || length >= FORECAST_NAME_SIZE)
        return "must have names of 1 to 63 bytes";
    char *added = memcpy(kinds->names[kinds->count], name, length);
    added[length] = '\0';
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || name[i] == 0x7f ||
            (name[i] == '\xc2' && (unsigned char)added[i + 1] < 0xa0))
            return "must not contain control characters";
    for (unsigned kind = 0; kind < kinds->count; kind++)
        if (strcmp(kinds->names[kind], added) == 0)
            return "must not repeat a name";
    kinds->count++;
    return NULL;
}

const char *forecast_parse_kinds(struct forecast_kinds *kinds, const char *names,
                                 const double *most)
{
    *kinds = (struct forecast_kinds){0};
    for (const char *name = names && *names ? names : NULL; name;) {
        name += strspn(name, BLANKS);
        const char *comma = strchr(name, ',');
        size_t length = strcspn(name, ",");
        while (length > 0 && strchr(BLANKS, name[length - 1]))
            length--;
        const char *fault = forecast_add_kind(kinds, name, length);
        if (fault) {
            *kinds = (struct forecast_kinds){0};
            return fault;
        }
        name = comma ? comma + 1 : NULL;
    }
    for (unsigned kind = 0; most && kind < kinds->count; kind++)
        kinds->most[kind] = isfinite(most[kind]) && most[kind] > 0 ? most[kind] : 0;
    return NULL;
}
