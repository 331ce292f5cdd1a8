#include "verify/axis.h"

#include <math.h>
#include <stdio.h>

#include "base/units.h"

/* A float has no step of its own, so the search for a threshold ends at this one. */
#define FLOAT_STEP 0.01

enum {
    INVALID_STEPS_MAX = 1000, /* at one end of the valid range */
};

static double as_sent(const struct axis *axis, double value)
{
    return com_signal_value_of(axis->row.signal, com_signal_raw_of(axis->row.signal, value));
}

/* Returns false if the frame says nothing of the input. */
static bool send_and_read(const struct axis *axis, double value, struct sample *sample)
{
    struct frame frame = axis->row.message->start;

    com_signal_select(axis->row.signal, &frame);
    com_signal_write(axis->row.signal, value, &frame);
    if (!com_signal_read(axis->row.signal, &frame, sample)) {
        return false;
    }
    *sample = sample_checked(axis->info, *sample);
    return true;
}

enum sample_quality axis_quality(const struct axis *axis, double value)
{
    struct sample sample;

    return send_and_read(axis, value, &sample) ? sample.quality : SAMPLE_INVALID;
}

bool axis_carries(const struct axis *axis, double value)
{
    return axis_is_settable(axis) && axis_quality(axis, value) == SAMPLE_VALID &&
           as_sent(axis, value) == value;
}

static double first_valid(const struct axis *axis, double from, double step)
{
    for (int i = 0; i < INVALID_STEPS_MAX; i++) {
        double value = as_sent(axis, from + i * step);

        if (axis_quality(axis, value) == SAMPLE_VALID) {
            return value;
        }
    }
    return NAN;
}

struct axis axis_of(const struct node_setup *node, enum input input)
{
    const struct feed *feed = &node->feeds[input];
    struct axis axis = {.info = &node->profile.inputs[input], .step = 1};

    if (feed->source != SOURCE_SIGNAL || feed->is_own_sensor) {
        return axis;
    }
    axis.row = input_row(&node->table, input);
    const struct com_signal *signal = axis.row.signal;
    double min = axis.info->valid_min;
    double max = axis.info->valid_max;

    if (signal->translation_count == 0 && axis_is_analogue(&axis)) {
        axis.step = signal->layout.type == SIGNAL_FLOAT ? FLOAT_STEP : fabs(signal->layout.factor);
        min = fmax(min, signal->min);
        max = fmin(max, signal->max);
    }
    axis.min = first_valid(&axis, as_sent(&axis, min), axis.step);
    axis.max = first_valid(&axis, as_sent(&axis, max), -axis.step);
    if (!(axis.min < axis.max)) {
        axis.row = (struct table_row){0};
    }
    return axis;
}

double axis_nearest(const struct axis *axis, double value)
{
    double within = fmax(axis->min, fmin(axis->max, value));

    return as_sent(axis, axis->row.signal->layout.type == SIGNAL_FLOAT
                             ? round(within / FLOAT_STEP) * FLOAT_STEP
                             : within);
}

static bool arrives_as(const struct axis *axis, double value, enum sample_quality quality)
{
    struct sample sample;

    return isfinite(value) && send_and_read(axis, value, &sample) && sample.quality == quality;
}

double axis_bad_value(const struct axis *axis, enum sample_quality quality)
{
    const struct com_signal *signal = axis->row.signal;
    double span = axis->info->valid_max - axis->info->valid_min;

    for (size_t i = 0; quality == SAMPLE_INVALID && i < signal->invalid.count; i++) {
        double value = com_signal_value_of(signal, signal->invalid.ranges[i].low);

        if (arrives_as(axis, value, quality)) {
            return value;
        }
    }
    /* The signal's own ends may be marks, so it comes in from there. */
    for (int part = 1; quality != SAMPLE_INVALID && span / part >= axis->step / 2; part *= 2) {
        double value = as_sent(axis, quality == SAMPLE_TOO_HIGH ? axis->max + span / part
                                                                : axis->min - span / part);

        if (arrives_as(axis, value, quality)) {
            return value;
        }
    }
    return NAN;
}

struct value_text axis_text(const struct axis *axis, double value)
{
    static const char *const key_words[] = {"off", "accessory", "run", "start"};
    struct value_text text;
    bool is_key = axis->info->did == builtin_inputs[INPUT_IGNITION].did;

    if (axis_is_analogue(axis)) {
        /* A scenario refuses digits below the step's first one. */
        double place = pow(10, floor(without_float_noise(log10(fmin(axis->step, 1)))));

        snprintf(text.text, sizeof text.text, "%.10g %s", round(value / place) * place + 0.0,
                 unit_symbol(axis->info->quantity));
    } else if (is_key && value >= IGNITION_OFF && value <= IGNITION_START) {
        g_strlcpy(text.text, key_words[(int)value], sizeof text.text);
    } else if (axis->info->valid_max == 1 && (value == 0 || value == 1)) {
        g_strlcpy(text.text, value != 0 ? "on" : "off", sizeof text.text);
    } else {
        snprintf(text.text, sizeof text.text, "%.10g", value);
    }
    return text;
}
