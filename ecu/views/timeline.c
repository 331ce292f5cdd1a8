#include "views/timeline.h"

#include <glib.h>
#include <string.h>

#include "base/escape.h"
#include "base/units.h"

static void add_fan(GString *change, const struct profile *profile, const int32_t *outputs)
{
    static const char *const levels[] = {[FAN_OFF] = "off", [FAN_LOW] = "low", [FAN_HIGH] = "high"};

    if (profile->output_parts[OUTPUT_FAN1_SPEED] == NO_PART) {
        g_string_append(change, "no fan");
        return;
    }
    g_string_append_printf(change, "fan %-4s", levels[outputs[OUTPUT_FAN_LEVEL]]);
    for (size_t i = 0; i < output_count; i++) {
        if (shows_part(profile, i, SHOWS_MOTOR)) {
            g_string_append_printf(change, " %3d%%", outputs[i]);
        }
    }
    g_string_append(change, " ");
    /* Each relay keeps its own column, so that the lines read as a chart. */
    for (size_t i = 0; i < output_count; i++) {
        const char *name = output_infos[i].name;

        if (shows_part(profile, i, SHOWS_RELAY)) {
            g_string_append_printf(change, " %-*s", (int)strlen(name), outputs[i] ? name : "-");
        }
    }
}

static void add_reasons(GString *change, int64_t time_us, const struct status *status)
{
    const char *gap = "  ";

    for (size_t i = 0; i < output_count; i++) {
        if (output_infos[i].role == SHOWS_REASON && status->outputs[i]) {
            g_string_append_printf(change, "%s%s", gap, output_infos[i].label);
            gap = ", ";
        }
    }
    if (status->hold_until_us > time_us) {
        g_string_append_printf(change, " (timer holds the fan for %.1f s)",
                               in_seconds(status->hold_until_us - time_us));
    }
}

static const char *code_news(dtc_set code, const struct status *before, const struct status *status)
{
    if ((status->active_codes & code) != 0) {
        return (before->active_codes & code) == 0 ||
                       (status->stored_codes & ~before->stored_codes & code) != 0
                   ? "set"
                   : NULL;
    }
    if ((before->stored_codes & ~status->stored_codes & code) != 0) {
        return "erased";
    }
    if ((before->active_codes & code) != 0) {
        return "no longer active";
    }
    return (status->stored_codes & ~before->stored_codes & code) != 0 ? "stored" : NULL;
}

static bool add_events(GString *change, const struct profile *profile, const struct status *before,
                       const struct status *status)
{
    size_t length = change->len;
    bool key_on = has_flag(status->flags, FLAG_KEY_ON);

    if (key_on != has_flag(before->flags, FLAG_KEY_ON)) {
        g_string_append_printf(change, "  [key %s]", key_on ? "on" : "off");
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        const char *news = code_news(dtc_bit(dtc), before, status);

        if (news != NULL) {
            g_string_append_printf(change, "  [%s %s: %s]", profile->dtcs[dtc].name, news,
                                   profile->dtcs[dtc].meaning);
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        if (is_indicator(&output_infos[i]) && status->outputs[i] != before->outputs[i]) {
            g_string_append_printf(change, "  [%s %s]", output_infos[i].label,
                                   status->outputs[i] ? "on" : "off");
        }
    }
    if (status->outputs[OUTPUT_MIL] != before->outputs[OUTPUT_MIL] &&
        !has_flag(status->flags, FLAG_ALDL_GROUNDED)) {
        g_string_append_printf(change, "  [MIL %s]", status->outputs[OUTPUT_MIL] ? "on" : "off");
    }
    return change->len > length;
}

/* `before` is NULL for the first line. Returns whether anything worth a line has changed. */
static bool describe_change(const struct profile *profile, int64_t time_us,
                            const struct status *before, const struct status *status,
                            GString *change)
{
    static const struct status at_launch = {.flags = 1U << FLAG_KEY_ON};
    bool fan_changed = before == NULL;

    for (size_t i = 0; !fan_changed && i < output_count; i++) {
        fan_changed =
            before->outputs[i] != status->outputs[i] && !shows_fault_memory(&output_infos[i]);
    }
    add_fan(change, profile, status->outputs);
    add_reasons(change, time_us, status);
    bool has_events = add_events(change, profile, before != NULL ? before : &at_launch, status);

    return fan_changed || has_events;
}

static json_t *codes_json(const struct profile *profile, dtc_set codes)
{
    json_t *names = json_array();

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            json_array_append_new(names, json_string(profile->dtcs[dtc].name));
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

static void print_change(void *context, int64_t time_us, const struct status *status)
{
    struct timeline *timeline = context;
    g_autoptr(GString) change = g_string_new(NULL);

    if (describe_change(&timeline->setup->profile, time_us,
                        timeline->started ? &timeline->printed : NULL, status, change)) {
        if (timeline->json) {
            print_json_line(timeline->stream,
                            status_json(&timeline->setup->profile, time_us, status));
        } else {
            fprintf(timeline->stream, "%9.3f s  %s\n", in_seconds(time_us),
                    g_strchomp(change->str));
        }
    }
    timeline->printed = *status;
    timeline->started = true;
}

struct node_observer timeline_start(struct timeline *timeline, const struct node_setup *setup,
                                    FILE *stream, bool json)
{
    *timeline = (struct timeline){.stream = stream, .setup = setup, .json = json};
    return (struct node_observer){.context = timeline, .changed = print_change};
}

void timeline_attach(struct timeline *timeline, struct node *node, FILE *stream, bool json)
{
    node_add_observer(node, timeline_start(timeline, node->setup, stream, json));
}
