#include "setup/profile/faults.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "base/names.h"
#include "base/units.h"

#define SKEW_MAX_DEGC 300

enum {
    FAULTS_PER_KIND_MAX = 3,
};

static const struct {
    const char *noun;
    const char *words[FAULTS_PER_KIND_MAX];
    enum fault_kind faults[FAULTS_PER_KIND_MAX];
} kinds[PART_KIND_COUNT] = {
    [PART_FUSE] = {"fuse", {"blown"}, {FAULT_OPEN}},
    [PART_WIRE] = {"wire",
                   {"open", "short-to-ground", "short-to-battery"},
                   {FAULT_OPEN, FAULT_SHORT_TO_GROUND, FAULT_SHORT_TO_BATTERY}},
    [PART_GROUND] = {"ground", {"lifted"}, {FAULT_OPEN}},
    [PART_SWITCH] = {"switch", {"stuck-open", "stuck-closed"}, {FAULT_OPEN, FAULT_CLOSED}},
    [PART_DRIVER] = {"driver", {"stuck-open", "stuck-closed"}, {FAULT_OPEN, FAULT_CLOSED}},
    [PART_COIL] = {"relay", {"open"}, {FAULT_OPEN}},
    [PART_CONTACT_NO] = {"contact", {"open", "welded"}, {FAULT_OPEN, FAULT_CLOSED}},
    [PART_CONTACT_NC] = {"contact", {"open", "welded"}, {FAULT_OPEN, FAULT_CLOSED}},
    [PART_MOTOR] = {"motor", {"failed"}, {FAULT_OPEN}},
    [PART_RESISTOR] = {"resistor", {"open"}, {FAULT_OPEN}},
    [PART_SENSOR] = {"sensor", {"skew"}, {FAULT_SKEW}},
};

const char *part_kind_word(enum part_kind kind)
{
    return kinds[kind].noun;
}

struct text_list fault_words(enum part_kind kind)
{
    struct text_list words = {kinds[kind].words, 0};

    while (words.count < FAULTS_PER_KIND_MAX && words.items[words.count] != NULL) {
        words.count++;
    }
    return words;
}

json_t *part_json(const struct part *part)
{
    struct text_list words = fault_words(part->kind);
    json_t *faults = json_array();

    for (size_t i = 0; i < words.count; i++) {
        json_array_append_new(faults, json_string(words.items[i]));
    }
    return json_pack("{s:o, s:s, s:b, s:o}", "name", json_text(part->name), "kind",
                     part_kind_word(part->kind), "assumed", part->assumed, "faults", faults);
}

const char *fault_word(enum part_kind kind, enum fault_kind fault)
{
    for (size_t i = 0; i < fault_words(kind).count; i++) {
        if (kinds[kind].faults[i] == fault) {
            return kinds[kind].words[i];
        }
    }
    return "ok";
}

static const char *role_of(const struct profile *profile, uint8_t part)
{
    const uint8_t *output = memchr(profile->output_parts, part, sizeof profile->output_parts);
    const uint8_t *driver = memchr(profile->drivers, part, sizeof profile->drivers);

    if (output != NULL) {
        return output_infos[output - profile->output_parts].label;
    }
    return driver != NULL ? driver_infos[driver - profile->drivers].role : NULL;
}

/* "Relay1.no" as well as "Relay1": a contact goes by its relay's role too. */
static bool has_role_name(const struct profile *profile, uint8_t part, struct nearest *nearest)
{
    const struct part *wired = &profile->circuit.parts[part];
    const char *role = role_of(profile, is_piece(wired) ? wired->whole : part);
    g_autofree char *name =
        g_strconcat(role, is_piece(wired) ? strrchr(wired->name, '.') : "", NULL);

    return role != NULL && nearest_matches(nearest, name);
}

bool find_part(const struct profile *profile, const char *name, uint8_t *part,
               struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*part = 0; *part < profile->circuit.part_count; ++*part) {
        if (nearest_matches(&nearest, profile->circuit.parts[*part].name) ||
            has_role_name(profile, *part, &nearest)) {
            return true;
        }
    }
    return fail(problem, "this vehicle has no part \"%s\"%s (\"fanecu check\" lists them)", name,
                nearest_hint(&nearest));
}

bool find_net(const struct circuit *circuit, const char *name, uint8_t *net,
              struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (*net = 0; *net < circuit->net_count; ++*net) {
        if (nearest_matches(&nearest, circuit->net_names[*net])) {
            return true;
        }
    }
    return fail(problem, "the wiring has no net \"%s\"%s", name, nearest_hint(&nearest));
}

/* A skew is a difference, so the zero of its unit does not count. */
static bool parse_skew(const char *text, struct fault *fault, struct problem *problem)
{
    enum quantity quantity = QUANTITY_DEGC;
    const char *unit_text = text + strspn(text, " \t+-0123456789.,");
    struct unit unit = {0};

    if (text[strspn(text, " \t")] == '\0') {
        return fail(problem, "say by how much the sensor is off, as in \"skew -25\"");
    }
    if (!parse_quantity(text, &quantity, &fault->skew_degc, problem) ||
        (*unit_text != '\0' && !parse_unit(unit_text, quantity, &unit, problem))) {
        return false;
    }
    fault->kind = FAULT_SKEW;
    fault->skew_degc -= unit.offset;
    return fabs(fault->skew_degc) <= SKEW_MAX_DEGC ||
           fail(problem, "a skew is at most %d degC either way", SKEW_MAX_DEGC);
}

static bool refuse_fault(const struct part *part, const char *how, struct problem *problem)
{
    struct text_list words = fault_words(part->kind);

    fail(problem, "\"%s\" is no fault of the %s \"%s\"; it can be", how, kinds[part->kind].noun,
         part->name);
    for (size_t i = 0; i < words.count; i++) {
        fail(problem, "%s %s,", problem->text, words.items[i]);
    }
    return fail(problem, "%s or ok%s", problem->text,
                part->kind == PART_COIL ? " (its contacts are parts of their own: add .no or .nc)"
                                        : "");
}

bool parse_fault(const struct profile *profile, const char *part_name, const char *how,
                 struct fault *fault, struct problem *problem)
{
    *fault = (struct fault){.kind = FAULT_NONE};
    if (!find_part(profile, part_name, &fault->part, problem)) {
        return false;
    }
    const struct part *part = &profile->circuit.parts[fault->part];

    if (names_match(how, "ok")) {
        return true;
    }
    if (part->kind == PART_SENSOR) {
        return strncasecmp(how, "skew", strlen("skew")) == 0
                   ? parse_skew(how + strlen("skew"), fault, problem)
                   : refuse_fault(part, how, problem);
    }
    for (size_t i = 0; i < fault_words(part->kind).count; i++) {
        enum fault_kind kind = kinds[part->kind].faults[i];

        if (names_match(how, kinds[part->kind].words[i]) ||
            (kind == FAULT_OPEN && names_match(how, "open"))) {
            fault->kind = kind;
            return true;
        }
    }
    return refuse_fault(part, how, problem);
}
