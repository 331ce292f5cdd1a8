#include "setup/profile/curves.h"

#include <glib.h>
#include <math.h>

#define CURVE_EXAMPLE "CoolantTemp 10 %% at 95 degC, 90 %% at 113 degC when warm"

static const struct input_info any_duty = {
    .name = "a duty", .quantity = QUANTITY_PERCENT, .valid_max = FULL_DUTY};

struct written_point {
    struct calibration duty;
    struct calibration value;
};

static bool fail_not_rising(struct profile_reader *reader, const struct calibration *before,
                            const struct calibration *after)
{
    fail(reader->problem, "the points must rise, but %s comes after %s; put them in order",
         after->written, before->written);
    return (before->overridden || after->overridden) &&
           blame_calibration(reader, before->overridden ? before : after);
}

static bool read_point(struct profile_reader *reader, char *text, struct duty_curve *curve,
                       struct written_point *last)
{
    struct written_point point;
    char *value = cut_at(text, "at");

    if (value == NULL) {
        return fail(reader->problem, "\"%s\" is not DUTY at VALUE; write it like " CURVE_EXAMPLE,
                    text);
    }
    if (curve->point_count == CURVE_POINTS_MAX) {
        return fail(reader->problem, "the limit is %d points; remove some", CURVE_POINTS_MAX);
    }
    if (!read_number(reader, text, &any_duty, &point.duty) ||
        !read_number(reader, value, &reader->profile->inputs[curve->input], &point.value)) {
        return false;
    }
    if (curve->point_count > 0 && point.value.value <= last->value.value) {
        return fail_not_rising(reader, &last->value, &point.value);
    }
    if (point.duty.value < last->duty.value) {
        return fail_not_rising(reader, &last->duty, &point.duty);
    }
    curve->points[curve->point_count++] = (struct curve_point){point.value.value, point.duty.value};
    *last = point;
    return true;
}

bool read_curve(struct profile_reader *reader, char *text, struct duty_curve *curve)
{
    char *condition = cut_at(text, "when");
    struct written_point last = {0};

    if (condition == NULL) {
        return fail(reader->problem,
                    "say when the curve counts: end it with \"when SWITCH\", as in " CURVE_EXAMPLE);
    }
    if (!read_input_name(reader, &text, &curve->input)) {
        return false;
    }
    for (char *point = next_item(&text); point != NULL; point = next_item(&text)) {
        if (!read_point(reader, point, curve, &last)) {
            return false;
        }
    }
    if (curve_duty(curve, INFINITY) == 0) {
        return fail(reader->problem, "this curve never asks for the fan; raise its last duty");
    }
    return read_condition(reader, condition, RULE_FLAGS, &curve->when);
}

static bool read_duty(struct profile_reader *reader, const char *key, uint8_t *duty_percent)
{
    static const struct input_info running = {
        .name = "a duty", .quantity = QUANTITY_PERCENT, .valid_min = 1, .valid_max = FULL_DUTY};
    g_autofree char *text = g_strdup(key);
    struct calibration number;

    if (!read_number(reader, text, &running, &number)) {
        return false;
    }
    *duty_percent = (uint8_t)round(number.value);
    return true;
}

static bool apply_ramp(struct profile_reader *reader)
{
    static const struct input_info rates = {
        .name = "a ramp", .quantity = QUANTITY_PERCENT_PER_S, .valid_min = 0.1, .valid_max = 1000};
    char key[] = "ramp_rate";
    struct calibration rate;

    if (use_calibration(reader, key)->value == 0) {
        return true;
    }
    if (!read_number(reader, key, &rates, &rate)) {
        return false;
    }
    reader->profile->duties.ramp_us = llround(US_PER_S / rate.value);
    return true;
}

/* The minimum on time holds the fan at its lowest speed, unless the profile names another. */
static void span_curves(struct profile_reader *reader)
{
    struct profile *profile = reader->profile;
    struct calibration *min_on = use_calibration(reader, "min_on_duty");
    double lowest_percent = FULL_DUTY;

    profile->duties.top_percent = 0;
    for (const struct duty_curve *curve = profile->curves;
         curve < profile->curves + profile->curve_count; curve++) {
        profile->duties.top_percent = MAX(profile->duties.top_percent, curve_duty(curve, INFINITY));
        lowest_percent = fmin(lowest_percent, curve_duty(curve, -INFINITY));
    }
    if (min_on->line == 0 && !min_on->overridden) {
        calibration_assume(min_on, fmax(lowest_percent, 1));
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

    *duties = (struct duties){
        .low_percent = FULL_DUTY / 2,
        .top_percent = FULL_DUTY,
        .min_on_percent = can_command(reader->profile, FAN_LOW) ? FULL_DUTY / 2 : FULL_DUTY,
        .after_run_percent = FULL_DUTY,
    };
    if (!check_pwm_driver(reader, curve_line)) {
        return false;
    }
    if (!has_pwm(reader->profile)) {
        return true;
    }
    span_curves(reader);
    return read_duty(reader, "low_duty", &duties->low_percent) &&
           read_duty(reader, "min_on_duty", &duties->min_on_percent) &&
           read_duty(reader, "after_run_duty", &duties->after_run_percent) && apply_ramp(reader);
}
