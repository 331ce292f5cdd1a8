#include "scenario/failure_trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void add(struct failure_trace *failure_trace, struct event event)
{
    event.profile = failure_trace->profile;
    failure_trace->ring[failure_trace->total++ % FAILURE_TRACE_LENGTH] = event;
}

void failure_trace_add_step(struct failure_trace *failure_trace, int64_t time_us,
                            const struct step *step)
{
    add(failure_trace, (struct event){.time_us = time_us, .step = step});
}

void failure_trace_add_change(struct failure_trace *failure_trace, int64_t time_us,
                              const struct snapshot *before, const struct snapshot *after)
{
    struct event change = {.time_us = time_us, .before = *before, .after = *after};

    change.before.stored_codes = after->stored_codes;
    if (before->outputs[OUTPUT_DTC_COUNT] == after->outputs[OUTPUT_DTC_COUNT]) {
        change.before.outputs[OUTPUT_DTC_CODE] = after->outputs[OUTPUT_DTC_CODE];
    }
    if (memcmp(&change.before, &change.after, sizeof change.after) != 0) {
        add(failure_trace, change);
    }
}

const struct event *failure_trace_at(const struct failure_trace *failure_trace, size_t index)
{
    size_t oldest = failure_trace->total > FAILURE_TRACE_LENGTH
                        ? failure_trace->total - FAILURE_TRACE_LENGTH
                        : 0;

    return oldest + index < failure_trace->total
               ? &failure_trace->ring[(oldest + index) % FAILURE_TRACE_LENGTH]
               : NULL;
}

void describe_more(struct description *description, const char *format, ...)
{
    size_t used = strlen(description->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(description->text + used, sizeof description->text - used, format, arguments);
    va_end(arguments);
}

static void add_item(struct description *list, const char *prefix, const char *item)
{
    describe_more(list, "%s%s%s", list->text[0] != '\0' ? ", " : "", prefix, item);
}

struct description describe_output(enum output output, int32_t value)
{
    struct description description = {""};
    uint32_t code = (uint32_t)value;

    describe_more(&description, "%s = ", output_infos[output].name);
    if (output != OUTPUT_DTC_CODE) {
        describe_more(&description, "%d", value);
    } else if (value == 0) {
        describe_more(&description, "none");
    } else {
        describe_more(&description, "%c%04X", "PCBU"[code >> 14 & 3], code & 0x3FFF);
    }
    return description;
}

static void add_codes(struct description *list, const struct profile *profile, const char *prefix,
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

struct description describe_codes(const struct profile *profile, dtc_set codes)
{
    struct description description = {""};

    add_codes(&description, profile, "", codes);
    return codes != 0 ? description : (struct description){"none"};
}

struct description describe_event(const struct event *event)
{
    const struct snapshot *before = &event->before;
    const struct snapshot *after = &event->after;
    struct description description = {""};

    if (event->step != NULL) {
        describe_more(&description, "line %ld: %s", event->step->line, event->step->text);
        return description;
    }
    for (enum output output = 0; output < output_count; output++) {
        if (before->outputs[output] != after->outputs[output]) {
            add_item(&description, "", describe_output(output, after->outputs[output]).text);
        }
    }
    add_codes(&description, event->profile, "active ", after->active_codes & ~before->active_codes);
    add_codes(&description, event->profile, "no active ",
              before->active_codes & ~after->active_codes);
    return description;
}
