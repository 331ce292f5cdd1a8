/* What bus.c and the kinds of bus share. A kind moves frames, and its watchers fill the RX queue;
 * bus.c sees to their timing. */
#pragma once

#include "base/problem.h"
#include "bus/bus_state.h"
#include "bus/real_clock.h"
#include "bus/request.h"
#include "bus/rx_queue.h"

enum {
    LINK_READ_BYTES = 4096,    /* of a byte stream, at a time */
    LINK_READ_FRAMES = 1024,   /* more than one such read can hold */
    LINK_CATCH_UP_READS = 256, /* so that a stream with no end cannot keep the loop for itself */
    LINK_PATIENCE_MS = 1000,   /* with a peer that takes nothing, where a link waits at all */
};

struct link {
    struct ev_loop *loop;
    struct bus_request request;
    char name[300];
    struct rx_queue rx_queue;
    struct bus_state bus_state;
    bool joined; /* a TCP bus: its one peer is the server, and it ends with that */
    bool ended;
    struct problem failure; /* why it ended; empty if all is well */
    int64_t now_us;         /* as of the call to `send` */
    void *own;              /* the kind's state */
};

struct link_kind {
    /* `close` follows even if this fails. */
    bool (*open)(struct link *link, struct problem *problem);
    void (*close)(struct link *link);
    /* Moves all that is waiting into the RX queue. */
    void (*read_all)(struct link *link);
    /* Waits up to `patience_ms` for room. Returns false to be asked again later. */
    bool (*send)(struct link *link, int64_t clock_us, const struct frame *frame, int patience_ms);
    /* Waits until what `send` has kept back is written. NULL if it keeps nothing back. */
    void (*drain)(struct link *link);
};

extern const struct link_kind link_socketcan;
extern const struct link_kind link_pipe;
extern const struct link_kind link_slcan;
extern const struct link_kind link_socketcand;

/* Starts a reader whose data is the link. It goes before any timer that wakes with it. */
static inline void link_watch(struct link *link, ev_io *reader, int fd,
                              void (*on_readable)(struct ev_loop *, ev_io *, int))
{
    ev_io_init(reader, on_readable, fd, EV_READ);
    ev_set_priority(reader, 1);
    reader->data = link;
    ev_io_start(link->loop, reader);
}
