#include "setup/profile/calibration.h"

#include <ctype.h>
#include <glib.h>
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
    {"assumed_pressure", QUANTITY_KPA, 0},
    {"min_on_time", QUANTITY_SECONDS, 0},
    {"stagger_time", QUANTITY_SECONDS, 0},
    {"after_run_time", QUANTITY_SECONDS, 0},
    {"after_run_engine_time", QUANTITY_SECONDS, 0},
    {"monitor_pause_time", QUANTITY_SECONDS, 3},
    {"invalid_time", QUANTITY_SECONDS, 1},
    {"heal_time", QUANTITY_SECONDS, 5},
    {"overheat_on", QUANTITY_DEGC, 125},
    {"overheat_off", QUANTITY_DEGC, 120},
    {"overheat_time", QUANTITY_SECONDS, 5},
    {"control_threshold", QUANTITY_VOLTS, 4},
    {"control_fault_time", QUANTITY_SECONDS, 1},
    {"low_duty", QUANTITY_PERCENT, 50},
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

void calibration_assume(struct calibration *calibration, double value)
{
    calibration->value = value;
    calibration->provenance = FROM_ASSUMPTION;
    snprintf(calibration->written, sizeof calibration->written, "%g %s", value,
             unit_symbol(calibration->quantity));
}

void calibrations_init(struct calibrations *calibrations, bool has_pwm)
{
    calibrations->count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
        enum quantity quantity = defaults[i].quantity;

        if (has_pwm || (quantity != QUANTITY_PERCENT && quantity != QUANTITY_PERCENT_PER_S)) {
            struct calibration *item = &calibrations->items[calibrations->count++];

            *item = (struct calibration){.quantity = quantity};
            snprintf(item->key, sizeof item->key, "%s", defaults[i].key);
            calibration_assume(item, defaults[i].value);
        }
    }
}

struct calibration *calibration_find(struct calibrations *calibrations, struct nearest *nearest)
{
    for (size_t i = 0; i < calibrations->count; i++) {
        if (nearest_matches(nearest, calibrations->items[i].key)) {
            return &calibrations->items[i];
        }
    }
    return NULL;
}

static bool is_bare_number(const char *text)
{
    struct problem ignored;
    double number;

    return parse_number(text, &number, &ignored);
}

static bool set_value(struct calibration *calibration, const char *text, struct problem *problem)
{
    int64_t duration_us;

    if (!parse_quantity(text, &calibration->quantity, &calibration->value, problem) ||
        (calibration->quantity == QUANTITY_SECONDS &&
         !parse_duration(text, &duration_us, problem))) {
        return false;
    }
    if (is_bare_number(text)) {
        snprintf(calibration->written, sizeof calibration->written, "%.32s %s", text,
                 unit_symbol(calibration->quantity));
    } else {
        snprintf(calibration->written, sizeof calibration->written, "%s", text);
    }
    return true;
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

bool calibration_define(struct calibrations *calibrations, const char *key, char *text, long line,
                        struct problem *problem)
{
    struct nearest nearest = nearest_to(key);
    struct calibration *calibration = calibration_find(calibrations, &nearest);

    if (calibration != NULL && calibration->line != 0) {
        return fail(problem, "%s is already set on line %ld; keep one", key, calibration->line);
    }
    if (calibration == NULL) {
        if (calibrations->count == CALIBRATIONS_MAX || strlen(key) >= sizeof calibration->key) {
            return fail(problem, "the limit is %d calibrations, with names of up to %zu characters",
                        CALIBRATIONS_MAX, sizeof calibration->key - 1);
        }
        calibration = &calibrations->items[calibrations->count++];
        *calibration = (struct calibration){.quantity = QUANTITY_COUNT};
        for (size_t i = 0; key[i] != '\0'; i++) {
            calibration->key[i] = (char)tolower((unsigned char)key[i]);
        }
    }
    calibration->line = line;
    calibration->provenance = cut_provenance(text);
    text = trim(text);
    if (is_bare_number(text)) {
        return fail(problem, "%s needs a unit after the number, such as degC, psi, km/h or s", key);
    }
    return set_value(calibration, text, problem);
}

bool calibration_override(struct calibration *calibration, const char *text,
                          struct problem *problem)
{
    /* Beside "225 psi", a bare 250 may well be meant as psi. */
    if (is_bare_number(text) && strtod(calibration->written, NULL) != calibration->value) {
        return fail(problem, "%s needs a unit, because the profile has it as %s", calibration->key,
                    calibration->written);
    }
    calibration->provenance = FROM_USER;
    calibration->overridden = true;
    return set_value(calibration, text, problem);
}
