/* A clock that starts again from zero after each period: a time of day, or an adapter's counter. */
#pragma once

#include <stdint.h>

/* Set the first two, and the rest to zero. */
struct looping_clock {
    int64_t period_us;
    int64_t slack_us; /* a step back of up to this much is no new turn */
    int64_t last_us;  /* the latest stamp */
    int64_t turns_us; /* the whole periods that have passed */
};

/* The stamp's time, counted from the start of the first turn. */
int64_t looping_clock_time(struct looping_clock *clock, int64_t stamp_us);

/* The whole periods that bring a stamp to within `near_us` of `reached_us`; 0 if none do. */
int64_t turns_to_reach_us(int64_t reached_us, int64_t stamp_us, int64_t period_us, int64_t near_us);
