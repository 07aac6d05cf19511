/* Draws the progress bar, a few times a second. */
#include "output/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

static const double FIRST_DRAW_SECONDS = 0.3;
static const double REDRAW_SECONDS = 0.1;
static const char FULL_BAR[] = "##############################";

static bool drawn;

struct progress progress_start(const char *label)
{
    return (struct progress){.label = label,
                             .on_terminal = isatty(STDERR_FILENO),
                             .next_draw = clock_now() + FIRST_DRAW_SECONDS};
}

void progress_update(struct progress *progress, double fraction)
{
    if (!progress || !progress->on_terminal || clock_now() < progress->next_draw)
        return;
    int width = sizeof FULL_BAR - 1;
    fraction = fmax(0, fmin(fraction, 1));
    fprintf(stderr, "\r%s [%-*.*s] %3.0f%%", progress->label, width, (int)(fraction * width),
            FULL_BAR, 100 * fraction);
    drawn = true;
    progress->next_draw = clock_now() + REDRAW_SECONDS;
}

void progress_finish(void)
{
    if (drawn)
        fputs("\r\033[K", stderr);
    drawn = false;
}
