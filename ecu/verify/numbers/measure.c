#include "verify/numbers/measure.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "verify/numbers/fit.h"
#include "verify/numbers/threshold.h"

static char *describe_obstacle(const struct inquiry *inquiry, const struct number *number)
{
    const struct access *access = &inquiry->access;
    enum input input =
        number->is_monitors && number->input == INPUTS_MAX ? INPUT_COOLANT_TEMP : number->input;

    if (number->kind == NUMBER_OF_WIRING) {
        return g_strdup("it is the car's, and not the ECU's");
    }
    if (number->index == CAL_ASSUMED_PRESSURE && inquiry->is_on_bus) {
        return g_strdup("it needs an ECU that has never heard AcPressure");
    }
    if (input != INPUTS_MAX && number->index != CAL_ASSUMED_PRESSURE &&
        !axis_is_settable(&access->axes[input])) {
        return g_strdup_printf("the map cannot set %s", access->axes[input].info->name);
    }
    if (g_str_has_prefix(number->name, "after_run") &&
        !states_have_key(&inquiry->states, IGNITION_OFF)) {
        return g_strdup("the map cannot set Ignition");
    }
    return g_strdup("nothing that the map can set and show depends on it");
}

static enum check_verdict verdict_on(const struct inquiry *inquiry, const struct number *number,
                                     const struct measurement *measurement)
{
    bool is_assumed =
        inquiry->vehicle->calibrations.items[number->index].provenance == FROM_ASSUMPTION;
    /* An ECU watches its own driver, and need not take a voltage from the bus. */
    bool may_lack = measurement->by_codes || number->input == INPUT_CONTROL1_VOLTAGE;

    if (measurement->finding == FOUND_SAME) {
        return CHECK_PASS;
    }
    return is_assumed && (measurement->finding != FOUND_ABSENT || may_lack)
               ? inquiry_differs(inquiry)
               : CHECK_FAIL;
}

/* A failure is shown against the profile's value, and all else against the ECU's. */
static void add_exhibits(struct inquiry *inquiry, const struct number *number,
                         const struct measurement *measurement, struct check *check)
{
    bool failed = check->verdict == CHECK_FAIL;
    const GPtrArray *experiments =
        failed ? measurement->nominal_experiments : measurement->experiments;
    struct block block = inquiry->fitted;

    if (failed) {
        number_adopt(inquiry, number, inquiry->nominal.values[number->index], &block);
    }
    for (size_t i = 0; i < experiments->len && !(failed && check->exhibits->len > 0); i++) {
        const struct run *run = player_play(&inquiry->player, experiments->pdata[i]);

        if (run != NULL &&
            inquiry_difference(inquiry, &block, experiments->pdata[i], run).counts == failed) {
            check_add_exhibit(check, experiments->pdata[i], &block, run);
        }
    }
}

static void adopt(struct inquiry *inquiry, const struct number *number, double value)
{
    /* With no pause at all, our node would miss its inputs before their first frames. */
    if (number->index == CAL_MONITOR_PAUSE_TIME &&
        value != inquiry->nominal.values[number->index]) {
        value = fmax(value, in_seconds(inquiry->access.slack_us));
    }
    if (value != inquiry->fitted.values[number->index]) {
        number_adopt(inquiry, number, value, &inquiry->fitted);
        states_find(&inquiry->states, inquiry->model, &inquiry->fitted);
    }
}

/* An earlier round's value may rest on another number that was wrong then. An off value keeps its
 * distance from the on value, if the profile's would be out of order with that. */
static void forget(struct inquiry *inquiry, const struct number *number)
{
    const double *nominal = inquiry->nominal.values;
    double value = nominal[number->index];
    struct block block = block_with(inquiry, number, value);

    if (number->owner != NULL && !number->sets &&
        check_switch(number->owner, block.values).kind != CALIBRATION_OK) {
        calibration_index on = number->owner->sets.threshold;

        value += block.values[on] - nominal[on];
    }
    adopt(inquiry, number, value);
}

struct check *measure_number(struct inquiry *inquiry, const struct number *number)
{
    const struct calibration *item = &inquiry->vehicle->calibrations.items[number->index];
    struct check *check = check_new(g_strdup(number->name), describe_number(inquiry, number));
    g_autoptr(GPtrArray) experiments = experiment_list_new();
    g_autoptr(GPtrArray) nominal_experiments = experiment_list_new();
    struct measurement measurement = {FOUND_NO_WAY, NAN, .experiments = experiments,
                                      .nominal_experiments = nominal_experiments};

    /* The profile's own come first, in its order. */
    check->subject = item->line > 0 ? (size_t)item->line : SIZE_MAX / 2 + number->index;
    /* A fit tries the profile's value first anyway, and gains from a trial that suits the last. */
    if (number->kind == NUMBER_FITTED) {
        measure_by_fit(inquiry, number, check, &measurement);
    } else if (number->kind != NUMBER_OF_WIRING) {
        forget(inquiry, number);
        measure_threshold(inquiry, number, check, &measurement);
    }
    if (measurement.finding == FOUND_NO_WAY) {
        check_conclude(check, CHECK_SKIPPED, describe_obstacle(inquiry, number));
        if (item->key[0] != '\0' && item->line == 0 && !item->overridden && !number->is_monitors) {
            g_clear_pointer(&check, check_free);
        }
    } else if (measurement.finding == FOUND_BLOCKED) {
        check->is_blocked = true;
        check_conclude(check, CHECK_SKIPPED,
                       g_strconcat("another fault hides it: ", measurement.text, NULL));
    } else if (measurement.finding != FOUND_NOTHING) {
        check_conclude(check, verdict_on(inquiry, number, &measurement),
                       g_steal_pointer(&measurement.text));
        check->value = measurement.is_vague ? NAN : measurement.value;
        if (!isnan(measurement.value)) {
            adopt(inquiry, number, measurement.value);
        }
        add_exhibits(inquiry, number, &measurement, check);
    }
    g_free(measurement.text);
    return check;
}
