#include "sim/cli.h"

#include <errno.h>
#include <string.h>

void cli_finish(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write to standard output");
    exit(EXIT_SUCCESS);
}

void cli_parse(struct option_parser *parser, int argc, char **argv)
{
    if (!options_parse(parser, argc, argv))
        fatal_usage("%s; see qremap-sim %s --help", parser->fault, argv[0]);
}

void cli_print(const struct table_column *columns, json_t *value)
{
    if (columns)
        table_print(stdout, columns, value);
    else
        table_print_json(stdout, value);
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

void cli_plot(const char *path, const struct chart *chart)
{
    fflush(stdout); /* a failure here must not lose the results */
    FILE *out = fopen(path, "we");
    if (out)
        chart_write(out, chart);
    if (!out || ferror(out) || fclose(out) != 0)
        fatal("cannot write %s: %s", path, strerror(errno));
}
