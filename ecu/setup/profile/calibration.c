#include "setup/profile/calibration.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

/* A time of 0 s switches a fan timer off. */
static const struct {
    const char *key;
    enum quantity quantity;
    double value;
} defaults[] = {
    [CAL_ASSUMED_PRESSURE] = {"assumed_pressure", QUANTITY_KPA, 0},
    [CAL_MIN_ON_TIME] = {"min_on_time", QUANTITY_SECONDS, 0},
    [CAL_STAGGER_TIME] = {"stagger_time", QUANTITY_SECONDS, 0},
    [CAL_AFTER_RUN_TIME] = {"after_run_time", QUANTITY_SECONDS, 0},
    [CAL_AFTER_RUN_ENGINE_TIME] = {"after_run_engine_time", QUANTITY_SECONDS, 0},
    [CAL_MONITOR_PAUSE_TIME] = {"monitor_pause_time", QUANTITY_SECONDS, 3},
    [CAL_INVALID_TIME] = {"invalid_time", QUANTITY_SECONDS, 1},
    [CAL_HEAL_TIME] = {"heal_time", QUANTITY_SECONDS, 5},
    [CAL_OVERHEAT_ON] = {"overheat_on", QUANTITY_DEGC, 125},
    [CAL_OVERHEAT_OFF] = {"overheat_off", QUANTITY_DEGC, 120},
    [CAL_OVERHEAT_TIME] = {"overheat_time", QUANTITY_SECONDS, 5},
    [CAL_CONTROL_THRESHOLD] = {"control_threshold", QUANTITY_VOLTS, CONTROL_THRESHOLD_VOLTS},
    [CAL_CONTROL_FAULT_TIME] = {"control_fault_time", QUANTITY_SECONDS, 1},
    [CAL_BATTERY_VOLTAGE] = {"battery_voltage", QUANTITY_VOLTS, USUAL_BATTERY_VOLTS},
    /* With PWM only. */
    [CAL_COMMON_COUNT] = {"low_duty", QUANTITY_PERCENT, 50},
    {"min_on_duty", QUANTITY_PERCENT, 0},
    {"after_run_duty", QUANTITY_PERCENT, 100},
    {"ramp_rate", QUANTITY_PERCENT_PER_S, 0},
};

const char *provenance_word(enum provenance provenance)
{
    static const char *const words[] = {
        [FROM_USER] = "user", [FROM_MANUAL] = "manual", [FROM_ASSUMPTION] = "assumed"};

    return words[provenance];
}

void calibration_assume(struct calibrations *calibrations, calibration_index key, double value)
{
    struct calibration *item = &calibrations->items[key];

    calibrations->values[key] = item->file_value = value;
    item->provenance = FROM_ASSUMPTION;
    snprintf(item->written, sizeof item->written, "%g %s", value, unit_symbol(item->quantity));
}

calibration_index calibration_add(struct calibrations *calibrations, enum quantity quantity,
                                  double value)
{
    calibration_index index = calibrations->count++;

    calibrations->items[index] = (struct calibration){.quantity = quantity};
    calibrations->limits[index] = (struct calibration_limits){-INFINITY, INFINITY};
    if (quantity == QUANTITY_SECONDS) {
        calibrations->items[index].limited_by = "a time";
        calibrations->limits[index] = (struct calibration_limits){0, DURATION_MAX_S};
    }
    calibrations->values[index] = value;
    return index;
}

static calibration_index add_key(struct calibrations *calibrations, const char *key,
                                 enum quantity quantity)
{
    calibration_index index = calibration_add(calibrations, quantity, 0);

    for (size_t i = 0; key[i] != '\0'; i++) {
        calibrations->items[index].key[i] = (char)tolower((unsigned char)key[i]);
    }
    calibrations->key_count++;
    return index;
}

void calibrations_init(struct calibrations *calibrations, bool has_pwm)
{
    calibrations->key_count = calibrations->count = 0;
    for (size_t i = 0; i < (has_pwm ? G_N_ELEMENTS(defaults) : CAL_COMMON_COUNT); i++) {
        calibration_assume(calibrations,
                           add_key(calibrations, defaults[i].key, defaults[i].quantity),
                           defaults[i].value);
    }
}

bool calibration_find(const struct calibrations *calibrations, struct nearest *nearest,
                      calibration_index *key)
{
    for (*key = 0; *key < calibrations->key_count; ++*key) {
        if (nearest_matches(nearest, calibrations->items[*key].key)) {
            return true;
        }
    }
    return false;
}

static bool is_bare_number(const char *text)
{
    struct problem ignored;
    double number;

    return parse_number(text, &number, &ignored);
}

static bool parse_value(const char *text, enum quantity *quantity, double *value,
                        struct problem *problem)
{
    int64_t duration_us;

    return parse_quantity(text, quantity, value, problem) &&
           (*quantity != QUANTITY_SECONDS || parse_duration(text, &duration_us, problem));
}

static void note_written(struct calibration *calibration, const char *text)
{
    if (is_bare_number(text)) {
        snprintf(calibration->written, sizeof calibration->written, "%.32s %s", text,
                 unit_symbol(calibration->quantity));
    } else {
        snprintf(calibration->written, sizeof calibration->written, "%s", text);
    }
}

static enum provenance cut_provenance(char *text)
{
    char *last_word = text + strlen(text);

    while (last_word > text && strchr(" \t", last_word[-1]) == NULL) {
        last_word--;
    }
    for (enum provenance provenance = 0; provenance <= FROM_ASSUMPTION; provenance++) {
        if (names_match(last_word, provenance_word(provenance))) {
            *last_word = '\0';
            return provenance;
        }
    }
    return FROM_USER;
}

bool calibration_define(struct calibrations *calibrations, const char *key, char *text,
                        size_t text_at, long line, struct problem *problem)
{
    struct nearest nearest = nearest_to(key);
    size_t longest = sizeof calibrations->items[0].key - 1;
    calibration_index index;

    if (!calibration_find(calibrations, &nearest, &index)) {
        if (calibrations->key_count == CALIBRATION_KEYS_MAX || strlen(key) > longest) {
            return fail(problem, "the limit is %d calibrations, with names of up to %zu characters",
                        CALIBRATION_KEYS_MAX, longest);
        }
        index = add_key(calibrations, key, QUANTITY_COUNT);
    }
    struct calibration *calibration = &calibrations->items[index];

    if (calibration->line != 0) {
        return fail(problem, "%s is already set on line %ld; keep one", key, calibration->line);
    }
    calibration->line = line;
    calibration->value_at = text_at;
    calibration->value_bytes = strlen(text);
    calibration->provenance = cut_provenance(text);
    text = trim(text);
    if (is_bare_number(text)) {
        return fail(problem, "%s needs a unit after the number, such as degC, psi, km/h or s", key);
    }
    if (!parse_value(text, &calibration->quantity, &calibration->file_value, problem)) {
        return false;
    }
    calibrations->values[index] = calibration->file_value;
    note_written(calibration, text);
    return true;
}

bool calibration_parse(const struct calibrations *calibrations, calibration_index key,
                       const char *text, double *value, struct problem *problem)
{
    const struct calibration *calibration = &calibrations->items[key];
    enum quantity quantity = calibration->quantity;

    /* Beside "225 psi", a bare 250 may well be meant as psi. */
    if (is_bare_number(text) && strtod(calibration->written, NULL) != calibrations->values[key]) {
        return fail(problem, "%s needs a unit, because the profile has it as %s", calibration->key,
                    calibration->written);
    }
    return parse_value(text, &quantity, value, problem);
}

bool calibration_override(struct calibrations *calibrations, calibration_index key,
                          const char *text, struct problem *problem)
{
    struct calibration *calibration = &calibrations->items[key];

    if (!calibration_parse(calibrations, key, text, &calibrations->values[key], problem)) {
        return false;
    }
    calibration->provenance = FROM_USER;
    calibration->overridden = true;
    note_written(calibration, text);
    return true;
}

const char *calibration_name(const struct calibration *calibration)
{
    return calibration->key[0] != '\0' ? calibration->key : "the value";
}
