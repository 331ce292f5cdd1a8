/* What waits to be written to one TCP connection. The caller decides how much may wait. */
#pragma once

#include <ev.h>
#include <glib.h>
#include <stdbool.h>

struct tcp_writer {
    struct ev_loop *loop;
    ev_io writable; /* runs while the socket is full */
    ev_timer pause;
    GString *bytes;
    size_t written;      /* of those bytes */
    size_t *total_bytes; /* what waits in this writer and in its fellows */
    int64_t moved_us;    /* when the peer last took some */
    bool given_up;       /* tcp_writer_drain does not wait for it again until it has caught up */
};

/* It must not move. The descriptor stays the caller's. */
void tcp_writer_start(struct tcp_writer *writer, struct ev_loop *loop, int fd, size_t *total_bytes);
void tcp_writer_stop(struct tcp_writer *writer);

void tcp_writer_add(struct tcp_writer *writer, const char *line, size_t length);

static inline size_t tcp_writer_unsent_bytes(const struct tcp_writer *writer)
{
    return writer->bytes->len - writer->written;
}

/* Writes what the socket takes now. The loop sees to the rest. */
void tcp_writer_flush(struct tcp_writer *writer);

/* Blocks until all is written, or until the peer has taken nothing for `patience_ms`. That time may
 * have passed already, so many such peers cost one wait. */
void tcp_writer_drain(struct tcp_writer *writer, int patience_ms);

/* Flushes, and keeps what follows back for a moment, so that the peer reads it apart. */
void tcp_writer_pause(struct tcp_writer *writer);
void tcp_writer_resume(struct tcp_writer *writer);
