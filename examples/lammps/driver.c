/*
 * Runs a LAMMPS input and lets qremap decide when to balance. See docs/lammps.md.
 *
 * Usage: mpirun qremap-lammps -in FILE [other options of lmp]
 *
 * LAMMPS takes no commands during a run, but `fix balance` acts whenever a run starts. So a
 * callback reports each step and, to remap, ends the run early; the driver then resumes it.
 */
#define LAMMPS_LIB_MPI
#include <inttypes.h>
#include <lammps/library.h>
#include <qremap/qremap-mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

/* A step may take well under a millisecond, and those that rebuild neighbour lists take longer. */
enum { STEPS_PER_REPORT = 20 };

/* As the interval of a fix. */
enum { NEVER = 2000000000 };

enum { LONGEST_COMMAND = 4096, LONGEST_PROFILE = 256 };

struct driver {
    void *lammps;
    MPI_Comm comm; /* all ranks, or those of one -partition */
    qremap_mpi *advice;
    char fix_balance[LONGEST_COMMAND]; /* the input's own, or empty */
    bool tiled;
    bool weighted; /* the input does not balance atom counts, so they are not the load */
    bool starting;
    bool interrupted;
    double time_left; /* of the input's `timer timeout` at the interruption, or 0 */
    int remaps;
};

struct run {
    int64_t last_step;
    int64_t ramp_start; /* what `start` and `stop` say, so that ramps span all the pieces */
    int64_t ramp_stop;
};

__attribute__((format(printf, 2, 3))) static void command(struct driver *driver, const char *format,
                                                          ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    if (vasprintf(&text, format, values) < 0)
        abort();
    va_end(values);
    lammps_command(driver->lammps, text);
    free(text);
}

/* Has LAMMPS substitute a command's variables and drop its comment, by looping over its words. */
static void expand(struct driver *driver, const char *text, char expanded[LONGEST_COMMAND])
{
    int length = 0;
    command(driver, "variable qremap_word index %s", text);
    while (lammps_has_id(driver->lammps, "variable", "qremap_word")) {
        const char *word = lammps_extract_variable(driver->lammps, "qremap_word", NULL);
        length += snprintf(expanded + length, LONGEST_COMMAND - length, "%s ", word);
        if (length >= LONGEST_COMMAND)
            fail("this command is too long: %s", text);
        command(driver, "next qremap_word");
    }
    command(driver, "jump SELF"); /* the end of a loop skips the next jump: let it be this one */
}

static int64_t current_step(const struct driver *driver)
{
    return *(const int64_t *)lammps_extract_global(driver->lammps, "ntimestep");
}

/* The text after this word of an expanded command, or NULL. */
static const char *find_keyword(const char *text, const char *keyword)
{
    for (; *text; text = input_skip_words(text, 1))
        if (input_word_is(text, 0, keyword))
            return input_skip_words(text, 1);
    return NULL;
}

/* Called once while a run starts, and then in each step. */
/* NOLINTNEXTLINE(readability-non-const-parameter): LAMMPS dictates the signature. */
static void on_step(void *context, int64_t step, int atoms, int *ids, double **x, double **forces)
{
    (void)ids, (void)x;
    struct driver *driver = context;
    if (step % NEVER == 0 && atoms > 0) /* the fix is about to add these */
        memset(forces[0], 0, 3 * sizeof(double) * atoms);

    if (driver->starting) {
        driver->starting = false;
        qremap_mpi_remapped(driver->advice);
    } else if (qremap_mpi_step(driver->advice, driver->weighted ? QREMAP_NO_LOAD : atoms)) {
        driver->interrupted = true;
        driver->time_left = lammps_get_thermo(driver->lammps, "timeremain");
        lammps_force_timeout(driver->lammps);
    }
}

/*
 * Leaves `fix balance` to act only when a run starts, on any imbalance. A threshold below 1 would
 * also cut an empty box, into domains that overlap, so that atoms added later are doubled.
 */
static void take_over(struct driver *driver)
{
    const char *own = driver->fix_balance;
    if (*own)
        command(driver, "%.*s %d 1.0 %s", (int)(input_skip_words(own, 4) - own), own, NEVER,
                input_skip_words(own, 6));
    else if (driver->tiled)
        command(driver, "fix qremap_balance all balance %d 1.0 rcb", NEVER);
    else
        command(driver, "fix qremap_balance all balance %d 1.0 shift %s 10 1.0", NEVER,
                lammps_extract_setting(driver->lammps, "dimension") == 2 ? "xy" : "xyz");
    driver->weighted = find_keyword(own, "weight") != NULL;
    command(driver, "fix qremap_report all external pf/callback 1 %d", NEVER);
    command(driver, "fix_modify qremap_report energy no virial no");
    lammps_set_fix_external_callback(driver->lammps, "qremap_report", on_step, driver);
}

static void hand_back(struct driver *driver)
{
    command(driver, "unfix qremap_report");
    command(driver, "%s", *driver->fix_balance ? driver->fix_balance : "unfix qremap_balance");
}

/* Returns whether qremap ended it, rather than the last step, `fix halt` or the input's timeout. */
static bool run_piece(struct driver *driver, const struct run *run)
{
    driver->starting = true;
    driver->interrupted = false;
    command(driver, "run %" PRId64 " upto start %" PRId64 " stop %" PRId64 " post no",
            run->last_step, run->ramp_start, run->ramp_stop);
    if (!driver->interrupted)
        return false;
    /* Forcing a timeout has replaced the input's own, so that is set again, by rank 0's clock. */
    MPI_Bcast(&driver->time_left, 1, MPI_DOUBLE, 0, driver->comm);
    if (driver->time_left != 0)
        command(driver, "timer timeout %.0f", driver->time_left > 1 ? driver->time_left : 1);
    else
        command(driver, "timer timeout off");
    return current_step(driver) < run->last_step;
}

/* -1 unless the text starts with a whole number. */
static int64_t parse_step(const char *text)
{
    char *end = NULL;
    int64_t step = strtoll(text, &end, 10);
    return end > text && *end == ' ' ? step : -1;
}

/* False for a run to leave to LAMMPS: an empty or invalid one, or one with commands of its own. */
static bool parse_run(struct driver *driver, const char *text, struct run *run)
{
    char words[LONGEST_COMMAND];
    expand(driver, text, words);
    int64_t now = current_step(driver);
    *run = (struct run){.last_step = parse_step(input_skip_words(words, 1)), .ramp_start = now};
    bool upto = false;
    bool has_stop = false;
    for (const char *key = input_skip_words(words, 2); *key;) {
        const char *value = input_skip_words(key, 1);
        if (input_word_is(key, 0, "upto")) {
            upto = true;
            key = value;
            continue;
        }
        if (input_word_is(key, 0, "start")) {
            run->ramp_start = parse_step(value);
        } else if (input_word_is(key, 0, "stop")) {
            run->ramp_stop = parse_step(value);
            has_stop = true;
        } else if (!input_word_is(key, 0, "pre") && !input_word_is(key, 0, "post")) {
            return false;
        }
        key = input_skip_words(value, 1);
    }
    run->last_step += upto ? 0 : now;
    run->ramp_stop = has_stop ? run->ramp_stop : run->last_step;
    return run->last_step > now;
}

static void run_with_advice(struct driver *driver, const struct run *run)
{
    take_over(driver);
    qremap_mpi_step(driver->advice, QREMAP_NO_LOAD); /* so far, no time went into remapping */
    while (run_piece(driver, run))
        driver->remaps++;
    hand_back(driver);
}

/* Keeps track of how the input wants to be balanced. */
static void observe(struct driver *driver, const char *text)
{
    char words[LONGEST_COMMAND];
    if (input_word_is(text, 0, "fix") && input_word_is(text, 3, "balance")) {
        expand(driver, text, driver->fix_balance);
    } else if (input_word_is(text, 0, "comm_style")) {
        expand(driver, text, words);
        driver->tiled = input_word_is(words, 1, "tiled");
    } else if (input_word_is(text, 0, "clear")) {
        driver->tiled = false;
    }
    if (sscanf(driver->fix_balance, "fix %s", words) == 1 &&
        !lammps_has_id(driver->lammps, "fix", words))
        driver->fix_balance[0] = '\0';
}

static void execute(struct driver *driver, const char *text)
{
    struct run run;
    if (input_word_is(text, 0, "run") && qremap_mpi_source(driver->advice) != QREMAP_OFF &&
        parse_run(driver, text, &run)) {
        run_with_advice(driver, &run);
    } else {
        lammps_command(driver->lammps, text);
        observe(driver, text);
    }
}

/* LAMMPS follows a jump only in a file that it reads itself, and ignores one that it is handed. */
static void refuse_jumps(const char *path, const char *commands)
{
    for (const char *text = commands; *text; text = input_next(text))
        if (input_word_is(text, 0, "jump") ||
            (input_word_is(text, 0, "if") && strstr(text, "jump ")))
            fail("%s: cannot follow '%s'; move the loop into a file for 'include'", path, text);
}

static const char *input_path(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i++)
        if (strcmp(argv[i], "-in") == 0 || strcmp(argv[i], "-i") == 0)
            return argv[i + 1];
    fail("usage: mpirun qremap-lammps -in FILE [other options of lmp]");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const char *path = input_path(argc, argv);
    char *commands = input_read(path);
    refuse_jumps(path, commands);

    char profile[LONGEST_PROFILE];
    snprintf(profile, sizeof profile, "lammps-%s", basename(path));
    struct driver driver = {.lammps = lammps_open(argc, argv, MPI_COMM_WORLD, NULL)};
    driver.comm = MPI_Comm_f2c(lammps_get_mpi_comm(driver.lammps));
    driver.advice =
        qremap_mpi_open(driver.comm, profile, &(struct qremap_options){.every = STEPS_PER_REPORT});
    for (const char *text = commands; *text; text = input_next(text))
        execute(&driver, text);
    command(&driver, "print 'qremap advised %d remaps'", driver.remaps);

    qremap_mpi_close(driver.advice);
    lammps_close(driver.lammps);
    free(commands);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
