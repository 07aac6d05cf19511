/* Prints values and texts to stdout, whose failure is reported when the command ends. */
#include "ctl/view/print.h"

#include <pwd.h>

#include "ctl/arguments.h"
#include "ctl/member.h"

bool print_as_json(const json_t *value)
{
    if (arguments.json)
        table_print_json(stdout, value);
    return arguments.json;
}

void print_json_item(const json_t *value, const char *after)
{
    json_dumpf(value, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    fputs(after, stdout);
}

void print_paragraphs(const json_t *texts, const char *first_prefix, const char *later_prefix)
{
    for (size_t i = 0; i < json_array_size(texts); i++) {
        fputs(i == 0 ? first_prefix : later_prefix, stdout);
        text_print_paragraph(stdout, json_string_value(json_array_get(texts, i)));
    }
}

/* A look-up may go to a directory server, and a long list has few owners: ask once for each. */
void print_name_owner(json_t *row)
{
    static json_t *names;
    if (!names)
        names = json_object();
    uid_t owner = (uid_t)member_number(row, "owner");
    struct text number = text_format("%u", owner);
    if (!json_object_get(names, number.text)) {
        const struct passwd *user = getpwuid(owner);
        json_t *name = user ? json_string(user->pw_name) : NULL;
        json_object_set_new(names, number.text, name ? name : json_string(number.text));
    }
    json_object_set(row, "user", json_object_get(names, number.text));
}
