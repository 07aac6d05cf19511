/* Reads the configuration file with inih, and names the file, line and key of each mistake. */
#include "daemon/settings.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <ini.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <sys/un.h>

#include "base/bom.h"
#include "daemon/util.h"

const struct settings settings_defaults = {
    .socket = QREMAP_SYSTEM_SOCKET,
    .database = QREMAP_SYSTEM_DATABASE,
    .auth_timeout = 10,
    .peer_timeout = 120,
    .max_connections = 16384,
    .max_jobs = 32768,
    .max_profiles = 32768,
    .max_pairs = 16000000,
};

#define EXPECTED "expected 'key = value' or '[section]'"

enum { QUOTED_BYTES = 40 };
enum kind { PATH, COUNT, ADDRESS };

#define AT(member) offsetof(struct settings, member)
#define SOCKET_PATH_MAX (sizeof((struct sockaddr_un){0}.sun_path) - 1)

static const struct setting {
    const char *section;
    const char *name;
    enum kind kind;
    size_t offset;
    uint64_t max; /* of a count, or of a path's length */
} keys[] = {
    {"daemon", "socket", PATH, AT(socket), SOCKET_PATH_MAX},
    {"daemon", "database", PATH, AT(database), SETTINGS_TEXT_SIZE - 1},
    {"tcp", "listen", ADDRESS, AT(listen), 0},
    {"tcp", "munge_socket", PATH, AT(munge_socket), SOCKET_PATH_MAX},
    {"tcp", "auth_timeout", COUNT, AT(auth_timeout), 3600},
    {"tcp", "peer_timeout", COUNT, AT(peer_timeout), 36000},
    {"limits", "connections", COUNT, AT(max_connections), INT32_MAX},
    {"limits", "jobs", COUNT, AT(max_jobs), INT32_MAX},
    {"limits", "profiles", COUNT, AT(max_profiles), INT32_MAX},
    {"limits", "pairs", COUNT, AT(max_pairs), INT32_MAX},
};

struct settings_file {
    const char *path;
    FILE *file;
    int line;
    int set_on_line[COUNT_OF(keys)];
    bool failed;
    struct settings settings;
};

__attribute__((format(printf, 2, 3))) static void mistake(struct settings_file *reader,
                                                          const char *format, ...)
{
    char text[4 * SETTINGS_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *note = "";
    for (char *c = text; *c; c++) {
        if (!isprint((unsigned char)*c)) {
            *c = '?';
            note = " (? marks an invisible or non-ASCII character)";
        }
    }
    log_error("%s:%d: %s%s", reader->path, reader->line, text, note);
    reader->failed = true;
}

static bool parse_count(const char *text, uint64_t max, uint64_t *count)
{
    char *end;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *count >= 1 && *count <= max;
}

/* Also a bare port, or * for any host; perhaps after tcp://. */
static bool parse_address(const char *text, struct address *address)
{
    *address = (struct address){0};
    if (!*text)
        return true;
    const char *endpoint = address_tcp_endpoint(text);
    text = endpoint ? endpoint : text;
    if (!text[strspn(text, "0123456789")])
        return address_parse_port(text, address);
    bool parsed = address_parse(text, address);
    if (strcmp(address->host, "*") == 0)
        *address->host = '\0';
    return parsed;
}

static void set_value(struct settings_file *reader, const struct setting *key, const char *value)
{
    void *member = (char *)&reader->settings + key->offset;
    switch (key->kind) {
    case PATH:
        if (*value != '/' || strlen(value) > key->max)
            mistake(reader, "%s must be an absolute path of up to %" PRIu64 " bytes, not '%s'",
                    key->name, key->max, value);
        else
            snprintf(member, SETTINGS_TEXT_SIZE, "%s", value);
        break;
    case COUNT:
        if (!parse_count(value, key->max, member))
            mistake(reader, "%s must be a whole number from 1 to %" PRIu64 ", not '%s'", key->name,
                    key->max, value);
        break;
    case ADDRESS:
        if (!parse_address(value, member))
            mistake(reader, "%s must be HOST:PORT, [IPV6]:PORT or *:PORT, not '%s'", key->name,
                    value);
        break;
    }
}

/* inih keeps the blanks of "[ name ]". */
static bool is_section(const char *text, const char *name)
{
    text += strspn(text, " \t");
    return strncasecmp(text, name, strlen(name)) == 0 &&
           sscanf(text + strlen(name), " %c", &(char){0}) != 1;
}

/* After a value, inih takes only a semicolon for the start of a comment. */
static const char *without_hash_comment(char *value)
{
    char *end = value;
    while (*end && !(*end == '#' && (end == value || isblank((unsigned char)end[-1]))))
        end++;
    while (end > value && isblank((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return value;
}

static int on_key(void *argument, const char *section, const char *name, const char *value)
{
    struct settings_file *reader = argument;
    size_t i = 0;
    while (i < COUNT_OF(keys) && strcasecmp(keys[i].name, name) != 0)
        i++;
    if (i == COUNT_OF(keys)) {
        mistake(reader, "unknown key '%s' in section [%s]", name, section);
    } else if (!is_section(section, keys[i].section)) {
        mistake(reader, "%s belongs in section [%s], not [%s]", name, keys[i].section, section);
    } else if (reader->set_on_line[i]) {
        mistake(reader, "%s is already set on line %d", name, reader->set_on_line[i]);
    } else {
        reader->set_on_line[i] = reader->line;
        set_value(reader, &keys[i], without_hash_comment(strdupa(value)));
    }
    return true;
}

/* What inih would misread without a word, or NULL. It reads `room` bytes of a line. */
static const char *line_fault(const char *text, int room)
{
    char next, start[SETTINGS_TEXT_SIZE + 2];
    snprintf(start, sizeof start, " %.*s", room + 1, text);
    size_t length = strcspn(text, "\r\n");
    if (text[length + strspn(text + length, "\r\n")])
        return "lines must end in LF or CRLF, not in CR alone";
    if (length > (size_t)room && fnmatch("*[ \t][#;]*", start, 0) != 0)
        return "the line is too long";
    return sscanf(text, "[%*[^]]] %c", &next) == 1 && !strchr("#;", next) ? EXPECTED : NULL;
}

/* Counts the lines, and drops the indentation with which inih would continue the line before. */
static char *next_line(char *line, int size, void *argument)
{
    struct settings_file *reader = argument;
    char *whole = NULL;
    ssize_t bytes = getline(&whole, &(size_t){0}, reader->file);
    reader->line++;
    bool readable = bytes >= 0 && strlen(whole) == (size_t)bytes;
    if (readable) {
        const char *text = whole + bom_length(whole, (size_t)bytes);
        text += strspn(text, " \t");
        const char *fault = line_fault(text, size - 1);
        if (fault)
            mistake(reader, "%s, at '%.*s'", fault, (int)MIN(strcspn(text, "\r\n"), QUOTED_BYTES),
                    text);
        snprintf(line, (size_t)size, "%s", fault ? "" : text);
    } else if (bytes >= 0) {
        mistake(reader, "this is not UTF-8 text");
    }
    free(whole);
    return readable ? line : NULL;
}

bool settings_read(const char *path, struct settings *settings)
{
    struct settings_file reader = {.path = path ? path : QREMAP_SYSTEM_CONFIG,
                                   .settings = settings_defaults};
    reader.file = fopen(reader.path, "re");
    if (!reader.file && !path && errno == ENOENT) {
        *settings = settings_defaults;
        return true;
    }
    int bad_line = reader.file ? ini_parse_stream(next_line, &reader, on_key, &reader) : 0;
    if (!reader.file || ferror(reader.file)) {
        log_error("cannot read %s: %s", reader.path, strerror(errno));
        reader.failed = true;
    }
    if (reader.file)
        fclose(reader.file);
    if ((reader.line = bad_line))
        mistake(&reader, EXPECTED);
    if (!reader.failed)
        *settings = reader.settings;
    return !reader.failed;
}
