/* Reads the configuration file with inih, and names the file, line and key of each mistake. */
#include "daemon/settings.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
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

enum kind { PATH, COUNT, ADDRESS };

#define AT(member) offsetof(struct settings, member)
#define SOCKET_PATH_MAX (sizeof((struct sockaddr_un){0}.sun_path) - 1)

static const struct key {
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

struct reader {
    const char *path;
    FILE *file;
    int line;
    int set_on_line[COUNT_OF(keys)];
    bool failed;
    struct settings settings;
};

__attribute__((format(printf, 2, 3))) static void mistake(struct reader *reader, const char *format,
                                                          ...)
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

static void set_value(struct reader *reader, const struct key *key, const char *value)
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

static int on_key(void *argument, const char *section, const char *name, const char *value)
{
    struct reader *reader = argument;
    size_t i = 0;
    while (i < COUNT_OF(keys) && strcasecmp(keys[i].name, name) != 0)
        i++;
    if (i == COUNT_OF(keys)) {
        mistake(reader, "unknown key '%s' in section [%s]", name, section);
    } else if (strcasecmp(keys[i].section, section) != 0) {
        mistake(reader, "%s belongs in section [%s], not [%s]", name, keys[i].section, section);
    } else if (reader->set_on_line[i]) {
        mistake(reader, "%s is already set on line %d", name, reader->set_on_line[i]);
    } else {
        reader->set_on_line[i] = reader->line;
        set_value(reader, &keys[i], value);
    }
    return true;
}

/* Takes off a comment, which starts the line or follows a blank, and the blanks at both ends. */
static char *strip(char *text)
{
    text += strspn(text, " \t");
    char *end = text;
    while (*end && !(strchr("#;", *end) && (end == text || isblank((unsigned char)end[-1]))))
        end++;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return text;
}

/* inih would split a long line, join an indented one, and ignore what follows a section's name. */
static void tidy_line(struct reader *reader, char *text, char *line, size_t size)
{
    text += bom_length(text, strlen(text));
    const char *carriage_return = strchr(text, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, "\r\n")])
        mistake(reader, "lines must end in LF or CRLF, not in CR alone");
    text = strip(text);
    size_t length = strlen(text);
    *line = '\0';
    if (length >= size) {
        mistake(reader, "the line that starts '%.20s' is longer than %zu bytes", text, size - 1);
    } else if (*text == '[' && strcspn(text, "]") == length - 1) {
        text[length - 1] = '\0';
        snprintf(line, size, "[%s]", strip(text + 1));
    } else if (*text != '[' && strpbrk(text, "=:")) {
        memcpy(line, text, length + 1);
    } else if (length) {
        mistake(reader, "expected 'key = value' or '[section]', not '%s'", text);
    }
}

/* Also counts the lines, which inih does not pass on. */
static char *next_line(char *line, int size, void *argument)
{
    struct reader *reader = argument;
    char *text = NULL;
    ssize_t bytes = getline(&text, &(size_t){0}, reader->file);
    reader->line++;
    bool readable = bytes >= 0 && strlen(text) == (size_t)bytes;
    if (readable)
        tidy_line(reader, text, line, (size_t)size);
    else if (bytes >= 0)
        mistake(reader, "this is not UTF-8 text");
    free(text);
    return readable ? line : NULL;
}

bool settings_read(const char *path, struct settings *settings)
{
    struct reader reader = {.path = path ? path : QREMAP_SYSTEM_CONFIG,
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
        mistake(&reader, "expected 'key = value' or '[section]'");
    if (!reader.failed)
        *settings = reader.settings;
    return !reader.failed;
}
