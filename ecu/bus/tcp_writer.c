#include "bus/tcp_writer.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "bus/real_clock.h"
#include "core/can/instant.h"

#define PAUSE_S 0.1

enum {
    KEPT_BYTES_MAX = 256 << 10, /* of an empty buffer */
};

/* A peer that has gone is left for its reader to find, after the last frames that it sent. */
static void write_some(struct tcp_writer *writer)
{
    GString *bytes = writer->bytes;
    ssize_t count =
        write(writer->writable.fd, bytes->str + writer->written, bytes->len - writer->written);

    if (count >= 0 || errno != EAGAIN) {
        size_t gone = count >= 0 ? (size_t)count : tcp_writer_unsent_bytes(writer);

        writer->written += gone;
        *writer->total_bytes -= gone;
        writer->moved_us = clock_now_us();
    }
    if (writer->written > bytes->len / 2) {
        g_string_erase(bytes, 0, (gssize)writer->written);
        writer->written = 0;
    }
    if (bytes->len > 0) {
        ev_io_start(writer->loop, &writer->writable);
        return;
    }
    ev_io_stop(writer->loop, &writer->writable);
    writer->given_up = false;
    if (bytes->allocated_len > KEPT_BYTES_MAX) {
        g_string_free(bytes, true);
        writer->bytes = g_string_new("");
    }
}

static void on_writable(struct ev_loop *loop, ev_io *writable, int events)
{
    (void)loop;
    (void)events;
    write_some(writable->data);
}

static void on_pause_over(struct ev_loop *loop, ev_timer *pause, int events)
{
    (void)loop;
    (void)events;
    tcp_writer_resume(pause->data);
    tcp_writer_flush(pause->data);
}

void tcp_writer_start(struct tcp_writer *writer, struct ev_loop *loop, int fd, size_t *total_bytes)
{
    *writer = (struct tcp_writer){.loop = loop, .bytes = g_string_new("")};
    writer->total_bytes = total_bytes;
    ev_io_init(&writer->writable, on_writable, fd, EV_WRITE);
    ev_timer_init(&writer->pause, on_pause_over, 0, PAUSE_S);
    writer->writable.data = writer;
    writer->pause.data = writer;
}

void tcp_writer_stop(struct tcp_writer *writer)
{
    ev_io_stop(writer->loop, &writer->writable);
    ev_timer_stop(writer->loop, &writer->pause);
    *writer->total_bytes -= tcp_writer_unsent_bytes(writer);
    g_string_free(writer->bytes, true);
}

void tcp_writer_add(struct tcp_writer *writer, const char *line, size_t length)
{
    g_string_append_len(writer->bytes, line, (gssize)length);
    *writer->total_bytes += length;
}

void tcp_writer_flush(struct tcp_writer *writer)
{
    if (writer->bytes->len > 0 && !ev_is_active(&writer->writable) &&
        !ev_is_active(&writer->pause)) {
        write_some(writer);
    }
}

void tcp_writer_drain(struct tcp_writer *writer, int patience_ms)
{
    struct pollfd socket = {.fd = writer->writable.fd, .events = POLLOUT};

    if (writer->bytes->len > 0 && ev_is_active(&writer->pause)) {
        ev_now_update(writer->loop);
        ev_sleep(ev_timer_remaining(writer->loop, &writer->pause));
        tcp_writer_resume(writer);
    }
    tcp_writer_flush(writer);
    while (writer->bytes->len > 0 && !writer->given_up) {
        int64_t left_ms = patience_ms - (clock_now_us() - writer->moved_us) / US_PER_MS;

        writer->given_up = poll(&socket, 1, (int)MAX(left_ms, 0)) <= 0;
        write_some(writer);
    }
}

void tcp_writer_pause(struct tcp_writer *writer)
{
    tcp_writer_flush(writer);
    ev_now_update(writer->loop);
    ev_timer_again(writer->loop, &writer->pause);
}

void tcp_writer_resume(struct tcp_writer *writer)
{
    ev_timer_stop(writer->loop, &writer->pause);
}
