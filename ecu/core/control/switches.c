#include "core/control/switches.h"

#include <math.h>

#define RUNNING_ABOVE_RPM 400
#define MOVING_ABOVE_KMH 5
#define PRESSURE_BUILD_UP_US US_PER_S

bool comparison_holds(struct comparison comparison, const double *calibration, double value)
{
    double threshold = calibration[comparison.threshold];

    switch (comparison.relation) {
    case ABOVE:
        return value > threshold;
    case AT_OR_ABOVE:
        return value >= threshold;
    case BELOW:
        return value < threshold;
    default:
        return value <= threshold;
    }
}

bool switch_step(const struct threshold_switch *threshold_switch, const double *calibration,
                 bool set, double value)
{
    return comparison_holds(threshold_switch->sets, calibration, value) ||
           (set && !comparison_holds(threshold_switch->clears, calibration, value));
}

void switches_start(struct switches *switches, const double *calibration)
{
    *switches = (struct switches){.calibration = calibration, .clutch_since_us = NEVER_US};
    for (size_t i = 0; i < PROFILE_SWITCHES_MAX; i++) {
        switches->tripped_since_us[i] = NEVER_US;
    }
}

static flag_set cabin_flags(const struct profile *profile, const struct reading *readings,
                            bool key_on, struct instant *instant)
{
    bool ac_request = reading_in_use(&readings[INPUT_AC_REQUEST], instant) != 0;
    bool blower_on = reading_in_use(&readings[INPUT_BLOWER_ON], instant) != 0;
    bool clutch_on = key_on && ac_request && (blower_on || !profile->clutch_needs_blower) &&
                     reading_in_use(&readings[INPUT_AC_CLUTCH], instant) != 0;
    bool running =
        key_on && reading_in_use(&readings[INPUT_ENGINE_SPEED], instant) > RUNNING_ABOVE_RPM;
    bool aldl_grounded = reading_in_use(&readings[INPUT_ALDL_GROUNDED], instant) != 0;

    return flag_if(key_on, FLAG_KEY_ON) | flag_if(running, FLAG_ENGINE_RUNNING) |
           flag_if(ac_request, FLAG_AC_REQUEST) | flag_if(clutch_on, FLAG_CLUTCH_ON) |
           flag_if(blower_on, FLAG_BLOWER_ON) | flag_if(aldl_grounded, FLAG_ALDL_GROUNDED);
}

static double pressure_in_use_kpa(const struct switches *switches, const struct reading *readings,
                                  dtc_set active_codes, struct instant *instant)
{
    if ((active_codes & dtc_bit(DTC_P0530)) != 0 &&
        !reading_is_fresh(&readings[INPUT_AC_PRESSURE], instant)) {
        return switches->clutch_since_us != NEVER_US ? INFINITY : 0;
    }
    double heard_kpa = reading_in_use(&readings[INPUT_AC_PRESSURE], instant);

    if (!isnan(heard_kpa)) {
        return heard_kpa;
    }
    return has_come(instant, switches->clutch_since_us + PRESSURE_BUILD_UP_US)
               ? switches->calibration[CAL_ASSUMED_PRESSURE]
               : 0;
}

/* Returns whether it is set now. */
static bool step_with_delay(const struct threshold_switch *next, const double *calibration,
                            bool set, double value, int64_t *tripped_since_us,
                            struct instant *instant)
{
    int64_t delay_us = calibrated_us(calibration, set ? next->clears_after : next->sets_after);

    track_since(tripped_since_us, switch_step(next, calibration, set, value) != set,
                instant->now_us);
    if (!has_come(instant, *tripped_since_us + delay_us)) {
        return set;
    }
    *tripped_since_us = NEVER_US;
    return !set;
}

static double value_in_use(const struct reading *readings, enum input input, double pressure_kpa,
                           struct instant *instant)
{
    return input == INPUT_AC_PRESSURE ? pressure_kpa : reading_in_use(&readings[input], instant);
}

void switches_step(struct switches *switches, const struct profile *profile,
                   const struct reading readings[INPUTS_MAX], dtc_set active_codes,
                   struct instant *instant)
{
    switches->ignition = (enum ignition)reading_in_use(&readings[INPUT_IGNITION], instant);
    flag_set flags = cabin_flags(profile, readings, key_is_on(switches->ignition), instant);

    track_since(&switches->clutch_since_us, has_flag(flags, FLAG_CLUTCH_ON), instant->now_us);
    double pressure_kpa = pressure_in_use_kpa(switches, readings, active_codes, instant);

    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *next = &profile->switches[i];

        if (next->needs_fresh && !reading_is_fresh(&readings[next->input], instant)) {
            switches->tripped_since_us[i] = NEVER_US;
        } else if (step_with_delay(next, switches->calibration,
                                   has_flag(switches->flags, next->flag),
                                   value_in_use(readings, next->input, pressure_kpa, instant),
                                   &switches->tripped_since_us[i], instant)) {
            flags |= flag_bit(next->flag);
        }
    }
    switches->flags = flags;
    for (size_t i = 0; i < profile->curve_count; i++) {
        const struct duty_curve *curve = &profile->curves[i];

        switches->curve_duties[i] =
            curve_duty(curve, switches->calibration,
                       value_in_use(readings, curve->input, pressure_kpa, instant));
    }
}

bool shows_motion(enum input input, double value)
{
    return (input == INPUT_ENGINE_SPEED && value > RUNNING_ABOVE_RPM) ||
           (input == INPUT_VEHICLE_SPEED && value > MOVING_ABOVE_KMH);
}

bool switches_would_move(const struct switches *switches, const struct profile *profile,
                         enum input input, double value)
{
    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *next = &profile->switches[i];
        bool set = has_flag(switches->flags, next->flag);
        bool tripped = switches->tripped_since_us[i] != NEVER_US;

        if (next->input == input &&
            (switch_step(next, switches->calibration, set, value) != set) != tripped) {
            return true;
        }
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        const struct duty_curve *curve = &profile->curves[i];

        if (curve->input == input &&
            curve_duty(curve, switches->calibration, value) != switches->curve_duties[i]) {
            return true;
        }
    }
    return input == INPUT_ENGINE_SPEED &&
           (value > RUNNING_ABOVE_RPM) != has_flag(switches->flags, FLAG_ENGINE_RUNNING);
}
