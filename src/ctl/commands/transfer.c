/* The commands `export` and `import`. What a page holds is the daemon's business. */
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/export_file.h"
#include "ctl/link.h"
#include "ctl/view/print.h"
#include "output/text.h"

struct exporter {
    struct invocation *invocation;
    const char *separator;
    bool needs_header; /* only a profile's first page carries it */
};

static bool write_page(json_t *page, void *context)
{
    struct exporter *exporter = context;
    json_t *named =
        json_pack("{s:O}", "profile", json_object_get(exporter->invocation->params, "profile"));
    if (!exporter->needs_header)
        json_object_del(page, "header");
    exporter->needs_header = false;
    fputs(exporter->separator, exporter->invocation->out);
    exporter->separator = ",\n";
    print_json_item(exporter->invocation, json_object_update(named, page) == 0 ? named : NULL);
    json_decref(named);
    return exporter->invocation->status == CTL_OK;
}

/* One owner's, even for an admin: names are unique only among those. */
static json_t *all_names(struct invocation *invocation)
{
    if (!json_object_get(invocation->params, "owner")) {
        json_t *status = link_call(invocation, "status", NULL);
        json_object_set(invocation->params, "owner", json_object_get(status, "uid"));
        json_decref(status);
    }
    json_t *names = link_list(invocation, "profile.list", invocation->params, "profiles", SIZE_MAX);
    if (names && json_array_size(names) == 0) /* an empty file would pass for a safe copy */
        invocation_fail(invocation, CTL_NOT_FOUND,
                        "uid %.0f has no profiles to export; an admin can name another user with "
                        "--owner, or copy everybody's with 'qremapctl backup'",
                        member_number(invocation->params, "owner"));
    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_set(names, i, json_object_get(json_array_get(names, i), "profile"));
    return names;
}

/* Each only once, or the file could not be imported. */
static json_t *given_names(struct invocation *invocation)
{
    json_t *names = json_array(), *seen = json_object();
    for (char **operand = invocation->operands; *operand; operand++) {
        if (!json_object_get(seen, *operand))
            json_array_append_new(names, invocation_profile_name(invocation, *operand));
        json_object_set_new_nocheck(seen, *operand, json_true());
    }
    json_decref(seen);
    return names;
}

static void run_export(struct invocation *invocation)
{
    struct exporter exporter = {.invocation = invocation, .separator = "\n"};
    json_t *names = *invocation->operands ? given_names(invocation) : all_names(invocation);
    fputc('[', invocation->out);
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_object_set(invocation->params, "profile", json_array_get(names, i));
        exporter.needs_header = true;
        link_pages(invocation, "profile.export", invocation->params, write_page, &exporter);
    }
    fputs("\n]\n", invocation->out);
    json_decref(names);
}

static bool send_page(struct invocation *invocation, json_t *page, size_t *profiles)
{
    *profiles += json_object_get(page, "header") != NULL;
    if (*profiles > 1 && json_object_get(invocation->params, "profile"))
        return invocation_fail(invocation, CTL_FAILED, "--as needs a file with only one profile");
    json_object_del(page, "owner"); /* the command line alone says whose profiles these become */
    json_object_update(page, invocation->params);
    return link_send(invocation, "import.add", page);
}

/* The daemon drops what was staged when the connection ends without a commit. */
static bool stage_file(struct invocation *invocation, FILE *in, const char *path)
{
    struct export_file file = {.in = in};
    size_t profiles = 0;
    for (json_t *page = export_file_next(&file); page;) {
        unsigned long line = file.line;
        bool sent = send_page(invocation, page, &profiles);
        json_decref(page);
        page = sent ? export_file_next(&file) : NULL; /* while the daemon reads the one before */
        json_decref(link_receive(invocation));
        if (invocation->status != CTL_OK) {
            json_decref(page);
            return invocation_fail(invocation, CTL_FAILED,
                                   "%s:%lu: stopped here; nothing was imported", path, line);
        }
    }
    return !*file.fault ||
           invocation_fail(invocation, CTL_FAILED, "%s:%lu: %s; nothing was imported", path,
                           file.line, file.fault);
}

static void commit(struct invocation *invocation)
{
    json_t *params = json_pack("{s:b}", "replace", invocation_flag(invocation, "replace"));
    json_t *result = link_call(invocation, "import.commit", params);
    double count = member_number(result, "profiles");
    if (result && !print_as_json(invocation, result))
        fprintf(invocation->out, "Imported %.0f profile%s.\n", count, text_plural(count));
    json_decref(result);
    json_decref(params);
}

static void run_import(struct invocation *invocation)
{
    const char *path = *invocation->operands;
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!in) {
        invocation_fail(invocation, CTL_FAILED, "cannot read %s: %s", path, strerror(errno));
        return;
    }
    invocation->creates_database = true;
    if (stage_file(invocation, in, path))
        commit(invocation);
    if (invocation->status == CTL_USAGE) /* the daemon's bad parameter is a fault of the file */
        invocation->status = CTL_FAILED;
    if (in != stdin)
        fclose(in);
}

const struct command export_command = {
    .name = "export",
    .operands = "[PROFILE...]",
    .most = INT_MAX,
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
    .least = 1,
    .most = 1,
    .summary = "Install exported profiles, all or none",
    .help = "The file - is standard input.\n"
            "\n"
            "Examples:\n"
            "  qremapctl import solver.json --replace\n"
            "  qremapctl export solver | qremapctl import --as solver-3d -\n",
    .options =
        (const struct option_spec[]){
            {"replace", VALUE_FLAG, NULL, "overwrite profiles of the same name"},
            {"as", VALUE_NAME, "profile", "give the file's one profile this name"},
            OWNER_OPTION,
            {0},
        },
    .run = run_import,
};
