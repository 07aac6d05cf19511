/* The parser of command lines. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "options/options.h"

static struct {
    bool help, quiet;
    const char *plot;
    double share;
    uint64_t steps;
    unsigned style;
} given;

static const char *const styles[] = {"plain", "bold", NULL};

static const struct option_spec own[] = {
    OPTION_TEXT("plot", "FILE", &given.plot, "draw it", .letter = 'p'),
    OPTION_NUMBER("share", "X", &given.share, 0, 1, "how much,\nof one"),
    OPTION_COUNT("steps", "N", &given.steps, 1, 1ULL << 53, "how long"),
    OPTION_WORD("style", "STYLE", &given.style, styles, "how"),
    {0},
};

static const struct option_spec shared[] = {
    OPTION_FLAG("quiet", &given.quiet, "say less", .letter = 'q'),
    OPTION_HELP(&given.help),
    {0},
};

static bool parse(struct option_parser *parser, const char *line)
{
    static char copy[256], *argv[16];
    snprintf(copy, sizeof copy, "program %s", line);
    int argc = 0;
    for (char *rest = copy; (argv[argc] = strsep(&rest, " "));)
        argc++;
    memset(&given, 0, sizeof given);
    parser->options = own;
    parser->shared = shared;
    return options_parse(parser, argc, argv);
}

static void options_mix_with_operands(void **state)
{
    (void)state;
    struct option_parser parser = {0};
    assert_true(parse(&parser, "a -qp out.svg --share=0.25 - --ste 1e6 --style bold -- --help"));
    assert_true(given.quiet && !given.help);
    assert_string_equal(given.plot, "out.svg");
    assert_true(given.share == 0.25);
    assert_int_equal(given.steps, 1000000);
    assert_int_equal(given.style, 1);
    assert_int_equal(parser.operand_count, 3);
    assert_string_equal(parser.operands[0], "a");
    assert_string_equal(parser.operands[1], "-");
    assert_string_equal(parser.operands[2], "--help");
    assert_null(parser.operands[3]);
}

static void a_wrapped_command_keeps_its_options(void **state)
{
    (void)state;
    struct option_parser parser = {.stop_at_operand = true};
    assert_true(parse(&parser, "-q mpirun -h --odd"));
    assert_true(given.quiet && !given.help);
    assert_int_equal(parser.operand_count, 3);
    assert_true(parse(&parser, "-q -- mpirun -- -h"));
    assert_string_equal(parser.operands[0], "mpirun");
    assert_int_equal(parser.operand_count, 3);
    assert_true(parse(&parser, "mpirun -- -h"));
    assert_string_equal(parser.operands[1], "--");
    assert_true(parse(&parser, "-q --"));
    assert_int_equal(parser.operand_count, 0);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a --odd", "unrecognized option '--odd'"},
        {"--a\n\033b", "unrecognized option '--a\n\033b'"},
        {"-qx", "invalid option -- 'x'"},
        {"-?", "invalid option -- '?'"},
        {"--usage", "unrecognized option '--usage'"},
        {"--st=1", "option '--st=1' is ambiguous; possibilities: '--steps' '--style'"},
        {"--steps", "option '--steps' requires an argument"},
        {"a -p", "option requires an argument -- 'p'"},
        {"--quiet=no", "option '--quiet' doesn't allow an argument"},
        {"--plot=", "--plot is empty"},
        {"--share nan", "--share needs a number from 0 to 1, not 'nan'"},
        {"--share 0,5", "--share needs a number from 0 to 1, not '0,5'"},
        {"--steps 1.5", "--steps needs a whole number from 1 to 9007199254740992, not '1.5'"},
        {"--steps 9007199254740993",
         "--steps needs a whole number from 1 to 9007199254740992, not '9007199254740993'"},
        {"--style Bold", "--style needs one of plain, bold, not 'Bold'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct option_parser parser = {0};
        assert_false(parse(&parser, cases[i][0]));
        assert_string_equal(parser.fault, cases[i][1]);
    }
}

static void help_lines_up(void **state)
{
    (void)state;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    options_print_help(&(struct option_parser){.options = own, .shared = shared}, out);
    fclose(out);
    assert_string_equal(text, "  -p, --plot FILE  draw it\n"
                              "  --share X        how much,\n"
                              "                   of one\n"
                              "  --steps N        how long\n"
                              "  --style STYLE    how\n"
                              "  -q, --quiet      say less\n"
                              "  -h, --help       print this help\n");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_mix_with_operands),
        cmocka_unit_test(a_wrapped_command_keeps_its_options),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(help_lines_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
