#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "replay/hints.h"
#include "views/summary.h"
#include "views/summary_j1939.h"
#include "views/timeline.h"

static json_t *seconds(int64_t time_us)
{
    return json_real(in_seconds(time_us));
}

static json_t *causes_json(const struct rejections *rejections)
{
    json_t *counts = json_object();

    for (enum sample_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (rejections->by_cause[cause] > 0) {
            json_object_set_new(counts, cause_words(cause),
                                json_integer(rejections->by_cause[cause]));
        }
    }
    return counts;
}

static json_t *inputs_json(const struct summary *summary)
{
    json_t *inputs = json_object();

    for (enum input input = 0; input < summary->setup->node.profile.input_count; input++) {
        const struct input_statistics *own = &summary->statistics->inputs[input];
        int64_t gap_us = input_longest_gap_us(summary->statistics, input);

        if (summary->setup->node.feeds[input].source == SOURCE_NONE) {
            continue;
        }
        json_object_set_new(
            inputs, summary->setup->node.profile.inputs[input].name,
            json_pack("{so sI sI so sI so so so so}", "source",
                      json_text(summary->setup->bindings.input_names[input]), "frames",
                      (json_int_t)own->frames, "invalid_frames", (json_int_t)own->invalid.frames,
                      "invalid_causes", causes_json(&own->invalid), "counter_jumps",
                      (json_int_t)own->counter_jumps, "min", json_real_or_null(own->min), "max",
                      json_real_or_null(own->max), "longest_gap_s",
                      own->frames > 1 || gap_us > 0 ? seconds(gap_us) : json_null(), "known_s",
                      seconds(own->known.known_us)));
    }
    return inputs;
}

static json_t *assumed_json(const struct summary *summary)
{
    json_t *names = json_array();

    for (enum input input = 0; input < summary->setup->node.profile.input_count; input++) {
        if (input_was_assumed(summary, input)) {
            json_array_append_new(names,
                                  json_string(summary->setup->node.profile.inputs[input].name));
        }
    }
    return names;
}

static void add_on_times(json_t *object, const char *name, const struct on_time *on_time)
{
    if (on_time->count > 0) {
        json_object_set_new(object, name,
                            json_pack("{sI so so}", "count", (json_int_t)on_time->count, "first_s",
                                      seconds(on_time->first_us), "total_s",
                                      seconds(on_time->total_us)));
    }
}

static json_t *outputs_json(const struct totals *totals)
{
    json_t *outputs = json_object();

    for (size_t output = 0; output < output_count; output++) {
        const struct output_info *info = &output_infos[output];

        if (!shows_fault_memory(info) || info->role == SHOWS_MIL) {
            add_on_times(outputs, info->name, &totals->outputs[output]);
        }
    }
    return outputs;
}

static json_t *codes_json(const struct profile *profile, const struct totals *totals)
{
    json_t *codes = json_object();

    for (size_t dtc = 0; dtc < DTCS_MAX; dtc++) {
        add_on_times(codes, profile->dtcs[dtc].name, &totals->codes[dtc]);
    }
    return codes;
}

static json_t *texts_json(char *const *texts, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, json_text(texts[i]));
    }
    return array;
}

static json_t *estimate_json(const struct fan_comparison *comparison, bool on)
{
    struct threshold_estimate estimate = comparison_estimate(comparison, on);

    return estimate.edge_count == 0 ? json_null()
                                    : json_pack("{sf si sf sf}", "degc", estimate.median_degc,
                                                "edges", (int)estimate.edge_count, "min",
                                                estimate.min_degc, "max", estimate.max_degc);
}

static json_t *mismatch_json(const struct fan_mismatch *mismatch)
{
    const struct fan_pair *fans = &mismatch->fans;
    json_t *object = json_pack("{so so sb}", "time", seconds(mismatch->from_us), "duration_s",
                               seconds(mismatch->duration_us), "real_on", fans->real_on);

    if (fans->real_on && fans->ours_on) {
        json_object_set_new(object, "real", json_real_or_null(fans->real_value));
        json_object_set_new(object, "ours", json_real_or_null(fans->our_value));
    }
    return object;
}

static json_t *comparison_json(const struct fan_comparison *comparison)
{
    json_t *edges = json_array();
    json_t *mismatches = json_array();

    for (size_t i = 0; i < comparison->edges->len; i++) {
        const struct fan_edge *edge = &g_array_index(comparison->edges, struct fan_edge, i);

        json_array_append_new(
            edges,
            json_pack("{so sb so so}", "time", seconds(edge->time_us), "on", edge->on, "lag_s",
                      edge->lag_us != NEVER_US ? seconds(edge->lag_us) : json_null(), "inputs",
                      input_values_json(comparison->latest.setup, &edge->inputs)));
    }
    for (size_t i = 0; i < MIN(comparison->mismatches->len, COMPARISON_LISTED_MAX); i++) {
        json_array_append_new(mismatches, mismatch_json(&g_array_index(comparison->mismatches,
                                                                       struct fan_mismatch, i)));
    }
    return json_pack(
        "{so so so so so sI so sI so so so}", "signal", json_text(comparison->compared->text),
        "agreement", json_real_or_null(comparison_agreement(comparison)), "baseline",
        json_real_or_null(comparison_baseline(comparison)), "compared_s",
        seconds(comparison->compared_us), "known_s", seconds(comparison->real_known_us),
        "edge_count", (json_int_t)comparison->edge_count, "edges", edges, "mismatch_count",
        (json_int_t)comparison->mismatches->len, "mismatches", mismatches, "on_estimate",
        estimate_json(comparison, true), "off_estimate", estimate_json(comparison, false));
}

json_t *summary_json(const struct summary *summary)
{
    const struct replay_statistics *statistics = summary->statistics;
    const struct totals *totals = &statistics->totals;
    g_auto(GStrv) hints = hints_from(summary->setup, statistics);
    json_t *body = json_object();

    json_object_set_new(body, "duration_s", seconds(replay_length_us(statistics)));
    if (summary->has_window) {
        json_object_set_new(body, "window",
                            json_pack("{so so}", "from_s", seconds(totals->from_us), "to_s",
                                      seconds(totals->until_us)));
    }
    json_object_set_new(body, "frames", json_integer(statistics->frames));
    json_object_set_new(body, "own_frames", json_integer(statistics->own_frames));
    json_object_set_new(body, "remote_frames", json_integer(statistics->remote_frames));
    json_object_set_new(body, "error_frames", json_integer(statistics->error_frames));
    json_object_set_new(body, "bad_lines", json_integer(statistics->bad_lines));
    json_object_set_new(body, "stale_stamps", json_integer(statistics->clock.stale_stamps));
    json_object_set_new(body, "restarts", json_integer(statistics->clock.restarts));
    json_object_set_new(body, "skipped_s", seconds(statistics->clock.skipped_us));
    json_object_set_new(body, "unknown_s", seconds(totals->unknown_us));
    json_object_set_new(body, "inputs", inputs_json(summary));
    json_object_set_new(body, "assumed", assumed_json(summary));
    json_object_set_new(body, "outputs_on", outputs_json(totals));
    json_object_set_new(body, "turning_s", seconds(totals->turning.total_us));
    if (has_pwm(&summary->setup->node.profile)) {
        json_object_set_new(body, "duty",
                            json_pack("{sf si}", "mean", mean_duty_percent(totals), "max",
                                      totals->peak_duty_percent));
    }
    json_object_set_new(body, "dtcs", codes_json(&summary->setup->node.profile, totals));
    add_logged_faults_json(body, statistics);
    json_object_set_new(body, "hints", texts_json(hints, g_strv_length(hints)));
    if (summary->comparison != NULL) {
        json_object_set_new(body, "compare", comparison_json(summary->comparison));
    }
    if (summary->failure != NULL) {
        json_object_set_new(body, "failure", json_text(summary->failure));
    }
    return body;
}
