#include "setup/profile/profile_sections.h"

#include <glib.h>
#include <string.h>

#include "base/assignment.h"
#include "setup/profile/faults.h"
#include "setup/profile/rows.h"
#include "setup/profile/wiring.h"

#define RULE_FLAGS (~COMMAND_FLAGS)

/* Finds a word in a list that ends with NULL. */
static bool choose(struct profile_reader *reader, const char *typed, const char *const *choices,
                   const char *what, size_t *choice)
{
    struct nearest nearest = nearest_to(typed);

    for (*choice = 0; choices[*choice] != NULL; ++*choice) {
        if (nearest_matches(&nearest, choices[*choice])) {
            return true;
        }
    }
    return fail(reader->problem, "\"%s\" is not %s%s", typed, what, nearest_hint(&nearest));
}

static bool has_room(struct profile_reader *reader, size_t count, size_t limit)
{
    return count < limit ||
           fail(reader->problem, "the limit is %zu such lines; remove some", limit);
}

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
    return calibration_define(&reader->vehicle->calibrations, key, value, reader->line,
                              reader->problem);
}

static bool read_threshold_switch(struct profile_reader *reader, const char *key, char *value)
{
    struct profile *profile = reader->profile;
    size_t index = profile->switch_count++;

    return has_room(reader, index, PROFILE_SWITCHES_MAX) &&
           define_flag(reader, key, &profile->switches[index].flag) &&
           read_switch(reader, value, &profile->switches[index]);
}

static bool read_sense(struct profile_reader *reader, const char *key, char *value)
{
    struct profile *profile = reader->profile;
    size_t index = profile->sense_count++;

    return has_room(reader, index, PROFILE_SENSES_MAX) &&
           define_flag(reader, key, &profile->senses[index].flag) &&
           find_net(&profile->circuit, value, &profile->senses[index].net, reader->problem);
}

static bool read_rule(struct profile_reader *reader, enum fan_level level, const char *key,
                      char *value)
{
    static const char *const words[] = {"coolant", "ac", "service", NULL};
    static const enum reason reasons[] = {REASON_COOLANT, REASON_AC, REASON_SERVICE};
    struct profile *profile = reader->profile;
    size_t index = profile->rule_count++;
    size_t choice;

    if (!has_room(reader, index, PROFILE_RULES_MAX) ||
        !choose(reader, key, words, "a reason (coolant, ac or service)", &choice)) {
        return false;
    }
    profile->rules[index] = (struct rule){.level = level, .reason = reasons[choice]};
    return read_condition(reader, value, RULE_FLAGS, &profile->rules[index].when);
}

static bool read_low_rule(struct profile_reader *reader, const char *key, char *value)
{
    return read_rule(reader, FAN_LOW, key, value);
}

static bool read_high_rule(struct profile_reader *reader, const char *key, char *value)
{
    return read_rule(reader, FAN_HIGH, key, value);
}

static bool read_after_run(struct profile_reader *reader, const char *key, char *value)
{
    static const char *const keys[] = {"when", "until", NULL};
    struct after_run *after_run = &reader->profile->after_run;
    struct threshold_switch cooled;
    size_t choice;

    if (!choose(reader, key, keys, "a key of [after_run]", &choice)) {
        return false;
    }
    if (choice == 0) {
        return has_room(reader, after_run->start_count, AFTER_RUN_STARTS_MAX) &&
               read_condition(reader, value, RULE_FLAGS,
                              &after_run->starts[after_run->start_count++]);
    }
    if (!read_switch(reader, value, &cooled)) {
        return false;
    }
    if (cooled.input != INPUT_COOLANT_TEMP || cooled.sets.relation < BELOW ||
        cooled.clears.threshold != cooled.sets.threshold || after_run->cooled.relation >= BELOW) {
        return fail(reader->problem, "write one line \"until = CoolantTemp <= KEY\"");
    }
    after_run->cooled = cooled.sets;
    return true;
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
    {"switches", read_threshold_switch},
    {"wiring", wiring_read_part},
    {"senses", read_sense},
    {"low", read_low_rule},
    {"high", read_high_rule},
    {"after_run", read_after_run},
    {"failsafe", read_failsafe},
    {"flash_codes", read_flash_code},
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

static bool apply_overrides(struct profile_reader *reader, struct text_list overrides)
{
    reader->line = NOT_IN_FILE;
    for (size_t i = 0; i < overrides.count; i++) {
        struct assignment assignment;

        if (!parse_assignment(overrides.items[i], "--set KEY=VALUE", &assignment,
                              reader->problem)) {
            return false;
        }
        struct nearest nearest = nearest_to(assignment.key);
        struct calibration *calibration =
            calibration_find(&reader->vehicle->calibrations, &nearest);

        if (calibration != NULL &&
            !calibration_override(calibration, assignment.value, reader->problem)) {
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
            (sections[i].read == read_calibration && !apply_overrides(reader, overrides))) {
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
