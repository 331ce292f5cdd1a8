/* How a thread on the bench waits. Times are nanoseconds on the bench's clock. */
#pragma once

#include <sys/time.h>

#include "preload/preload.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define NEVER_NS (INT64_MAX / 2)

/* What the program's clocks show at the bench's time zero: an hour since boot, and 2025-01-01. */
#define MONOTONIC_START_NS (3600 * NS_PER_S)
#define REALTIME_START_NS (1735689600 * NS_PER_S)

static inline int64_t now_ns(void)
{
    return world->now_us * NS_PER_US;
}

/* What is too far off to count is never. */
static inline int64_t to_ns(int64_t seconds, int64_t ns)
{
    return seconds >= NEVER_NS / NS_PER_S ? NEVER_NS : (seconds < 0 ? 0 : seconds * NS_PER_S + ns);
}

static inline int64_t timespec_ns(const struct timespec *time)
{
    return to_ns(time->tv_sec, time->tv_nsec);
}

static inline int64_t timeval_ns(const struct timeval *time)
{
    return to_ns(time->tv_sec, time->tv_usec * NS_PER_US);
}

static inline bool has_valid_ns(const struct timespec *time)
{
    return time->tv_nsec >= 0 && time->tv_nsec < NS_PER_S;
}

static inline bool is_valid_timespec(const struct timespec *time)
{
    return time->tv_sec >= 0 && has_valid_ns(time);
}

static inline struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S)};
}

static inline struct timeval timeval_of(int64_t ns)
{
    return (struct timeval){(time_t)(ns / NS_PER_S), (suseconds_t)(ns % NS_PER_S / NS_PER_US)};
}

static inline int64_t deadline_after(int64_t span_ns)
{
    return span_ns >= NEVER_NS - now_ns() ? NEVER_NS : now_ns() + span_ns;
}

static inline int64_t left_until(int64_t deadline_ns)
{
    return deadline_ns > now_ns() ? deadline_ns - now_ns() : 0;
}

/* Of either clock: they are decades apart, so the time tells which. NULL is never. */
static inline int64_t deadline_at(const struct timespec *time)
{
    int64_t ns = time != NULL ? timespec_ns(time) : NEVER_NS;

    if (ns >= NEVER_NS) {
        return NEVER_NS;
    }
    return ns - (ns > REALTIME_START_NS / 2 ? REALTIME_START_NS : MONOTONIC_START_NS);
}

/* One for each call, however often that has to try again. */
struct wait {
    int64_t deadline_ns;
    uint64_t sockets; /* see struct world_thread */
    const void *address;
    enum reach reach;
    bool for_progress;
    const sigset_t *mask; /* of signals, for as long as it waits; may be NULL */
    bool restarts;        /* after a handler with SA_RESTART */
    bool uncancellable;

    bool is_retry;
    bool was_called; /* by its address */
};

enum wait_end {
    WAIT_WOKEN, /* perhaps for nothing: try again */
    WAIT_TIMED_OUT,
    WAIT_INTERRUPTED, /* a signal's handler has run */
};

/* Lets the others run. It keeps errno. */
enum wait_end wait_for(struct wait *wait);

/* Wakes up to `count` of those that wait for this address, and returns how many. */
int wake(const void *address, int count, enum reach reach);

/* For each call that could be part of a busy loop. Once it is one, the calls take time. */
void count_busy_call(void);
void count_clock_read(void);

/* Lets the others, and the bench, run first. The clock stays. */
void yield_baton(void);

/* A handler must not run without the baton. `before` may be NULL. */
void block_signals(sigset_t *before);
void set_signal_mask(const sigset_t *mask);

/* For a thread or a process that is new, with its signals blocked. Returns with the baton. */
void take_seat(int thread);
void leave_seat(void);

void futex_wait(_Atomic uint32_t *word, uint32_t value);
void futex_wake(_Atomic uint32_t *word);
