/* What the map lets us do to the ECU, what it lets us see of it, and how exact times can be. */
#pragma once

#include "bench/bus_monitor.h"
#include "verify/axis.h"

/* A gauge is one of the bus monitor's channels: an output, or whether any code is active. */
typedef uint32_t gauge_set;

_Static_assert(CHANNEL_COUNT <= 32, "a gauge_set has a bit for each");

/* What a gauge reads while its message does not come. */
#define NO_FRAME (NO_OUTPUT - 1)

static inline gauge_set gauge_bit(unsigned gauge)
{
    return (gauge_set)1 << gauge;
}

static inline bool has_gauge(gauge_set gauges, unsigned gauge)
{
    return (gauges & gauge_bit(gauge)) != 0;
}

struct access {
    const struct setup *setup;
    struct axis axes[INPUTS_MAX];
    size_t axis_count;
    struct table_row rows[OUTPUTS_MAX];

    gauge_set fan_gauges;   /* what the fan does, and why */
    gauge_set fault_gauges; /* the MIL and the codes */
    gauge_set shared;       /* outputs that are left out, as they share their signal */
    unsigned main_gauge;    /* the one that tells most of the fan */

    int64_t tolerance_us;
    int64_t slack_us; /* how far an edge may be from ours: the tolerance, and the frames' cycles */
    int64_t sleep_us; /* in which the silence of an ECU that has gone to sleep shows */
    int64_t pulse_us; /* the shortest state that a correct ECU must show */
};

/* Fails if the map shows no fan, or hides an input that the fan follows inside the ECU. */
bool access_open(struct access *access, const struct setup *setup, int64_t tolerance_us,
                 struct problem *problem);

/* Leaves out the gauges that the ECU turned out not to have. Fails if no fan is left. */
bool access_keep(struct access *access, gauge_set heard, struct problem *problem);

/* A message with this cycle is gone once it has not come for so long. */
static inline int64_t silence_limit_us(int64_t cycle_us)
{
    return later_us(5 * cycle_us, US_PER_S);
}

/* The cycle that the DBC or the map gives one of the ECU's messages; 0 if neither does. */
int64_t access_cycle_us(const struct access *access, const struct com_message *message);

/* How far apart two edges of these gauges may be, and still be the same. */
int64_t access_slack_us(const struct access *access, gauge_set gauges);

/* The reading of an output that has this value, after the way through its signal. */
int32_t gauge_reading(const struct access *access, unsigned gauge, int32_t value);

/* Readings that are no further apart count as equal: a duty may be rounded either way. */
int32_t gauge_margin(const struct access *access, unsigned gauge);

/* As a scenario has it: "high", "on", "55 %". */
struct value_text gauge_value_text(unsigned gauge, int32_t value);

/* "Relay1 = on", "no active code", "no FanStatus frame". The caller frees it. */
char *gauge_text(const struct access *access, unsigned gauge, int32_t reading);
