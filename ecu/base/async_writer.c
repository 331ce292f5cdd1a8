#include "base/async_writer.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

#include "base/thread.h"

enum {
    BACKLOG_BYTES_MAX = 1 << 20,
    BATCH_BYTES = BACKLOG_BYTES_MAX / 16,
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

    GString *batch;
    size_t backlog_bytes; /* in the batch, and in those that have not come back */
    bool dropped;
};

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
    if (writer->batch->len > 0) {
        g_async_queue_push(writer->to_write, writer->batch);
        writer->batch = g_string_new(NULL);
    }
    return writer->error == 0 && writer->dropped ? ENOBUFS : writer->error;
}

/* The stream is line-buffered, so these are whole lines. */
static ssize_t add_lines(void *context, const char *bytes, size_t count)
{
    struct async_writer *writer = context;

    while (take_back(writer, g_async_queue_try_pop(writer->written))) {
    }
    while (writer->backlog_bytes > BACKLOG_BYTES_MAX) {
        if (writer->when_full == ASYNC_WRITER_DROPS_LINES) {
            writer->dropped = true;
            return (ssize_t)count;
        }
        async_writer_flush(writer);
        take_back(writer, g_async_queue_pop(writer->written));
    }
    g_string_append_len(writer->batch, bytes, (ssize_t)count);
    writer->backlog_bytes += count;
    /* The turn after a long stall can make more than fits before the next flush. */
    if (writer->batch->len > BATCH_BYTES) {
        async_writer_flush(writer);
    }
    return (ssize_t)count;
}

struct async_writer *async_writer_open(int fd, enum async_writer_when_full when_full)
{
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

int async_writer_close(struct async_writer *writer, bool hurry)
{
    int64_t limit_us = g_get_monotonic_time() + HURRY_US;

    fclose(writer->stream);
    async_writer_flush(writer);
    g_async_queue_push(writer->to_write, writer->batch);
    while (hurry && writer->backlog_bytes > 0) {
        int64_t left_us = limit_us - g_get_monotonic_time();

        if (!take_back(writer,
                       g_async_queue_timeout_pop(writer->written, (uint64_t)MAX(left_us, 0)))) {
            /* The thread is stuck in a write. It keeps the writer, and starts no other. */
            writer->error = ENOBUFS;
            return ENOBUFS;
        }
    }
    g_thread_join(writer->thread);
    int error = writer->error == 0 && writer->dropped ? ENOBUFS : writer->error;

    g_async_queue_unref(writer->to_write);
    g_async_queue_unref(writer->written);
    g_free(writer);
    return error;
}
