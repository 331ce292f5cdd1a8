/* Time in the core: whole microseconds since the node started, always passed in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define US_PER_MS INT64_C(1000)
#define US_PER_S INT64_C(1000000)

/* Later than any clock gets, yet safe to add to a time. */
#define NEVER_US (INT64_MAX / 4)

static inline int64_t earlier_us(int64_t one_us, int64_t other_us)
{
    return one_us < other_us ? one_us : other_us;
}

static inline int64_t later_us(int64_t one_us, int64_t other_us)
{
    return one_us > other_us ? one_us : other_us;
}

/* One moment of work, and the earliest later moment at which there will be more. */
struct instant {
    int64_t now_us;
    int64_t wake_us;
};

static inline struct instant instant_at(int64_t now_us)
{
    return (struct instant){.now_us = now_us, .wake_us = NEVER_US};
}

/* Asking whether a time has come books the wake-up for it, so no timer can be forgotten. */
static inline bool has_come(struct instant *instant, int64_t due_us)
{
    if (due_us <= instant->now_us) {
        return true;
    }
    if (due_us < instant->wake_us) {
        instant->wake_us = due_us;
    }
    return false;
}

/* Keeps *since_us at the moment when `holds` became true, and at NEVER_US while it is false. */
static inline void track_since(int64_t *since_us, bool holds, int64_t now_us)
{
    if (!holds) {
        *since_us = NEVER_US;
    } else if (*since_us == NEVER_US) {
        *since_us = now_us;
    }
}
