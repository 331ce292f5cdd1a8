#include "core/com/com_signal.h"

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
static double raw_in(const struct frame *frame, const struct signal_layout *layout)
{
    return signal_end_byte(layout) <= frame->length ? signal_read_raw(layout, frame->data) : NAN;
}

static bool passes(const struct signal_test *test, const struct frame *frame)
{
    return raw_ranges_hold(&test->accepted, raw_in(frame, &test->layout));
}

static void make_pass(const struct signal_test *test, struct frame *frame)
{
    if (test->accepted.count > 0 && !passes(test, frame)) {
        signal_write_raw(&test->layout, frame->data, test->accepted.ranges[0].low);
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

double com_signal_value_of(const struct com_signal *signal, double raw)
{
    if (signal->translation_count == 0) {
        return without_float_noise(raw * signal->layout.factor + signal->layout.offset);
    }
    for (size_t i = 0; i < signal->translation_count; i++) {
        if (signal->translations[i].raw == raw) {
            return signal->translations[i].value;
        }
    }
    return NAN;
}

static double distance_to(const struct translation *translation, double value)
{
    return fmax(translation->value - value, value - translation->value - translation->span);
}

double com_signal_raw_of(const struct com_signal *signal, double value)
{
    const struct translation *nearest = &signal->translations[0];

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
    if (signal_end_byte(&signal->layout) > frame->length) {
        return CAUSE_SHORT_FRAME;
    }
    if (!isfinite(sample->raw) || raw_ranges_hold(&signal->invalid, sample->raw)) {
        return CAUSE_MARKED;
    }
    if (signal->validity.accepted.count > 0 && !passes(&signal->validity, frame)) {
        return CAUSE_NOT_VOUCHED;
    }
    return isnan(sample->value) ? CAUSE_UNTRANSLATED : CAUSE_NONE;
}

void sample_reject(struct sample *sample, enum sample_cause cause)
{
    *sample = (struct sample){SAMPLE_INVALID, NAN, cause, .raw = sample->raw};
}

bool com_signal_read(const struct com_signal *signal, const struct frame *frame,
                     struct sample *sample)
{
    double raw = raw_in(frame, &signal->layout);

    if (!com_signal_is_selected(signal, frame) || raw_ranges_hold(&signal->no_reading, raw)) {
        return false;
    }
    *sample = (struct sample){.value = com_signal_value_of(signal, raw), .raw = raw};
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
    double raw = isnan(value) ? signal->idle_raw : com_signal_raw_of(signal, value);

    if (isnan(raw) || (signal->only_if_set && value == 0)) {
        return;
    }
    signal_write_raw(&signal->layout, frame->data, raw);
    if (!isnan(value) || signal->idle_is_valid) {
        make_pass(&signal->validity, frame);
    }
}

bool com_signal_holds(const struct com_signal *signal, double value, bool exactly)
{
    double raw = com_signal_raw_of(signal, value);
    double step =
        signal->layout.type == SIGNAL_FLOAT ? fabs(value) * 1e-6 : fabs(signal->layout.factor);
    double tolerance = exactly || signal->translation_count > 0 ? 0 : step / 2;

    return !raw_ranges_hold(&signal->no_reading, raw) &&
           without_float_noise(fabs(com_signal_value_of(signal, raw) - value) - tolerance) <= 0;
}
