#include "core/control/curve.h"

#include <math.h>

#include "core/can/signal.h"

uint8_t curve_duty(const struct duty_curve *curve, double value)
{
    double duty_percent = curve->points[0].duty_percent;

    for (size_t i = 1; i < curve->point_count && value > curve->points[i - 1].value; i++) {
        const struct curve_point *from = &curve->points[i - 1];
        const struct curve_point *to = &curve->points[i];
        double share = value < to->value ? (value - from->value) / (to->value - from->value) : 1;

        duty_percent = from->duty_percent + share * (to->duty_percent - from->duty_percent);
    }
    return (uint8_t)round(without_float_noise(duty_percent));
}
