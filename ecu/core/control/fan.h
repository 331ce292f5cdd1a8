/* Decides the fan's duty, its level and the reasons: the profile's rules and curves, then the
 * timers. The highest request wins. */
#pragma once

#include "core/control/profile.h"
#include "core/control/stopwatch.h"

struct fan {
    const double *calibration;
    uint8_t duty_percent;
    uint8_t asked_percent; /* where the stagger or the ramp is taking it */
    enum fan_level level;
    unsigned reasons; /* one bit for each enum reason */
    flag_set command_flags;

    bool overridden; /* by a scan tool */
    enum fan_level override_level;

    bool key_was_on;
    int64_t on_since_us;
    struct stopwatch engine_time; /* in this key cycle */
    int64_t ramped_us;            /* when the duty last moved; NEVER_US after a jump */
    int64_t after_run_since_us;   /* NEVER_US for none */
    unsigned armed_starts; /* of the after-run, one bit each: their earlier condition has held */
    unsigned unmet_ends;
};

void fan_start(struct fan *fan, const double *calibration);
void fan_step(struct fan *fan, const struct profile *profile, flag_set flags,
              const uint8_t curve_duties[PROFILE_CURVES_MAX], struct instant *instant);

/* Each new valid reading, because only a new one may end an after-run. Returns whether it did. */
bool fan_take_reading(struct fan *fan, const struct profile *profile, enum input input,
                      double value);

/* Until when a timer will keep the fan on, whatever the rules say; 0 if none does. */
int64_t fan_hold_until_us(const struct fan *fan, struct instant *instant);
