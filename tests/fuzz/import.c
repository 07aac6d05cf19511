/* Reads the input as qremapctl import does, hands its pages to the daemon, and uses the result. */
#include <stdlib.h>

#include "ctl/export_file.h"
#include "fuzz.h"
#include "serve.h"

/* The seeds hold a remap profile named flow and a custom one named grid. */
static const char *const afterwards[][2] = {
    {"import.commit", "{}"},
    {"profile.get", "{\"profile\":\"flow\"}"},
    {"open", "{\"profile\":\"flow\"}"},
    {"step", "{\"job\":1,\"time\":1,\"max\":1,\"mean\":0.9}"},
    {"step", "{\"job\":1,\"time\":2,\"max\":2,\"mean\":0.9}"},
    {"remapped", "{\"job\":1,\"cost\":1}"},
    {"step", "{\"job\":1,\"time\":1,\"max\":1,\"mean\":0.9}"},
    {"query", "{\"job\":1}"},
    {"close", "{\"job\":1}"},
    {"learn", "{\"profile\":\"grid\",\"state\":1,\"action\":0,\"cost\":1,\"next\":2}"},
    {"profile.restore", "{\"profile\":\"grid\"}"},
    {"learn", "{\"profile\":\"grid\",\"state\":2,\"action\":0,\"cost\":1e300,\"next\":1}"},
    {"profile.get", "{\"profile\":\"grid\"}"},
};

static void begin_request(FILE *requests, const char *method)
{
    fprintf(requests, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":", method);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text;
    size_t length;
    FILE *requests = open_memstream(&text, &length);
    struct export_file file = {.in = fmemopen((void *)bytes, size, "r")};
    for (json_t *page; (page = export_file_next(&file)); json_decref(page)) {
        begin_request(requests, "import.add");
        json_dumpf(page, requests, 0);
        fputs("}\n", requests);
    }
    fclose(file.in);
    for (size_t i = 0; i < sizeof afterwards / sizeof *afterwards; i++) {
        begin_request(requests, afterwards[i][0]);
        fprintf(requests, "%s}\n", afterwards[i][1]);
    }
    fclose(requests);
    if (!file.fault[0])
        serve_and_check(text, length);
    free(text);
    return 0;
}
