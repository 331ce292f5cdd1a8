#include "setup/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/assignment.h"
#include "base/units.h"
#include "core/node/identifiers.h"

/* The keys come in this order: calibrations, timeouts, these IDs, the VIN. */
enum {
    IDS_PER_ADDRESSING = 3,
    ID_COUNT = IDS_PER_ADDRESSING * ADDRESSING_COUNT,
};

static const char *const id_keys[ID_COUNT] = {
    "diag.functional_id",    "diag.request_id",    "diag.reply_id",
    "diag.functional_id_29", "diag.request_id_29", "diag.reply_id_29",
};

static uint32_t *id_at(struct diag_setup *diag, size_t index)
{
    struct diag_ids *ids = &diag->ids[index / IDS_PER_ADDRESSING];
    uint32_t *const fields[IDS_PER_ADDRESSING] = {&ids->functional, &ids->request, &ids->reply};

    return fields[index % IDS_PER_ADDRESSING];
}

static bool id_is_extended(size_t index)
{
    return index / IDS_PER_ADDRESSING == ADDRESSING_29_BIT;
}

static void describe_timeout(const struct feed *feed, const struct input_info *info,
                             struct setting *setting)
{
    snprintf(setting->key, sizeof setting->key, "%s.timeout", info->name);
    if (feed->timeout_us == NEVER_US) {
        snprintf(setting->value, sizeof setting->value, "none");
    } else {
        snprintf(setting->value, sizeof setting->value, "%g s", in_seconds(feed->timeout_us));
    }
}

bool setting_at(const struct setup *setup, size_t index, struct setting *setting)
{
    const struct calibrations *calibrations = &setup->vehicle.calibrations;
    struct diag_setup diag = setup->node.diag;

    *setting = (struct setting){.provenance = ""};
    if (index < calibrations->count) {
        snprintf(setting->key, sizeof setting->key, "%s", calibrations->items[index].key);
        snprintf(setting->value, sizeof setting->value, "%s", calibrations->items[index].written);
        setting->provenance = provenance_word(calibrations->items[index].provenance);
        return true;
    }
    index -= calibrations->count;
    if (index < setup->node.profile.input_count) {
        describe_timeout(&setup->node.feeds[index], &setup->node.profile.inputs[index], setting);
        return true;
    }
    index -= setup->node.profile.input_count;
    if (index < ID_COUNT) {
        snprintf(setting->key, sizeof setting->key, "%s", id_keys[index]);
        snprintf(setting->value, sizeof setting->value, "%0*X", id_is_extended(index) ? 8 : 3,
                 *id_at(&diag, index));
    } else {
        snprintf(setting->key, sizeof setting->key, "vin");
        snprintf(setting->value, sizeof setting->value, "%s", diag.vin);
    }
    return index <= ID_COUNT;
}

void settings_set_defaults(struct setup *setup)
{
    struct diag_setup *diag = &setup->node.diag;

    diag->ids[ADDRESSING_11_BIT] = (struct diag_ids){0x7DF, 0x7E0, 0x7E8};
    diag->ids[ADDRESSING_29_BIT] = (struct diag_ids){0x18DB33F1, 0x18DA10F1, 0x18DAF110};
    /* Made up, with a right check digit, which some scan tools insist on. */
    snprintf(diag->vin, sizeof diag->vin, "1G0FANEC4W0000001");
    for (size_t i = 0; i < CALIBRATION_ID_LENGTH && setup->vehicle.name[i] != '\0'; i++) {
        diag->calibration_id[i] =
            isprint((unsigned char)setup->vehicle.name[i]) ? setup->vehicle.name[i] : '?';
    }
}

static bool set_timeout(struct feed *feed, const char *text, struct problem *problem)
{
    if (feed->source != SOURCE_SIGNAL && !names_match(text, "none")) {
        return fail(problem, "no signal feeds this input, so it has no timeout; bind it first");
    }
    return parse_timeout(text, &feed->timeout_us, problem);
}

static bool set_id(uint32_t *id, bool extended, const char *text, struct problem *problem)
{
    uint32_t highest = extended ? FRAME_EXTENDED_ID_MAX : FRAME_STANDARD_ID_MAX;
    char *end;
    unsigned long number = strtoul(text, &end, 16);

    if (!isxdigit((unsigned char)text[0]) || *end != '\0' || number > highest) {
        return fail(problem, "give an ID in hexadecimal, up to %X", highest);
    }
    *id = (uint32_t)number;
    return true;
}

static bool set_vin(char *vin, const char *text, struct problem *problem)
{
    size_t length = 0;

    while (length < VIN_LENGTH && isalnum((unsigned char)text[length])) {
        vin[length] = (char)toupper((unsigned char)text[length]);
        length++;
    }
    return (length == VIN_LENGTH && text[length] == '\0') ||
           fail(problem, "a VIN is %d letters and digits", VIN_LENGTH);
}

static bool apply(struct setup *setup, const struct assignment *assignment, struct problem *problem)
{
    struct nearest nearest = nearest_to(assignment->key);
    struct setting setting;
    size_t index = 0;

    for (;; index++) {
        if (!setting_at(setup, index, &setting)) {
            return fail(problem, "no key \"%s\"%s (\"fanecu check\" lists them)", assignment->key,
                        nearest_hint(&nearest));
        }
        if (nearest_matches(&nearest, setting.key)) {
            break;
        }
    }
    if (index < setup->vehicle.calibrations.count) {
        return true;
    }
    index -= setup->vehicle.calibrations.count;
    if (index < setup->node.profile.input_count) {
        return set_timeout(&setup->node.feeds[index], assignment->value, problem);
    }
    index -= setup->node.profile.input_count;
    if (index < ID_COUNT) {
        return set_id(id_at(&setup->node.diag, index), id_is_extended(index), assignment->value,
                      problem);
    }
    return set_vin(setup->node.diag.vin, assignment->value, problem);
}

bool settings_apply(struct setup *setup, struct text_list assignments, struct problem *problem)
{
    for (size_t i = 0; i < assignments.count; i++) {
        struct assignment assignment;

        if (!parse_assignment(assignments.items[i], "--set KEY=VALUE", &assignment, problem)) {
            return false;
        }
        if (!apply(setup, &assignment, problem)) {
            return fail(problem, "--set %s: %s", assignments.items[i], problem->text);
        }
    }
    return true;
}

static size_t uses_of(const struct id_list *list, const struct frame *frame)
{
    size_t count = 0;

    for (size_t i = 0; i < list->count; i++) {
        count += id_filter_matches(&list->filters[i], frame);
    }
    return count;
}

bool settings_check_diag_ids(struct setup *setup, struct problem *problem)
{
    struct id_list received = node_received_ids(&setup->node);
    struct id_list sent = node_sent_ids(&setup->node);

    for (size_t i = 0; i < ID_COUNT && setup->node.diag.enabled; i++) {
        struct frame frame = {.id = *id_at(&setup->node.diag, i), .extended = id_is_extended(i)};

        if (uses_of(&received, &frame) + uses_of(&sent, &frame) > 1) {
            return fail(problem,
                        "the node has two uses for the ID %X; move one with --set %s=ID, or "
                        "add --no-diag",
                        frame.id, id_keys[i]);
        }
    }
    return true;
}
