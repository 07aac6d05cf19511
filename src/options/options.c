/* Hands the tables to getopt_long, and each option that it finds to its reader. */
#include "options/options.h"

#include <assert.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

enum {
    MAX_OPTIONS = 48,
    FIRST_LONG = UCHAR_MAX + 1, /* getopt_long returns this plus a long option's place */
    FORM_SIZE = 64,
};

/* A parser's two tables as one. */
struct option_list {
    const struct option_spec *at[MAX_OPTIONS];
    int count;
};

static struct option_list list_options(const struct option_parser *parser)
{
    const struct option_spec *tables[] = {parser->options, parser->shared};
    struct option_list list = {0};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        for (const struct option_spec *option = tables[i]; option && option->name; option++) {
            assert(list.count < MAX_OPTIONS);
            list.at[list.count++] = option;
        }
    }
    return list;
}

static const struct option_spec *find_option(const struct option_list *list, int code)
{
    if (code >= FIRST_LONG)
        return list->at[code - FIRST_LONG];
    for (int i = 0; code && i < list->count; i++)
        if (list->at[i]->letter == code)
            return list->at[i];
    return NULL;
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

/* getopt_long takes the start of a name, unless that fits several. */
static bool is_ambiguous(const struct option_list *list, const char *argument)
{
    const char *start = argument + strlen("--");
    for (int i = 0; i < list->count; i++)
        if (strncmp(list->at[i]->name, start, strcspn(start, "=")) == 0)
            return true;
    return false;
}

/* In place of getopt's own messages, which would send the user's bytes to the terminal raw. */
static bool explain_mistake(struct option_parser *parser, const struct option_list *list,
                            const char *argument)
{
    parser->option = find_option(list, optopt);
    if (parser->option)
        return options_fail(parser, parser->option->value ? "needs a value" : "takes no value");
    if (optopt)
        snprintf(parser->fault, sizeof parser->fault, "unknown option '-%c'", optopt);
    else
        snprintf(parser->fault, sizeof parser->fault, "%s option '%s'",
                 is_ambiguous(list, argument) ? "ambiguous" : "unknown", argument);
    return false;
}

bool options_parse(struct option_parser *parser, int argc, char **argv)
{
    struct option_list list = list_options(parser);
    struct option names[MAX_OPTIONS + 1] = {0};
    char letters[2 * MAX_OPTIONS + 2] = "";
    char *end = letters;
    if (parser->stop_at_operand)
        *end++ = '+';
    for (int i = 0; i < list.count; i++) {
        const struct option_spec *option = list.at[i];
        names[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_LONG + i};
        if (option->letter)
            *end++ = option->letter;
        if (option->letter && option->value)
            *end++ = ':';
    }

    optind = 0; /* starts afresh */
    opterr = 0;
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        parser->option = find_option(&list, code);
        if (!parser->option)
            return explain_mistake(parser, &list, argv[optind - 1]);
        if (!parser->option->read(parser, optarg))
            return false;
    }
    parser->operands = argv + optind;
    parser->operand_count = argc - optind;
    return true;
}

static int format_usage(const struct option_spec *option, char form[FORM_SIZE])
{
    char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    return snprintf(form, FORM_SIZE, "%s--%s %s", option->letter ? short_form : "", option->name,
                    option->value ? option->value : "");
}

void options_print_help(const struct option_parser *parser, FILE *out)
{
    struct option_list list = list_options(parser);
    char form[FORM_SIZE];
    int width = 0;
    for (int i = 0; i < list.count; i++) {
        int length = format_usage(list.at[i], form);
        width = length > width ? length : width;
    }
    for (int i = 0; i < list.count; i++) {
        format_usage(list.at[i], form);
        for (const char *line = list.at[i]->help; *line; *form = '\0') {
            int length = (int)strcspn(line, "\n");
            fprintf(out, "  %-*s  %.*s\n", width, form, length, line);
            line += length + (line[length] == '\n');
        }
    }
}
