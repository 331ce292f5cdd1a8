/* A member of the bench takes frames and time, and tells its next deadline. All members share one
 * clock and one bus, and none knows of another. */
#pragma once

#include <glib.h>

#include "core/node/node.h"

struct bench;
struct member;

enum origin {
    FROM_BENCH, /* the restbus, the scan tool or a step */
    FROM_ECU,   /* our node, or the DUT in its place */
    FROM_PEER,  /* any other node */
};

/* One frame on the bench's bus. */
struct transmission {
    const struct member *sender; /* which does not get it back; may be NULL */
    enum origin origin;
    int64_t time_us;
    const struct frame *frame;
    enum delivery delivery;
    bool from_outside; /* it came in on a real bus */
};

/* One that waits for its turn. */
struct queued_frame {
    enum origin origin;
    struct frame frame;
};

/* The oldest of such an array, which is emptied once all have been taken. */
static inline struct queued_frame take_queued_frame(GArray *queue, size_t *next)
{
    struct queued_frame taken = g_array_index(queue, struct queued_frame, (*next)++);

    if (*next == queue->len) {
        *next = 0;
        g_array_set_size(queue, 0);
    }
    return taken;
}

/* Any call but `deadline_us` may be NULL. */
struct member {
    /* For one with a say in the clock, before that moves: it may move *goal_us, up to `until_us`.
     * Returns false if it had to sleep, in which anything may have changed. */
    bool (*pace)(struct bench *bench, int64_t until_us, int64_t *goal_us);
    /* After each move of the clock. */
    void (*advance)(struct bench *bench);

    /* When it next has work, unless a frame comes first; and that work. */
    int64_t (*deadline_us)(const struct bench *bench);
    void (*work)(struct bench *bench);

    void (*receive)(struct bench *bench, const struct transmission *transmission);
};
