/*
 * Usage: load turns|together qremap|SCRIPT-SHA1 SECONDS REQUESTS <JOBS
 *
 * Plays drifting jobs against qremapd, an echo or a Redis script until either limit is reached, and
 * prints the figures as JSON. Each line of JOBS holds an inherited socket and a job that is open on
 * it; jobs that share a socket stand together. With "turns" one request is in flight and each is
 * timed. With "together" every job has one in flight.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"

enum { MAX_JOBS = 16384, MAX_JOBS_PER_LINK = 128, MAX_LINE = 512, MAX_TIMINGS = 1 << 22 };
enum { AGES = 256, VARIANTS = 16, MAX_REPORT = 128 };

struct job {
    struct link *link;
    long id;
    int age; /* steps since the last remap */
    bool remap_due;
};

struct link {
    int fd;
    struct job *jobs;
    int job_count;
    int next_reply; /* the job whose reply comes next */
    char partial[MAX_LINE];
    size_t partial_size;
};

static struct job jobs[MAX_JOBS];
static struct link links[MAX_JOBS];
static int job_count, link_count;
static const char *redis_script;
static char reports[AGES][VARIANTS][MAX_REPORT];
static struct random noise;
static double deadline;
static long sent, request_limit;

static bool is_over(void)
{
    return sent >= request_limit || clock_now() >= deadline;
}

static void read_jobs(void)
{
    char line[MAX_LINE], *rest;
    for (struct link *link = NULL; job_count < MAX_JOBS && fgets(line, sizeof line, stdin);) {
        int fd = (int)strtol(line, &rest, 10);
        if (!link || link->fd != fd) {
            link = &links[link_count++];
            *link = (struct link){.fd = fd, .jobs = &jobs[job_count]};
        }
        if (++link->job_count > MAX_JOBS_PER_LINK)
            errx(1, "more than %d jobs on a socket", MAX_JOBS_PER_LINK);
        jobs[job_count++] = (struct job){.link = link, .id = strtol(rest, NULL, 10)};
    }
    if (job_count == 0 || !feof(stdin))
        errx(1, "needs 1 to %d jobs", MAX_JOBS - 1);
}

/*
 * Printed beforehand, because printing is slow enough to be measured along with the server.
 * Numbers have nine digits, as the libraries send them.
 */
static void prepare_reports(void)
{
    for (int age = 0; age < AGES; age++)
        for (int variant = 0; variant < VARIANTS; variant++) {
            double mean = 0.01 * (1 + 0.02 * random_uniform(&noise));
            double max = mean * (1 + 0.01 * age + 0.1 * random_uniform(&noise));
            if (redis_script)
                snprintf(reports[age][variant], MAX_REPORT,
                         "$5\r\n%03d:0\r\n$5\r\n%03d:0\r\n$5\r\n%03d:1\r\n$12\r\n%.10f\r\n", age,
                         (age + 1) % AGES, (age + 1) % AGES, max);
            else
                snprintf(reports[age][variant], MAX_REPORT,
                         "\"time\":%.9g,\"max\":%.9g,\"mean\":%.9g", max * 1.01, max, mean);
        }
}

static int format_request(struct job *job, char *line)
{
    sent++;
    job->age = job->remap_due ? 0 : (job->age + 1) % AGES;
    const char *report = reports[job->age][random_below(&noise, VARIANTS)];
    if (redis_script)
        return sprintf(line, "*8\r\n$7\r\nEVALSHA\r\n$40\r\n%.40s\r\n$1\r\n1\r\n$1\r\nq\r\n%s",
                       redis_script, report);
    return sprintf(
        line, "{\"jsonrpc\":\"2.0\",\"id\":%ld,\"method\":\"%s\",\"params\":{\"job\":%ld,%s}}\n",
        sent, job->remap_due ? "remapped" : "step", job->id,
        job->remap_due ? "\"cost\":0.05" : report);
}

static void send_bytes(const struct link *link, const char *bytes, int size)
{
    if (size > 0 && write(link->fd, bytes, (size_t)size) != size)
        err(1, "write");
}

/* Reads once, hands each whole reply to its job, and returns how many there were. */
static int receive(struct link *link)
{
    static char bytes[MAX_JOBS_PER_LINK * MAX_LINE];
    memcpy(bytes, link->partial, link->partial_size);
    ssize_t size = read(link->fd, bytes + link->partial_size, sizeof bytes - MAX_LINE);
    if (size <= 0)
        errx(1, "the server hung up");
    char *line = bytes, *end = bytes + link->partial_size + size;
    int replies = 0;
    for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1, replies++) {
        *newline = '\0';
        if (line[0] == '-' || strstr(line, "\"error\""))
            errx(1, "the server answered %s", line);
        link->jobs[link->next_reply].remap_due = strstr(line, "\"remap\":true");
        link->next_reply = (link->next_reply + 1) % link->job_count;
    }
    link->partial_size = (size_t)(end - line);
    if (link->partial_size > MAX_LINE)
        errx(1, "a reply is too long");
    memcpy(link->partial, line, link->partial_size);
    return replies;
}

static int compare_floats(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

static void take_turns(void)
{
    static float timings[MAX_TIMINGS];
    size_t count = 0;
    do {
        char line[MAX_LINE];
        struct job *job = &jobs[count % job_count];
        int size = format_request(job, line);
        double start = clock_now();
        send_bytes(job->link, line, size);
        while (receive(job->link) == 0)
            continue;
        timings[count++] = (float)(clock_now() - start);
    } while (count < MAX_TIMINGS && !is_over());
    qsort(timings, count, sizeof *timings, compare_floats);
    printf("{\"requests\": %zu, \"median\": %g, \"p99\": %g, \"worst\": %g}\n", count,
           timings[count / 2], timings[count * 99 / 100], timings[count - 1]);
}

/* Sends the next request of `count` jobs, starting with the link's job number `first`. */
static void send_requests(struct link *link, int first, int count)
{
    static char bytes[MAX_JOBS_PER_LINK * MAX_LINE];
    int size = 0;
    for (int i = 0; i < count; i++)
        size += format_request(&link->jobs[(first + i) % link->job_count], bytes + size);
    send_bytes(link, bytes, size);
}

static void run_together(void)
{
    double start = clock_now();
    int poller = epoll_create1(0);
    for (struct link *link = links; link < links + link_count; link++) {
        struct epoll_event event = {.events = EPOLLIN, .data.ptr = link};
        if (epoll_ctl(poller, EPOLL_CTL_ADD, link->fd, &event) != 0)
            err(1, "epoll_ctl");
        send_requests(link, 0, link->job_count);
    }
    for (long answered = 0; answered < sent;) {
        struct epoll_event events[256];
        int ready = epoll_wait(poller, events, 256, 60000);
        if (ready <= 0)
            errx(1, "no reply");
        for (int i = 0; i < ready; i++) {
            struct link *link = events[i].data.ptr;
            int first = link->next_reply, replies = receive(link);
            answered += replies;
            if (!is_over())
                send_requests(link, first, replies);
        }
    }
    printf("{\"requests\": %ld, \"rate\": %g}\n", sent, (double)sent / (clock_now() - start));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: load turns|together qremap|SCRIPT-SHA1 SECONDS REQUESTS <JOBS");
    read_jobs();
    redis_script = strcmp(argv[2], "qremap") == 0 ? NULL : argv[2];
    prepare_reports();
    deadline = clock_now() + strtod(argv[3], NULL);
    request_limit = strtol(argv[4], NULL, 10);
    if (strcmp(argv[1], "turns") == 0)
        take_turns();
    else
        run_together();
    return 0;
}
