#include "views/timeline.h"

#include <stdarg.h>
#include <string.h>

#include "base/escape.h"
#include "base/names.h"
#include "base/problem.h"
#include "base/units.h"

struct change_text {
    char text[1024];
};

const char *reason_words(enum reason reason)
{
    static const char *const words[REASON_COUNT] = {
        [REASON_COOLANT] = "coolant",     [REASON_AC] = "A/C",
        [REASON_DTC] = "failsafe",        [REASON_MIN_ON] = "minimum on time",
        [REASON_AFTER_RUN] = "after-run", [REASON_SERVICE] = "service",
    };

    return words[reason];
}

static void add(struct change_text *change, const char *format, ...) PRINTF_LIKE(2);

static void add(struct change_text *change, const char *format, ...)
{
    size_t used = strlen(change->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(change->text + used, sizeof change->text - used, format, arguments);
    va_end(arguments);
}

static void add_fan(struct change_text *change, const struct profile *profile,
                    const int32_t *outputs)
{
    static const char *const levels[] = {[FAN_OFF] = "off", [FAN_LOW] = "low", [FAN_HIGH] = "high"};

    if (profile->fans[0] == NO_PART) {
        add(change, "no fan");
        return;
    }
    add(change, "fan %-4s", levels[outputs[OUTPUT_FAN_LEVEL]]);
    for (size_t i = 0; i < FAN_COUNT; i++) {
        if (profile->fans[i] != NO_PART) {
            add(change, " %3d%%", outputs[OUTPUT_FAN1_SPEED + i]);
        }
    }
    add(change, " ");
    /* Each relay keeps its own column, so that the lines read as a chart. */
    for (size_t i = 0; i < RELAY_COUNT; i++) {
        const char *name = output_names[OUTPUT_RELAY1 + i];

        if (profile->relays[i] != NO_PART) {
            add(change, " %-*s", (int)strlen(name), outputs[OUTPUT_RELAY1 + i] ? name : "-");
        }
    }
}

static void add_reasons(struct change_text *change, int64_t time_us, const struct status *status)
{
    const char *gap = "  ";

    for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
        if (status->outputs[OUTPUT_REASON_COOLANT + reason]) {
            add(change, "%s%s", gap, reason_words(reason));
            gap = ", ";
        }
    }
    if (status->hold_until_us > time_us) {
        add(change, " (timer holds the fan for %.1f s)",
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

static bool add_events(struct change_text *change, const struct status *before,
                       const struct status *status)
{
    size_t length = strlen(change->text);
    bool key_on = has_flag(status->flags, FLAG_KEY_ON);

    if (key_on != has_flag(before->flags, FLAG_KEY_ON)) {
        add(change, "  [key %s]", key_on ? "on" : "off");
    }
    for (enum dtc dtc = 0; dtc < DTC_COUNT; dtc++) {
        const char *news = code_news(dtc_bit(dtc), before, status);

        if (news != NULL) {
            add(change, "  [%s %s: %s]", dtc_infos[dtc].name, news, dtc_infos[dtc].meaning);
        }
    }
    if (status->outputs[OUTPUT_MIL] != before->outputs[OUTPUT_MIL] &&
        !has_flag(status->flags, FLAG_ALDL_GROUNDED)) {
        add(change, "  [lamp %s]", status->outputs[OUTPUT_MIL] ? "on" : "off");
    }
    return strlen(change->text) > length;
}

/* `before` is NULL for the first line. Returns whether anything worth a line has changed. */
static bool describe_change(const struct profile *profile, int64_t time_us,
                            const struct status *before, const struct status *status,
                            struct change_text *change)
{
    static const struct status at_launch = {.flags = 1U << FLAG_KEY_ON};
    bool fan_changed = before == NULL ||
                       memcmp(before->outputs, status->outputs, OUTPUT_MIL * sizeof(int32_t)) != 0;

    change->text[0] = '\0';
    add_fan(change, profile, status->outputs);
    add_reasons(change, time_us, status);
    bool has_events = add_events(change, before != NULL ? before : &at_launch, status);

    trim(change->text);
    return fan_changed || has_events;
}

static json_t *codes_json(dtc_set codes)
{
    json_t *names = json_array();

    for (enum dtc dtc = 0; dtc < DTC_COUNT; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            json_array_append_new(names, json_string(dtc_infos[dtc].name));
        }
    }
    return names;
}

json_t *status_json(int64_t time_us, const struct status *status)
{
    int64_t hold_us = status->hold_until_us > time_us ? status->hold_until_us - time_us : 0;
    json_t *outputs = json_object();

    for (size_t output = 0; output < OUTPUT_COUNT; output++) {
        json_object_set_new(outputs, output_names[output], json_integer(status->outputs[output]));
    }
    return json_pack("{s:f, s:o, s:o, s:o, s:b, s:f}", "time", in_seconds(time_us), "outputs",
                     outputs, "active_dtcs", codes_json(status->active_codes), "stored_dtcs",
                     codes_json(status->stored_codes), "key_on",
                     has_flag(status->flags, FLAG_KEY_ON), "hold_s", in_seconds(hold_us));
}

static void print_change(void *context, int64_t time_us, const struct status *status)
{
    struct timeline *timeline = context;
    struct change_text change;

    if (describe_change(&timeline->node->setup->profile, time_us,
                        timeline->started ? &timeline->printed : NULL, status, &change)) {
        if (timeline->json) {
            print_json_line(timeline->stream, status_json(time_us, status));
        } else {
            fprintf(timeline->stream, "%9.3f s  %s\n", in_seconds(time_us), change.text);
        }
    }
    timeline->printed = *status;
    timeline->started = true;
}

void timeline_attach(struct timeline *timeline, struct node *node, FILE *stream, bool json)
{
    *timeline = (struct timeline){.stream = stream, .node = node, .json = json};
    node_add_observer(node, (struct node_observer){.context = timeline, .changed = print_change});
}
