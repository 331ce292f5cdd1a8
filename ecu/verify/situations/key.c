#include "verify/input_faults.h"
#include "verify/situations/plans.h"

/* Enough to see whether an after-run has begun. Its length has a check of its own. */
#define KEY_OFF_US (10 * US_PER_S)

enum {
    AFTER_RUN_CHANGES_MAX = 2,
};

static struct move *switch_off(const struct inquiry *inquiry, struct experiment *experiment,
                               enum ignition position)
{
    struct move *move = states_turn_key(&inquiry->states, experiment, position);

    move->settles = false;
    move->lasts_us = KEY_OFF_US;
    return move;
}

/* Returns NULL, and skips the check, if the key cannot go there. */
static struct check *plan_key_check(const struct inquiry *inquiry, enum ignition position,
                                    const char *name, const char *expected, GPtrArray *checks)
{
    struct check *check = plan_check(checks, g_strdup(name), g_strdup(expected));

    if (states_have_key(&inquiry->states, position)) {
        return check;
    }
    check_conclude(check, CHECK_SKIPPED,
                   g_strconcat("the map cannot set Ignition to ",
                               axis_text(&inquiry->access.axes[INPUT_IGNITION], position).text,
                               NULL));
    return NULL;
}

/* Both while a timer holds the fan, and after it has run out. */
static void plan_off(const struct inquiry *inquiry, const GArray *demands, enum ignition position,
                     struct check *check)
{
    const struct states *states = &inquiry->states;

    for (size_t i = 0; check != NULL && i < demands->len; i++) {
        const struct state *state = demand_at(demands, i)->state;

        if (state != NULL) {
            struct experiment *experiment = plan_run(check, states_reach(states, state));

            switch_off(inquiry, experiment, position);
            states_turn_key(states, experiment, IGNITION_RUN);
            switch_off(inquiry, plan_run(check, states_touch(states, state)), position);
        }
    }
}

static void plan_start(const struct inquiry *inquiry, const GArray *demands, struct check *check)
{
    for (size_t i = 0; check != NULL && i < demands->len; i++) {
        if (demand_at(demands, i)->state != NULL) {
            struct experiment *experiment =
                plan_run(check, states_reach(&inquiry->states, demand_at(demands, i)->state));

            /* Many an ECU sheds the fan's load while it cranks. */
            states_turn_key(&inquiry->states, experiment, IGNITION_START)->rigour = RIGOUR_ASSUMED;
        }
    }
}

static void plan_off_in_failsafe(const struct inquiry *inquiry, struct check *check)
{
    const struct axis *coolant = &inquiry->access.axes[INPUT_COOLANT_TEMP];
    struct move fault;

    if (check == NULL) {
        return;
    }
    if (!mildest_failure_move(coolant, INPUT_COOLANT_TEMP, &fault)) {
        check_conclude(check, CHECK_SKIPPED, g_strdup("the map cannot set CoolantTemp"));
        return;
    }
    struct experiment *experiment = plan_run(check, states_launch(&inquiry->states));

    experiment_add(experiment, fault)->grace_us = FAILSAFE_LIMIT_US;
    switch_off(inquiry, experiment, IGNITION_OFF);
}

/* From each state, and from each region that its last input can fall back to. */
static void plan_after_run(const struct inquiry *inquiry, struct check *check)
{
    const struct states *states = &inquiry->states;

    for (size_t i = 0; check != NULL && i < states->all->len; i++) {
        const struct state *state = state_at(states, i);
        const struct regions *regions = &states->regions[INPUT_COOLANT_TEMP];
        bool fits = !state->sets_code && state->change_count <= AFTER_RUN_CHANGES_MAX;

        for (size_t region = 0; fits && region <= regions->count; region++) {
            bool cools = region < regions->count;

            if (cools && regions->values[region] >= state->values[INPUT_COOLANT_TEMP]) {
                continue;
            }
            struct experiment *experiment = plan_run(check, states_reach(states, state));

            states_warm_up(states, experiment, &inquiry->fitted);
            if (cools) {
                experiment_set(experiment, INPUT_COOLANT_TEMP, regions->values[region]);
            }
            switch_off(inquiry, experiment, IGNITION_OFF);
        }
    }
}

static bool runs_on(struct inquiry *inquiry, struct experiment *experiment)
{
    model_settle(inquiry->model, &inquiry->fitted, experiment, 0);
    g_autoptr(owned_response) ours = model_play(inquiry->model, &inquiry->fitted, experiment);

    return response_last_reading(ours, inquiry->access.main_gauge) != 0;
}

/* The input comes to one step short of the value that it must reach, and then one past. */
static void cross_end(const struct inquiry *inquiry, const struct after_run_end *end,
                      struct experiment *experiment)
{
    const struct axis *axis = &inquiry->access.axes[end->input];
    double step = is_rising(end->reached.relation) ? axis->step : -axis->step;
    double threshold = inquiry->fitted.values[end->reached.threshold];

    for (int steps = -1; axis_is_settable(axis) && steps <= 1; steps += 2) {
        experiment_set_for(experiment, end->input, axis_nearest(axis, threshold + steps * step),
                           inquiry->access.pulse_us + inquiry->access.sleep_us);
    }
}

static void plan_after_run_end(struct inquiry *inquiry, struct check *check)
{
    const struct states *states = &inquiry->states;
    const struct after_run *after_run = &inquiry->profile->after_run;

    for (size_t i = 0; check != NULL && i < states->all->len &&
                       state_at(states, i)->change_count <= AFTER_RUN_CHANGES_MAX;
         i++) {
        g_autoptr(owned_experiment) experiment = states_reach(states, state_at(states, i));

        states_warm_up(states, experiment, &inquiry->fitted);
        switch_off(inquiry, experiment, IGNITION_OFF);
        if (state_at(states, i)->sets_code || !runs_on(inquiry, experiment)) {
            continue;
        }
        for (size_t end = 0; end < after_run->end_count; end++) {
            cross_end(inquiry, &after_run->ends[end], experiment);
        }
        plan_run(check, g_steal_pointer(&experiment));
    }
}

void plan_key_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks)
{
    bool has_after_run = inquiry->profile->after_run.start_count > 0;
    const char *off = has_after_run ? "off but for the after-run" : "off at once";

    plan_off(inquiry, demands, IGNITION_OFF,
             plan_key_check(inquiry, IGNITION_OFF, "key_off", off, checks));
    plan_off(inquiry, demands, IGNITION_ACCESSORY,
             plan_key_check(inquiry, IGNITION_ACCESSORY, "key_accessory", off, checks));
    plan_start(inquiry, demands,
               plan_key_check(inquiry, IGNITION_START, "key_start", "as in run (assumed)", checks));
    if (inquiry->profile->forcing_codes != 0) {
        plan_off_in_failsafe(
            inquiry, plan_key_check(inquiry, IGNITION_OFF, "key_off_in_failsafe", off, checks));
    }
    if (has_after_run) {
        plan_after_run(inquiry, plan_key_check(inquiry, IGNITION_OFF, "after_run",
                                               "only after the profile's states", checks));
    }
    if (has_after_run && inquiry->profile->after_run.end_count > 0) {
        plan_after_run_end(inquiry, plan_key_check(inquiry, IGNITION_OFF, "after_run_end",
                                                   "over once its inputs get there", checks));
    }
}
