/* A curve asks for a duty that follows an input. */
#pragma once

#include "core/control/calibration.h"
#include "core/control/flags.h"
#include "core/control/input.h"
#include "core/control/output.h"

enum {
    CURVE_POINTS_MAX = 8,
};

struct curve_point {
    calibration_index value;
    calibration_index duty;
};

struct duty_curve {
    struct condition when;
    enum reason reason;
    enum input input;
    struct curve_point points[CURVE_POINTS_MAX]; /* at least one; their values rise */
    uint8_t point_count;
};

/* To the nearest percent. Straight lines join the points, and it is level beyond its ends. */
uint8_t curve_duty(const struct duty_curve *curve, const double *calibration, double value);
