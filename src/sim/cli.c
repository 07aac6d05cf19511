#include "sim/cli.h"

#include <string.h>

#include "output/text.h"

bool cli_parse(struct option_parser *parser, int argc, char **argv)
{
    const char *command = argv[0];
    if (options_parse(parser, argc, argv))
        return true;
    text_error("%s; see qremap-sim %s --help", parser->fault, command);
    return false;
}

/* Without the suffix, `--plot rank*.csv` would overwrite a trace. */
bool cli_read_plot(struct option_parser *parser, const char *text)
{
    const char *suffix = strrchr(text, '.');
    if (!suffix || strcasecmp(suffix, ".svg") != 0)
        return options_fail(parser, "needs a file name that ends in .svg, not '%s'", text);
    return options_set_text(parser, text);
}
