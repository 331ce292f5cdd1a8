/* Sums up a run of a node: how long each output was on, how often, and which DTCs set. */
#pragma once

#include "core/node/node.h"

struct on_time {
    long count; /* how often it came on */
    int64_t first_us;
    int64_t total_us;
};

struct totals {
    int64_t from_us; /* nothing earlier counts; what is on by then has come on then */
    int64_t until_us;
    int64_t unknown_us; /* between the two, and left out of the fan's sums */
    struct status status;
    struct on_time outputs[OUTPUTS_MAX]; /* on is anything but 0 */
    struct on_time codes[DTCS_MAX];      /* on is active */
    struct on_time turning;              /* any motor */
    struct on_time stalled;              /* the fan is commanded, and no motor turns */
    double duty_sum;                     /* in percent times microseconds */
    int32_t peak_duty_percent;
};

/* Starts from zeroes and `from_us`. Give it every change of status, and the last one again at the
 * end. */
void totals_take(struct totals *totals, int64_t time_us, const struct status *status);

/* Leaves that time out. The status is the one at its end. */
void totals_skip(struct totals *totals, int64_t from_us, int64_t to_us,
                 const struct status *status);

/* Over the time in which it was above 0. */
double mean_duty_percent(const struct totals *totals);

/* A vehicle with no fan has nothing to stall. */
static inline bool has_stalled(const struct profile *profile, const struct totals *totals)
{
    return totals->stalled.total_us > 0 && profile->output_parts[OUTPUT_FAN1_SPEED] != NO_PART;
}
