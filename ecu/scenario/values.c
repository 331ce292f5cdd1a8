#include "scenario/values.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "base/units.h"
#include "bench/car.h"
#include "setup/map/own_dbc.h"
#include "setup/profile/rows.h"

#define ON_OFF "off, on"
#define ROUNDED_PERCENT_MAX 10
#define CAR_COOLANT_MIN_DEGC (-40.0)
#define CAR_COOLANT_MAX_DEGC 135.0

/* A whole number, or one of the `names`, which count from 0. */
static bool parse_state(const char *text, const char *names, double *value, struct problem *problem)
{
    const char *name = names;

    for (int state = 0; *name != '\0'; state++) {
        size_t length = strcspn(name, ",");

        if (strlen(text) == length && strncasecmp(text, name, length) == 0) {
            *value = state;
            return true;
        }
        name += length + strspn(name + length, ", ");
    }
    if (parse_number(text, value, problem) && *value == rint(*value)) {
        return true;
    }
    return fail(problem, "\"%s\" does not fit here; write a whole number%s%s", text,
                *names != '\0' ? ", or one of: " : "", names);
}

static bool parse_percent(const char *text, double *value, struct problem *problem)
{
    g_autofree char *number = g_strndup(text, strlen(text) - (g_str_has_suffix(text, "%") ? 1 : 0));

    return parse_state(g_strstrip(number), "", value, problem);
}

static bool check_range(double value, double min, double max, const char *name,
                        struct problem *problem)
{
    return (value >= min && value <= max) ||
           fail(problem, "%s runs from %g to %g, so it cannot be %g", name, min, max, value);
}

/* Only such a number can be exact: "225 psi" is no round number of kilopascals. */
static bool is_in_own_unit(const char *text, enum quantity quantity)
{
    struct problem ignored;
    struct unit unit;

    return !parse_unit(unit_in(text), quantity, &unit, &ignored) ||
           (unit.factor == 1 && unit.offset == 0);
}

bool is_finer_than(double value, double step)
{
    double place = pow(10, floor(without_float_noise(log10(fmin(fabs(step), 1)))));

    return without_float_noise(remainder(value, place)) != 0;
}

bool take_input_value(struct lexer *lexer, const struct node_setup *node, enum input input,
                      double *value)
{
    const struct com_signal *signal = input_row(&node->table, input).signal;
    enum quantity quantity = node->profile.inputs[input].quantity;
    const char *names = input == INPUT_IGNITION ? "off, accessory, run, start" : ON_OFF;
    struct keyed_value keyed = {0};
    struct lexer_text typed;

    if (!lexer_take_text(lexer, "a value", CLAUSE_WORDS, &typed) ||
        (quantity != QUANTITY_STATE && !resolve_key(lexer, &typed, &keyed)) ||
        !(quantity == QUANTITY_STATE
              ? parse_state(typed.text, names, value, lexer->problem)
              : parse_quantity(typed.text, &quantity, value, lexer->problem))) {
        return false;
    }
    double sent = com_signal_value_of(signal, com_signal_raw_of(signal, *value));
    /* A key need not fall on a step of the signal, but its offset must not get lost. */
    bool is_too_fine = keyed.is_keyed
                           ? *value != keyed.base &&
                                 without_float_noise(sent - keyed.base) * (*value - keyed.base) <= 0
                           : without_float_noise(sent - *value) != 0 &&
                                 signal->layout.type != SIGNAL_FLOAT &&
                                 is_in_own_unit(typed.text, quantity) &&
                                 is_finer_than(*value, signal->layout.factor);

    if (!com_signal_holds(signal, *value, quantity == QUANTITY_STATE) || is_too_fine) {
        return fail(lexer->problem, "the signal of %s cannot carry %s; the nearest is %.10g%s%s",
                    node->profile.inputs[input].name, typed.text, sent,
                    quantity == QUANTITY_STATE ? "" : " ", unit_symbol(quantity));
    }
    return true;
}

static bool parse_code(const struct profile *profile, const char *text, double *value,
                       struct problem *problem)
{
    enum dtc dtc;

    if (names_match(text, "none") || strcmp(text, "0") == 0) {
        *value = 0;
        return true;
    }
    if (!find_dtc(profile, text, &dtc, problem)) {
        return false;
    }
    *value = profile->dtcs[dtc].obd_code;
    return true;
}

struct output_of {
    const struct profile *profile;
    const struct output_info *info;
};

static bool parse_output_value(const void *context, const char *text, double *value,
                               struct problem *problem)
{
    const struct output_of *output = context;
    const struct output_info *info = output->info;
    const char *names = info->role == SHOWS_LEVEL ? "off, low, high" : info->max == 1 ? ON_OFF : "";

    if (info->role == SHOWS_DTC_CODE) {
        return parse_code(output->profile, text, value, problem);
    }
    return (info->max == 100 ? parse_percent(text, value, problem)
                             : parse_state(text, names, value, problem)) &&
           check_range(*value, 0, info->role == SHOWS_DTC_COUNT ? UINT8_MAX : info->max, info->name,
                       problem);
}

/* A map may send several values as one. A percentage that is only rounded is taken as it reads. */
static bool check_frame_can_tell(const struct output_info *info, const struct com_signal *signal,
                                 const struct expectation *expectation, struct problem *problem)
{
    if (signal->translation_count == 0 &&
        fabs(signal->layout.factor) <= (is_percentage(info) ? ROUNDED_PERCENT_MAX : 1)) {
        return true;
    }
    for (int32_t value = 0; value <= info->max; value++) {
        double reading = rint(com_signal_value_of(signal, com_signal_raw_of(signal, value)));

        if (expectation_accepts(expectation, value) != expectation_accepts(expectation, reading)) {
            return fail(problem,
                        "the map sends %s = %g and %s = %d alike, so no frame can settle this; "
                        "write a condition that holds for both or for neither",
                        info->name, reading, info->name, value);
        }
    }
    return true;
}

bool take_output_comparison(struct lexer *lexer, const struct node_setup *node,
                            struct expectation *expectation)
{
    struct output_of output = {&node->profile, &output_infos[expectation->which]};
    const struct com_signal *signal =
        table_find(&node->table, SENT_BY_NODE, output_slot(expectation->which)).signal;

    return take_comparison(lexer, parse_output_value, &output, expectation) &&
           check_frame_can_tell(output.info, signal, expectation, lexer->problem);
}

bool take_car_value(struct lexer *lexer, struct stimulus *stimulus)
{
    static const struct car_control_info coolant = {"coolant", QUANTITY_DEGC, CAR_COOLANT_MIN_DEGC,
                                                    CAR_COOLANT_MAX_DEGC, 0};
    const struct car_control_info *info =
        stimulus->target == TARGET_CAR_COOLANT ? &coolant : &car_control_infos[stimulus->which];
    enum quantity quantity = info->quantity;
    double *value = &stimulus->value;
    struct lexer_text typed;

    if (!lexer_take_text(lexer, "a value", CLAUSE_WORDS, &typed) ||
        (quantity != QUANTITY_STATE && !resolve_key(lexer, &typed, NULL))) {
        return false;
    }
    bool parsed = quantity == QUANTITY_STATE
                      ? parse_state(typed.text, ON_OFF, value, lexer->problem)
                      : parse_quantity(typed.text, &quantity, value, lexer->problem);

    return parsed && check_range(*value, info->min, info->max, info->name, lexer->problem);
}

struct measurement {
    enum quantity quantity;
    double battery_volts;
};

static bool parse_measured_value(const void *context, const char *text, double *value,
                                 struct problem *problem)
{
    const struct measurement *measurement = context;
    enum quantity quantity = measurement->quantity;

    if (quantity == QUANTITY_VOLTS && names_match(text, "battery")) {
        *value = round(10 * measurement->battery_volts) / 10;
        return true;
    }
    return parse_quantity(text, &quantity, value, problem) &&
           (!is_in_own_unit(text, quantity) || !is_finer_than(*value, 0.1) ||
            fail(problem, "this reading comes in steps of 0.1 %s; round \"%s\" to one",
                 unit_symbol(quantity), text));
}

bool take_measured_comparison(struct lexer *lexer, enum quantity quantity,
                              struct expectation *expectation)
{
    struct measurement measurement = {quantity, lexer->keys != NULL
                                                    ? lexer->keys->values[CAL_BATTERY_VOLTAGE]
                                                    : USUAL_BATTERY_VOLTS};

    return take_comparison(lexer, parse_measured_value, &measurement, expectation);
}

bool parse_time(const char *text, int64_t *time_us, struct problem *problem)
{
    struct problem ignored;
    double number;

    return parse_number(text, &number, &ignored)
               ? fail(problem, "the time \"%s\" needs a unit: ms, s, min or h", text)
               : parse_duration(text, time_us, problem);
}

static bool take_time(struct lexer *lexer, bool key_may_be_zero, int64_t *time_us)
{
    struct keyed_value keyed = {0};
    struct lexer_text typed;

    return lexer_take_text(lexer, "a time", CLAUSE_WORDS, &typed) &&
           resolve_key(lexer, &typed, &keyed) && parse_time(typed.text, time_us, lexer->problem) &&
           (*time_us > 0 || (keyed.is_keyed && key_may_be_zero) ||
            fail(lexer->problem, "the time \"%s\" must be longer than zero", typed.text));
}

bool take_duration(struct lexer *lexer, int64_t *duration_us)
{
    return take_time(lexer, false, duration_us);
}

bool take_wait(struct lexer *lexer, int64_t *duration_us)
{
    return take_time(lexer, true, duration_us);
}
