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

static inline bool is_rising(enum relation relation)
{
    return relation == ABOVE || relation == AT_OR_ABOVE;
}

/* It holds for just the values for which this one does not. */
static inline enum relation opposite_of(enum relation relation)
{
    return (enum relation)(AT_OR_BELOW - relation);
}

struct comparison {
    enum relation relation;
    calibration_index threshold;
};

/* A switch with hysteresis: between its two thresholds it keeps its state. If they are equal,
 * and both comparisons hold for that value, it is set. */
struct threshold_switch {
    uint8_t flag;
    enum input input;
    struct comparison sets;
    struct comparison clears;
    calibration_index sets_after; /* its comparison must hold for this long */
    calibration_index clears_after;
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
    calibration_index low; /* of a low rule; a high one asks for FULL_DUTY */
    calibration_index min_on;
    calibration_index min_on_is_default; /* 1 while it follows the curves, else 0 */
    calibration_index after_run;
    calibration_index ramp_rate; /* 0 %/s for no ramp */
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
    const struct after_run_start *starts; /* any one of them */
    const struct after_run_end *ends;     /* all of them end it early */
    uint8_t start_count;
    uint8_t end_count;
    bool runs_low; /* on a vehicle with relays */
};

struct monitor_rules {
    struct threshold_switch overheat;
    dtc_set own_codes; /* those whose fault is a condition */
    struct condition conditions[DTCS_MAX];
    dtc_set timed_codes; /* those whose fault must last without a break */
    calibration_index lasts[DTCS_MAX];
    calibration_index threshold_is_default; /* 1 while control_threshold follows the battery */
};

/* The profile's DTCs for an input's row. */
struct input_dtcs {
    dtc_set all;                    /* none for an input that is not monitored */
    enum dtc of[INPUT_FAULT_COUNT]; /* DTCS_MAX for a fault that sets none */
};

struct profile {
    const double *calibration; /* the block as it was loaded; a running node has its own */
    const struct calibration_limits *key_limits;
    calibration_index calibration_count;
    calibration_index key_count; /* the block's first values have keys, and can be changed */

    const struct input_info *inputs; /* the built-in rows, then its own */
    const struct input_dtcs *input_dtcs;
    struct dtc_info dtcs[DTCS_MAX]; /* likewise */
    uint8_t input_count;
    uint8_t dtc_count;

    const struct threshold_switch *switches;
    const struct sense *senses;
    const struct rule *rules;
    const struct duty_curve *curves;
    uint8_t switch_count;
    uint8_t sense_count;
    uint8_t rule_count;
    uint8_t curve_count;

    bool clutch_needs_blower;
    struct duties duties;
    struct after_run after_run;

    struct monitor_rules monitors;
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
