/* A vehicle as data: its inputs, DTCs, switches, fan rules, timers and wiring. setup/profile/ reads
 * it from a file. */
#pragma once

#include "core/control/output.h"
#include "core/control/pins.h"

enum {
    PROFILE_SWITCHES_MAX = 14,
    PROFILE_SENSES_MAX = 8,
    PROFILE_RULES_MAX = 24,
    AFTER_RUN_STARTS_MAX = 8,
};

_Static_assert(FLAG_FIRST_OWN + PROFILE_SWITCHES_MAX + PROFILE_SENSES_MAX <= FLAG_COUNT,
               "each switch and sense has a flag");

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

/* The profile's DTCs for an input's row. */
struct input_dtcs {
    dtc_set all; /* none for an input that is not monitored */
    enum dtc of[INPUT_FAULT_COUNT];
};

struct profile {
    struct input_info inputs[INPUTS_MAX]; /* the built-in rows, then its own */
    struct input_dtcs input_dtcs[INPUTS_MAX];
    struct dtc_info dtcs[DTCS_MAX]; /* likewise */
    uint8_t input_count;
    uint8_t dtc_count;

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
    uint8_t flash_codes[DTCS_MAX];

    struct circuit circuit;
    uint8_t output_parts[OUTPUTS_MAX]; /* the relay or motor that an output shows, or NO_PART */
    uint8_t drivers[DRIVER_COUNT];
    bool has_computer;        /* else switches work the fan, and the node can only force it on */
    uint8_t commanded_levels; /* one bit for each level that a scan tool can ask for */
};

static inline bool can_command(const struct profile *profile, enum fan_level level)
{
    return (profile->commanded_levels >> level & 1) != 0;
}

/* Whether the output has this role, and the vehicle has the part that it would show. */
static inline bool shows_part(const struct profile *profile, size_t output, enum output_role role)
{
    return output_infos[output].role == role && profile->output_parts[output] != NO_PART;
}
