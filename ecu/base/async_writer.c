#include "base/async_writer.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/problem.h"

enum {
    BUFFER_BYTES = 1 << 20, /* resident only as far as a slow reader makes it fill */
    HURRY_S = 2,
};

struct async_writer {
    int fd;
    enum async_writer_when_full when_full;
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
static size_t take_lines(struct async_writer *writer, int error)
{
    pthread_mutex_lock(&writer->lock);
    writer->error = error;
    while (writer->filled_bytes == 0 && !writer->closing) {
        pthread_cond_wait(&writer->changed, &writer->lock);
    }
    char *full = writer->filling;
    size_t count = writer->filled_bytes;

    writer->filling = writer->emptying;
    writer->emptying = full;
    writer->filled_bytes = 0;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    return count;
}

static void *write_out(void *context)
{
    struct async_writer *writer = context;
    int error = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    for (size_t count; (count = take_lines(writer, error)) > 0;) {
        error = error != 0 ? error : write_all(writer->fd, writer->emptying, count);
    }
    return NULL;
}

/* The stream is line-buffered, so these are whole lines. */
static ssize_t add_lines(void *context, const char *bytes, size_t count)
{
    struct async_writer *writer = context;

    pthread_mutex_lock(&writer->lock);
    while (writer->when_full == ASYNC_WRITER_WAITS && writer->filled_bytes > 0 &&
           writer->filled_bytes + count > BUFFER_BYTES) {
        pthread_cond_broadcast(&writer->changed);
        pthread_cond_wait(&writer->changed, &writer->lock);
    }
    if (writer->filled_bytes + count > BUFFER_BYTES) {
        writer->dropped = true;
    } else {
        memcpy(writer->filling + writer->filled_bytes, bytes, count);
        writer->filled_bytes += count;
    }
    /* The turn after a long stall can make more than fits before the next flush. */
    if (writer->filled_bytes > BUFFER_BYTES / 16) {
        pthread_cond_broadcast(&writer->changed);
    }
    pthread_mutex_unlock(&writer->lock);
    return (ssize_t)count;
}

/* With every signal blocked, so that they all reach the loop. */
static bool start_thread(struct async_writer *writer)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigdelset(&all, SIGTTOU);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&writer->thread, NULL, write_out, writer);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
}

struct async_writer *async_writer_open(int fd, enum async_writer_when_full when_full)
{
    struct async_writer *writer = g_malloc0(sizeof *writer);

    writer->fd = fd;
    writer->when_full = when_full;
    writer->filling = g_malloc0(BUFFER_BYTES);
    writer->emptying = g_malloc0(BUFFER_BYTES);
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->changed, NULL);
    writer->stream = fopencookie(writer, "w", (cookie_io_functions_t){.write = add_lines});
    if (writer->stream == NULL || !start_thread(writer)) {
        tell_user("out of memory or threads");
        exit(3);
    }
    setvbuf(writer->stream, NULL, _IOLBF, 0);
    return writer;
}

FILE *async_writer_stream(const struct async_writer *writer)
{
    return writer->stream;
}

static int outcome(const struct async_writer *writer)
{
    return writer->error == 0 && writer->dropped ? ENOBUFS : writer->error;
}

int async_writer_flush(struct async_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    bool has_work = writer->filled_bytes > 0;
    int error = outcome(writer);

    pthread_mutex_unlock(&writer->lock);
    if (has_work) {
        pthread_cond_broadcast(&writer->changed);
    }
    return error;
}

int async_writer_close(struct async_writer *writer, bool hurry)
{
    struct timespec limit;

    fclose(writer->stream);
    pthread_mutex_lock(&writer->lock);
    writer->closing = true;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += HURRY_S;
    if (!hurry) {
        pthread_join(writer->thread, NULL);
    } else if (pthread_timedjoin_np(writer->thread, NULL, &limit) != 0) {
        pthread_cancel(writer->thread);
        pthread_join(writer->thread, NULL);
        writer->dropped = true;
    }
    int error = outcome(writer);

    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    free(writer->filling);
    free(writer->emptying);
    free(writer);
    return error;
}
