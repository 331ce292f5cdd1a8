#include "views/timeline.h"

#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "base/units.h"
#include "replay/rejections.h"

static void add_fan(GString *line, const struct profile *profile, const struct status *status)
{
    const int32_t *outputs = status->outputs;

    if (profile->output_parts[OUTPUT_FAN1_SPEED] == NO_PART) {
        g_string_append(line, "no fan");
        return;
    }
    g_string_append_printf(line, "fan %-4s", fan_level_name(status));
    for (size_t i = 0; i < output_count; i++) {
        if (shows_part(profile, i, SHOWS_MOTOR)) {
            g_string_append_printf(line, " %3d%%", outputs[i]);
        }
    }
    if (has_pwm(profile)) {
        g_string_append_printf(line, "  duty %3d%%", outputs[OUTPUT_FAN_DUTY]);
    }
    g_string_append(line, " ");
    /* Each relay keeps its own column, so that the lines read as a chart. */
    for (size_t i = 0; i < output_count; i++) {
        const char *name = output_infos[i].name;

        if (shows_part(profile, i, SHOWS_RELAY)) {
            g_string_append_printf(line, " %-*s", (int)strlen(name), outputs[i] ? name : "-");
        }
    }
}

static void print_text(void *context, const struct status_change *change)
{
    const struct timeline *timeline = context;
    int64_t hold_us = change->status->hold_until_us - change->time_us;
    g_autoptr(GString) line = g_string_new(NULL);

    add_fan(line, &change->setup->profile, change->status);
    if (change->reasons[0] != '\0') {
        g_string_append_printf(line, "  %s", change->reasons);
    }
    if (hold_us > 0) {
        g_string_append_printf(line, " (timer holds the fan for %.1f s)", in_seconds(hold_us));
    }
    for (size_t i = 0; change->events[i] != NULL; i++) {
        g_string_append_printf(line, "  [%s]", change->events[i]);
    }
    printf_for_terminal(timeline->stream, "%9.3f s  %s\n", in_seconds(change->time_us),
                        g_strchomp(line->str));
}

static json_t *codes_json(const struct profile *profile, dtc_set codes)
{
    json_t *names = json_array();

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            json_array_append_new(names, json_text(profile->dtcs[dtc].name));
        }
    }
    return names;
}

json_t *status_json(const struct profile *profile, int64_t time_us, const struct status *status)
{
    int64_t hold_us = status->hold_until_us > time_us ? status->hold_until_us - time_us : 0;
    json_t *outputs = json_object();

    for (size_t output = 0; output < output_count; output++) {
        json_object_set_new(outputs, output_infos[output].name,
                            json_integer(status->outputs[output]));
    }
    return json_pack("{s:f, s:o, s:o, s:o, s:b, s:f}", "time", in_seconds(time_us), "outputs",
                     outputs, "active_dtcs", codes_json(profile, status->active_codes),
                     "stored_dtcs", codes_json(profile, status->stored_codes), "key_on",
                     has_flag(status->flags, FLAG_KEY_ON), "hold_s", in_seconds(hold_us));
}

json_t *input_values_json(const struct node_setup *setup, const struct input_values *values)
{
    json_t *inputs = json_object();

    for (size_t input = 0; input < setup->profile.input_count; input++) {
        if (setup->feeds[input].source != SOURCE_NONE) {
            json_object_set_new(inputs, setup->profile.inputs[input].name,
                                json_real_or_null(values->of[input]));
        }
    }
    return inputs;
}

static json_t *invalid_json(const struct status_change *change)
{
    const struct profile *profile = &change->setup->profile;
    json_t *causes = json_object();

    for (size_t input = 0; input < profile->input_count; input++) {
        if (change->samples[input].quality != SAMPLE_VALID) {
            json_object_set_new(causes, profile->inputs[input].name,
                                json_string(cause_words(change->samples[input].cause)));
        }
    }
    return causes;
}

static void print_json(void *context, const struct status_change *change)
{
    const struct timeline *timeline = context;
    json_t *object = status_json(&change->setup->profile, change->time_us, change->status);

    json_object_set_new(object, "inputs", input_values_json(change->setup, &change->inputs));
    json_object_set_new(object, "invalid", invalid_json(change));
    print_json_line(timeline->stream, object);
}

/* DtcCode shows the stored codes in turn, and that makes no row. */
static bool has_column(size_t output)
{
    return output_infos[output].role != SHOWS_DTC_CODE;
}

static void print_csv_heading(FILE *stream, const struct node_setup *setup)
{
    fputs("time", stream);
    for (size_t input = 0; input < setup->profile.input_count; input++) {
        if (setup->feeds[input].source != SOURCE_NONE) {
            fputc(',', stream);
            print_for_spreadsheet(stream, setup->profile.inputs[input].name);
        }
    }
    for (size_t output = 0; output < output_count; output++) {
        if (has_column(output)) {
            fprintf(stream, ",%s", output_infos[output].name);
        }
    }
    fputs(",active_dtcs,reasons,events\n", stream);
}

static void print_csv(void *context, const struct status_change *change)
{
    FILE *stream = ((const struct timeline *)context)->stream;
    const struct profile *profile = &change->setup->profile;
    g_autofree char *codes = list_codes(profile, change->status->active_codes);
    g_autofree char *events = g_strjoinv("; ", (char **)change->events);
    const char *texts[] = {codes, change->reasons, events};

    fprintf(stream, "%.6f", in_seconds(change->time_us));
    for (size_t input = 0; input < profile->input_count; input++) {
        if (change->setup->feeds[input].source != SOURCE_NONE) {
            fprintf(stream, isnan(change->inputs.of[input]) ? "," : ",%.10g",
                    change->inputs.of[input]);
        }
    }
    for (size_t output = 0; output < output_count; output++) {
        if (has_column(output)) {
            fprintf(stream, ",%d", change->status->outputs[output]);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        fputc(',', stream);
        print_for_spreadsheet(stream, texts[i]);
    }
    fputc('\n', stream);
}

static struct node_observer start(struct timeline *timeline, const struct node_setup *setup,
                                  FILE *stream, void (*print)(void *, const struct status_change *))
{
    struct node_observer observer = change_watch_start(&timeline->watch, setup, print, timeline);

    timeline->stream = stream;
    timeline->watch.thins_duty &= print == print_text;
    return observer;
}

struct node_observer timeline_start(struct timeline *timeline, const struct node_setup *setup,
                                    FILE *stream, bool json)
{
    return start(timeline, setup, stream, json ? print_json : print_text);
}

struct node_observer timeline_start_csv(struct timeline *timeline, const struct node_setup *setup,
                                        FILE *stream)
{
    print_csv_heading(stream, setup);
    return start(timeline, setup, stream, print_csv);
}
