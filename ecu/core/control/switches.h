/* Turns readings into flags (the key, the clutch, the profile's switches) and curves' duties. */
#pragma once

#include "core/control/profile.h"

struct switches {
    const double *calibration;
    flag_set flags;
    enum ignition ignition;
    int64_t clutch_since_us;
    int64_t tripped_since_us[PROFILE_SWITCHES_MAX]; /* while a switch waits out its delay */
    uint8_t curve_duties[PROFILE_CURVES_MAX];       /* whether or not their conditions hold */
};

bool comparison_holds(struct comparison comparison, const double *calibration, double value);
bool switch_step(const struct threshold_switch *threshold_switch, const double *calibration,
                 bool set, double value);

void switches_start(struct switches *switches, const double *calibration);

/* `active_codes` matter because a failed pressure sensor is taken to read high. */
void switches_step(struct switches *switches, const struct profile *profile,
                   const struct reading readings[INPUTS_MAX], dtc_set active_codes,
                   struct instant *instant);

/* Whether this value can only come from a car whose key is on. */
bool shows_motion(enum input input, double value);

/* Whether this new value of an analogue input would change a flag, a delay or a duty. */
bool switches_would_move(const struct switches *switches, const struct profile *profile,
                         enum input input, double value);
