/*
 * An application whose own names are like the library's inner ones, and that may use json-c.
 * Prints who advised it, how often `warning` was called, and both versions.
 */
#include <qremap/qremap.h>
#include <stdio.h>
#include <string.h>

#ifdef WITH_JSON_C
#include <json-c/json.h>

/* Calls both of the functions whose names jansson shares. */
static int json_c_works(void)
{
    struct json_object *object = json_tokener_parse("{\"first\": 1, \"second\": 2}");
    struct json_object_iterator member = json_object_iter_begin(object);
    json_object_iter_next(&member);
    int works = strcmp(json_object_iter_peek_name(&member), "second") == 0;
    works = works && json_object_get(object) == object && json_object_put(object) == 0;
    return json_object_put(object) == 1 && works;
}
#else
static int json_c_works(void)
{
    return 1;
}
#endif

static int warnings;

void warning(void)
{
    warnings++;
}

int main(void)
{
    qremap_job *job = qremap_open("application", NULL);
    for (int step = 0; step < 20; step++)
        if (qremap_report_step(job, 1 + step, 1 + step, 1))
            qremap_report_remap(job, 1);
    printf("%d %d %s %d.%d.%d\n", (int)qremap_source(job), warnings, qremap_version(),
           QREMAP_VERSION_MAJOR, QREMAP_VERSION_MINOR, QREMAP_VERSION_PATCH);
    qremap_close(job);
    return !json_c_works();
}
