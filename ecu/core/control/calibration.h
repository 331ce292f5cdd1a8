/* Every number of a vehicle's rules is in one block of doubles, each in the node's own unit, and
 * the rules hold only its index. So a node can run on another block, or change its own. */
#pragma once

#include "core/can/instant.h"

typedef uint16_t calibration_index;

/* A block starts with these. The profile's other keys follow, then the numbers that have no key. */
enum {
    CAL_ASSUMED_PRESSURE,
    CAL_MIN_ON_TIME,
    CAL_STAGGER_TIME,
    CAL_AFTER_RUN_TIME,
    CAL_AFTER_RUN_ENGINE_TIME,
    CAL_MONITOR_PAUSE_TIME,
    CAL_INVALID_TIME,
    CAL_HEAL_TIME,
    CAL_OVERHEAT_ON,
    CAL_OVERHEAT_OFF,
    CAL_OVERHEAT_TIME,
    CAL_CONTROL_THRESHOLD,
    CAL_CONTROL_FAULT_TIME,
    CAL_BATTERY_VOLTAGE,
    CAL_COMMON_COUNT,
};

struct calibration_limits {
    double min;
    double max;
};

/* Neither a time nor a duty is ever negative, so adding a half rounds it. */
static inline int64_t calibrated_us(const double *calibration, calibration_index time)
{
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings) */
    return (int64_t)(calibration[time] * US_PER_S + 0.5);
}

static inline uint8_t calibrated_percent(const double *calibration, calibration_index duty)
{
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings) */
    return (uint8_t)(calibration[duty] + 0.5);
}
