#include "formats/log/text/format.h"

#include <inttypes.h>

#include "core/can/instant.h"

int64_t time_of_looping_stamp(struct dialect *dialect, int64_t stamp_us, int64_t period_us,
                              int64_t slack_us)
{
    const struct log_request *request = &dialect->reading->request;
    int64_t last_us = dialect->trend.last_us;

    if (dialect->stamps_are_gaps || request->stamps != STAMPS_AS_FOUND ||
        request->time_unit_ns != 0) {
        return time_of_stamp(dialect, stamp_us);
    }
    dialect->reading->position.clock_period_us = period_us;
    if (dialect->clock_us > 0 && stamp_us < period_us &&
        stamp_us - last_us > period_us - US_PER_S) {
        return dialect->clock_us - period_us + stamp_us; /* a stale one, from before the turn */
    }
    if (last_us - stamp_us > slack_us && last_us < period_us &&
        dialect->clock_us < LOG_TIME_US_MAX) {
        if (dialect->clock_us == 0) {
            log_warn(dialect->reading,
                     "its clock starts again at line %ld, so %" PRId64
                     " s are added each time that it does; "
                     "--stamps absolute takes the stamps as they are",
                     dialect->reading->position.line, period_us / US_PER_S);
        }
        dialect->clock_us += period_us;
    }
    dialect->trend.last_us = stamp_us;
    return dialect->clock_us + stamp_us;
}
