/* Command lines: one table of options gives both the parsing and the --help. */
#ifndef QREMAP_OPTIONS_OPTIONS_H
#define QREMAP_OPTIONS_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct option_parser;

/* Takes the value of parser->option, or NULL for a flag. If it is bad, returns options_fail(). */
typedef bool option_reader(struct option_parser *parser, const char *text);

/* A table of these ends with {0}. */
struct option_spec {
    const char *name;  /* without the dashes */
    const char *value; /* what --help calls it, such as "PATH"; NULL for a flag */
    option_reader *read;
    const char *key;  /* for a reader that stores values by name */
    const char *help; /* a '\n' continues it on the next line */
    char letter;      /* the short form, or 0 */
    void *target;     /* for a reader that stores into a variable */
    double low, high;
    const char *const *words;
};

struct option_parser {
    const struct option_spec *options; /* or NULL */
    const struct option_spec *shared;  /* those that other commands have too, or NULL */
    bool stop_at_operand;              /* leave all from the first operand on as it is */

    const struct option_spec *option; /* the one that is being read */
    char **operands;                  /* ends with NULL */
    int operand_count;
    char fault[1024]; /* quotes the user, so escape it for the terminal */
};

/* Reads what follows argv[0]. Prints nothing: false means that parser->fault says what is wrong. */
bool options_parse(struct option_parser *parser, int argc, char **argv);

/* A line for each option. */
void options_print_help(const struct option_parser *parser, FILE *out);

/* Sets the fault to the option's name and the rest of a sentence about it. Returns false. */
bool options_fail(struct option_parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The parts of readers. */
bool options_number(struct option_parser *parser, const char *text, double low, double high,
                    double *number);
/* Takes 1e6 too. The limits are at most 2^53. */
bool options_count(struct option_parser *parser, const char *text, uint64_t low, uint64_t high,
                   uint64_t *count);
/* The list of words ends with NULL. */
bool options_word(struct option_parser *parser, const char *text, const char *const *words,
                  unsigned *index);

/* Options that set a variable. OPTION_TEXT refuses an empty one. Add `.letter = 'x'` at the end. */
option_reader options_set_flag, options_set_text, options_set_number, options_set_count,
    options_set_word;

/* clang-format off */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in them */
#define OPTION_TARGET(type, pointer) .target = _Generic((pointer), type: (pointer))
#define OPTION_FLAG(name, flag, ...)                                                               \
    {name, NULL, options_set_flag, OPTION_TARGET(bool *, flag), .help = __VA_ARGS__}
#define OPTION_TEXT(name, value, text, ...)                                                        \
    {name, value, options_set_text, OPTION_TARGET(const char **, text), .help = __VA_ARGS__}
#define OPTION_NUMBER(name, value, number, least, most, ...)                                       \
    {name, value, options_set_number, OPTION_TARGET(double *, number), least, most,                \
     .help = __VA_ARGS__}
#define OPTION_COUNT(name, value, count, least, most, ...)                                         \
    {name, value, options_set_count, OPTION_TARGET(uint64_t *, count), least, most,                \
     .help = __VA_ARGS__}
#define OPTION_WORD(name, value, index, list, ...)                                                 \
    {name, value, options_set_word, OPTION_TARGET(unsigned *, index), .words = (list),             \
     .help = __VA_ARGS__}
#define OPTION_HELP(flag) OPTION_FLAG("help", flag, "print this help", .letter = 'h')
/* clang-format on */

#endif
