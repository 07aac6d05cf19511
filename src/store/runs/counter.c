/* The counter is the name of the only file in its folder. Of those who rename it, one succeeds. */
#include "store/runs/counter.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/runs/files.h"

#define COUNTER "jobs"

enum { ATTEMPTS = 10000 }; /* each one that fails is another run's success */

static bool start_counter(const char *database, int64_t number)
{
    int fd = folder_install(database, COUNTER, path_format("%" PRId64, number).text);
    return fd >= 0 && close(fd) == 0;
}

int64_t counter_next(const char *database, int64_t last)
{
    struct path folder = path_format("%s", runs_file(database, COUNTER, ""));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct listing listing;
        listing_open(&listing, folder.text);
        const char *name = listing_next(&listing, "");
        int64_t count = name ? strtoll(name, NULL, 10) : 0;
        int64_t next = (count > last && count < INT64_MAX ? count : last) + 1;
        bool moved = name ? rename(path_format("%s/%s", folder.text, name).text,
                                   path_format("%s/%" PRId64, folder.text, next).text) == 0
                          : start_counter(database, next);
        bool overtaken = errno == (name ? ENOENT : ENOTEMPTY);
        listing_close(&listing);
        if (moved)
            return next;
        if (!overtaken)
            break;
    }
    return last + 1;
}
