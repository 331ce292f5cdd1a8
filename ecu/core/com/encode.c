#include "core/com/encode.h"

#include <math.h>

static double read_raw(const struct signal_layout *layout, const uint8_t *data)
{
    return signal_raw_value(layout, signal_read_bits(layout, data));
}

static void write_raw(const struct signal_layout *layout, uint8_t *data, double raw)
{
    struct signal_layout unscaled = *layout;

    unscaled.factor = 1;
    unscaled.offset = 0;
    signal_encode(&unscaled, data, raw);
}

static bool test_passes(const struct signal_test *test, const uint8_t *data)
{
    return raw_ranges_hold(&test->accepted, read_raw(&test->layout, data));
}

static void make_test_pass(const struct signal_test *test, uint8_t *data)
{
    if (test->accepted.count > 0 && !test_passes(test, data)) {
        write_raw(&test->layout, data, test->accepted.ranges[0].low);
    }
}

void encode_page(const struct input_binding *binding, uint8_t *data)
{
    for (size_t i = 0; i < binding->multiplexor_count; i++) {
        make_test_pass(&binding->multiplexors[i], data);
    }
}

bool page_holds(const struct input_binding *binding, const uint8_t *data)
{
    for (size_t i = 0; i < binding->multiplexor_count; i++) {
        if (!test_passes(&binding->multiplexors[i], data)) {
            return false;
        }
    }
    return true;
}

static const struct translation *nearest_translation(const struct input_binding *binding,
                                                     double value)
{
    const struct translation *nearest = &binding->translations[0];

    for (size_t i = 1; i < binding->translation_count; i++) {
        if (fabs(binding->translations[i].value - value) < fabs(nearest->value - value)) {
            nearest = &binding->translations[i];
        }
    }
    return nearest;
}

static void write_value(const struct input_binding *binding, double value, uint8_t *data)
{
    if (binding->translation_count > 0) {
        write_raw(&binding->layout, data, nearest_translation(binding, value)->raw);
    } else {
        signal_encode(&binding->layout, data, value);
    }
}

void encode_value(const struct input_binding *binding, double value, uint8_t *data)
{
    write_value(binding, value, data);
    make_test_pass(&binding->validity, data);
}

/* What the node would make of the signal's bits; NAN for a value with no translation. */
static double read_value(const struct input_binding *binding, const uint8_t *data)
{
    if (binding->translation_count == 0) {
        return without_float_noise(signal_decode(&binding->layout, data));
    }
    for (size_t i = 0; i < binding->translation_count; i++) {
        if (binding->translations[i].raw == read_raw(&binding->layout, data)) {
            return binding->translations[i].value;
        }
    }
    return NAN;
}

static bool write_out_of_range(const struct input_binding *binding, enum input input, double raw,
                               uint8_t *data)
{
    write_raw(&binding->layout, data, raw);
    struct sample sample = {SAMPLE_VALID, read_value(binding, data)};

    return sample_checked(input, sample).quality != SAMPLE_VALID;
}

void encode_missing(const struct input_binding *binding, enum input input, uint8_t *data)
{
    const struct raw_ranges *marks =
        binding->no_reading.count > 0 ? &binding->no_reading : &binding->invalid;

    if (marks->count > 0) {
        write_raw(&binding->layout, data, marks->ranges[0].high);
    } else if (!write_out_of_range(binding, input, INFINITY, data) &&
               !write_out_of_range(binding, input, -INFINITY, data)) {
        encode_value(binding, input_infos[input].fallback, data);
    }
}

double encoded_value(const struct input_binding *binding, double value)
{
    uint8_t data[FRAME_FD_BYTES] = {0};

    write_value(binding, value, data);
    return read_value(binding, data);
}

bool can_encode(const struct input_binding *binding, enum input input, double value)
{
    uint8_t data[FRAME_FD_BYTES] = {0};
    bool exact = input_infos[input].quantity == QUANTITY_STATE || binding->translation_count > 0;
    double step =
        binding->layout.type == SIGNAL_FLOAT ? fabs(value) * 1e-6 : fabs(binding->layout.factor);

    write_value(binding, value, data);
    return !raw_ranges_hold(&binding->no_reading, read_raw(&binding->layout, data)) &&
           without_float_noise(fabs(read_value(binding, data) - value) - (exact ? 0 : step / 2)) <=
               0;
}
