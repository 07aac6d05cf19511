/* Hands the tables to argp, and each option that it finds to its reader. */
#include "options/options.h"

#include <argp.h>
#include <assert.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_OPTIONS = 48, FORM_SIZE = 64 };

/* A parser's two tables as one, in argp's form and in ours. */
struct table {
    struct option_parser *parser;
    struct argp_option options[MAX_OPTIONS + 1];
    const struct option_spec *specs[MAX_OPTIONS];
    int count;
};

static struct table make_table(const struct option_parser *parser)
{
    struct table table = {0};
    const struct option_spec *lists[] = {parser->options, parser->shared};
    for (size_t list = 0; list < 2; list++) {
        for (const struct option_spec *spec = lists[list]; spec && spec->name; spec++) {
            int i = table.count++, key = spec->letter ? spec->letter : UCHAR_MAX + 1 + i;
            assert(i < MAX_OPTIONS);
            table.options[i] = (struct argp_option){.name = spec->name, key, spec->value};
            table.specs[i] = spec;
        }
    }
    return table;
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct table *table = state->input;
    state->err_stream = NULL; /* each program has its own pointer to --help */
    for (int i = 0; i < table->count; i++) {
        if (table->options[i].key == key) {
            table->parser->option = table->specs[i];
            return table->specs[i]->read(table->parser, text) ? 0 : EINVAL;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

bool options_parse(struct option_parser *parser, int argc, char **argv)
{
    struct table table = make_table(parser);
    table.parser = parser;
    unsigned flags = ARGP_NO_HELP | ARGP_NO_EXIT | (parser->stop_at_operand ? ARGP_IN_ORDER : 0);

    /* argp would send the user's bytes to the terminal raw. glibc lets stderr be assigned. */
    char mistake[sizeof parser->fault] = "", *program = argv[0];
    FILE *terminal = stderr, *caught = fmemopen(mistake, sizeof mistake - 1, "w");
    if (!caught)
        abort();
    int first = argc;
    stderr = caught, argv[0] = "";
    error_t error = argp_parse(&(struct argp){.options = table.options, .parser = on_option}, argc,
                               argv, flags, &first, &table);
    stderr = terminal, argv[0] = program;
    fclose(caught);
    if (*mistake) /* it wrote ": mistake\n" */
        snprintf(parser->fault, sizeof parser->fault, "%.*s", (int)strlen(mistake) - 3,
                 mistake + 2);
    parser->operands = argv + first;
    parser->operand_count = argc - first;
    return !error;
}

static int format_usage(const struct option_spec *option, char form[FORM_SIZE])
{
    char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    return snprintf(form, FORM_SIZE, "%s--%s %s", option->letter ? short_form : "", option->name,
                    option->value ? option->value : "");
}

/* Not argp_help, which loses its indentation in a long list (glibc 2.36). */
void options_print_help(const struct option_parser *parser, FILE *out)
{
    struct table table = make_table(parser);
    char form[FORM_SIZE];
    int width = 0;
    for (int i = 0; i < table.count; i++)
        width = MAX(width, format_usage(table.specs[i], form));
    for (int i = 0; i < table.count; i++) {
        format_usage(table.specs[i], form);
        for (const char *line = table.specs[i]->help; *line; *form = '\0') {
            int length = (int)strcspn(line, "\n");
            fprintf(out, "  %-*s  %.*s\n", width, form, length, line);
            line += length + (line[length] == '\n');
        }
    }
}

bool options_fail(struct option_parser *parser, const char *format, ...)
{
    int used = snprintf(parser->fault, sizeof parser->fault, "--%s ", parser->option->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->fault + used, sizeof parser->fault - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}
