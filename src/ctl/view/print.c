/* The session's side of src/output. */
#include "ctl/view/print.h"

#include <pwd.h>

static void check(struct session *session, bool printed)
{
    if (!printed)
        session_fail(session, CTL_FAILED, "out of memory");
}

bool print_as_json(struct session *session, const json_t *value)
{
    if (!session_flag(session, "json"))
        return false;
    check(session, table_print_json(session->out, value));
    return true;
}

void print_table(struct session *session, const struct table_column *columns, const json_t *rows,
                 const char *if_empty)
{
    if (json_array_size(rows) == 0)
        fprintf(session->out, "%s\n", if_empty);
    else
        check(session, table_print(session->out, columns, rows));
}

void print_record(struct session *session, const struct table_column *columns, const json_t *record)
{
    check(session, table_print_record(session->out, columns, record));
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
