/* The commands that list profiles or change one as a whole. */
#include <stdint.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/print.h"
#include "output/text.h"

static const struct table_column columns[] = {
    {"profile", "PROFILE", TABLE_TEXT}, {"user", "USER", TABLE_TEXT},
    {"kind", "KIND", TABLE_TEXT},       {"runs", "RUNS", TABLE_COUNT},
    {"jobs", "LIVE", TABLE_COUNT},      {"updates", "UPDATES", TABLE_COUNT},
    {"pairs", "Q-VALUES", TABLE_COUNT}, {"sigma", "SIGMA", TABLE_COUNT},
    {"used", "LAST USED", TABLE_DATE},  {0},
};

static void run_profiles(struct invocation *invocation)
{
    json_t *profiles =
        link_list(invocation, "profile.list", invocation->params, "profiles", SIZE_MAX);
    if (!profiles)
        return;
    bool names_only = invocation_flag(invocation, "names") && !invocation_flag(invocation, "json");
    for (size_t i = 0; i < json_array_size(profiles); i++) {
        json_t *profile = json_array_get(profiles, i);
        if (names_only) /* the daemon allows no control characters in names */
            fprintf(invocation->out, "%s\n", member_text(profile, "profile"));
        else
            print_name_owner(profile);
    }
    json_auto_t *result = json_pack("{s:o}", "profiles", profiles);
    if (!names_only && !print_as_json(invocation, result))
        print_table(invocation, columns, profiles,
                    "No profiles yet. A program's first run makes one.");
}

static void change_profile(struct invocation *invocation, const char *method, const char *done)
{
    json_auto_t *result = link_call(invocation, method, invocation->params);
    if (result && !print_as_json(invocation, result)) {
        fprintf(invocation->out, "%s ", done);
        text_print(invocation->out, member_text(invocation->params, "profile"));
        fputs(".\n", invocation->out);
    }
}

static void run_reset(struct invocation *invocation)
{
    change_profile(invocation, "profile.reset", "Reset");
}

static void run_restore(struct invocation *invocation)
{
    change_profile(invocation, "profile.restore", "Restored");
}

static void run_delete(struct invocation *invocation)
{
    change_profile(invocation, "profile.delete", "Deleted");
}

static void run_create(struct invocation *invocation)
{
    invocation->creates_database = true;
    change_profile(invocation, "profile.create", "Created");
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
    .options = (const struct option_spec[]){OWNER_OPTION,
                                            {"names", VALUE_FLAG, NULL, "print only the names"},
                                            {0}},
    .run = run_profiles,
};

const struct command reset_command = {
    .name = "reset",
    ONE_PROFILE,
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
    ONE_PROFILE,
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
    ONE_PROFILE,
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
    ONE_PROFILE,
    .summary = "Make a custom profile, for states and costs of your own",
    .help = "Only --actions is needed. The k-th visit of a pair has the step size\n"
            "scale / (k + offset)^power. The bound on Q-values is bound * growth^sigma.\n"
            "Remap profiles need no such command: a program's first run makes one.\n"
            "\n"
            "Examples:\n"
            "  qremapctl create regrid --actions 3\n"
            "  qremapctl create regrid --actions 3 --discount 1 --scale 0.05 --power 0\n",
    .options =
        (const struct option_spec[]){
            {"actions", VALUE_COUNT, "actions", "how many actions there are"},
            {"discount", VALUE_NUMBER, "discount", "the weight of the next state (default 0.9)"},
            {"scale", VALUE_NUMBER, "step_size.scale", "of the step size"},
            {"offset", VALUE_NUMBER, "step_size.offset", "of the step size"},
            {"power", VALUE_NUMBER, "step_size.power", "of the step size; 0 keeps it constant"},
            {"bound", VALUE_NUMBER, "bound.initial", "the first bound"},
            {"growth", VALUE_NUMBER, "bound.growth", "its factor at each truncation"},
            {"reset-value", VALUE_NUMBER, "reset_value", "where Q-values start"},
            OWNER_OPTION,
            {0},
        },
    .run = run_create,
};
