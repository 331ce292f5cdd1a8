/* Turns a log's time, which may step back or leap, into the node's, which starts at zero and does
 * neither. */
#pragma once

#include "core/can/instant.h"

#define CLOCK_RESTART_US US_PER_S         /* a step back of this much is a new operation cycle */
#define CLOCK_GAP_MAX_US (900 * US_PER_S) /* the rest of a longer gap is skipped */

struct log_clock {
    int64_t now_us;    /* the node's */
    int64_t offset_us; /* the log's time less the node's */
    int64_t last_log_us;
    long steps_forward;
    long small_steps_back;
};

enum clock_event {
    CLOCK_RAN,
    CLOCK_STEPPED_BACK,
    CLOCK_LEAPT,
};

static inline struct log_clock log_clock_start(int64_t log_us)
{
    return (struct log_clock){.offset_us = log_us, .last_log_us = log_us};
}

static inline enum clock_event log_clock_set(struct log_clock *clock, int64_t log_us)
{
    int64_t back_us = clock->last_log_us - log_us;
    int64_t ahead_us = log_us - clock->offset_us - clock->now_us;

    clock->last_log_us = log_us;
    if (ahead_us >= 0 && ahead_us <= CLOCK_GAP_MAX_US) {
        clock->steps_forward += ahead_us > 0;
        clock->now_us += ahead_us;
        return CLOCK_RAN;
    }
    /* After a small step back the node waits for the log, so frames out of order add no time. */
    if (ahead_us < 0 && back_us < CLOCK_RESTART_US) {
        clock->small_steps_back += back_us > 0;
        return CLOCK_RAN;
    }
    clock->now_us += ahead_us < 0 ? 0 : CLOCK_GAP_MAX_US;
    clock->offset_us = log_us - clock->now_us;
    return ahead_us < 0 ? CLOCK_STEPPED_BACK : CLOCK_LEAPT;
}
