/* What the user of a bus asks of it, and how it hears from it. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"

struct bus_request {
    const char *name;
    const struct id_filter *filters; /* the frames to receive; NULL for all */
    size_t filter_count;
    bool listen_only;
    bool may_join;  /* a TCP bus that is already there is joined, as one of its clients */
    bool must_join; /* and none is opened in its place */
    bool stepped;   /* the caller's clock can wait, so the bus takes its time and drops nothing */

    void *context;
    /* A data or remote frame from another node, with the time of its arrival. It may send. */
    void (*received)(void *context, int64_t clock_us, const struct frame *frame);
    /* The pipe has closed, or the server of a joined bus has gone. */
    void (*ended)(void *context);
};
