#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "replay/hints.h"
#include "views/summary.h"

static json_t *seconds(int64_t time_us)
{
    return json_real(in_seconds(time_us));
}

static json_t *number_or_null(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *inputs_json(const struct summary *summary)
{
    json_t *inputs = json_object();

    for (enum input input = 0; input < summary->setup->node.profile.input_count; input++) {
        const struct input_statistics *own = &summary->statistics->inputs[input];

        if (summary->setup->node.feeds[input].source == SOURCE_NONE) {
            continue;
        }
        json_object_set_new(
            inputs, summary->setup->node.profile.inputs[input].name,
            json_pack("{so sI sI so so so}", "source",
                      json_text(summary->setup->bindings.input_names[input]), "frames",
                      (json_int_t)own->frames, "invalid_frames", (json_int_t)own->invalid_frames,
                      "min", number_or_null(own->min), "max", number_or_null(own->max),
                      "longest_gap_s",
                      own->frames > 1 ? seconds(own->longest_gap_us) : json_null()));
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

static json_t *hints_json(const struct replay_statistics *statistics)
{
    g_auto(GStrv) hints = hints_from(statistics);
    json_t *texts = json_array();

    for (size_t i = 0; hints[i] != NULL; i++) {
        json_array_append_new(texts, json_string(hints[i]));
    }
    return texts;
}

void print_summary_json(FILE *stream, const struct summary *summary)
{
    const struct replay_statistics *statistics = summary->statistics;
    json_t *body = json_object();

    json_object_set_new(body, "duration_s", seconds(statistics->log_end_us));
    json_object_set_new(body, "frames", json_integer(statistics->frames));
    json_object_set_new(body, "own_frames", json_integer(statistics->own_frames));
    json_object_set_new(body, "remote_frames", json_integer(statistics->remote_frames));
    json_object_set_new(body, "error_frames", json_integer(statistics->error_frames));
    json_object_set_new(body, "bad_lines", json_integer(statistics->bad_lines));
    json_object_set_new(body, "inputs", inputs_json(summary));
    json_object_set_new(body, "assumed", assumed_json(summary));
    json_object_set_new(body, "outputs_on", outputs_json(&statistics->totals));
    json_object_set_new(body, "dtcs",
                        codes_json(&summary->setup->node.profile, &statistics->totals));
    json_object_set_new(body, "hints", hints_json(statistics));
    print_json_line(stream, json_pack("{so}", "summary", body));
}
