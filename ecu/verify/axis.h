/* The values that an input can be given on the bus: the valid steps of its signal. */
#pragma once

#include "setup/setup.h"

struct axis {
    const struct input_info *info;
    struct table_row row; /* NULLs if the input cannot be set */
    double min;
    double max;
    double step;
};

struct axis axis_of(const struct node_setup *node, enum input input);

static inline bool axis_is_settable(const struct axis *axis)
{
    return axis->row.signal != NULL;
}

static inline bool axis_is_analogue(const struct axis *axis)
{
    return axis->info->quantity != QUANTITY_STATE;
}

/* The nearest step, from min to max. */
double axis_nearest(const struct axis *axis, double value);

/* What a receiver makes of the value once it has been sent. */
enum sample_quality axis_quality(const struct axis *axis, double value);

/* Whether it arrives valid, and as itself. */
bool axis_carries(const struct axis *axis, double value);

/* A value that arrives with this quality, as far from the valid ones as the signal goes; NAN if
 * there is none. */
double axis_bad_value(const struct axis *axis, enum sample_quality quality);

struct value_text {
    char text[48];
};

/* As a scenario has it: "107.5 degC", "on", "accessory". */
struct value_text axis_text(const struct axis *axis, double value);
