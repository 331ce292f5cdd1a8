#include "core/control/calibration_check.h"

#include <math.h>

static struct calibration_error error_if(bool is_wrong, enum calibration_error_kind kind,
                                         calibration_index which, calibration_index other)
{
    return (struct calibration_error){is_wrong ? kind : CALIBRATION_OK, which, other};
}

struct calibration_error check_switch(const struct threshold_switch *threshold_switch,
                                      const double *calibration)
{
    struct comparison sets = threshold_switch->sets;
    struct comparison clears = threshold_switch->clears;
    double on = calibration[sets.threshold];
    double off = calibration[clears.threshold];
    bool rising = is_rising(sets.relation);

    return error_if(rising ? off > on : off < on,
                    rising ? CALIBRATION_NOT_BELOW : CALIBRATION_NOT_ABOVE, clears.threshold,
                    sets.threshold);
}

struct calibration_error check_curve(const struct duty_curve *curve, const double *calibration)
{
    const struct curve_point *point = curve->points;

    for (; point + 1 < curve->points + curve->point_count; point++) {
        if (calibration[point[1].value] <= calibration[point->value]) {
            return (struct calibration_error){CALIBRATION_NOT_RISING, point[1].value, point->value};
        }
        if (calibration[point[1].duty] < calibration[point->duty]) {
            return (struct calibration_error){CALIBRATION_NOT_RISING, point[1].duty, point->duty};
        }
    }
    return error_if(curve_duty(curve, calibration, INFINITY) == 0, CALIBRATION_NO_DUTY, point->duty,
                    point->duty);
}

struct calibration_error check_calibration(const struct profile *profile, const double *calibration)
{
    calibration_index ramp = profile->duties.ramp_rate;
    struct calibration_error error =
        error_if(calibration[ramp] > 0 && calibration[ramp] < RAMP_MIN_PERCENT_PER_S,
                 CALIBRATION_RAMP_TOO_SLOW, ramp, ramp);

    for (calibration_index key = 0; error.kind == CALIBRATION_OK && key < profile->key_count;
         key++) {
        struct calibration_limits limits = profile->key_limits[key];

        error = error_if(!(calibration[key] >= limits.min && calibration[key] <= limits.max),
                         CALIBRATION_OUT_OF_LIMITS, key, key);
    }
    for (size_t i = 0; error.kind == CALIBRATION_OK && i < profile->switch_count; i++) {
        error = check_switch(&profile->switches[i], calibration);
    }
    for (size_t i = 0; error.kind == CALIBRATION_OK && i < profile->curve_count; i++) {
        error = check_curve(&profile->curves[i], calibration);
    }
    return error.kind != CALIBRATION_OK ? error
                                        : check_switch(&profile->monitors.overheat, calibration);
}

struct wiring_trial try_wiring(const struct circuit *circuit, const double *calibration,
                               flag_set flags, void *storage)
{
    struct circuit_state state;

    circuit_start(&state, circuit, storage);
    circuit_calibrate(&state, calibration);
    circuit_settle(&state, flags & flag_bit(FLAG_KEY_ON));
    circuit_set_duty(&state, FULL_DUTY);
    circuit_settle(&state, flags);

    struct wiring_trial trial = {.blown = state.blown, .watched_flags = state.watched_flags};

    for (size_t i = 0; i < circuit->part_count; i++) {
        trial.fan_turns |= circuit->parts[i].kind == PART_MOTOR && !is_piece(&circuit->parts[i]) &&
                           state.percent[i] > 0;
    }
    return trial;
}

struct calibration_error check_wiring(const struct profile *profile, const double *calibration,
                                      void *storage)
{
    const struct circuit *circuit = &profile->circuit;
    struct wiring_trial forced = try_wiring(circuit, calibration, FORCED_FLAGS, storage);
    bool stops = !forced.fan_turns && can_command(profile, FAN_HIGH);

    if (forced.blown != 0) {
        return (struct calibration_error){.kind = CALIBRATION_BLOWS_FUSE};
    }
    stops |= profile->after_run.runs_low &&
             !try_wiring(circuit, calibration, flag_bit(FLAG_FAN_ON), storage).fan_turns;
    return error_if(stops, CALIBRATION_STOPS_FAN, 0, 0);
}

double lowest_curve_duty(const struct profile *profile, const double *calibration)
{
    double lowest_percent = FULL_DUTY;

    for (size_t i = 0; i < profile->curve_count; i++) {
        lowest_percent = fmin(lowest_percent, calibration[profile->curves[i].points[0].duty]);
    }
    return fmax(round(lowest_percent), 1);
}

double usual_control_threshold_volts(const double *calibration)
{
    return round(10 *
                 in_step_with_battery(CONTROL_THRESHOLD_VOLTS, calibration[CAL_BATTERY_VOLTAGE])) /
           10;
}

void calibration_set(const struct profile *profile, double *calibration, calibration_index key,
                     double value)
{
    const struct duties *duties = &profile->duties;

    calibration[key] = value;
    if (key == CAL_CONTROL_THRESHOLD) {
        calibration[profile->monitors.threshold_is_default] = 0;
    } else if (calibration[profile->monitors.threshold_is_default] != 0) {
        calibration[CAL_CONTROL_THRESHOLD] = usual_control_threshold_volts(calibration);
    }
    if (key == duties->min_on) {
        calibration[duties->min_on_is_default] = 0;
    } else if (calibration[duties->min_on_is_default] != 0) {
        calibration[duties->min_on] = lowest_curve_duty(profile, calibration);
    }
}

bool follows_other_keys(const struct profile *profile, const double *calibration,
                        calibration_index key)
{
    return (key == CAL_CONTROL_THRESHOLD &&
            calibration[profile->monitors.threshold_is_default] != 0) ||
           (key == profile->duties.min_on && calibration[profile->duties.min_on_is_default] != 0);
}
