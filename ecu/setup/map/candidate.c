#include "setup/map/candidate.h"

#include <math.h>

#include "base/units.h"
#include "setup/map/signal_row.h"

enum {
    FAR_STEPS = 8,
    WARM_ENGINE_DEGC = 70,
    OVERHEATED_DEGC = 125,
    THERMOSTAT_LOW_DEGC = 80, /* between these a warm engine may rest */
    THERMOSTAT_HIGH_DEGC = 105,
    WARMING_DEGC = 5,
    MOVING_KMH = 5,
};

/* Generous bounds, in the node's units. */
struct physics {
    double apart; /* two readings of one thing at one time */
    double per_s; /* its fastest change */
};

static struct physics physics_of(const struct candidate *candidate)
{
    switch (candidate->info->quantity) {
    case QUANTITY_DEGC:
        return (struct physics){10, 10};
    case QUANTITY_KMH:
        return (struct physics){10, 50};
    case QUANTITY_KPA:
        return (struct physics){300, 2000};
    case QUANTITY_RPM:
        return (struct physics){500, 20000};
    default:
        return (struct physics){0.5, 1e9};
    }
}

static void note_value(struct candidate *candidate, double value)
{
    candidate->min = fmin(candidate->min, without_float_noise(value));
    candidate->max = fmax(candidate->max, without_float_noise(value));
}

static void note_silence(struct candidate *candidate, int64_t now_us)
{
    candidate->longest_silence_us =
        MAX(candidate->longest_silence_us, now_us - candidate->heard_us);
    candidate->heard_us = now_us;
}

static double value_of(const struct candidate *candidate, uint64_t raw)
{
    return candidate->info->quantity == QUANTITY_STATE && candidate->input != SOUGHT_FAN
               ? guess_state(candidate->guess.place.signal, raw, candidate->input)
               : com_signal_value_of(&candidate->row, raw);
}

static bool fits(const struct candidate *candidate, uint64_t raw)
{
    return candidate->input == SOUGHT_FAN ||
           quality_of_value(candidate->info, value_of(candidate, raw)) == SAMPLE_VALID;
}

static void note_course(struct candidate *candidate, uint32_t id, double value, int64_t now_us)
{
    struct physics limit = physics_of(candidate);
    struct course *course = &candidate->course;

    if (course->count == 0) {
        *course = (struct course){id, .first = value, .last = value, .highest = value};
    } else if (id != course->id) {
        return;
    }
    course->count++;
    course->changes += value != course->last;
    course->jumps += fabs(value - course->last) >
                     limit.apart + limit.per_s * in_seconds(now_us - course->last_us);
    course->last = value;
    course->last_us = now_us;
    course->highest = fmax(course->highest, value);
    course->sum += value;
}

void candidate_take_frame(struct candidate *candidate, const struct frame *frame, int64_t now_us)
{
    const struct input_info *info = candidate->info;
    const struct signal_layout *layout = &candidate->layout;
    struct sample sample;

    if (!com_signal_read(&candidate->row, frame, &sample)) {
        return;
    }
    candidate->frames++;
    note_silence(candidate, now_us);
    if (sample.quality == SAMPLE_INVALID) {
        candidate->bad_frames++;
        return;
    }
    uint64_t raw = sample.raw;
    double number = signal_raw_value(layout, raw);

    if (info->quantity != QUANTITY_STATE && layout->type == SIGNAL_UNSIGNED &&
        raw == signal_all_ones(layout)) {
        candidate->all_ones++;
        return;
    }
    note_value(candidate, signal_decode(layout, frame->data));
    if (!fits(candidate, raw)) {
        candidate->bad_frames++;
    } else {
        candidate->beyond_dbc_range += sample.quality != SAMPLE_VALID;
        note_course(candidate, frame->id, value_of(candidate, raw), now_us);
    }
    if (number >= 0 && number < STATES_MAX) {
        candidate->seen_states[(size_t)number] = true;
    }
}

/* Many senders say "no value" with all ones, and few DBC files tell. */
static void judge_all_ones(struct candidate *candidate)
{
    const struct signal_layout *layout = &candidate->layout;
    uint64_t raw = signal_all_ones(layout);
    double value = (double)raw * layout->factor + layout->offset;
    double distance = fmin(fabs(value - candidate->min), fabs(value - candidate->max));
    bool is_near = distance <= FAR_STEPS * fabs(layout->factor);

    if (candidate->all_ones > 0 && (is_near || isnan(distance))) {
        note_value(candidate, value);
    }
    if (is_near && fits(candidate, raw)) {
        candidate->all_ones = 0;
    }
    candidate->bad_frames += candidate->all_ones;
}

/* A key that is off throughout would keep the fan from ever running. */
static bool is_key_never_on(const struct candidate *candidate)
{
    const struct dbc_signal *signal = candidate->guess.place.signal;

    for (unsigned number = 0; candidate->input == INPUT_IGNITION && number < STATES_MAX; number++) {
        uint64_t raw = signal_nearest_raw(&signal->layout, number);

        if (candidate->seen_states[number] &&
            guess_state(signal, raw, INPUT_IGNITION) >= IGNITION_RUN) {
            return false;
        }
    }
    return candidate->input == INPUT_IGNITION;
}

/* A good sensor may glitch, and a logger may lose time, but neither does it often. */
static bool is_noise(const struct candidate *candidate)
{
    const struct course *course = &candidate->course;

    return !candidate->guess.is_bound &&
           ((course->jumps >= 2 && course->jumps * 10 > course->count) ||
            (course->jumps > 4 && course->jumps * 2 > course->changes));
}

static enum rating rating_of(const struct candidate *candidate)
{
    const struct input_info *info = candidate->info;
    bool constant = candidate->min == candidate->max;
    /* Bits that nobody fills in: no temperature or pressure rests at its very lowest. */
    bool unfilled = constant && candidate->seen_states[0] &&
                    (info->quantity == QUANTITY_DEGC || info->quantity == QUANTITY_KPA);

    if (candidate->frames == 0) {
        return RATING_ABSENT;
    }
    if (candidate->bad_frames * 2 > candidate->frames || unfilled || is_key_never_on(candidate) ||
        is_noise(candidate)) {
        return RATING_IMPLAUSIBLE;
    }
    return constant ? RATING_CONSTANT : RATING_VARYING;
}

void candidate_rate(struct candidate *candidate, int64_t end_us)
{
    note_silence(candidate, end_us);
    judge_all_ones(candidate);
    candidate->rating = rating_of(candidate);
}

static double mean_of(const struct candidate *candidate)
{
    return candidate->course.sum / (double)MAX(candidate->course.count, 1);
}

bool is_warm(const struct candidate *candidate)
{
    return candidate->input == INPUT_COOLANT_TEMP &&
           candidate->course.highest >= WARM_ENGINE_DEGC && mean_of(candidate) <= OVERHEATED_DEGC;
}

bool is_borne_out(const struct candidate *candidate)
{
    if (candidate->rating < RATING_CONSTANT || !candidate->guess.by_unit_only) {
        return candidate->rating >= RATING_CONSTANT;
    }
    if (candidate->input != INPUT_COOLANT_TEMP) {
        return candidate->rating == RATING_VARYING;
    }
    return candidate->rating == RATING_VARYING ? is_warm(candidate)
                                               : mean_of(candidate) >= THERMOSTAT_LOW_DEGC &&
                                                     mean_of(candidate) <= THERMOSTAT_HIGH_DEGC;
}

static bool is_moving(const struct candidate *candidate)
{
    return candidate->input == INPUT_VEHICLE_SPEED && candidate->course.highest > MOVING_KMH &&
           candidate->rating == RATING_VARYING;
}

bool candidates_disagree(const struct candidate *one, const struct candidate *other)
{
    return (is_moving(one) && other->rating == RATING_CONSTANT) ||
           (is_moving(other) && one->rating == RATING_CONSTANT) ||
           fabs(mean_of(one) - mean_of(other)) > physics_of(one).apart;
}

bool looks_more_alive(const struct candidate *one, const struct candidate *other)
{
    bool other_warms_up = other->course.last - other->course.first >= WARMING_DEGC;

    if (is_warm(one)) {
        return !is_warm(other) && !(other_warms_up && one->rating == RATING_CONSTANT);
    }
    return is_moving(one) && other->rating == RATING_CONSTANT &&
           !unit_is_empty(one->guess.place.signal->unit) && !one->guess.needs_unit;
}
