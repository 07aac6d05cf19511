/* Reads a LAMMPS input as a sequence of commands, the same on every rank. */
#include "input.h"

#include <errno.h>
#include <limits.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n\f\v";

static bool is_root(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (is_root()) {
        fputs("qremap-lammps: ", stderr);
        vfprintf(stderr, format, values);
        fputs("\n", stderr);
    }
    va_end(values);
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

/* Returns the length, or minus an error number. */
static int read_text(const char *path, char **text)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return -errno;
    ssize_t length = getdelim(text, &(size_t){0}, '\0', file);
    int failure = ferror(file) ? errno : 0;
    if (!failure && !feof(file))
        failure = EILSEQ; /* a NUL byte, as in UTF-16 */
    fclose(file);
    if (failure || length >= INT_MAX)
        return failure ? -failure : -EFBIG;
    return length < 0 ? 0 : (int)length;
}

/* Only rank 0 need see the file, as with LAMMPS itself. Two NULs follow the text. */
static char *share_text(const char *path)
{
    char *text = NULL;
    int length = is_root() ? read_text(path, &text) : 0;
    MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (length < 0)
        fail("cannot read %s: %s", path, strerror(-length));
    text = realloc(text, (size_t)length + 2);
    if (!text)
        abort();
    MPI_Bcast(text, length, MPI_CHAR, 0, MPI_COMM_WORLD);
    text[length] = text[length + 1] = '\0';
    return text;
}

static bool in_triple_quotes(const char *start, const char *end)
{
    bool inside = false;
    for (; (start = memmem(start, (size_t)(end - start), "\"\"\"", 3)); start += 3)
        inside = !inside;
    return inside;
}

/* Copies one command's lines to `to`, which may overlap them, and returns the end of the copy. */
static char *join_lines(char *to, const char **from)
{
    char *start = to;
    while (**from) {
        size_t length = strcspn(*from, "\r\n");
        const char *next = *from + length;
        next += *next == '\r';
        next += *next == '\n';
        while (length > 0 && strchr(blanks, (*from)[length - 1]))
            length--;
        to = (char *)memmove(to, *from, length) + length;
        *from = next;
        if (length > 0 && to[-1] == '&')
            to--;
        else if (*next && in_triple_quotes(start, to))
            *to++ = '\n';
        else
            break;
    }
    return to;
}

char *input_read(const char *path)
{
    char *text = share_text(path);
    const char *from = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    char *to = text;
    while (*(from += strspn(from, blanks))) {
        char *end = join_lines(to, &from);
        if (end > to) {
            *end = '\0';
            to = end + 1;
        }
    }
    *to = '\0';
    return text;
}

const char *input_next(const char *command)
{
    return command + strlen(command) + 1;
}

const char *input_skip_words(const char *text, int count)
{
    for (; count > 0; count--) {
        text += strcspn(text, blanks);
        text += strspn(text, blanks);
    }
    return text;
}

bool input_word_is(const char *command, int position, const char *word)
{
    const char *found = input_skip_words(command, position);
    return strcspn(found, blanks) == strlen(word) && strncmp(found, word, strlen(word)) == 0;
}
