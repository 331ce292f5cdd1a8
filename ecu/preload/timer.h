/* Timers on the bench's clock. */
#pragma once

#include "preload/baton.h"

/* All zeroes is a timer that stands. */
struct schedule {
    bool runs;
    int64_t due_ns;
    int64_t interval_ns; /* 0 for once */
};

/* Returns false with errno set, if the setting is none. `before` may be NULL. */
bool schedule_set(struct schedule *schedule, const struct itimerspec *setting, bool absolute,
                  struct itimerspec *before);
struct itimerspec schedule_get(const struct schedule *schedule);

/* How often it has come due since the last call. */
uint64_t schedule_take(struct schedule *schedule);

/* One that acts by itself, as the kernel's do. A thread of the library serves them. */
struct timer {
    struct schedule schedule;
    void (*expire)(struct timer *timer);
    struct timer *next;
};

/* After any change to its schedule. One that stands may be freed. */
void timer_update(struct timer *timer);

/* In the child of a fork, which inherits none. */
void timers_forget(void);
