/* The commands that list profiles or change one as a whole. */
#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/print.h"

static const struct table_column columns[] = {
    {"profile", "PROFILE", TABLE_TEXT}, {"user", "USER", TABLE_TEXT},
    {"kind", "KIND", TABLE_TEXT},       {"runs", "JOBS", TABLE_COUNT},
    {"jobs", "LIVE", TABLE_COUNT},      {"updates", "UPDATES", TABLE_COUNT},
    {"pairs", "Q-VALUES", TABLE_COUNT}, {"sigma", "SIGMA", TABLE_COUNT},
    {"used", "LAST USED", TABLE_DATE},  {0},
};

static bool names_only;

static void run_profiles(void)
{
    json_t *profiles = link_list("profile.list", arguments.params, "profiles", SIZE_MAX);
    json_auto_t *result = json_pack("{s:o}", "profiles", profiles);
    size_t count = json_array_size(profiles);
    if (names_only && !arguments.json) {
        for (size_t i = 0; i < count; i++) /* the daemon allows no control characters in names */
            puts(member_text(json_array_get(profiles, i), "profile"));
        return;
    }
    for (size_t i = 0; i < count; i++)
        print_name_owner(json_array_get(profiles, i));
    if (print_as_json(result))
        return;
    if (count > 0)
        table_print(stdout, columns, profiles);
    else
        puts("No profiles yet. A program's first job makes one.");
}

static void change_profile(const char *method, const char *done)
{
    json_auto_t *result = link_call(method, arguments.params);
    if (!print_as_json(result)) {
        printf("%s ", done);
        text_print(stdout, member_text(arguments.params, "profile"));
        puts(".");
    }
}

static void run_reset(void)
{
    change_profile("profile.reset", "Reset");
}

static void run_restore(void)
{
    change_profile("profile.restore", "Restored");
}

static void run_delete(void)
{
    change_profile("profile.delete", "Deleted");
}

static void run_create(void)
{
    arguments.creates_database = true;
    change_profile("profile.create", "Created");
}

static const struct option_spec just_owner[] = {OWNER_OPTION, {0}};

const struct command profiles_command = {
    .name = "profiles",
    .summary = "List the profiles",
    .help = "A profile holds what was learned about one application. An admin sees everybody's.\n"
            "SIGMA counts the truncations.\n"
            "\n"
            "Examples:\n"
            "  qremapctl profiles\n"
            "  qremapctl profiles --user --json\n",
    .options =
        (const struct option_spec[]){
            OWNER_OPTION, OPTION_FLAG("names", &names_only, "print only the names"), {0}},
    .run = run_profiles,
};

const struct command reset_command = {
    .name = "reset",
    .operands = "PROFILE",
    .summary = "Forget what a profile has learned",
    .help = "Its parameters and its job history stay. This cannot be undone, so export it first\n"
            "if in doubt.\n"
            "\n"
            "Example:\n"
            "  qremapctl export solver -o solver.json && qremapctl reset solver\n",
    .options = just_owner,
    .run = run_reset,
};

const struct command restore_command = {
    .name = "restore",
    .operands = "PROFILE",
    .summary = "Bring back the Q-values from before the latest truncation",
    .help = "An update that exceeds the bound sets the whole table back to its start. If one wild\n"
            "cost was the cause, this undoes it. Sigma and the visit counts stay.\n"
            "\n"
            "Example:\n"
            "  qremapctl restore regrid\n",
    .options = just_owner,
    .run = run_restore,
};

const struct command delete_command = {
    .name = "delete",
    .operands = "PROFILE",
    .summary = "Remove a profile and its job history",
    .help = "This cannot be undone. Jobs that use the profile carry on.\n"
            "\n"
            "Examples:\n"
            "  qremapctl delete solver\n"
            "  qremapctl delete solver --owner 1001\n",
    .options = just_owner,
    .run = run_delete,
};

const struct command create_command = {
    .name = "create",
    .operands = "PROFILE",
    .summary = "Make a custom profile, for states and costs of your own",
    .help = "Only --actions is needed. The k-th visit of a pair has the step size\n"
            "scale / (k + offset)^power. The bound on Q-values is bound * growth^sigma.\n"
            "Remap profiles need no such command: a program's first job makes one.\n"
            "\n"
            "Examples:\n"
            "  qremapctl create regrid --actions 3\n"
            "  qremapctl create regrid --actions 3 --discount 1 --scale 0.05 --power 0\n",
    .options =
        (const struct option_spec[]){
            {"actions", PARAM_COUNT, "actions", "how many actions there are"},
            {"discount", PARAM_NUMBER, "discount", "the weight of the next state (default 0.9)"},
            {"scale", PARAM_NUMBER, "step_size.scale", "of the step size"},
            {"offset", PARAM_NUMBER, "step_size.offset", "of the step size"},
            {"power", PARAM_NUMBER, "step_size.power", "of the step size; 0 keeps it constant"},
            {"bound", PARAM_NUMBER, "bound.initial", "the first bound"},
            {"growth", PARAM_NUMBER, "bound.growth", "its factor at each truncation"},
            {"reset-value", PARAM_NUMBER, "reset_value", "where Q-values start"},
            OWNER_OPTION,
            {0},
        },
    .run = run_create,
};
