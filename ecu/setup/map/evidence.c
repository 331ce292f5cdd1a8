#include "setup/map/evidence.h"

#include <math.h>

#include "base/units.h"
#include "setup/map/input_signal.h"

enum {
    /* Of a name's score. A parked car's speed is constant, so that alone rules out nothing. */
    CONSTANT_PENALTY = 12,
    FAR_STEPS = 8,
    WARM_ENGINE_DEGC = 70,
};

static struct frame_sample *sample_for(struct log_evidence *evidence,
                                       const struct dbc_message *message, struct id_filter filter)
{
    evidence->samples = evidence->samples != NULL
                            ? evidence->samples
                            : g_ptr_array_new_with_free_func((GDestroyNotify)frame_sample_free);
    for (size_t i = 0; i < evidence->samples->len; i++) {
        struct frame_sample *sample = evidence->samples->pdata[i];

        if (sample->message == message) {
            return sample;
        }
    }
    g_ptr_array_add(evidence->samples, frame_sample_new(message, filter));
    return evidence->samples->pdata[evidence->samples->len - 1];
}

void evidence_add(struct log_evidence *evidence, const struct profile *profile,
                  const struct dbc_set *dbcs, enum input input, struct guess guess)
{
    const struct input_info *info = &profile->inputs[input];
    const struct ini_entry unit = {.value = (char *)unit_symbol(info->quantity)};
    const struct map_rule rule = {.given[MAP_UNIT] = guess.needs_unit ? &unit : NULL};
    const struct signal_binding binding = {guess.place,
                                           &rule,
                                           "",
                                           info->name,
                                           info->quantity,
                                           info->quantity == QUANTITY_STATE,
                                           guess.place.message->j1939};
    struct com_signal row;
    struct problem ignored;

    tell_user_nothing();
    bool bound = make_row(&binding, 1, 0, &row, &ignored);

    tell_user_again();
    if (evidence->candidates[input] == NULL) {
        evidence->candidates[input] = g_array_new(false, false, sizeof(struct candidate));
    }
    if (bound) {
        const struct dbc_message *message = guess.place.message;
        struct candidate candidate = {
            guess,
            input,
            guess.place.signal->layout,
            row,
            input_timeout_us(&rule, message->cycle_us),
            sample_for(evidence, message, dbc_message_filter(dbcs, message)),
            .min = NAN,
            .max = NAN};

        g_array_append_val(evidence->candidates[input], candidate);
        /* DBC files often have the sign wrong, so the other one is tried beside it. */
        if (info->quantity != QUANTITY_STATE && row.layout.type != SIGNAL_FLOAT) {
            candidate.layout.type =
                row.layout.type == SIGNAL_SIGNED ? SIGNAL_UNSIGNED : SIGNAL_SIGNED;
            candidate.row.layout.type = candidate.layout.type;
            g_array_append_val(evidence->candidates[input], candidate);
        }
    }
}

static size_t count_for(const struct log_evidence *evidence, enum input input)
{
    return evidence->candidates[input] != NULL ? evidence->candidates[input]->len : 0;
}

static struct candidate *candidate_at(const struct log_evidence *evidence, enum input input,
                                      size_t rank)
{
    return &g_array_index(evidence->candidates[input], struct candidate, rank);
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

static bool fits(const struct input_info *info, const struct candidate *candidate, uint64_t raw)
{
    double value = info->quantity == QUANTITY_STATE
                       ? guess_state(candidate->guess.place.signal, raw, candidate->input)
                       : com_signal_value_of(&candidate->row, raw);

    return quality_of_value(info, value) == SAMPLE_VALID;
}

static void take_frame(struct candidate *candidate, const struct input_info *info,
                       const struct frame *frame, int64_t now_us)
{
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
    if (!fits(info, candidate, raw)) {
        candidate->bad_frames++;
    } else if (sample.quality != SAMPLE_VALID) {
        candidate->beyond_dbc_range++;
    }
    if (number >= 0 && number < STATES_MAX) {
        candidate->seen_states[(size_t)number] = true;
    }
}

/* Many senders say "no value" with all ones, and few DBC files tell. */
static void judge_all_ones(struct candidate *candidate, const struct input_info *info)
{
    const struct signal_layout *layout = &candidate->layout;
    uint64_t raw = signal_all_ones(layout);
    double value = (double)raw * layout->factor + layout->offset;
    double distance = fmin(fabs(value - candidate->min), fabs(value - candidate->max));
    bool is_near = distance <= FAR_STEPS * fabs(layout->factor);

    if (candidate->all_ones > 0 && (is_near || isnan(distance))) {
        note_value(candidate, value);
    }
    if (is_near && fits(info, candidate, raw)) {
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

static enum rating rating_of(const struct candidate *candidate, const struct input_info *info)
{
    bool constant = candidate->min == candidate->max;
    /* Bits that nobody fills in: no temperature or pressure rests at its very lowest. */
    bool unfilled = constant && candidate->seen_states[0] &&
                    (info->quantity == QUANTITY_DEGC || info->quantity == QUANTITY_KPA);

    if (candidate->frames == 0) {
        return RATING_ABSENT;
    }
    if (candidate->bad_frames * 2 > candidate->frames || unfilled || is_key_never_on(candidate)) {
        return RATING_IMPLAUSIBLE;
    }
    return constant ? RATING_CONSTANT : RATING_VARYING;
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *both[] = {a, b};
    int ranks[2];

    for (size_t i = 0; i < 2; i++) {
        enum rating rating = both[i]->rating;

        ranks[i] = (int)MIN(rating, RATING_CONSTANT) * 1000 + both[i]->guess.score -
                   (rating == RATING_CONSTANT ? CONSTANT_PENALTY : 0);
    }
    return ranks[1] - ranks[0];
}

static void take_entry(struct log_evidence *evidence, const struct profile *profile,
                       const struct frame *frame, int64_t now_us)
{
    if (evidence->traffic != NULL) {
        traffic_add(evidence->traffic, frame, now_us);
    }
    for (size_t i = 0; evidence->samples != NULL && i < evidence->samples->len; i++) {
        struct frame_sample *sample = evidence->samples->pdata[i];

        if (!id_filter_matches(&sample->filter, frame)) {
            continue;
        }
        frame_sample_add(sample, frame);
        for (enum input input = 0; input < profile->input_count; input++) {
            for (size_t rank = 0; rank < count_for(evidence, input); rank++) {
                if (candidate_at(evidence, input, rank)->sample == sample) {
                    take_frame(candidate_at(evidence, input, rank), &profile->inputs[input], frame,
                               now_us);
                }
            }
        }
    }
}

/* The other sign stays only if it alone makes sense of values that vary. */
static void settle_signs(GArray *candidates)
{
    for (guint i = 1; i < candidates->len; i++) {
        const struct candidate *other = &g_array_index(candidates, struct candidate, i);
        const struct candidate *stated = other - 1;

        if (has_other_sign(other)) {
            bool is_better = stated->bad_frames > stated->all_ones && other->bad_frames == 0 &&
                             other->rating == RATING_VARYING;

            g_array_remove_index(candidates, is_better ? i - 1 : i);
        }
    }
}

static void rank_candidates(struct log_evidence *evidence, const struct profile *profile,
                            int64_t end_us)
{
    for (enum input input = 0; input < profile->input_count; input++) {
        for (size_t rank = 0; rank < count_for(evidence, input); rank++) {
            struct candidate *candidate = candidate_at(evidence, input, rank);

            note_silence(candidate, end_us);
            judge_all_ones(candidate, &profile->inputs[input]);
            candidate->rating = rating_of(candidate, &profile->inputs[input]);
        }
        if (count_for(evidence, input) > 0) {
            settle_signs(evidence->candidates[input]);
            g_array_sort(evidence->candidates[input], compare_candidates);
        }
    }
}

bool evidence_read(struct log_evidence *evidence, const struct profile *profile,
                   const struct log_request *log, struct problem *problem)
{
    struct log_reader *reader = log_open(log, problem);
    struct log_entry entry;
    enum log_step step = LOG_FAILED;
    int64_t stamp_us = INT64_MAX;
    int64_t now_us = 0;

    while (reader != NULL && (step = log_read(reader, &entry, problem)) == LOG_FRAME) {
        /* A step back in time takes none, and the sum stops short of overflowing. */
        now_us = MIN(now_us + (MAX(entry.time_us, stamp_us) - stamp_us), INT64_MAX / 16);
        stamp_us = entry.time_us;
        evidence->frames++;
        if (entry.frame.type == FRAME_DATA) {
            struct frame frame = log_entry_frame(&entry);

            take_entry(evidence, profile, &frame, now_us);
        }
    }
    log_close(reader);
    rank_candidates(evidence, profile, now_us);
    if (step == LOG_END && evidence->traffic != NULL && evidence->traffic->has_too_many_ids) {
        return fail_at(problem, log->path, 0, "it is over the limit of %d IDs", TRAFFIC_IDS_MAX);
    }
    return step == LOG_END;
}

/* With no name to go by, the values have to look the part. */
static bool is_borne_out(const struct candidate *candidate)
{
    const struct signal_layout *layout = &candidate->layout;
    uint64_t max_raw =
        signal_nearest_raw(layout, (candidate->max - layout->offset) / layout->factor);

    if (!candidate->guess.by_unit_only) {
        return candidate->rating >= RATING_CONSTANT;
    }
    return candidate->rating == RATING_VARYING &&
           (candidate->input != INPUT_COOLANT_TEMP ||
            com_signal_value_of(&candidate->row, max_raw) >= WARM_ENGINE_DEGC);
}

const struct candidate *evidence_choice(const struct log_evidence *evidence, enum input input)
{
    for (size_t rank = 0; rank < count_for(evidence, input); rank++) {
        if (is_borne_out(candidate_at(evidence, input, rank))) {
            return candidate_at(evidence, input, rank);
        }
    }
    return NULL;
}

void evidence_free(struct log_evidence *evidence)
{
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        g_clear_pointer(&evidence->candidates[input], g_array_unref);
    }
    g_clear_pointer(&evidence->traffic, traffic_free);
    g_clear_pointer(&evidence->samples, g_ptr_array_unref);
}
