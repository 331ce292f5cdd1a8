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
    /* A delay can take the place of hysteresis. */
    bool may_meet =
        clears.relation == opposite_of(sets.relation) &&
        (clears.threshold == sets.threshold || calibration[threshold_switch->clears_after] > 0);

    return error_if(off == on ? !may_meet : (off > on) == rising,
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

double lowest_curve_duty(const struct profile *profile, const double *calibration)
{
    double lowest_percent = FULL_DUTY;

    for (size_t i = 0; i < profile->curve_count; i++) {
        lowest_percent = fmin(lowest_percent, calibration[profile->curves[i].points[0].duty]);
    }
    return fmax(round(lowest_percent), 1);
}

void calibration_set(const struct profile *profile, double *calibration, calibration_index key,
                     double value)
{
    const struct duties *duties = &profile->duties;

    calibration[key] = value;
    if (key == duties->min_on) {
        calibration[duties->min_on_is_default] = 0;
    } else if (calibration[duties->min_on_is_default] != 0) {
        calibration[duties->min_on] = lowest_curve_duty(profile, calibration);
    }
}
