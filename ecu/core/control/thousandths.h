/* A value of any range travels as a signed 32-bit number of thousandths of the node's unit. */
#pragma once

#include <math.h>
#include <stdint.h>

enum {
    THOUSANDTHS_PER_UNIT = 1000,
};

/* The nearest that fits. NAN, a reading that never came, gives the highest. */
static inline int32_t to_thousandths(double value)
{
    return (int32_t)round(fmax(fmin(value * THOUSANDTHS_PER_UNIT, INT32_MAX), INT32_MIN));
}

static inline double from_thousandths(int32_t thousandths)
{
    return (double)thousandths / THOUSANDTHS_PER_UNIT;
}
