#include "varied.h"

#include <stddef.h>

#define DEFINE(name, value) double name = value;
ADVISOR_NUMBERS(DEFINE)

void switch_off(const struct part *part)
{
#define RESTORE(name, value) name = value;
    ADVISOR_NUMBERS(RESTORE)
    for (size_t i = 0; part && i < sizeof part->off / sizeof *part->off && part->off[i].number; i++)
        *part->off[i].number = part->off[i].value;
}
