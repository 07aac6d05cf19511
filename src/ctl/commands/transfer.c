/* The commands `export` and `import`. What a page holds is the daemon's business. */
#include <errno.h>
#include <string.h>

#include "ctl/command.h"
#include "ctl/export_file.h"
#include "ctl/link.h"
#include "ctl/view/print.h"

static bool replace;
static const char *new_name;

/* One owner's, even for an admin: names are unique only among those. */
static void add_all_names(json_t *names)
{
    if (!json_object_get(arguments.params, "owner")) {
        json_auto_t *status = link_call("status", NULL);
        json_object_set(arguments.params, "owner", json_object_get(status, "uid"));
    }
    json_auto_t *profiles = link_list("profile.list", arguments.params, "profiles", SIZE_MAX);
    if (json_array_size(profiles) == 0) /* an empty file would pass for a safe copy */
        fatal_with(CTL_NOT_FOUND,
                   "uid %.0f has no profiles to export; an admin can name another user with "
                   "--owner, or copy everybody's with 'qremapctl backup'",
                   member_number(arguments.params, "owner"));
    for (size_t i = 0; i < json_array_size(profiles); i++)
        json_object_set(names, member_text(json_array_get(profiles, i), "profile"), json_null());
}

static void export_profile(const char *name, bool first_profile)
{
    json_object_set_new(arguments.params, "profile", json_string(name));
    json_t *page = NULL;
    for (bool first = true; link_next_page(&page, "profile.export", arguments.params);
         first = false) {
        json_auto_t *named = json_pack("{s:s}", "profile", name);
        json_object_update(named, page);
        if (!first)
            json_object_del(named, "header");
        puts(first && first_profile ? "[" : ",");
        print_json_item(named, "");
    }
}

static void run_export(void)
{
    json_auto_t *names = json_object(); /* each only once, or the file could not be imported */
    for (char **operand = arguments.operands; *operand; operand++)
        json_object_set(names, arguments_profile_name(*operand), json_null());
    if (!*arguments.operands)
        add_all_names(names);
    void *first = json_object_iter(names);
    for (void *name = first; name; name = json_object_iter_next(names, name))
        export_profile(json_object_iter_key(name), name == first);
    puts("\n]");
}

/* The daemon drops what was staged when the connection ends without a commit. */
static void stage_file(FILE *in, const char *path)
{
    struct export_file file = {.in = in};
    size_t profiles = 0;
    for (json_t *page = export_file_next(&file); page; json_decref(link_receive())) {
        profiles += json_object_get(page, "header") != NULL;
        if (profiles > 1 && new_name)
            fatal("%s:%lu: --as needs a file with only one profile; nothing was imported", path,
                  file.line);
        json_object_del(page, "owner"); /* only the command line says whose they become */
        json_object_update(page, arguments.params);
        link_blame(path, file.line);
        link_send("import.add", page);
        json_decref(page);
        page = export_file_next(&file); /* while the daemon reads the one before */
    }
    if (*file.fault)
        fatal("%s:%lu: %s; nothing was imported", path, file.line, file.fault);
    link_blame(path, 0);
}

static void run_import(void)
{
    if (new_name)
        json_object_set_new(arguments.params, "profile",
                            json_string(arguments_profile_name(new_name)));
    const char *path = *arguments.operands;
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!in)
        fatal("cannot read %s: %s", path, strerror(errno));
    arguments.creates_database = true;
    stage_file(in, path);
    fclose(in);

    json_auto_t *params = json_pack("{s:b}", "replace", replace);
    json_auto_t *result = link_call("import.commit", params);
    double count = member_number(result, "profiles");
    if (!print_as_json(result))
        printf("Imported %.0f profile%s.\n", count, text_plural(count));
}

const struct command export_command = {
    .name = "export",
    .operands = "[PROFILE...]",
    .summary = "Write profiles as JSON, for import",
    .help = "An export holds exactly what was learned, without the job history. With no name it\n"
            "holds all of your profiles.\n"
            "\n"
            "Examples:\n"
            "  qremapctl export solver -o solver.json\n"
            "  qremapctl export --user | qremapctl import --socket tcp://head-node -\n",
    .options = (const struct option_spec[]){OUTPUT_OPTION, OWNER_OPTION, {0}},
    .run = run_export,
};

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "Install exported profiles, all or none",
    .help = "The file - is standard input.\n"
            "\n"
            "Examples:\n"
            "  qremapctl import solver.json --replace\n"
            "  qremapctl export solver | qremapctl import --as solver-3d -\n",
    .options =
        (const struct option_spec[]){
            OPTION_FLAG("replace", &replace, "overwrite profiles of the same name"),
            OPTION_TEXT("as", "NAME", &new_name, "give the file's one profile this name"),
            OWNER_OPTION,
            {0},
        },
    .run = run_import,
};
