/* Mutations that keep a text well formed. libFuzzer's own mostly end at the parser. */
#include <ctype.h>
#include <string.h>

#include "base/random.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

/* clang-format off */
static const char *const edge_values[] = {
    "0", "1", "2", "3", "64", "-1", "-0.0", "0.5", "0.999999999", "1e-300", "5e-324", "1e30",
    "1e154", "1.7e308", "-1.7e308", "1e999", "4294967295", "4294967296", "9007199254740992",
    "9007199254740993", "9223372036854775807", "null", "true", "nan", "[]", "[0,0]", "{}", "\"\"",
    "\"\\u0000\"", "\"\\u001b\\\"\"",
};
/* clang-format on */

struct text {
    uint8_t *bytes;
    size_t size, capacity;
};

static void replace(struct text *text, size_t start, size_t end, const void *with, size_t length)
{
    if (text->size - (end - start) + length > text->capacity)
        return;
    memmove(text->bytes + start + length, text->bytes + end, text->size - end);
    memmove(text->bytes + start, with, length);
    text->size += length - (end - start);
}

static void change_number(struct text *text, struct random *random)
{
    size_t start = random_below(random, text->size);
    while (start < text->size && !isdigit(text->bytes[start]))
        start++;
    while (start > 0 && strchr("0123456789.e-", text->bytes[start - 1]))
        start--;
    size_t end = start;
    while (end < text->size && strchr("0123456789.e-", text->bytes[end]))
        end++;
    const char *value = edge_values[random_below(random, sizeof edge_values / sizeof *edge_values)];
    replace(text, start, end, value, strlen(value));
}

static size_t line_start(const struct text *text, size_t place)
{
    while (place > 0 && text->bytes[place - 1] != '\n')
        place--;
    return place;
}

static void repeat_line_later(struct text *text, struct random *random)
{
    size_t start = line_start(text, random_below(random, text->size));
    const uint8_t *newline = memchr(text->bytes + start, '\n', text->size - start);
    if (!newline)
        return;
    size_t end = (size_t)(newline - text->bytes) + 1;
    size_t place = line_start(text, end + random_below(random, text->size - end + 1));
    replace(text, place, place, text->bytes + start, end - start);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    struct random random = {seed};
    struct text text = {bytes, size, capacity};
    uint32_t choice = random_below(&random, 8);
    if (size == 0 || size > capacity || choice < 3)
        return LLVMFuzzerMutate(bytes, size, capacity);
    (choice == 3 ? repeat_line_later : change_number)(&text, &random);
    return text.size;
}
