/* A vehicle as data: its switches, fan rules, timers and wiring. setup/profile/ reads it from a
 * file.
 */
#pragma once

#include "core/control/input.h"
#include "core/control/output.h"
#include "core/dtc/code.h"
#include "core/wiring/circuit.h"

enum flag {
    FLAG_KEY_ON,
    FLAG_ENGINE_RUNNING,
    FLAG_AC_REQUEST,
    FLAG_CLUTCH_ON,
    FLAG_BLOWER_ON,
    FLAG_ALDL_GROUNDED,
    FLAG_FAILSAFE,
    /* What the node commands. These work the wiring, and no rule may read them. */
    FLAG_FAN_ON,
    FLAG_FAN_HIGH,
    FLAG_FAN_FORCED, /* by the failsafe or a scan tool */
    /* From here on they are the profile's own switches and senses. */
    FLAG_FIRST_OWN,
    FLAG_COUNT = 32,
};

static inline flag_set flag_bit(unsigned flag)
{
    return (flag_set)1 << flag;
}

static inline flag_set flag_if(bool holds, unsigned flag)
{
    return (flag_set)holds << flag;
}

static inline bool has_flag(flag_set flags, unsigned flag)
{
    return (flags & flag_bit(flag)) != 0;
}

enum {
    PROFILE_SWITCHES_MAX = 14,
    PROFILE_SENSES_MAX = 8,
    PROFILE_RULES_MAX = 24,
    AFTER_RUN_STARTS_MAX = 8,
    DRIVER_COUNT = 2,
};

enum relation {
    ABOVE,
    AT_OR_ABOVE,
    BELOW,
    AT_OR_BELOW,
};

struct comparison {
    enum relation relation;
    double threshold;
};

/* A switch with hysteresis: between its two thresholds it keeps its state. */
struct threshold_switch {
    uint8_t flag;
    enum input input;
    struct comparison sets;
    struct comparison clears;
};

/* A computer's digital input: the flag is set while the net has voltage. */
struct sense {
    uint8_t flag;
    uint8_t net;
};

struct rule {
    struct condition when;
    enum fan_level level;
    enum reason reason;
};

struct after_run {
    int64_t lasts_us;
    int64_t engine_ran_us;
    struct condition starts[AFTER_RUN_STARTS_MAX]; /* any one of them, at key-off */
    uint8_t start_count;
    struct comparison cooled; /* a new coolant reading like this ends it early */
};

struct monitor_calibration {
    int64_t pause_us;
    int64_t invalid_us;
    int64_t heal_us;
    struct threshold_switch overheat;
    int64_t overheat_us;
    double control_volts;
    int64_t control_fault_us;
};

struct profile {
    struct threshold_switch switches[PROFILE_SWITCHES_MAX];
    struct sense senses[PROFILE_SENSES_MAX];
    struct rule rules[PROFILE_RULES_MAX];
    uint8_t switch_count;
    uint8_t sense_count;
    uint8_t rule_count;

    bool clutch_needs_blower;
    double assumed_pressure_kpa;
    int64_t min_on_us;
    int64_t stagger_us;
    struct after_run after_run;

    struct monitor_calibration monitors;
    dtc_set watched_codes;
    dtc_set forcing_codes;
    bool flashes_codes;
    uint8_t flash_codes[DTC_COUNT];

    struct circuit circuit;
    uint8_t relays[RELAY_COUNT]; /* parts, or NO_PART */
    uint8_t fans[FAN_COUNT];
    uint8_t drivers[DRIVER_COUNT];
    bool has_computer;        /* else switches work the fan, and the node can only force it on */
    uint8_t commanded_levels; /* one bit for each level that a scan tool can ask for */
};

static inline bool can_command(const struct profile *profile, enum fan_level level)
{
    return (profile->commanded_levels >> level & 1) != 0;
}

/* The code that a driver's control wire sets. */
static inline enum dtc wire_code(unsigned driver)
{
    return DTC_P0480 + driver;
}
