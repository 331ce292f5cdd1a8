#include "base/async_writer.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/problem.h"
#include "base/thread.h"

enum {
    BACKLOG_BYTES_MAX = 1 << 20,
    BATCH_BYTES = BACKLOG_BYTES_MAX / 16,
    WAIT_STEP_MS = 10,
    HURRY_US = 2 * G_USEC_PER_SEC,
};

/* Batches of lines go to the thread and come back once written. An empty one ends the thread. */
struct async_writer {
    int fd;
    enum async_writer_when_full when_full;
    FILE *stream;
    GThread *thread;
    GAsyncQueue *to_write;
    GAsyncQueue *written;
    atomic_int error;

    /* The stream's lock guards these. */
    GString *batch;
    size_t backlog_bytes; /* in the batch, and in those that have not come back */
    bool dropped;
};

static struct async_writer *stderr_writer;

static void write_batch(struct async_writer *writer, const GString *batch)
{
    for (size_t done = 0; done < batch->len && writer->error == 0;) {
        ssize_t count = write(writer->fd, batch->str + done, batch->len - done);

        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = writer->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            writer->error = errno;
        }
    }
}

static void *write_batches(void *context)
{
    struct async_writer *writer = context;

    for (bool last = false; !last;) {
        GString *batch = g_async_queue_pop(writer->to_write);

        last = batch->len == 0;
        write_batch(writer, batch);
        g_async_queue_push(writer->written, batch);
    }
    return NULL;
}

static void free_batch(void *batch)
{
    g_string_free(batch, true);
}

static bool take_back(struct async_writer *writer, GString *batch)
{
    if (batch == NULL) {
        return false;
    }
    writer->backlog_bytes -= batch->len;
    free_batch(batch);
    return true;
}

int async_writer_flush(struct async_writer *writer)
{
    flockfile(writer->stream);
    if (writer->batch->len > 0) {
        g_async_queue_push(writer->to_write, writer->batch);
        writer->batch = g_string_new(NULL);
    }
    int error = writer->error == 0 && writer->dropped ? ENOBUFS : writer->error;

    funlockfile(writer->stream);
    return error;
}

static bool has_room(struct async_writer *writer)
{
    while (take_back(writer, g_async_queue_try_pop(writer->written))) {
    }
    return writer->backlog_bytes <= BACKLOG_BYTES_MAX;
}

/* The stream is line-buffered, so these are whole lines. */
static ssize_t add_lines(void *context, const char *bytes, size_t count)
{
    struct async_writer *writer = context;

    while (!has_room(writer)) {
        if (writer->when_full == ASYNC_WRITER_DROPS_LINES) {
            writer->dropped = true;
            return (ssize_t)count;
        }
        /* A signal would not end a wait on the queue. */
        if (poll(NULL, 0, WAIT_STEP_MS) != 0) {
            writer->when_full = ASYNC_WRITER_DROPS_LINES;
        }
    }
    g_string_append_len(writer->batch, bytes, (ssize_t)count);
    writer->backlog_bytes += count;
    /* The turn after a long stall can make more than fits before the next flush. */
    if (writer == stderr_writer || writer->batch->len > BATCH_BYTES) {
        async_writer_flush(writer);
    }
    return (ssize_t)count;
}

struct async_writer *async_writer_open(int fd, enum async_writer_when_full when_full)
{
    if (fd == STDERR_FILENO && stderr_writer != NULL) {
        return stderr_writer;
    }
    struct async_writer *writer = g_new0(struct async_writer, 1);

    writer->fd = fd;
    writer->when_full = when_full;
    writer->to_write = g_async_queue_new();
    writer->written = g_async_queue_new_full(free_batch);
    writer->batch = g_string_new(NULL);
    writer->stream = fopencookie(writer, "w", (cookie_io_functions_t){.write = add_lines});
    setvbuf(writer->stream, NULL, _IOLBF, 0);
    writer->thread = start_worker("writer", write_batches, writer);
    return writer;
}

FILE *async_writer_stream(const struct async_writer *writer)
{
    return writer->stream;
}

/* Returns false if the thread is stuck in a write. It then starts no other. */
static bool drain(struct async_writer *writer, bool hurry)
{
    int64_t limit_us = g_get_monotonic_time() + HURRY_US;

    fflush(writer->stream);
    async_writer_flush(writer);
    flockfile(writer->stream);
    while (writer->backlog_bytes > 0 && writer->error != ENOBUFS) {
        int64_t left_us = limit_us - g_get_monotonic_time();

        if (!take_back(writer,
                       hurry ? g_async_queue_timeout_pop(writer->written, (uint64_t)MAX(left_us, 0))
                             : g_async_queue_pop(writer->written))) {
            writer->error = ENOBUFS;
        }
    }
    funlockfile(writer->stream);
    return writer->error != ENOBUFS;
}

int async_writer_close(struct async_writer *writer, bool hurry)
{
    bool drained = drain(writer, hurry);
    int error = async_writer_flush(writer);

    if (drained && writer != stderr_writer) {
        fclose(writer->stream);
        g_async_queue_push(writer->to_write, writer->batch);
        g_thread_join(writer->thread);
        g_async_queue_unref(writer->to_write);
        g_async_queue_unref(writer->written);
        g_free(writer);
    }
    return error;
}

static void drain_stderr(void)
{
    if (drain(stderr_writer, true) && stderr_writer->dropped) {
        tell_user("some lines were dropped: standard error was not being read");
        drain(stderr_writer, true);
    }
}

void make_stderr_async(void)
{
    if (stderr_writer == NULL) {
        stderr_writer = async_writer_open(STDERR_FILENO, ASYNC_WRITER_DROPS_LINES);
        stderr = stderr_writer->stream;
        atexit(drain_stderr);
    }
}
