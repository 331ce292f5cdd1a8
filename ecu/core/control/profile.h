/* A vehicle as data: its inputs, DTCs, switches, fan rules, curves, timers and wiring.
 * setup/profile/ reads it from a file. */
#pragma once

#include "core/control/curve.h"
#include "core/control/output.h"
#include "core/control/pins.h"

enum {
    PROFILE_SWITCHES_MAX = 14,
    PROFILE_SENSES_MAX = 8,
    PROFILE_RULES_MAX = 24,
    PROFILE_CURVES_MAX = 8,
    AFTER_RUN_LINES_MAX = 8,
    FULL_DUTY = 100,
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
    int64_t sets_after_us; /* its comparison must hold for this long */
    int64_t clears_after_us;
    bool needs_fresh; /* it is clear while its input has no fresh reading */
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

/* The node works out a duty on every vehicle; relays see only the level that it stands for. */
struct duties {
    uint8_t low_percent; /* of a low rule; a high one asks for FULL_DUTY */
    uint8_t top_percent; /* from here up the level is high */
    uint8_t min_on_percent;
    uint8_t after_run_percent;
    int64_t ramp_us; /* for each percent; 0 for no ramp */
};

struct after_run_start {
    struct condition when;    /* at key-off */
    struct condition earlier; /* if it has flags: at any time while the engine ran */
};

struct after_run_end {
    enum input input;
    struct comparison reached;
};

struct after_run {
    int64_t lasts_us;
    int64_t engine_ran_us;
    struct after_run_start starts[AFTER_RUN_LINES_MAX]; /* any one of them */
    struct after_run_end ends[AFTER_RUN_LINES_MAX];     /* all of them end it early */
    uint8_t start_count;
    uint8_t end_count;
};

struct monitor_calibration {
    int64_t pause_us;
    int64_t invalid_us;
    int64_t heal_us;
    struct threshold_switch overheat;
    double control_volts;
    dtc_set own_codes; /* those whose fault is a condition */
    struct condition conditions[DTCS_MAX];
    dtc_set timed_codes; /* those whose fault must last without a break */
    int64_t lasts_us[DTCS_MAX];
};

/* The profile's DTCs for an input's row. */
struct input_dtcs {
    dtc_set all;                    /* none for an input that is not monitored */
    enum dtc of[INPUT_FAULT_COUNT]; /* DTCS_MAX for a fault that sets none */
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
    struct duty_curve curves[PROFILE_CURVES_MAX];
    uint8_t switch_count;
    uint8_t sense_count;
    uint8_t rule_count;
    uint8_t curve_count;

    bool clutch_needs_blower;
    double assumed_pressure_kpa;
    struct duties duties;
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

bool can_command(const struct profile *profile, enum fan_level level);

/* A vehicle with curves has a PWM driver, and the reverse. */
static inline bool has_pwm(const struct profile *profile)
{
    return profile->curve_count > 0;
}

/* Whether the output has this role, and the vehicle has the part that it would show. */
bool shows_part(const struct profile *profile, size_t output, enum output_role role);
