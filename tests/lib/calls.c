/*
 * Makes the libqremap calls that the lines on standard input name, and answers each with a line.
 * It is a touchy application: it has the environment's locale, traps floating-point exceptions,
 * leaves SIGPIPE fatal and is interrupted by a timer.
 */
#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <netdb.h>
#include <qremap/learner.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { MOST_WORDS = 32 };

struct line {
    const char *words[MOST_WORDS];
    double numbers[MOST_WORDS];
    int integers[MOST_WORDS];
    int count;
};

static struct line parse(char *text)
{
    struct line line = {.words = {""}};
    setlocale(LC_ALL, "C");
    for (char *word; line.count < MOST_WORDS && (word = strtok(text, " \n")); text = NULL) {
        line.numbers[line.count] = strtod(word, NULL);
        line.integers[line.count] = (int)strtol(word, NULL, 10);
        line.words[line.count++] = word;
    }
    if (!setlocale(LC_ALL, ""))
        abort();
    return line;
}

static int is(const struct line *line, const char *name)
{
    return strcmp(line->words[0], name) == 0;
}

/* end_step SECONDS CANNOT_REMAP STEPS WORKERS LOAD... [COUNT...] */
static int end_step(qremap_job *job, const struct line *line)
{
    struct qremap_step_options options = {
        .seconds = line->numbers[1], .cannot_remap = line->integers[2], .steps = line->integers[3]};
    int workers = line->integers[4];
    const double *loads = line->numbers + 5;
    return qremap_end_step(job, loads, line->count > 5 + workers ? loads + workers : NULL, workers,
                           &options);
}

/* The calls that can give advice. Returns -1 if the line names none of them. */
static int call_for_advice(qremap_job *job, const struct line *line)
{
    const double *number = line->numbers;
    if (is(line, "end_step"))
        return end_step(job, line);
    if (is(line, "report_step"))
        return qremap_report_step(job, number[1], number[2], number[3]);
    if (is(line, "step"))
        return qremap_step(job, number[1], number[2]);
    if (is(line, "step_loads"))
        return qremap_step_loads(job, number + 2, line->count - 2, line->integers[1]);
    if (is(line, "ask"))
        return qremap_ask(job, number[1], number[2], line->integers[3], number[4]);
    return is(line, "ask_plan") ? qremap_ask_plan(job, number[1]) : -1;
}

/* Returns whether the line names one of the calls without a result. */
static int call_to_tell(qremap_job *job, const struct line *line)
{
    const double *number = line->numbers;
    if (is(line, "step_only"))
        qremap_step_only(job, number[1], number[2]);
    else if (is(line, "report_remap"))
        qremap_report_remap(job, number[1]);
    else if (is(line, "remapped"))
        qremap_remapped(job);
    else if (is(line, "pause"))
        qremap_pause(job);
    else if (is(line, "resume"))
        qremap_resume(job);
    else if (is(line, "set_elapsed"))
        qremap_set_elapsed(job, number[1]);
    else if (is(line, "set_steps"))
        qremap_set_steps(job, line->integers[1]);
    else
        return 0;
    return 1;
}

/* In billionths, since printf would follow the locale. */
static void print_numbers(const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        printf("%lld ", llround(1e9 * numbers[i]));
    printf("\n");
}

/* weights WORKERS, or item_weights WORKERS KINDS, whose result comes first. */
static void print_weights(qremap_job *job, const struct line *line)
{
    double numbers[MOST_WORDS];
    int workers = line->integers[1];
    if (is(line, "weights")) {
        qremap_weights(job, numbers, workers);
        print_numbers(numbers, workers);
    } else {
        numbers[0] = qremap_item_weights(job, numbers + 1, workers);
        print_numbers(numbers, 1 + workers * line->integers[2]);
    }
}

/* Answers with the call's result and the job's source. */
static void call_job(qremap_job **job, const struct line *line)
{
    int result = 0;
    if (is(line, "open")) {
        struct qremap_options options = {.timeout = line->numbers[2],
                                         .every = line->integers[3],
                                         .unit = line->integers[4],
                                         .remap_cost = line->numbers[5],
                                         .steps = line->integers[6],
                                         .kinds = line->words[7],
                                         .most = line->numbers + 8};
        *job = qremap_open(line->words[1], &options);
    } else if (is(line, "close")) {
        result = qremap_close(*job);
        *job = NULL;
    } else if (!call_to_tell(*job, line) && (result = call_for_advice(*job, line)) < 0) {
        abort();
    }
    printf("%d %d\n", result, qremap_source(*job));
}

/* With its standard descriptors closed, as under some launchers. Succeeds if the daemon saves. */
static int print_without_descriptors(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    qremap_job *job = qremap_open("closed", NULL);
    int written = 0;
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        written |= write(fd, "output\n\n", sizeof(uint64_t)) >= 0;
    qremap_report_step(job, 1, 1, 1);
    return qremap_close(job) || written;
}

/* Answers with the call's result and the learner's error. Allowed actions end the line. */
static void call_learner(qremap_learner **learner, const struct line *line)
{
    const int *integer = line->integers;
    int result = 0;
    if (is(line, "learner_open")) {
        *learner = qremap_learner_open(line->words[1], integer[2], line->words[3], NULL);
    } else if (is(line, "learner_choose")) {
        result = qremap_learner_choose(*learner, (int64_t)line->numbers[1],
                                       line->count > 3 ? integer + 3 : NULL, line->count - 3,
                                       line->numbers[2]);
    } else if (is(line, "learner_learn")) {
        result = qremap_learner_learn(*learner, (int64_t)line->numbers[1], integer[2],
                                      line->numbers[3], (int64_t)line->numbers[4],
                                      line->count > 5 ? integer + 5 : NULL, line->count - 5);
    } else if (is(line, "learner_close")) {
        result = qremap_learner_close(*learner);
        *learner = NULL;
    } else {
        abort();
    }
    const char *error = *learner ? qremap_learner_error(*learner) : NULL;
    printf("%d %s\n", result, error ? error : "");
}

/* The library's resolver, which never answers for one name. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    while (strcmp(name, "hang.invalid") == 0)
        pause();
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    return real(name, service, req, pai);
}

static void ignore(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "closed") == 0)
        return print_without_descriptors();
    signal(SIGPIPE, SIG_DFL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 10000}, {.tv_usec = 10000}}, NULL);

    qremap_job *job = NULL;
    qremap_learner *learner = NULL;
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    for (char text[1024]; fgets(text, sizeof text, stdin); fflush(stdout)) {
        struct line line = parse(text);
        feenableexcept(traps);
        if (strncmp(line.words[0], "learner_", strlen("learner_")) == 0)
            call_learner(&learner, &line);
        else if (is(&line, "weights") || is(&line, "item_weights"))
            print_weights(job, &line);
        else
            call_job(&job, &line);
        fedisableexcept(traps);
    }
    qremap_close(job);
    qremap_learner_close(learner);
    return 0;
}
