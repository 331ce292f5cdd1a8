#include "formats/log/text/format.h"

#include <inttypes.h>

#include "core/can/instant.h"

int64_t time_of_looping_stamp(struct dialect *dialect, int64_t stamp_us, int64_t period_us,
                              int64_t slack_us)
{
    const struct log_request *request = &dialect->reading->request;
    struct looping_clock *clock = &dialect->looping_clock;

    if (dialect->stamps_are_gaps || request->stamps != STAMPS_AS_FOUND ||
        request->time_unit_ns != 0) {
        return time_of_stamp(dialect, stamp_us);
    }
    dialect->reading->position.clock_period_us = period_us;
    clock->period_us = period_us;
    clock->slack_us = slack_us;

    bool had_turned = clock->turns_us > 0;
    int64_t time_us = looping_clock_time(clock, stamp_us);

    if (clock->turns_us > 0 && !had_turned) {
        log_warn(dialect->reading,
                 "its clock starts again at line %ld, so %" PRId64
                 " s are added each time that it does; "
                 "--stamps absolute takes the stamps as they are",
                 dialect->reading->position.line, period_us / US_PER_S);
    }
    return time_us;
}
