/* Decides the fan level and its reasons from the flags: the profile's rules, then the timers. */
#pragma once

#include "core/control/profile.h"
#include "core/control/stopwatch.h"

struct fan {
    enum fan_level level;
    unsigned reasons; /* one bit for each enum reason */
    flag_set command_flags;

    bool overridden; /* by a scan tool */
    enum fan_level override_level;

    bool key_was_on;
    int64_t on_since_us;
    struct stopwatch engine_time; /* in this key cycle */
    int64_t after_run_until_us;
};

void fan_start(struct fan *fan);
void fan_step(struct fan *fan, const struct profile *profile, flag_set flags,
              struct instant *instant);

/* Each new valid reading, because only a new one may end an after-run. */
void fan_take_coolant(struct fan *fan, const struct profile *profile, double coolant_degc);

/* Until when a timer will keep the fan on, whatever the rules say; 0 if none does. */
int64_t fan_hold_until_us(const struct fan *fan, const struct profile *profile,
                          struct instant *instant);
