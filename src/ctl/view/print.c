/* The invocation's side of src/output. */
#include "ctl/view/print.h"

#include <pwd.h>

bool print_as_json(struct invocation *invocation, const json_t *value)
{
    if (!invocation_flag(invocation, "json"))
        return false;
    table_print_json(invocation->out, value);
    return true;
}

void print_json_item(struct invocation *invocation, const json_t *value)
{
    /* A stream that fails is reported once, when the command ends. */
    if (json_dumpf(value, invocation->out, JSON_COMPACT | JSON_ENSURE_ASCII) != 0 &&
        !ferror(invocation->out))
        invocation_fail(invocation, CTL_FAILED, "out of memory");
}

void print_table(struct invocation *invocation, const struct table_column *columns,
                 const json_t *rows, const char *if_empty)
{
    if (json_array_size(rows) == 0)
        fprintf(invocation->out, "%s\n", if_empty);
    else
        table_print(invocation->out, columns, rows);
}

void print_record(struct invocation *invocation, const struct table_column *columns,
                  const json_t *record)
{
    table_print_record(invocation->out, columns, record);
}

/* A look-up may go to a directory server, and a long list has few owners: ask once for each. */
void print_name_owner(json_t *row)
{
    static json_t *names;
    if (!names)
        names = json_object();
    uid_t owner = (uid_t)member_number(row, "owner");
    char number[16];
    snprintf(number, sizeof number, "%u", owner);
    if (!json_object_get(names, number)) {
        const struct passwd *user = getpwuid(owner);
        json_t *name = user ? json_string(user->pw_name) : NULL;
        json_object_set_new(names, number, name ? name : json_string(number));
    }
    json_object_set(row, "user", json_object_get(names, number));
}
