#include "core/com/input_binding.h"

#include <math.h>

bool raw_ranges_hold(const struct raw_ranges *ranges, double raw)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (raw >= ranges->ranges[i].low && raw <= ranges->ranges[i].high) {
            return true;
        }
    }
    return false;
}

/* NAN, which is in no range, if the frame is too short. */
static double read_raw(const struct signal_layout *layout, const struct frame *frame)
{
    return signal_end_byte(layout) <= frame->length
               ? signal_raw_value(layout, signal_read_bits(layout, frame->data))
               : NAN;
}

static bool passes(const struct signal_test *test, const struct frame *frame)
{
    return raw_ranges_hold(&test->accepted, read_raw(&test->layout, frame));
}

static struct sample translate(const struct input_binding *binding, double raw)
{
    for (size_t i = 0; i < binding->translation_count; i++) {
        if (binding->translations[i].raw == raw) {
            return (struct sample){SAMPLE_VALID, binding->translations[i].value};
        }
    }
    return (struct sample){SAMPLE_INVALID, NAN};
}

static struct sample scale(const struct input_binding *binding, double raw)
{
    double value = without_float_noise(raw * binding->layout.factor + binding->layout.offset);

    if (value > binding->max) {
        return (struct sample){SAMPLE_TOO_HIGH, value};
    }
    return (struct sample){value < binding->min ? SAMPLE_TOO_LOW : SAMPLE_VALID, value};
}

bool input_binding_read(const struct input_binding *binding, const struct frame *frame,
                        struct sample *sample)
{
    for (size_t i = 0; i < binding->multiplexor_count; i++) {
        if (!passes(&binding->multiplexors[i], frame)) {
            return false;
        }
    }
    double raw = read_raw(&binding->layout, frame);

    if (raw_ranges_hold(&binding->no_reading, raw)) {
        return false;
    }
    if (!isfinite(raw) || raw_ranges_hold(&binding->invalid, raw) ||
        (binding->validity.accepted.count > 0 && !passes(&binding->validity, frame))) {
        *sample = (struct sample){SAMPLE_INVALID, NAN};
    } else {
        *sample = binding->translation_count > 0 ? translate(binding, raw) : scale(binding, raw);
    }
    return true;
}
