#include "core/com/com_signal.h"

#include <math.h>

/* Below it, rounding to a millionth could change a raw value. */
#define FINE_FACTOR 1e-5

bool raw_ranges_hold(const struct raw_ranges *ranges, const struct signal_layout *layout,
                     uint64_t raw)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (signal_raw_at_most(layout, ranges->ranges[i].low, raw) &&
            signal_raw_at_most(layout, raw, ranges->ranges[i].high)) {
            return true;
        }
    }
    return false;
}

static bool passes(const struct signal_test *test, const struct frame *frame)
{
    return signal_end_byte(&test->layout) <= frame->length &&
           raw_ranges_hold(&test->accepted, &test->layout,
                           signal_read_bits(&test->layout, frame->data));
}

static void make_pass(const struct signal_test *test, struct frame *frame)
{
    if (test->accepted.count > 0 && !passes(test, frame)) {
        signal_write_bits(&test->layout, frame->data, test->accepted.ranges[0].low);
    }
}

bool com_signal_is_selected(const struct com_signal *signal, const struct frame *frame)
{
    for (size_t i = 0; i < signal->multiplexor_count; i++) {
        if (!passes(&signal->multiplexors[i], frame)) {
            return false;
        }
    }
    return true;
}

void com_signal_select(const struct com_signal *signal, struct frame *frame)
{
    for (size_t i = 0; i < signal->multiplexor_count; i++) {
        make_pass(&signal->multiplexors[i], frame);
    }
}

static double scaled(const struct signal_layout *layout, uint64_t raw)
{
    return signal_raw_value(layout, raw) * layout->factor + layout->offset;
}

double com_signal_value_of(const struct com_signal *signal, uint64_t raw)
{
    const struct signal_layout *layout = &signal->layout;

    if (signal->translation_count == 0) {
        double value = scaled(layout, raw);

        return fabs(layout->factor) < FINE_FACTOR ? value : without_float_noise(value);
    }
    for (size_t i = 0; i < signal->translation_count; i++) {
        const struct raw_range only = {signal->translations[i].raw, signal->translations[i].raw};

        if (raw_ranges_hold(&(struct raw_ranges){&only, 1}, layout, raw)) {
            return signal->translations[i].value;
        }
    }
    return NAN;
}

static double distance_to(const struct translation *translation, double value)
{
    return fmax(translation->value - value, value - translation->value - translation->span);
}

uint64_t com_signal_raw_of(const struct com_signal *signal, double value)
{
    const struct translation *nearest = signal->translations;

    if (signal->translation_count == 0) {
        value = signal->saturates ? fmax(signal->min, fmin(signal->max, value)) : value;
        return signal_nearest_raw(&signal->layout,
                                  (value - signal->layout.offset) / signal->layout.factor);
    }
    for (size_t i = 1; i < signal->translation_count; i++) {
        if (distance_to(&signal->translations[i], value) < distance_to(nearest, value)) {
            nearest = &signal->translations[i];
        }
    }
    return nearest->raw;
}

static enum sample_cause cause_of_no_value(const struct com_signal *signal,
                                           const struct frame *frame, const struct sample *sample)
{
    const struct signal_layout *layout = &signal->layout;

    if ((layout->type == SIGNAL_FLOAT && !isfinite(signal_raw_value(layout, sample->raw))) ||
        raw_ranges_hold(&signal->invalid, layout, sample->raw)) {
        return CAUSE_MARKED;
    }
    if (signal->validity != NULL && !passes(signal->validity, frame)) {
        return CAUSE_NOT_VOUCHED;
    }
    return isnan(sample->value) ? CAUSE_UNTRANSLATED : CAUSE_NONE;
}

void sample_reject(struct sample *sample, enum sample_cause cause)
{
    *sample =
        (struct sample){SAMPLE_INVALID, NAN, cause, .raw = sample->raw, .layout = sample->layout};
}

bool com_signal_read(const struct com_signal *signal, const struct frame *frame,
                     struct sample *sample)
{
    const struct signal_layout *layout = &signal->layout;

    if (!com_signal_is_selected(signal, frame)) {
        return false;
    }
    if (signal_end_byte(layout) > frame->length) {
        *sample = (struct sample){SAMPLE_INVALID, NAN, .cause = CAUSE_SHORT_FRAME};
        return true;
    }
    uint64_t raw = signal_read_bits(layout, frame->data);

    if (raw_ranges_hold(&signal->no_reading, layout, raw)) {
        return false;
    }
    *sample =
        (struct sample){.value = com_signal_value_of(signal, raw), .raw = raw, .layout = layout};
    enum sample_cause cause = cause_of_no_value(signal, frame, sample);

    if (cause != CAUSE_NONE) {
        sample_reject(sample, cause);
    } else if (signal->translation_count == 0 &&
               (sample->value > signal->max || sample->value < signal->min)) {
        sample->quality = sample->value > signal->max ? SAMPLE_TOO_HIGH : SAMPLE_TOO_LOW;
        sample->cause = CAUSE_DBC_RANGE;
    }
    return true;
}

void com_signal_write(const struct com_signal *signal, double value, struct frame *frame)
{
    bool has_value = !isnan(value);

    if (has_value ? signal->only_if_set && value == 0 : !signal->has_idle) {
        return;
    }
    signal_write_bits(&signal->layout, frame->data,
                      has_value ? com_signal_raw_of(signal, value) : signal->idle_raw);
    if (signal->validity != NULL && (has_value || signal->idle_is_valid)) {
        make_pass(signal->validity, frame);
    }
}

bool com_signal_holds(const struct com_signal *signal, double value, bool exactly)
{
    uint64_t raw = com_signal_raw_of(signal, value);
    double step =
        signal->layout.type == SIGNAL_FLOAT ? fabs(value) * 1e-6 : fabs(signal->layout.factor);
    double tolerance = exactly || signal->translation_count > 0 ? 0 : step / 2;
    /* Not rounded first: 2.4921875 is a step of 1/128, though it is no whole number of millionths.
     */
    double held = signal->translation_count > 0 ? com_signal_value_of(signal, raw)
                                                : scaled(&signal->layout, raw);

    return !raw_ranges_hold(&signal->no_reading, &signal->layout, raw) &&
           without_float_noise(fabs(held - value) - tolerance) <= 0;
}
