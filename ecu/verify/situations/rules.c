#include <math.h>

#include "setup/profile/rows.h"
#include "verify/numbers/trials.h"
#include "verify/situations/plans.h"

#define REST_US (10 * US_PER_S)

enum {
    SWEEP_STEPS = 24, /* over a whole range: enough to land in the upper half of a byte */
};

static const char unreachable[] = "the map cannot set the inputs for it, or show its result";

static void plan_rest(const struct inquiry *inquiry, GPtrArray *checks)
{
    struct check *check = plan_check(checks, g_strdup("rest"), g_strdup("a cold engine at idle"));

    experiment_wait(plan_run(check, states_launch(&inquiry->states)), REST_US);
    if (inquiry->states.boot_us > USUAL_BOOT_US) {
        struct move *launch = move_at(plan_run(check, states_launch(&inquiry->states)), 0);

        launch->grace_us = USUAL_BOOT_US;
        launch->rigour = RIGOUR_ASSUMED;
    }
}

static void plan_demand(const struct inquiry *inquiry, const struct demand *demand,
                        GPtrArray *checks)
{
    g_autofree char *when = describe_condition(inquiry->vehicle, demand->when);
    g_autofree char *what =
        demand->curve != NULL
            ? g_strconcat("follows ", inquiry->profile->inputs[demand->curve->input].name, NULL)
            : g_strdup(gauge_value_text(OUTPUT_FAN_LEVEL, (int32_t)demand->rule->level).text);
    struct check *check =
        plan_check(checks, g_strdup(demand->name), g_strdup_printf("%s while %s", what, when));
    struct experiment *climb = demand->curve != NULL ? climb_curve(inquiry, demand->curve) : NULL;

    if (climb != NULL) {
        const struct regions *regions = &inquiry->states.regions[demand->curve->input];
        struct usual_range usual = usual_range_of(&inquiry->states, demand->curve->input);

        for (size_t i = regions->count; i-- > 0;) {
            if (regions->values[i] <= usual.max) {
                experiment_set(climb, demand->curve->input, regions->values[i]);
            }
        }
        states_go_to_rest(&inquiry->states, plan_run(check, climb));
    } else if (demand->state != NULL) {
        states_go_to_rest(&inquiry->states,
                          plan_run(check, states_reach(&inquiry->states, demand->state)));
    } else {
        check_conclude(check, CHECK_SKIPPED, g_strdup(unreachable));
    }
}

/* In that state the demand must neither begin nor go on. */
static void plan_run_without(const struct inquiry *inquiry, const struct demand *demand,
                             const struct state *state, struct check *check)
{
    struct experiment *experiment = plan_run(check, states_reach(&inquiry->states, state));

    states_go_to(&inquiry->states, experiment, demand->state);
    states_go_to(&inquiry->states, experiment, state);
}

static void plan_need(const struct inquiry *inquiry, const struct demand *demand, unsigned flag,
                      GPtrArray *checks)
{
    struct condition turned = {demand->when.all_of ^ flag_bit(flag),
                               demand->when.none_of ^ flag_bit(flag)};
    const struct state *state = quietest_state(inquiry, turned);
    g_autofree char *when =
        describe_condition(inquiry->vehicle, (struct condition){turned.all_of & flag_bit(flag),
                                                                turned.none_of & flag_bit(flag)});
    struct check *check =
        plan_check(checks,
                   g_strdup_printf("%s_needs_%s%s", demand->name,
                                   has_flag(demand->when.none_of, flag) ? "not_" : "",
                                   inquiry->vehicle->flag_names[flag]),
                   g_strdup_printf("no demand while %s", when));

    if (state == NULL) {
        check_conclude(check, CHECK_SKIPPED, g_strdup(unreachable));
    } else {
        plan_run_without(inquiry, demand, state, check);
    }
}

static bool is_of_interest(const struct inquiry *inquiry, enum input input)
{
    return !isnan(inquiry->states.rest[input]) && input != INPUT_IGNITION &&
           (inquiry->profile->inputs[input].role == INPUT_IS_MAIN || input == INPUT_AC_PRESSURE ||
            profile_uses_input(inquiry->profile, input));
}

static bool holds_in(struct inquiry *inquiry, struct condition condition, const struct state *state)
{
    g_autoptr(owned_experiment) experiment = states_reach(&inquiry->states, state);

    experiment_wait(experiment, 0);
    model_settle(inquiry->model, &inquiry->fitted, experiment, 0);
    g_autoptr(owned_response) response = model_play(inquiry->model, &inquiry->fitted, experiment);

    return condition_holds(condition, response->flags) && response->active_codes == 0;
}

/* The demand begins, goes on and ends while another input is in each of its other regions. */
static void plan_despite(struct inquiry *inquiry, const struct demand *demand, enum input input,
                         GPtrArray *checks)
{
    const struct states *states = &inquiry->states;
    const char *name = inquiry->profile->inputs[input].name;
    struct check *check = NULL;

    for (size_t i = 0; i < states->regions[input].count; i++) {
        struct state alone = *state_at(states, 0);
        struct state both = *demand->state;

        alone.values[input] = both.values[input] = states->regions[input].values[i];
        if (!holds_in(inquiry, demand->when, &both)) {
            continue;
        }
        if (check == NULL) {
            check = plan_check(checks, g_strdup_printf("%s_despite_%s", demand->name, name),
                               g_strdup("the same at its other values"));
        }
        struct experiment *experiment = plan_run(check, states_reach(states, &alone));

        states_go_to(states, experiment, &both);
        states_go_to(states, experiment, demand->state);
        states_go_to(states, experiment, &both);
        states_go_to(states, experiment, &alone);
    }
}

/* For a switch that a flag hides, as clutch_on does the blower's. */
static void plan_hidden_need(struct inquiry *inquiry, const struct demand *demand, enum input input,
                             GPtrArray *checks)
{
    const struct axis *axis = &inquiry->access.axes[input];
    const struct regions *regions = &inquiry->states.regions[input];
    struct state without = *demand->state;

    if (axis_is_analogue(axis) || regions->count == 0) {
        return;
    }
    without.values[input] = regions->values[0];
    if (!holds_in(inquiry, demand->when, &without)) {
        plan_run_without(inquiry, demand, &without,
                         plan_check(checks,
                                    g_strdup_printf("%s_needs_%s", demand->name, axis->info->name),
                                    g_strdup_printf("no demand while %s = %s", axis->info->name,
                                                    axis_text(axis, without.values[input]).text)));
    }
}

/* From rest to one end, so that a value which the ECU takes for a fault comes last. */
static void plan_sweep(const struct inquiry *inquiry, const struct state *state, enum input input,
                       double end, struct check *check)
{
    const struct axis *axis = &inquiry->access.axes[input];
    struct usual_range usual = usual_range_of(&inquiry->states, input);
    double start = inquiry->states.rest[input];
    int steps = (int)ceil(SWEEP_STEPS * fabs(end - start) / (axis->max - axis->min));

    if (steps == 0) {
        return;
    }
    struct experiment *experiment = plan_run(check, states_reach(&inquiry->states, state));

    for (int step = 1; step <= steps; step++) {
        double value = axis_nearest(axis, start + (end - start) * step / steps);
        struct move *move = experiment_set(experiment, input, value);

        /* A code for overheating holds the fan until it heals, whatever the ECU reads by then. */
        if (value < usual.min || value > usual.max) {
            move->rigour = RIGOUR_RANGE_END;
            move->lasts_us = 2 * calibrated_us(inquiry->fitted.values, CAL_HEAL_TIME);
        }
    }
}

static void plan_range(const struct inquiry *inquiry, const GArray *demands, enum input input,
                       GPtrArray *checks)
{
    const struct axis *axis = &inquiry->access.axes[input];
    struct check *check = plan_check(
        checks, g_strconcat("range_", axis->info->name, NULL),
        g_strdup_printf("right from %g to %s", axis->min, axis_text(axis, axis->max).text));

    for (size_t i = 0; i <= demands->len; i++) {
        const struct state *state =
            i == 0 ? state_at(&inquiry->states, 0) : demand_at(demands, i - 1)->state;

        if (state != NULL && state->values[input] == inquiry->states.rest[input]) {
            plan_sweep(inquiry, state, input, axis->max, check);
            plan_sweep(inquiry, state, input, axis->min, check);
        }
    }
}

static void plan_conditions(struct inquiry *inquiry, const struct demand *demand, GPtrArray *checks)
{
    flag_set flags = demand->when.all_of | demand->when.none_of;

    /* The demand's own check shows that a sole condition matters. */
    for (unsigned flag = 0; (flags & (flags - 1)) != 0 && flag < FLAG_COUNT; flag++) {
        if (has_flag(flags, flag)) {
            plan_need(inquiry, demand, flag, checks);
        }
    }
    for (enum input input = 0; input < inquiry->access.axis_count; input++) {
        if (demand->state->values[input] == inquiry->states.rest[input]) {
            (is_of_interest(inquiry, input) ? plan_despite : plan_hidden_need)(inquiry, demand,
                                                                               input, checks);
        }
    }
}

void plan_rule_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks)
{
    plan_rest(inquiry, checks);
    for (size_t i = 0; i < demands->len; i++) {
        plan_demand(inquiry, demand_at(demands, i), checks);
        if (demand_at(demands, i)->state != NULL) {
            plan_conditions(inquiry, demand_at(demands, i), checks);
        }
    }
    for (enum input input = 0; input < inquiry->access.axis_count; input++) {
        if (is_of_interest(inquiry, input) && axis_is_analogue(&inquiry->access.axes[input])) {
            plan_range(inquiry, demands, input, checks);
        }
    }
}
