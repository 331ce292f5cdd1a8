/* Adds up the time for which something holds, over any number of intervals. */
#pragma once

#include "core/can/instant.h"

struct stopwatch {
    int64_t running_since_us; /* NEVER_US while it stands */
    int64_t earlier_us;
};

static inline void stopwatch_reset(struct stopwatch *stopwatch)
{
    *stopwatch = (struct stopwatch){.running_since_us = NEVER_US};
}

static inline int64_t stopwatch_us(const struct stopwatch *stopwatch, int64_t now_us)
{
    return stopwatch->earlier_us +
           (stopwatch->running_since_us == NEVER_US ? 0 : now_us - stopwatch->running_since_us);
}

static inline void stopwatch_run(struct stopwatch *stopwatch, bool running, int64_t now_us)
{
    stopwatch->earlier_us = stopwatch_us(stopwatch, now_us);
    stopwatch->running_since_us = running ? now_us : NEVER_US;
}

/* For a running stopwatch: when it will show `total_us`. */
static inline int64_t stopwatch_due_us(const struct stopwatch *stopwatch, int64_t total_us)
{
    return stopwatch->running_since_us + total_us - stopwatch->earlier_us;
}
