#include "verify/numbers/number.h"

#include <math.h>
#include <stdio.h>

#include "base/units.h"

struct catalogue {
    const struct vehicle *vehicle;
    GArray *numbers;
    bool is_listed[CALIBRATIONS_MAX];
};

/* One with no key is named after what it belongs to. */
static void list(struct catalogue *catalogue, struct number number, const char *owner,
                 const char *ending)
{
    const char *key = catalogue->vehicle->calibrations.items[number.index].key;

    if (catalogue->is_listed[number.index]) {
        return;
    }
    catalogue->is_listed[number.index] = true;
    number.is_monitors |= number.kind != NUMBER_OF_WIRING &&
                          number.index >= CAL_MONITOR_PAUSE_TIME &&
                          number.index <= CAL_CONTROL_FAULT_TIME;
    snprintf(number.name, sizeof number.name, "%s%s", key[0] != '\0' ? key : owner,
             key[0] != '\0' ? "" : ending);
    g_array_append_val(catalogue->numbers, number);
}

static struct number threshold(struct comparison comparison, enum input input, bool sets,
                               const struct threshold_switch *owner)
{
    return (struct number){comparison.threshold, .kind = NUMBER_THRESHOLD,        .input = input,
                           .sets = sets,         .relation = comparison.relation, .owner = owner};
}

static void list_switch(struct catalogue *catalogue, const struct threshold_switch *next)
{
    const char *name = catalogue->vehicle->flag_names[next->flag];

    list(catalogue, threshold(next->sets, next->input, true, next), name, "_on");
    list(catalogue, threshold(next->clears, next->input, false, next), name, "_off");
}

static struct number fitted(calibration_index index, enum input input)
{
    return (struct number){index, .kind = NUMBER_FITTED, .input = input};
}

static void list_delay(struct catalogue *catalogue, struct number number, const char *owner,
                       const char *ending)
{
    const struct calibrations *calibrations = &catalogue->vehicle->calibrations;

    if (number.index < calibrations->key_count || calibrations->values[number.index] > 0) {
        list(catalogue, number, owner, ending);
    }
}

static void list_fan_timers(struct catalogue *catalogue, const struct profile *profile)
{
    if (has_pwm(profile)) {
        list(catalogue, fitted(profile->duties.ramp_rate, INPUTS_MAX), "", "");
    }
    list(catalogue, fitted(CAL_STAGGER_TIME, INPUTS_MAX), "", "");
    list(catalogue, fitted(CAL_MIN_ON_TIME, INPUTS_MAX), "", "");
    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *next = &profile->switches[i];
        const char *name = catalogue->vehicle->flag_names[next->flag];

        list_delay(catalogue, fitted(next->sets_after, INPUTS_MAX), name, "_on_delay");
        list_delay(catalogue, fitted(next->clears_after, INPUTS_MAX), name, "_off_delay");
    }
}

static void list_after_run(struct catalogue *catalogue, const struct profile *profile)
{
    struct number engine_time = {CAL_AFTER_RUN_ENGINE_TIME, .kind = NUMBER_ENGINE_TIME,
                                 .input = INPUTS_MAX, .relation = AT_OR_ABOVE, .sets = true};

    list(catalogue, engine_time, "", "");
    list(catalogue, fitted(CAL_AFTER_RUN_TIME, INPUTS_MAX), "", "");
    for (size_t i = 0; i < profile->after_run.end_count; i++) {
        const struct after_run_end *end = &profile->after_run.ends[i];

        list(catalogue, threshold(end->reached, end->input, false, NULL), "after_run_until_",
             profile->inputs[end->input].name);
    }
}

static void list_monitors(struct catalogue *catalogue, const struct profile *profile)
{
    list(catalogue, fitted(CAL_MONITOR_PAUSE_TIME, INPUTS_MAX), "", "");
    list(catalogue, fitted(CAL_INVALID_TIME, INPUTS_MAX), "", "");
    list(catalogue, fitted(CAL_HEAL_TIME, INPUTS_MAX), "", "");
    list(catalogue, fitted(CAL_OVERHEAT_TIME, INPUT_COOLANT_TEMP), "", "");
    list_switch(catalogue, &profile->monitors.overheat);
    if (profile->drivers[0] != NO_PART) {
        list(catalogue, fitted(CAL_CONTROL_FAULT_TIME, INPUT_CONTROL1_VOLTAGE), "", "");
        list(catalogue,
             threshold((struct comparison){BELOW, CAL_CONTROL_THRESHOLD}, INPUT_CONTROL1_VOLTAGE,
                       true, NULL),
             "", "");
    }
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        struct number lasts = fitted(profile->monitors.lasts[dtc], INPUTS_MAX);

        lasts.is_monitors = true;
        if ((profile->monitors.own_codes & profile->monitors.timed_codes & dtc_bit(dtc)) != 0) {
            list_delay(catalogue, lasts, profile->dtcs[dtc].name, "_time");
        }
    }
}

/* Duties go first, as each can be seen alone, where a curve's point cannot. */
static void list_curves(struct catalogue *catalogue, const struct profile *profile)
{
    const struct calibrations *calibrations = &catalogue->vehicle->calibrations;

    for (calibration_index key = 0; key < calibrations->key_count; key++) {
        if (calibrations->items[key].quantity == QUANTITY_PERCENT) {
            list(catalogue, fitted(key, INPUTS_MAX), "", "");
        }
    }
    for (const struct duty_curve *curve = profile->curves;
         curve < profile->curves + profile->curve_count; curve++) {
        for (size_t i = 0; i < curve->point_count; i++) {
            if (curve->points[i].value < calibrations->key_count) {
                list(catalogue, fitted(curve->points[i].value, curve->input), "", "");
            }
        }
    }
}

GArray *numbers_of(const struct vehicle *vehicle, const struct profile *profile)
{
    struct catalogue catalogue = {vehicle, g_array_new(false, false, sizeof(struct number)), {0}};

    list_fan_timers(&catalogue, profile);
    for (size_t i = 0; i < profile->switch_count; i++) {
        list_switch(&catalogue, &profile->switches[i]);
    }
    list_after_run(&catalogue, profile);
    list_curves(&catalogue, profile);
    list(&catalogue, fitted(CAL_ASSUMED_PRESSURE, INPUT_AC_PRESSURE), "", "");
    list_monitors(&catalogue, profile);
    for (calibration_index key = 0; key < vehicle->calibrations.key_count; key++) {
        list(&catalogue, (struct number){key, .kind = NUMBER_OF_WIRING, .input = INPUTS_MAX}, "",
             "");
    }
    return catalogue.numbers;
}

void number_adopt(const struct inquiry *inquiry, const struct number *number, double value,
                  struct block *block)
{
    const struct threshold_switch *owner = number->owner;

    calibration_set(inquiry->profile, block->values, number->index, value);
    if (owner != NULL && check_switch(owner, block->values).kind != CALIBRATION_OK) {
        calibration_index partner = (number->sets ? owner->clears : owner->sets).threshold;

        block->values[partner] =
            value + inquiry->nominal.values[partner] - inquiry->nominal.values[number->index];
    }
}

struct block block_with(const struct inquiry *inquiry, const struct number *number, double value)
{
    struct block block = inquiry->fitted;

    calibration_set(inquiry->profile, block.values, number->index, value);
    return block;
}

struct value_text number_text(const struct inquiry *inquiry, const struct number *number,
                              double value)
{
    enum quantity quantity = inquiry->vehicle->calibrations.items[number->index].quantity;
    struct value_text text;

    snprintf(text.text, sizeof text.text, quantity == QUANTITY_SECONDS ? "%.1f%s%s" : "%g%s%s",
             value + 0.0, quantity == QUANTITY_STATE ? "" : " ", unit_symbol(quantity));
    return text;
}

static const char *words_before(const struct number *number, double value)
{
    static const char *const words[2][4] = {
        {"off above ", "off at or above ", "off below ", "off at or below "},
        {"on above ", "on at or above ", "on below ", "on at or below "}};

    if (number->kind == NUMBER_THRESHOLD) {
        return words[number->sets][number->relation];
    }
    return number->index == CAL_MIN_ON_TIME && value > 0 ? "on for at least " : "";
}

char *describe_number(const struct inquiry *inquiry, const struct number *number)
{
    const struct calibration *item = &inquiry->vehicle->calibrations.items[number->index];
    double value = inquiry->nominal.values[number->index];
    const char *symbol = unit_symbol(item->quantity);
    GString *text = g_string_new(words_before(number, value));

    if (item->written[0] != '\0' && item->quantity == QUANTITY_SECONDS) {
        g_string_append(text, item->written);
    } else if (item->written[0] != '\0' && !g_str_has_suffix(item->written, symbol)) {
        g_string_append_printf(text, "%s, %.5g %s", item->written, value, symbol);
    } else {
        g_string_append_printf(text, "%g%s%s", value, symbol[0] != '\0' ? " " : "", symbol);
    }
    g_string_append(text, item->provenance == FROM_ASSUMPTION ? " (assumed)" : "");
    return g_string_free(text, false);
}
