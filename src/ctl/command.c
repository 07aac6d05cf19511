/* Turns the command line into a command and its session. */
#include "ctl/command.h"

#include <assert.h>
#include <float.h>
#include <getopt.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "qlearn/qlearn.h"

const struct command *const commands[] = {
    &run_command,     &status_command,  &profiles_command,
    &show_command,    &jobs_command,    &watch_command,
    &report_command,  &metrics_command, &reset_command,
    &restore_command, &delete_command,  &export_command,
    &import_command,  &backup_command,  &create_command,
    &learn_command,   &choose_command,  NULL,
};

const struct command_option common_options[] = {
    {"socket", VALUE_PATH, NULL, "the daemon's socket, or tcp://HOST:PORT"},
    {"user", VALUE_FLAG, NULL, "your own database, which `run` keeps, in place of a daemon"},
    {"database", VALUE_PATH, NULL, "another database that no daemon is serving"},
    {"timeout", VALUE_SECONDS, NULL, "how long to wait for an answer (default 30)"},
    {"json", VALUE_FLAG, NULL, "print JSON"},
    {"help", VALUE_FLAG, NULL, "print this help"},
    {"version", VALUE_FLAG, NULL, "print the version"},
    {0},
};

/* The readers of values return NULL after saying what is wrong. */

static json_t *read_count(const char *name, const char *text)
{
    uint64_t count;
    return option_count(name, text, 0, QLEARN_MAX_INTEGER, &count) ? json_integer((json_int_t)count)
                                                                   : NULL;
}

static json_t *read_number(const char *name, const char *text, double low, double high)
{
    double number;
    return option_number(name, text, low, high, &number) ? json_real(number) : NULL;
}

static json_t *read_list(const char *name, char *text)
{
    json_t *list = json_array();
    while (text) {
        if (json_array_append_new(list, read_count(name, strsep(&text, ","))) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *read_user(struct session *session, const char *name, const char *text)
{
    if (text[strspn(text, "0123456789")] == '\0')
        return read_count(name, text);
    const struct passwd *user = getpwnam(text);
    if (user)
        return json_integer(user->pw_uid);
    session_fail(session, CTL_USAGE, "%s: there is no user '%s'", name, text);
    return NULL;
}

static json_t *read_path(struct session *session, const char *name, const char *text)
{
    if (*text)
        return json_string_nocheck(text); /* a path need not be UTF-8 */
    session_fail(session, CTL_USAGE, "%s is empty", name);
    return NULL;
}

json_t *command_profile_name(struct session *session, const char *text)
{
    json_t *name = json_string(text);
    if (!name)
        session_fail(session, CTL_USAGE, "the name '%s' is not UTF-8", text);
    return name;
}

static json_t *read_value(struct session *session, const struct command_option *option, char *text)
{
    char name[32];
    snprintf(name, sizeof name, "--%s", option->name);
    switch (option->type) {
    case VALUE_FLAG:
        return json_true();
    case VALUE_PATH:
        return read_path(session, name, text);
    case VALUE_NAME:
        return command_profile_name(session, text);
    case VALUE_COUNT:
        return read_count(name, text);
    case VALUE_NUMBER:
        return read_number(name, text, -DBL_MAX, DBL_MAX);
    case VALUE_SECONDS:
        return read_number(name, text, 0.01, 86400);
    case VALUE_STATE:
        return strcmp(text, "none") == 0 ? json_null() : read_count(name, text);
    case VALUE_LIST:
        return read_list(name, text);
    case VALUE_USER:
        return read_user(session, name, text);
    }
    return NULL;
}

static bool set_option(struct session *session, const struct command_option *option, char *text)
{
    json_t *object = option->param ? session->params : session->options;
    const char *key = option->param ? option->param : option->name;
    const char *dot = strchr(key, '.');
    if (dot) {
        char outer[32];
        snprintf(outer, sizeof outer, "%.*s", (int)(dot - key), key);
        if (!json_object_get(object, outer))
            json_object_set_new(object, outer, json_object());
        object = json_object_get(object, outer);
        key = dot + 1;
    }
    return json_object_set_new(object, key, read_value(session, option, text)) == 0;
}

/* The options that are valid at one place on the command line, in both forms. */
struct option_set {
    const struct command_option *ours[CTL_MAX_OPTIONS];
    struct option getopts[CTL_MAX_OPTIONS + 1];
    int count;
};

/* getopt_long returns this plus the option's place in the set. */
enum { FIRST_OPTION = UCHAR_MAX + 1 };

static void add_options(struct option_set *set, const struct command_option *options)
{
    for (; options && options->name; options++, set->count++) {
        assert(set->count < CTL_MAX_OPTIONS);
        set->ours[set->count] = options;
        set->getopts[set->count] = (struct option){options->name, options->type != VALUE_FLAG, NULL,
                                                   FIRST_OPTION + set->count};
    }
}

/* -h and -o stand for --help and --output. */
static const struct command_option *find_option(const struct option_set *set, int found)
{
    if (found >= FIRST_OPTION)
        return set->ours[found - FIRST_OPTION];
    const char *name = found == 'h' ? "help" : found == 'o' ? "output" : "";
    for (int i = 0; i < set->count; i++)
        if (strcmp(set->ours[i]->name, name) == 0)
            return set->ours[i];
    return NULL;
}

/* Reads the options that follow argv[0], and leaves the rest in session->operands. */
static bool read_options(struct session *session, const struct command *command, int argc,
                         char **argv)
{
    struct option_set set = {0};
    if (!command || !command->wraps_command)
        add_options(&set, common_options);
    add_options(&set, command ? command->options : NULL);
    const char *letters = !command || command->wraps_command ? "+h"
                          : find_option(&set, 'o')           ? "ho:"
                                                             : "h";
    argv[0] = "qremapctl"; /* for getopt's messages */
    optind = 0;
    for (int found; (found = getopt_long(argc, argv, letters, set.getopts, NULL)) != -1;) {
        const struct command_option *option = find_option(&set, found);
        if (!option || !set_option(session, option, optarg))
            return false;
    }
    session->operands = argv + optind;
    return true;
}

static int count_operands(const struct session *session)
{
    int count = 0;
    while (session->operands[count])
        count++;
    return count;
}

/* Takes the command's name, or `help` and a name, from the operands, and reads its options. */
static bool read_command(struct session *session, const struct command **command)
{
    if (*session->operands && strcmp(*session->operands, "help") == 0) {
        json_object_set_new(session->options, "help", json_true());
        session->operands++;
    }
    if (!*session->operands)
        return true;
    for (size_t i = 0; (*command = commands[i]); i++)
        if (strcmp((*command)->name, *session->operands) == 0)
            return read_options(session, *command, count_operands(session), session->operands);
    return session_fail(session, CTL_USAGE, "there is no command '%s'", *session->operands);
}

static bool check_arguments(struct session *session, const struct command *command)
{
    if (!command)
        return session_fail(session, CTL_USAGE, "a command is missing");
    int count = count_operands(session);
    if (count < command->least)
        return session_fail(session, CTL_USAGE, "%s needs %s", command->name, command->operands);
    if (count > command->most)
        return session_fail(session, CTL_USAGE, "unexpected argument '%s'",
                            session->operands[command->most]);
    if (session_text(session, "socket") &&
        (session_text(session, "database") || session_flag(session, "user")))
        return session_fail(session, CTL_USAGE, "--socket excludes --user and --database");
    return !command->names_profile || count == 0 ||
           json_object_set_new(session->params, "profile",
                               command_profile_name(session, *session->operands)) == 0;
}

const struct command *command_parse(struct session *session, int argc, char **argv)
{
    const struct command *command = NULL;
    bool parsed = read_options(session, NULL, argc, argv) && read_command(session, &command);
    if (parsed && session_flag(session, "help")) {
        command_help(command);
    } else if (parsed && session_flag(session, "version")) {
        puts("qremapctl " PACKAGE_VERSION);
    } else if (parsed && check_arguments(session, command)) {
        return command;
    } else {
        session->status = CTL_USAGE;
        fprintf(stderr, "See 'qremapctl %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
    }
    return NULL;
}
