/* Steps through the outer array itself and leaves each page to jansson, so that an export of any
 * size needs the memory of one page. */
#include "ctl/export_file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/bom.h"
#include "ctl/ctl.h"

static json_t *fail(struct export_file *file, const char *fault)
{
    file->line = file->newlines + 1;
    snprintf(file->fault, sizeof file->fault, "%s", ferror(file->in) ? strerror(errno) : fault);
    return NULL;
}

static int next_byte(struct export_file *file)
{
    int byte = getc_unlocked(file->in);
    file->newlines += byte == '\n';
    return byte;
}

static int next_token(struct export_file *file)
{
    int byte = next_byte(file);
    while (isspace(byte))
        byte = next_byte(file);
    return byte;
}

/* One byte a call: jansson would drop whatever it had been given beyond the page's end. */
static size_t feed(void *buffer, size_t size, void *context)
{
    (void)size;
    struct export_file *file = context;
    int byte = ++file->page_bytes > CTL_IMPORT_PAGE ? EOF : next_byte(file);
    *(unsigned char *)buffer = (unsigned char)byte;
    return byte != EOF;
}

static json_t *read_page(struct export_file *file)
{
    json_error_t error;
    file->line = file->newlines + 1;
    file->page_bytes = 0;
    json_t *page =
        json_load_callback(feed, file, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
    if (!page)
        return fail(file, file->page_bytes > CTL_IMPORT_PAGE ? "the page is too large"
                          : feof(file->in)                   ? "the file is cut short"
                                                             : error.text);
    if (json_is_string(json_object_get(page, "profile")) &&
        json_is_array(json_object_get(page, "rows")))
        return page;
    json_decref(page);
    return fail(file, "a page needs a \"profile\" and \"rows\"");
}

static bool read_opening(struct export_file *file)
{
    int byte = next_token(file);
    unsigned char start[3] = {(unsigned char)byte};
    if (byte != '[' && bom_length(start, 1 + fread(start + 1, 1, sizeof start - 1, file->in)))
        byte = next_token(file);
    return byte == '[';
}

json_t *export_file_next(struct export_file *file)
{
    bool first = file->line == 0;
    if (first && !read_opening(file))
        return fail(file, "this is not what 'qremapctl export' writes: a JSON array in UTF-8");
    int byte = next_token(file);
    if (byte == ']')
        return next_token(file) == EOF ? NULL : fail(file, "something follows the closing ']'");
    if (!first && byte != EOF) {
        if (byte != ',')
            return fail(file, "',' or ']' expected");
        byte = next_token(file);
    }
    ungetc(byte, file->in);
    return read_page(file);
}
