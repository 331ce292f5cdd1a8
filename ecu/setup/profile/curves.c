#include "setup/profile/curves.h"

#include <glib.h>
#include <math.h>

#define CURVE_EXAMPLE "CoolantTemp 10 %% at 95 degC, 90 %% at 113 degC when warm"

static const struct input_info any_duty = {
    .name = "a duty", .quantity = QUANTITY_PERCENT, .valid_max = FULL_DUTY};

static bool read_point(struct profile_reader *reader, char *text, struct duty_curve *curve)
{
    char *value = cut_at(text, "at");

    if (value == NULL) {
        return fail(reader->problem, "\"%s\" is not DUTY at VALUE; write it like " CURVE_EXAMPLE,
                    text);
    }
    if (curve->point_count == CURVE_POINTS_MAX) {
        return fail(reader->problem, "the limit is %d points; remove some", CURVE_POINTS_MAX);
    }
    struct curve_point *point = &curve->points[curve->point_count++];

    return read_number(reader, text, &any_duty, &point->duty) &&
           read_number(reader, value, &reader->profile->inputs[curve->input], &point->value);
}

static bool check_points(struct profile_reader *reader, const struct duty_curve *curve)
{
    struct calibration_error error = check_curve(curve, reader->calibrations->values);
    const struct calibration *items = reader->calibrations->items;
    calibration_index suspect = items[error.other].overridden ? error.other : error.which;

    if (error.kind == CALIBRATION_OK) {
        return true;
    }
    fail_calibration(reader->calibrations, reader->calibrations->values, error, reader->problem);
    return error.kind == CALIBRATION_NOT_RISING && items[suspect].overridden &&
           blame_calibration(reader, suspect);
}

bool read_curve(struct profile_reader *reader, char *text, struct duty_curve *curve)
{
    char *condition = cut_at(text, "when");

    if (condition == NULL) {
        return fail(reader->problem,
                    "say when the curve counts: end it with \"when SWITCH\", as in " CURVE_EXAMPLE);
    }
    if (!read_input_name(reader, &text, &curve->input)) {
        return false;
    }
    for (char *point = next_item(&text); point != NULL; point = next_item(&text)) {
        if (!read_point(reader, point, curve)) {
            return false;
        }
    }
    return check_points(reader, curve) &&
           read_condition(reader, condition, RULE_FLAGS, &curve->when);
}

static bool use_duty(struct profile_reader *reader, const char *key, calibration_index *duty)
{
    static const struct input_info running = {
        .name = "a duty", .quantity = QUANTITY_PERCENT, .valid_min = 1, .valid_max = FULL_DUTY};

    return use_calibration(reader, key, duty) && limit_number(reader, *duty, &running);
}

static bool use_ramp(struct profile_reader *reader, calibration_index *rate)
{
    static const struct input_info rates = {.name = "a ramp",
                                            .quantity = QUANTITY_PERCENT_PER_S,
                                            .valid_min = RAMP_MIN_PERCENT_PER_S,
                                            .valid_max = 1000};
    struct calibrations *all = reader->calibrations;

    if (!use_calibration(reader, "ramp_rate", rate) ||
        (all->values[*rate] != 0 && !limit_number(reader, *rate, &rates))) {
        return false;
    }
    /* 0 is for no ramp, and the core refuses what lies between that and the slowest. */
    all->items[*rate].limited_by = rates.name;
    all->limits[*rate] = (struct calibration_limits){0, rates.valid_max};
    return true;
}

/* The minimum on time holds the fan at its lowest speed, unless the profile names another. */
static void default_min_on_duty(struct profile_reader *reader, struct duties *duties)
{
    struct calibrations *all = reader->calibrations;

    use_calibration(reader, "min_on_duty", &duties->min_on);
    if (all->items[duties->min_on].line == 0 && !all->items[duties->min_on].overridden) {
        calibration_assume(all, duties->min_on, lowest_curve_duty(reader->profile, all->values));
        all->values[duties->min_on_is_default] = 1;
    }
}

static bool check_pwm_driver(struct profile_reader *reader, long curve_line)
{
    const struct circuit *circuit = &reader->profile->circuit;

    for (size_t i = 0; i < circuit->part_count; i++) {
        if (circuit->parts[i].pwm) {
            reader->line = reader->part_lines[i];
            return has_pwm(reader->profile) ||
                   fail(reader->problem, "nothing gives this driver a duty; add [curves]");
        }
    }
    reader->line = curve_line;
    return !has_pwm(reader->profile) ||
           fail(reader->problem, "nothing follows this curve's duty; add a line like \"Fan module "
                                 "= driver NET ground pwm as Driver1\" to [wiring]");
}

bool apply_duties(struct profile_reader *reader, long curve_line)
{
    struct duties *duties = &reader->profile->duties;

    if (!check_pwm_driver(reader, curve_line)) {
        return false;
    }
    duties->min_on_is_default = calibration_add(reader->calibrations, QUANTITY_STATE, 0);
    if (has_pwm(reader->profile)) {
        default_min_on_duty(reader, duties);
        return use_duty(reader, "low_duty", &duties->low) &&
               use_duty(reader, "min_on_duty", &duties->min_on) &&
               use_duty(reader, "after_run_duty", &duties->after_run) &&
               use_ramp(reader, &duties->ramp_rate);
    }
    calibration_index full = calibration_add(reader->calibrations, QUANTITY_PERCENT, FULL_DUTY);

    duties->low = calibration_add(reader->calibrations, QUANTITY_PERCENT, FULL_DUTY / 2.0);
    duties->min_on = can_command(reader->profile, FAN_LOW) ? duties->low : full;
    duties->after_run = reader->profile->after_run.runs_low ? duties->low : full;
    duties->ramp_rate = calibration_add(reader->calibrations, QUANTITY_PERCENT_PER_S, 0);
    return true;
}
