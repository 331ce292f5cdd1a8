#include "verify/survey.h"

#include <math.h>

static bool is_at_rest(struct inquiry *inquiry)
{
    g_autoptr(owned_experiment) launch = states_launch(&inquiry->states);
    const struct run *run = player_play(&inquiry->player, launch);

    return run != NULL && !inquiry_difference(inquiry, &inquiry->fitted, launch, run).counts &&
           !difference_from(&inquiry->access, launch, run->response, inquiry->player.resting)
                .counts;
}

/* An ECU may run its fan until it has heard its inputs, and a timer may then hold it. */
static void await_boot(struct inquiry *inquiry)
{
    g_autoptr(owned_experiment) launch = states_launch(&inquiry->states);
    const struct access *access = &inquiry->access;

    experiment_wait(launch, inquiry->player.rest_wait_us);
    const struct run *run = player_play(&inquiry->player, launch);

    if (run == NULL || responses_end_apart(access, access->fan_gauges, run->response,
                                           inquiry->player.resting) != 0) {
        return;
    }
    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (has_gauge(access->fan_gauges, gauge)) {
            size_t last = response_edge_before(run->response, gauge, NEVER_US);
            int64_t rests_s = edge_at(run->response, gauge, last).time_us / US_PER_S + 2;

            inquiry->states.boot_us = later_us(inquiry->states.boot_us, rests_s * US_PER_S);
        }
    }
    states_find(&inquiry->states, inquiry->model, &inquiry->fitted);
}

/* A threshold that is far out, as by a wrong unit, may run the fan in the usual resting state. From
 * there no other number could be measured, so the checks start from an end of that input. */
static void find_rest(struct inquiry *inquiry)
{
    struct states *states = &inquiry->states;
    size_t count = inquiry->access.axis_count;

    if (!is_at_rest(inquiry)) {
        await_boot(inquiry);
    }
    for (size_t i = 0; i < 2 * count && !is_at_rest(inquiry); i++) {
        size_t input = i < count ? i : i - count;
        const struct axis *axis = &inquiry->access.axes[input];
        double usual = states->rest[input];

        if (!isnan(usual) && axis_is_analogue(axis) && states->regions[input].cut_count > 0) {
            states->rest[input] = i < count ? axis->min : axis->max;
            states->rest[input] = is_at_rest(inquiry) ? states->rest[input] : usual;
        }
    }
    states_find(states, inquiry->model, &inquiry->fitted);
}

/* The first run shows which of the map's outputs the ECU really has. */
static bool find_outputs(struct inquiry *inquiry, struct problem *problem)
{
    struct access *access = &inquiry->access;

    states_find(&inquiry->states, inquiry->model, &inquiry->fitted);
    g_autoptr(owned_experiment) launch = states_launch(&inquiry->states);

    launch->gauges |= codes_can_be_read(&access->setup->node) ? gauge_bit(CODES_CHANNEL) : 0;
    experiment_wait(launch, 2 * access_slack_us(access, access->fault_gauges));
    const struct run *run = player_play(&inquiry->player, launch);

    if (run != NULL && run->halt != NULL) {
        return fail(problem, "%s, before any check could run\n%s", run->halt, run->printed);
    }
    if (run == NULL || !access_keep(access, inquiry->player.heard, problem)) {
        return run == NULL;
    }
    states_find(&inquiry->states, inquiry->model, &inquiry->fitted);
    g_autoptr(owned_experiment) resting = states_launch(&inquiry->states);

    inquiry->player.resting = model_play(inquiry->model, &inquiry->fitted, resting);
    inquiry->player.rest_wait_us =
        calibrated_us(inquiry->fitted.values, CAL_MIN_ON_TIME) * 2 + 2 * FAILSAFE_LIMIT_US;
    if (!inquiry->is_on_bus) {
        find_rest(inquiry);
    }
    return true;
}

/* A vehicle with no rules has a fan that must stay off, and that can always be checked. */
static bool can_ask_for_fan(const struct inquiry *inquiry)
{
    for (size_t i = 1; i < inquiry->states.all->len; i++) {
        if (state_shows(&inquiry->states, state_at(&inquiry->states, i))) {
            return true;
        }
    }
    return inquiry->profile->rule_count + inquiry->profile->curve_count == 0;
}

bool survey_ecu(struct inquiry *inquiry, struct problem *problem)
{
    return find_outputs(inquiry, problem) &&
           (player_has_stopped(&inquiry->player) || can_ask_for_fan(inquiry) ||
            fail(problem,
                 "no input that the map can set moves the fan of %s, so no check of it can run; "
                 "bind its inputs to signals that the ECU receives",
                 inquiry->vehicle->name));
}
