#include "setup/map/evidence.h"

#include <math.h>

#include "base/units.h"
#include "setup/map/input_signal.h"

enum {
    /* Of a name's score. A parked car's speed is constant, so that alone rules out nothing. A
     * warm engine's coolant often is, and only loses a tie. */
    CONSTANT_PENALTY = 12,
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

const struct input_info *sought_info(const struct profile *profile, enum input input)
{
    static const struct input_info fan = {.name = "compare", .valid_max = 1};

    return input == SOUGHT_FAN ? &fan : &profile->inputs[input];
}

void evidence_add(struct log_evidence *evidence, const struct profile *profile,
                  const struct dbc_set *dbcs, enum input input, struct guess guess)
{
    const struct input_info *info = sought_info(profile, input);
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
            info,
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

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *both[] = {a, b};
    int ranks[2];

    for (size_t i = 0; i < 2; i++) {
        enum rating rating = both[i]->rating;

        ranks[i] = (int)MIN(rating, RATING_CONSTANT) * 1000 + both[i]->guess.score -
                   (rating == RATING_CONSTANT ? (is_warm(both[i]) ? 1 : CONSTANT_PENALTY) : 0);
    }
    return ranks[1] - ranks[0];
}

static void take_entry(struct log_evidence *evidence, const struct frame *frame, int64_t now_us)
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
        for (enum input input = 0; input <= SOUGHT_FAN; input++) {
            for (size_t rank = 0; rank < count_for(evidence, input); rank++) {
                if (candidate_at(evidence, input, rank)->sample == sample) {
                    candidate_take_frame(candidate_at(evidence, input, rank), frame, now_us);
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

/* A name that says nothing cannot outweigh one that does. */
static void put_the_living_first(struct log_evidence *evidence, enum input input)
{
    const struct candidate *choice = evidence_choice(evidence, input);

    for (guint rank = 0; choice != NULL && rank < count_for(evidence, input); rank++) {
        struct candidate other = *candidate_at(evidence, input, rank);

        if (is_borne_out(&other) && !other.guess.by_unit_only &&
            candidates_disagree(&other, choice) && looks_more_alive(&other, choice)) {
            g_array_prepend_val(g_array_remove_index(evidence->candidates[input], rank), other);
            return;
        }
    }
}

void evidence_rank(struct log_evidence *evidence)
{
    for (enum input input = 0; input <= SOUGHT_FAN; input++) {
        if (count_for(evidence, input) > 0) {
            settle_signs(evidence->candidates[input]);
            g_array_sort(evidence->candidates[input], compare_candidates);
            put_the_living_first(evidence, input);
        }
    }
}

bool evidence_read(struct log_evidence *evidence, struct log_reader *reader,
                   struct problem *problem)
{
    struct log_entry entry;
    enum log_step step;
    int64_t stamp_us = INT64_MAX;
    int64_t now_us = 0;

    while ((step = log_read(reader, &entry, problem)) == LOG_FRAME) {
        /* A step back in time takes none, and the sum stops short of overflowing. */
        now_us = MIN(now_us + (MAX(entry.time_us, stamp_us) - stamp_us), INT64_MAX / 16);
        stamp_us = entry.time_us;
        evidence->frames++;
        if (entry.frame.type == FRAME_DATA) {
            struct frame frame = log_entry_frame(&entry);

            take_entry(evidence, &frame, now_us);
        }
    }
    for (enum input input = 0; input <= SOUGHT_FAN; input++) {
        for (size_t rank = 0; rank < count_for(evidence, input); rank++) {
            candidate_rate(candidate_at(evidence, input, rank), now_us);
        }
    }
    evidence_rank(evidence);
    if (step == LOG_END && evidence->traffic != NULL && evidence->traffic->has_too_many_ids) {
        return fail_at(problem, log_position(reader)->name, 0, "it is over the limit of %d IDs",
                       TRAFFIC_IDS_MAX);
    }
    return step == LOG_END;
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

const struct candidate *evidence_rival(const struct log_evidence *evidence, enum input input)
{
    const struct candidate *choice = evidence_choice(evidence, input);

    for (size_t rank = 0; choice != NULL && rank < count_for(evidence, input); rank++) {
        const struct candidate *other = candidate_at(evidence, input, rank);

        if (is_borne_out(other) && candidates_disagree(other, choice)) {
            return other;
        }
    }
    return NULL;
}

void evidence_free(struct log_evidence *evidence)
{
    for (size_t input = 0; input <= SOUGHT_FAN; input++) {
        g_clear_pointer(&evidence->candidates[input], g_array_unref);
    }
    g_clear_pointer(&evidence->traffic, traffic_free);
    g_clear_pointer(&evidence->columns, g_ptr_array_unref);
    g_clear_pointer(&evidence->samples, g_ptr_array_unref);
}
