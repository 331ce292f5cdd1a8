#include "bus/real_clock.h"

#include "base/units.h"
#include "core/can/instant.h"

int64_t clock_log_time_us(int64_t clock_us)
{
    static int64_t offset_us = NEVER_US;

    if (offset_us == NEVER_US) {
        offset_us = clock_wall_offset_us();
    }
    return clock_us + offset_us;
}

void clock_set_alarm(struct ev_loop *loop, ev_timer *timer, int64_t clock_us)
{
    int64_t wait_us = clock_us - clock_now_us();

    /* libev counts from its own last reading, which must not be older than ours. */
    ev_now_update(loop);
    ev_timer_stop(loop, timer);
    ev_timer_set(timer, wait_us > 0 ? in_seconds(wait_us) : 0, 0);
    ev_timer_start(loop, timer);
}
