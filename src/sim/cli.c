#include "sim/cli.h"

#include <string.h>

#include "sim/memory.h"

void cli_fail(int status, const char *format, ...)
{
    char *message;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        memory_exhausted();
    va_end(arguments);
    fflush(stdout);
    text_error("%s", message);
    _Exit(status); /* what is still allocated is no leak */
}

void cli_finish(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(EXIT_FAILURE, "cannot write to standard output");
    exit(EXIT_SUCCESS);
}

void cli_parse(struct option_parser *parser, int argc, char **argv)
{
    const char *command = argv[0];
    if (!options_parse(parser, argc, argv))
        cli_fail(EXIT_USAGE, "%s; see qremap-sim %s --help", parser->fault, command);
}

void cli_print(const struct table_column *columns, json_t *value)
{
    bool printed = columns ? table_print(stdout, columns, value) : table_print_json(stdout, value);
    if (!printed && !ferror(stdout))
        memory_exhausted();
    json_decref(value);
}

/* Without the suffix, `--plot rank*.csv` would overwrite a trace. */
bool cli_read_plot(struct option_parser *parser, const char *text)
{
    const char *suffix = strrchr(text, '.');
    if (!suffix || strcasecmp(suffix, ".svg") != 0)
        return options_fail(parser, "needs a file name that ends in .svg, not '%s'", text);
    return options_set_text(parser, text);
}
