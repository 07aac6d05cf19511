/* Escapes text for terminals and for markup. */
#include "output/text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

struct text text_format(const char *format, ...)
{
    struct text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static void print_range(FILE *out, const char *text, const char *end)
{
    while (text < end) {
        mbstate_t state = {0};
        wchar_t character;
        size_t left = (size_t)(end - text);
        size_t length = mbrtowc(&character, text, left, &state);
        if (length <= left && iswprint((wint_t)character)) {
            fwrite(text, 1, length, out);
            text += length;
        } else {
            fprintf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
}

void text_print(FILE *out, const char *text)
{
    print_range(out, text, text + strlen(text));
}

void text_print_paragraph(FILE *out, const char *text)
{
    do {
        const char *end = text + strlen(text);
        if (end - text > TEXT_WIDTH) {
            const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);
            end = space ? space : strchrnul(text, ' ');
        }
        print_range(out, text, end);
        fputc('\n', out);
        text = end + (*end == ' ');
    } while (*text);
}

const char *text_plural(double count)
{
    return count == 1 ? "" : "s";
}

void text_print_markup(FILE *out, const char *text)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte < ' ') /* XML forbids most of these even as references */
            fprintf(out, "\\x%02x", *byte);
        else if (strchr("&<>\"'", *byte))
            fprintf(out, "&#%d;", *byte);
        else
            fputc(*byte, out);
    }
}

void text_print_error(const char *message)
{
    fprintf(stderr, "%s: ", program_invocation_short_name);
    text_print(stderr, message);
    fputc('\n', stderr);
}
