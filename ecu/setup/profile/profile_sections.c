#include "setup/profile/profile_sections.h"

#include <glib.h>
#include <string.h>

#include "base/assignment.h"
#include "setup/profile/curves.h"
#include "setup/profile/faults.h"
#include "setup/profile/own_rows.h"
#include "setup/profile/rows.h"
#include "setup/profile/thresholds.h"
#include "setup/profile/wiring.h"

static bool read_vehicle(struct profile_reader *reader, const char *key, char *value)
{
    static const char *const keys[] = {"clutch_needs_blower", NULL};
    static const char *const answers[] = {"no", "yes", "false", "true", NULL};
    size_t choice;

    if (!choose(reader, key, keys, "a key of [vehicle]", &choice) ||
        !choose(reader, value, answers, "yes or no", &choice)) {
        return false;
    }
    reader->profile->clutch_needs_blower = choice % 2 == 1;
    return true;
}

static bool read_calibration(struct profile_reader *reader, const char *key, char *value)
{
    return calibration_define(reader->calibrations, key, value, (size_t)(value - reader->text),
                              reader->line, reader->problem);
}

static bool read_threshold_switch(struct profile_reader *reader, const char *key, char *value)
{
    struct profile *profile = reader->profile;
    size_t index = profile->switch_count++;

    return has_room(reader, index, PROFILE_SWITCHES_MAX) &&
           define_flag(reader, key, &reader->vehicle->switches[index].flag) &&
           read_switch(reader, value, &reader->vehicle->switches[index]);
}

static bool read_sense(struct profile_reader *reader, const char *key, char *value)
{
    struct profile *profile = reader->profile;
    size_t index = profile->sense_count++;

    return has_room(reader, index, PROFILE_SENSES_MAX) &&
           define_flag(reader, key, &reader->vehicle->senses[index].flag) &&
           find_net(&profile->circuit, value, &reader->vehicle->senses[index].net, reader->problem);
}

static bool read_reason(struct profile_reader *reader, const char *key, enum reason *reason)
{
    static const char *const words[] = {"coolant", "heat", "ac", "service", NULL};
    static const enum reason reasons[] = {REASON_COOLANT, REASON_HEAT, REASON_AC, REASON_SERVICE};
    size_t choice;

    if (!choose(reader, key, words, "a reason (coolant, heat, ac or service)", &choice)) {
        return false;
    }
    *reason = reasons[choice];
    return true;
}

static bool read_rule(struct profile_reader *reader, enum fan_level level, const char *key,
                      char *value)
{
    struct profile *profile = reader->profile;
    size_t index = profile->rule_count++;

    if (!has_room(reader, index, PROFILE_RULES_MAX)) {
        return false;
    }
    reader->vehicle->rules[index].level = level;
    return read_reason(reader, key, &reader->vehicle->rules[index].reason) &&
           read_condition(reader, value, RULE_FLAGS, &reader->vehicle->rules[index].when);
}

static bool read_curve_line(struct profile_reader *reader, const char *key, char *value)
{
    struct profile *profile = reader->profile;
    size_t index = profile->curve_count++;

    return has_room(reader, index, PROFILE_CURVES_MAX) &&
           read_reason(reader, key, &reader->vehicle->curves[index].reason) &&
           read_curve(reader, value, &reader->vehicle->curves[index]);
}

static bool read_low_rule(struct profile_reader *reader, const char *key, char *value)
{
    return read_rule(reader, FAN_LOW, key, value);
}

static bool read_high_rule(struct profile_reader *reader, const char *key, char *value)
{
    return read_rule(reader, FAN_HIGH, key, value);
}

static bool read_after_run_start(struct profile_reader *reader, char *value,
                                 struct after_run_start *start)
{
    /* A switch may be called "after". */
    char *earlier = is_flag(reader, "after") ? NULL : cut_at(value, "after");

    return read_condition(reader, value, RULE_FLAGS, &start->when) &&
           (earlier == NULL || read_condition(reader, earlier, RULE_FLAGS, &start->earlier));
}

static bool read_after_run_end(struct profile_reader *reader, char *value,
                               struct after_run_end *end)
{
    return read_threshold(reader, value, &end->input, &end->reached) &&
           (end->reached.relation >= BELOW ||
            fail(reader->problem, "an after-run ends as a value falls; use < or <="));
}

static bool read_after_run_level(struct profile_reader *reader, const char *value)
{
    static const char *const levels[] = {"low", "high", NULL};
    size_t choice;

    if (reader->after_run_level_line != 0) {
        return fail(reader->problem, "level is already set on line %ld; keep one",
                    reader->after_run_level_line);
    }
    if (has_pwm(reader->profile)) {
        return fail(reader->problem, "a PWM fan has a duty; put after_run_duty in [calibration]");
    }
    if (!choose(reader, value, levels, "low or high", &choice)) {
        return false;
    }
    reader->after_run_level_line = reader->line;
    reader->profile->after_run.runs_low = choice == 0;
    return true;
}

static bool read_after_run(struct profile_reader *reader, const char *key, char *value)
{
    static const char *const keys[] = {"when", "until", "level", NULL};
    struct after_run *after_run = &reader->profile->after_run;
    size_t choice;

    if (!choose(reader, key, keys, "a key of [after_run]", &choice)) {
        return false;
    }
    if (choice == 2) {
        return read_after_run_level(reader, value);
    }
    if (choice == 0) {
        return has_room(reader, after_run->start_count, AFTER_RUN_LINES_MAX) &&
               read_after_run_start(reader, value,
                                    &reader->vehicle->after_run_starts[after_run->start_count++]);
    }
    return has_room(reader, after_run->end_count, AFTER_RUN_LINES_MAX) &&
           read_after_run_end(reader, value,
                              &reader->vehicle->after_run_ends[after_run->end_count++]);
}

static bool read_codes(struct profile_reader *reader, char *value, dtc_set *codes)
{
    char *rest = NULL;

    if (*value == '\0') {
        return fail(reader->problem, "the codes are missing; list them, or write \"none\"");
    }
    if (names_match(value, "none")) {
        return true;
    }
    for (const char *name = strtok_r(value, " \t,;", &rest); name != NULL;
         name = strtok_r(NULL, " \t,;", &rest)) {
        enum dtc dtc;

        if (!find_dtc(reader->profile, name, &dtc, reader->problem)) {
            return false;
        }
        *codes |= dtc_bit(dtc);
    }
    return true;
}

static bool read_failsafe(struct profile_reader *reader, const char *key, char *value)
{
    static const char *const keys[] = {"codes", NULL};
    size_t choice;

    return choose(reader, key, keys, "a key of [failsafe]", &choice) &&
           read_codes(reader, value, &reader->profile->forcing_codes);
}

static bool read_flash_code(struct profile_reader *reader, const char *key, char *value)
{
    uint8_t *flash_codes = reader->profile->flash_codes;
    dtc_set codes = 0;

    if (strlen(key) != 2 || strspn(key, "123456789") != 2 || strcmp(key, "12") <= 0) {
        return fail(reader->problem, "\"%s\" is no flash code; use 13 to 99, with no zero", key);
    }
    if (!read_codes(reader, value, &codes)) {
        return false;
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) == 0) {
            continue;
        }
        if (flash_codes[dtc] != 0) {
            return fail(reader->problem, "%s already flashes as %d; keep one",
                        reader->profile->dtcs[dtc].name, flash_codes[dtc]);
        }
        flash_codes[dtc] = (uint8_t)((key[0] - '0') * 10 + key[1] - '0');
    }
    reader->profile->flashes_codes = true;
    return true;
}

/* In the order in which they build on each other, whatever their order in the file. */
static const struct section {
    const char *name;
    bool (*read)(struct profile_reader *reader, const char *key, char *value);
} sections[] = {
    {"calibration", read_calibration},
    {"vehicle", read_vehicle},
    {"inputs", read_own_input},
    {"switches", read_threshold_switch},
    {"wiring", wiring_read_part},
    {"senses", read_sense},
    {"low", read_low_rule},
    {"high", read_high_rule},
    {"curves", read_curve_line},
    {"codes", read_own_code},
    {"after_run", read_after_run},
    {"failsafe", read_failsafe},
    {"flash_codes", read_flash_code},
    {"j1939", read_spn_fmi},
};

static bool check_section_name(struct profile_reader *reader, const struct ini_entry *entry)
{
    struct nearest nearest = nearest_to(entry->section);

    reader->line = entry->line;
    if (entry->section[0] == '\0') {
        return fail(reader->problem,
                    "\"%s\" stands above the first [section]; move it into one, "
                    "or put \";\" before it if it is a title",
                    entry->key);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (nearest_matches(&nearest, sections[i].name)) {
            return true;
        }
    }
    return fail(reader->problem, "this is under [%s], which is no section of a profile%s",
                entry->section, nearest_hint(&nearest));
}

static bool read_section(struct profile_reader *reader, const struct ini_file *file,
                         const struct section *section)
{
    for (size_t i = 0; i < file->count; i++) {
        const struct ini_entry *entry = &file->entries[i];

        reader->line = entry->line;
        if (names_match(entry->section, section->name) &&
            !section->read(reader, entry->key, entry->value)) {
            return false;
        }
    }
    return true;
}

static bool finish_keys(struct profile_reader *reader, struct text_list overrides)
{
    reader->no_delay = calibration_add(reader->calibrations, QUANTITY_SECONDS, 0);
    reader->line = NOT_IN_FILE;
    for (size_t i = 0; i < overrides.count; i++) {
        struct assignment assignment;

        if (!parse_assignment(overrides.items[i], "--set KEY=VALUE", &assignment,
                              reader->problem)) {
            return false;
        }
        struct nearest nearest = nearest_to(assignment.key);
        calibration_index key;

        if (calibration_find(reader->calibrations, &nearest, &key) &&
            !calibration_override(reader->calibrations, key, assignment.value, reader->problem)) {
            return fail(reader->problem, "--set %s: %s", overrides.items[i], reader->problem->text);
        }
    }
    return true;
}

bool read_sections(struct profile_reader *reader, const struct ini_file *file,
                   struct text_list overrides)
{
    for (size_t i = 0; i < file->count; i++) {
        if (!check_section_name(reader, &file->entries[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (!read_section(reader, file, &sections[i]) ||
            (sections[i].read == read_calibration && !finish_keys(reader, overrides))) {
            return false;
        }
    }
    return true;
}

const struct ini_entry *first_entry(const struct ini_file *file, const char *section)
{
    for (size_t i = 0; i < file->count; i++) {
        if (names_match(file->entries[i].section, section)) {
            return &file->entries[i];
        }
    }
    return NULL;
}
