#include "scenario/failure_trace.h"

#include <string.h>

static void add(struct failure_trace *trace, struct event event)
{
    trace->ring[trace->total++ % FAILURE_TRACE_LENGTH] = event;
}

void failure_trace_add_step(struct failure_trace *trace, int64_t time_us, const struct step *step)
{
    add(trace, (struct event){.time_us = time_us, .step = step});
}

bool change_event(int64_t time_us, const struct snapshot *before, const struct snapshot *after,
                  struct event *change)
{
    *change = (struct event){.time_us = time_us, .before = *before, .after = *after};
    change->before.stored_codes = after->stored_codes;
    if (before->outputs[OUTPUT_DTC_COUNT] == after->outputs[OUTPUT_DTC_COUNT]) {
        change->before.outputs[OUTPUT_DTC_CODE] = after->outputs[OUTPUT_DTC_CODE];
    }
    return memcmp(&change->before, &change->after, sizeof change->after) != 0;
}

void failure_trace_add_change(void *trace, int64_t time_us, const struct snapshot *before,
                              const struct snapshot *after)
{
    struct event change;

    if (change_event(time_us, before, after, &change)) {
        add(trace, change);
    }
}

const struct event *failure_trace_at(const struct failure_trace *trace, size_t index)
{
    size_t at = trace->total - MIN(trace->total, FAILURE_TRACE_LENGTH) + index;

    return at < trace->total ? &trace->ring[at % FAILURE_TRACE_LENGTH] : NULL;
}

static void add_item(GString *list, const char *prefix, const char *item)
{
    g_string_append_printf(list, "%s%s%s", list->len > 0 ? ", " : "", prefix, item);
}

/* As a scenario writes it; NULL if it has none. */
static const char *value_name(const struct output_info *info, int32_t value)
{
    static const char *const levels[] = {[FAN_OFF] = "off", [FAN_LOW] = "low", [FAN_HIGH] = "high"};

    if (value < 0 || value > info->max) {
        return NULL;
    }
    if (info->role == SHOWS_LEVEL) {
        return levels[value];
    }
    return info->max != 1 ? NULL : value != 0 ? "on" : "off";
}

char *describe_output(enum output output, int32_t value, bool by_name)
{
    const char *name = output_infos[output].name;
    uint32_t code = (uint32_t)value;

    if (value == NO_OUTPUT) {
        return g_strdup_printf("no valid %s", name);
    }
    if (by_name && value_name(&output_infos[output], value) != NULL) {
        return g_strdup_printf("%s = %s", name, value_name(&output_infos[output], value));
    }
    if (output != OUTPUT_DTC_CODE) {
        return g_strdup_printf("%s = %d", name, value);
    }
    return value == 0 ? g_strdup_printf("%s = none", name)
                      : g_strdup_printf("%s = %c%04X", name, "PCBU"[code >> 14 & 3], code & 0x3FFF);
}

static void add_codes(GString *list, const struct profile *profile, const char *prefix,
                      dtc_set codes)
{
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            add_item(list, prefix, profile->dtcs[dtc].name);
        }
    }
    if ((codes & FOREIGN_CODE) != 0) {
        add_item(list, prefix, "code of another kind");
    }
}

char *describe_codes(const struct profile *profile, const char *kind, dtc_set codes)
{
    g_autoptr(GString) list = g_string_new(codes == 0 ? "none" : "");

    add_codes(list, profile, "", codes);
    return g_strdup_printf("%s: %s", kind, list->str);
}

char *describe_event(const struct profile *profile, const struct event *event)
{
    const struct snapshot *before = &event->before;
    const struct snapshot *after = &event->after;

    if (event->step != NULL && event->step->file != NULL) {
        return g_strdup_printf("%s:%ld: %s", event->step->file, event->step->line,
                               event->step->text);
    }
    if (event->step != NULL) {
        return g_strdup_printf("line %ld: %s", event->step->line, event->step->text);
    }
    GString *list = g_string_new("");

    for (enum output output = 0; output < output_count; output++) {
        if (before->outputs[output] != after->outputs[output]) {
            g_autofree char *change = describe_output(output, after->outputs[output], true);

            add_item(list, "", change);
        }
    }
    add_codes(list, profile, "active ", after->active_codes & ~before->active_codes);
    add_codes(list, profile, "no active ", before->active_codes & ~after->active_codes);
    return g_string_free(list, false);
}
