#include "host/scenario/journal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void add(struct journal *journal, struct happening happening)
{
    journal->ring[journal->total++ % JOURNAL_LENGTH] = happening;
}

void journal_add_step(struct journal *journal, int64_t time_us, const struct step *step)
{
    add(journal, (struct happening){.time_us = time_us, .step = step});
}

void journal_add_change(struct journal *journal, int64_t time_us, const struct sighting *before,
                        const struct sighting *after)
{
    struct happening change = {.time_us = time_us, .before = *before, .after = *after};

    change.before.stored_codes = after->stored_codes;
    if (before->outputs[OUTPUT_DTC_COUNT] == after->outputs[OUTPUT_DTC_COUNT]) {
        change.before.outputs[OUTPUT_DTC_CODE] = after->outputs[OUTPUT_DTC_CODE];
    }
    if (memcmp(&change.before, &change.after, sizeof change.after) != 0) {
        add(journal, change);
    }
}

const struct happening *journal_at(const struct journal *journal, size_t index)
{
    size_t oldest = journal->total > JOURNAL_LENGTH ? journal->total - JOURNAL_LENGTH : 0;

    return oldest + index < journal->total ? &journal->ring[(oldest + index) % JOURNAL_LENGTH]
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

    describe_more(&description, "%s = ", output_names[output]);
    if (output != OUTPUT_DTC_CODE) {
        describe_more(&description, "%d", value);
    } else if (value == 0) {
        describe_more(&description, "none");
    } else {
        describe_more(&description, "%c%04X", "PCBU"[code >> 14 & 3], code & 0x3FFF);
    }
    return description;
}

static void add_codes(struct description *list, const char *prefix, dtc_set codes)
{
    for (enum dtc dtc = 0; dtc < DTC_COUNT; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            add_item(list, prefix, dtc_infos[dtc].name);
        }
    }
    if ((codes & FOREIGN_CODE) != 0) {
        add_item(list, prefix, "code of another kind");
    }
}

struct description describe_codes(dtc_set codes)
{
    struct description description = {""};

    add_codes(&description, "", codes);
    return codes != 0 ? description : (struct description){"none"};
}

struct description describe_happening(const struct happening *happening)
{
    const struct sighting *before = &happening->before;
    const struct sighting *after = &happening->after;
    struct description description = {""};

    if (happening->step != NULL) {
        describe_more(&description, "line %ld: %s", happening->step->line, happening->step->text);
        return description;
    }
    for (enum output output = 0; output < OUTPUT_COUNT; output++) {
        if (before->outputs[output] != after->outputs[output]) {
            add_item(&description, "", describe_output(output, after->outputs[output]).text);
        }
    }
    add_codes(&description, "active ", after->active_codes & ~before->active_codes);
    add_codes(&description, "no active ", before->active_codes & ~after->active_codes);
    return description;
}
