/*
 * Runs a LAMMPS input and lets qremap decide when to balance. See docs/lammps.md.
 *
 * Usage: mpirun qremap-lammps -in FILE [other options of lmp]
 *
 * The driver stops `fix balance` from acting by itself, and adds a callback that reports each step
 * and triggers the fix on advice. Runs are never cut into pieces: that would change some results.
 */
#define LAMMPS_LIB_MPI
#include <lammps/library.h>
#include <qremap/qremap-mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"
#include "internals.h"

/* A step may take well under a millisecond, and those that rebuild neighbour lists take longer. */
enum { STEPS_PER_REPORT = 20 };

/* As the interval of a fix. */
enum { NEVER = 2000000000 };

enum { LONGEST_COMMAND = 4096, LONGEST_PROFILE = 256 };

struct driver {
    void *lammps;
    qremap_mpi *advice;
    char fix_balance[LONGEST_COMMAND]; /* the input's own, or empty */
    bool tiled;
    bool respa;      /* its steps make no callbacks */
    bool in_control; /* of the balancing, as the input has set it up by now */
    bool weighted;   /* the input does not balance atom counts, so they are not the load */
    bool remapping;
    int remaps;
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

static bool has_fix(const struct driver *driver, const char *id)
{
    return lammps_has_id(driver->lammps, "fix", id);
}

static void remove_fix(struct driver *driver, const char *id)
{
    if (has_fix(driver, id))
        command(driver, "unfix %s", id);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): LAMMPS dictates the signature. */
static void on_step(void *context, int64_t step, int atoms, int *ids, double **x, double **forces)
{
    (void)ids, (void)x;
    struct driver *driver = context;
    if (step % NEVER == 0 && atoms > 0) /* the fix is about to add these */
        memset(forces[0], 0, 3 * sizeof(double) * atoms);

    enum phase phase = internals_phase(driver->lammps);
    if (phase == PHASE_MINIMIZE)
        return;
    if (phase == PHASE_SETUP || driver->remapping) { /* `fix balance` acts in a run's setup too */
        driver->remapping = false;
        qremap_mpi_remapped(driver->advice);
    } else if (qremap_mpi_step(driver->advice, driver->weighted ? QREMAP_NO_LOAD : atoms)) {
        driver->remapping = true;
        driver->remaps++;
        internals_balance_next_step(driver->lammps);
    }
}

/*
 * The threshold of 1 lets the fix act on any imbalance. Below 1 it would also cut an empty box,
 * into domains that overlap, so that atoms added later are doubled.
 */
static void take_control(struct driver *driver)
{
    const char *own = driver->fix_balance;
    remove_fix(driver, "qremap_balance");
    if (*own)
        command(driver, "%.*s %d 1.0 %s", (int)(input_skip_words(own, 4) - own), own, NEVER,
                input_skip_words(own, 6));
    else if (driver->tiled)
        command(driver, "fix qremap_balance all balance %d 1.0 rcb", NEVER);
    else
        command(driver, "fix qremap_balance all balance %d 1.0 shift %s 10 1.0", NEVER,
                lammps_extract_setting(driver->lammps, "dimension") == 2 ? "xy" : "xyz");
    driver->weighted = strstr(own, " weight ") != NULL;
    driver->in_control = true;
}

/* Leaves LAMMPS with just the fixes of the input. */
static void give_up_control(struct driver *driver)
{
    remove_fix(driver, "qremap_report");
    remove_fix(driver, "qremap_balance");
    if (driver->in_control && *driver->fix_balance)
        command(driver, "%s", driver->fix_balance);
    driver->in_control = false;
}

/* `replicate` refuses fixes with data for each atom, and the others an earlier `fix balance`. */
static bool refuses_our_fixes(const char *text)
{
    if (input_word_is(text, 0, "fix"))
        return strncmp(input_skip_words(text, 3), "rigid", strlen("rigid")) == 0;
    return input_word_is(text, 0, "replicate") || input_word_is(text, 0, "prd") ||
           input_word_is(text, 0, "hyper");
}

static void prepare_run(struct driver *driver)
{
    if (!driver->in_control)
        take_control(driver);
    if (!has_fix(driver, "qremap_report")) {
        command(driver, "fix qremap_report all external pf/callback 1 %d", NEVER);
        command(driver, "fix_modify qremap_report energy no virial no");
        lammps_set_fix_external_callback(driver->lammps, "qremap_report", on_step, driver);
    }
    qremap_mpi_step(driver->advice, QREMAP_NO_LOAD); /* the time so far is not the setup's */
}

/* Keeps track of how the input wants to be balanced, after each of its commands. */
static void observe(struct driver *driver, const char *text)
{
    char words[LONGEST_COMMAND];
    if (input_word_is(text, 0, "run_style")) {
        expand(driver, text, words);
        driver->respa = strstr(words, " respa") != NULL;
        give_up_control(driver);
    } else if (input_word_is(text, 0, "fix") && input_word_is(text, 3, "balance")) {
        expand(driver, text, driver->fix_balance);
    } else if (input_word_is(text, 0, "comm_style")) {
        expand(driver, text, words);
        driver->tiled = input_word_is(words, 1, "tiled");
    } else if (input_word_is(text, 0, "clear")) {
        driver->tiled = driver->respa = false;
        driver->fix_balance[0] = '\0';
    } else if (sscanf(driver->fix_balance, "fix %s", words) == 1 && !has_fix(driver, words)) {
        driver->fix_balance[0] = '\0';
    } else {
        return;
    }
    driver->in_control = false;
}

static void execute(struct driver *driver, const char *text)
{
    bool can_advise = qremap_mpi_source(driver->advice) != QREMAP_OFF && !driver->respa;
    if (can_advise && input_word_is(text, 0, "run"))
        prepare_run(driver);
    if (refuses_our_fixes(text))
        give_up_control(driver);
    lammps_command(driver->lammps, text);
    observe(driver, text);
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
    MPI_Comm partition = MPI_Comm_f2c(lammps_get_mpi_comm(driver.lammps));
    driver.advice =
        qremap_mpi_open(partition, profile, &(struct qremap_options){.every = STEPS_PER_REPORT});
    for (const char *text = commands; *text; text = input_next(text))
        execute(&driver, text);
    command(&driver, "print 'qremap advised %d remaps'", driver.remaps);

    qremap_mpi_close(driver.advice);
    lammps_close(driver.lammps);
    free(commands);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
