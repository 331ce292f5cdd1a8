/* What a block of calibrations must meet. A profile, a step and an XCP master all pass here. */
#pragma once

#include "core/control/profile.h"

#define RAMP_MIN_PERCENT_PER_S 0.1
#define CONTROL_THRESHOLD_VOLTS 4 /* on the usual battery */

struct calibration_error {
    enum calibration_error_kind {
        CALIBRATION_OK,
        CALIBRATION_OUT_OF_LIMITS,
        CALIBRATION_RAMP_TOO_SLOW,
        CALIBRATION_NOT_BELOW,  /* a switch's off value, and `other` is its on value */
        CALIBRATION_NOT_ABOVE,  /* likewise */
        CALIBRATION_NOT_RISING, /* a curve's point, and `other` is the one before */
        CALIBRATION_NO_DUTY,    /* a curve's last duty */
        CALIBRATION_BLOWS_FUSE,
        CALIBRATION_STOPS_FAN,
    } kind;
    calibration_index which;
    calibration_index other;
};

struct calibration_error check_switch(const struct threshold_switch *threshold_switch,
                                      const double *calibration);
struct calibration_error check_curve(const struct duty_curve *curve, const double *calibration);

/* The whole block, but for what it does to the wiring. */
struct calibration_error check_calibration(const struct profile *profile,
                                           const double *calibration);

/* What sound wiring does when it gets these flags. `storage` is as for circuit_start. */
struct wiring_trial {
    part_set blown;
    bool fan_turns;
    flag_set watched_flags;
};

#define FORCED_FLAGS (flag_bit(FLAG_KEY_ON) | flag_bit(FLAG_FAILSAFE) | COMMAND_FLAGS)

struct wiring_trial try_wiring(const struct circuit *circuit, const double *calibration,
                               flag_set flags, void *storage);

/* It matters only where a key is a part's resistance or speed. */
struct calibration_error check_wiring(const struct profile *profile, const double *calibration,
                                      void *storage);

/* Sets one key, and the defaults that follow from it. Check the block after the last change. */
void calibration_set(const struct profile *profile, double *calibration, calibration_index key,
                     double value);

/* Whether it is one of the two below, and has not been set. */
bool follows_other_keys(const struct profile *profile, const double *calibration,
                        calibration_index key);

/* The defaults of min_on_duty, and of control_threshold. */
double lowest_curve_duty(const struct profile *profile, const double *calibration);
double usual_control_threshold_volts(const double *calibration);
