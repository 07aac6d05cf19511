/* Reads members without a check at each use. */
#include "ctl/member.h"

#include <math.h>

#include "output/table.h"

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(table_value(object, key));
    return text ? text : "";
}

double member_number(const json_t *object, const char *key)
{
    return json_number_value(table_value(object, key));
}

bool member_flag(const json_t *object, const char *key)
{
    return json_is_true(table_value(object, key));
}

json_t *member_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}
