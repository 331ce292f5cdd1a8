#include "formats/log/common/looping_clock.h"

#include <stdlib.h>

#include "core/can/instant.h"
#include "formats/log/common/entry.h"

int64_t looping_clock_time(struct looping_clock *clock, int64_t stamp_us)
{
    int64_t period_us = clock->period_us;

    if (clock->turns_us > 0 && stamp_us < period_us &&
        stamp_us - clock->last_us > period_us - US_PER_S) {
        return clock->turns_us - period_us + stamp_us; /* a late one, from before the turn */
    }
    if (clock->last_us - stamp_us > clock->slack_us && clock->last_us < period_us &&
        clock->turns_us < LOG_TIME_US_MAX) {
        clock->turns_us += period_us;
    }
    clock->last_us = stamp_us;
    return clock->turns_us + stamp_us;
}

int64_t turns_to_reach_us(int64_t reached_us, int64_t stamp_us, int64_t period_us, int64_t near_us)
{
    int64_t turns_us = (reached_us - stamp_us + period_us / 2) / period_us * period_us;

    return turns_us > 0 && llabs(stamp_us + turns_us - reached_us) < near_us ? turns_us : 0;
}
