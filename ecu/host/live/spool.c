#include "host/live/spool.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "host/text/allocate.h"
#include "host/text/problem.h"

enum {
    BUFFER_BYTES = 1 << 20, /* resident only as far as a slow reader makes it fill */
    HURRY_S = 2,
};

struct spool {
    int fd;
    enum spool_when_full when_full;
    FILE *stream;
    pthread_t thread;
    char *emptying; /* the thread's own */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    char *filling;
    size_t filled_bytes;
    int error;
    bool dropped;
    bool closing;
};

/* Returns errno, or 0. Only here may the thread be cancelled. */
static int write_all(int fd, const char *bytes, size_t count)
{
    int error = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    while (count > 0 && error == 0) {
        ssize_t written = write(fd, bytes, count);

        if (written >= 0) {
            bytes += written;
            count -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return error;
}

/* Waits for lines, and takes them. Returns their size, or 0 at the end. */
static size_t take_lines(struct spool *spool, int error)
{
    pthread_mutex_lock(&spool->lock);
    spool->error = error;
    while (spool->filled_bytes == 0 && !spool->closing) {
        pthread_cond_wait(&spool->changed, &spool->lock);
    }
    char *full = spool->filling;
    size_t count = spool->filled_bytes;

    spool->filling = spool->emptying;
    spool->emptying = full;
    spool->filled_bytes = 0;
    pthread_cond_broadcast(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
    return count;
}

static void *write_out(void *context)
{
    struct spool *spool = context;
    int error = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    for (size_t count; (count = take_lines(spool, error)) > 0;) {
        error = error != 0 ? error : write_all(spool->fd, spool->emptying, count);
    }
    return NULL;
}

/* The stream is line-buffered, so these are whole lines. */
static ssize_t add_lines(void *context, const char *bytes, size_t count)
{
    struct spool *spool = context;

    pthread_mutex_lock(&spool->lock);
    while (spool->when_full == SPOOL_WAITS && spool->filled_bytes > 0 &&
           spool->filled_bytes + count > BUFFER_BYTES) {
        pthread_cond_broadcast(&spool->changed);
        pthread_cond_wait(&spool->changed, &spool->lock);
    }
    if (spool->filled_bytes + count > BUFFER_BYTES) {
        spool->dropped = true;
    } else {
        memcpy(spool->filling + spool->filled_bytes, bytes, count);
        spool->filled_bytes += count;
    }
    /* The turn after a long stall can make more than fits before the next flush. */
    if (spool->filled_bytes > BUFFER_BYTES / 16) {
        pthread_cond_broadcast(&spool->changed);
    }
    pthread_mutex_unlock(&spool->lock);
    return (ssize_t)count;
}

/* With every signal blocked, so that they all reach the loop. */
static bool start_thread(struct spool *spool)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigdelset(&all, SIGTTOU);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&spool->thread, NULL, write_out, spool);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
}

struct spool *spool_open(int fd, enum spool_when_full when_full)
{
    struct spool *spool = allocate(sizeof *spool);

    spool->fd = fd;
    spool->when_full = when_full;
    spool->filling = allocate(BUFFER_BYTES);
    spool->emptying = allocate(BUFFER_BYTES);
    pthread_mutex_init(&spool->lock, NULL);
    pthread_cond_init(&spool->changed, NULL);
    spool->stream = fopencookie(spool, "w", (cookie_io_functions_t){.write = add_lines});
    if (spool->stream == NULL || !start_thread(spool)) {
        tell_user("out of memory or threads");
        exit(3);
    }
    setvbuf(spool->stream, NULL, _IOLBF, 0);
    return spool;
}

FILE *spool_stream(const struct spool *spool)
{
    return spool->stream;
}

static int outcome(const struct spool *spool)
{
    return spool->error == 0 && spool->dropped ? ENOBUFS : spool->error;
}

int spool_flush(struct spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    bool has_work = spool->filled_bytes > 0;
    int error = outcome(spool);

    pthread_mutex_unlock(&spool->lock);
    if (has_work) {
        pthread_cond_broadcast(&spool->changed);
    }
    return error;
}

int spool_close(struct spool *spool, bool hurry)
{
    struct timespec limit;

    fclose(spool->stream);
    pthread_mutex_lock(&spool->lock);
    spool->closing = true;
    pthread_cond_broadcast(&spool->changed);
    pthread_mutex_unlock(&spool->lock);

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += HURRY_S;
    if (!hurry) {
        pthread_join(spool->thread, NULL);
    } else if (pthread_timedjoin_np(spool->thread, NULL, &limit) != 0) {
        pthread_cancel(spool->thread);
        pthread_join(spool->thread, NULL);
        spool->dropped = true;
    }
    int error = outcome(spool);

    pthread_cond_destroy(&spool->changed);
    pthread_mutex_destroy(&spool->lock);
    free(spool->filling);
    free(spool->emptying);
    free(spool);
    return error;
}
