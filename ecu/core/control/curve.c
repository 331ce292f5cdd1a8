#include "core/control/curve.h"

#include <math.h>

#include "core/can/signal.h"

uint8_t curve_duty(const struct duty_curve *curve, const double *calibration, double value)
{
    const struct curve_point *points = curve->points;
    double duty_percent = calibration[points[0].duty];

    for (size_t i = 1; i < curve->point_count && value > calibration[points[i - 1].value]; i++) {
        double from = calibration[points[i - 1].value];
        double to = calibration[points[i].value];
        double from_percent = calibration[points[i - 1].duty];
        double share = value < to ? (value - from) / (to - from) : 1;

        duty_percent = from_percent + share * (calibration[points[i].duty] - from_percent);
    }
    return (uint8_t)round(without_float_noise(duty_percent));
}
