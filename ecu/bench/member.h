/* A member of the bench takes frames and time, and tells its next deadline. All members share one
 * clock and one bus, and none knows of another. */
#pragma once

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
};

/* Any call but `deadline_us` may be NULL. */
struct member {
    /* For one with a say in the clock, before that moves: it may bring *goal_us forward. Returns
     * false if it had to sleep, in which anything may have changed. */
    bool (*pace)(struct bench *bench, int64_t *goal_us);
    /* After each move of the clock. */
    void (*advance)(struct bench *bench);

    /* When it next has work, unless a frame comes first; and that work. */
    int64_t (*deadline_us)(const struct bench *bench);
    void (*work)(struct bench *bench);

    void (*receive)(struct bench *bench, const struct transmission *transmission);
};
