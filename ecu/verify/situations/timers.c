#include "verify/numbers/trials.h"
#include "verify/situations/plans.h"

/* A timer must be this many pulses long for an experiment to break in on it. */
enum {
    PULSES_MIN = 5,
};

/* Just past 2^16 ms, 2^8 s and 2^16 ticks of 10 ms, where counters wrap. */
static const int64_t long_times_us[] = {70 * US_PER_S, 270 * US_PER_S, 660 * US_PER_S};

struct timer {
    const struct number *number;
    int64_t time_us;
    const struct experiment *trial; /* settled */
    size_t move;                    /* in which it runs out */
};

static struct check *plan_timer_check(const struct timer *timer, const char *ending,
                                      const char *expected, GPtrArray *checks)
{
    return plan_check(checks, g_strconcat(timer->number->name, ending, NULL), g_strdup(expected));
}

static struct experiment *up_to(const struct timer *timer, size_t move_count)
{
    struct experiment *experiment = experiment_copy(timer->trial);

    g_array_set_size(experiment->moves, (guint)move_count);
    return experiment;
}

/* The move that the timer follows is taken back for a moment, and made again. */
static void plan_restart(const struct inquiry *inquiry, const struct timer *timer,
                         GPtrArray *checks)
{
    struct check *check = plan_timer_check(timer, "_restart",
                                           timer->number->index == CAL_MIN_ON_TIME
                                               ? "a new demand does not restart it"
                                               : "a break starts it afresh",
                                           checks);
    struct experiment *experiment = plan_run(check, up_to(timer, timer->move + 1));
    struct move made = *last_move(experiment);

    last_move(experiment)->settles = false;
    last_move(experiment)->lasts_us = timer->time_us * 2 / 5;
    if (made.input == INPUT_IGNITION) {
        states_turn_key(&inquiry->states, experiment, IGNITION_RUN);
        states_turn_key(&inquiry->states, experiment, IGNITION_OFF);
        return;
    }
    experiment_set_for(experiment, made.input,
                       experiment_input_after(experiment, made.input, timer->move).value,
                       inquiry->access.pulse_us);
    experiment_set(experiment, made.input, made.value);
}

static void plan_again(const struct inquiry *inquiry, const struct timer *timer, GPtrArray *checks)
{
    struct check *check = plan_timer_check(timer, "_again", "the same a second time", checks);
    struct experiment *experiment = plan_run(check, up_to(timer, timer->move + 1));

    states_go_to_rest(&inquiry->states, experiment);
    g_array_append_vals(experiment->moves, move_at(timer->trial, 1), (guint)timer->move);
}

static void plan_long_runs(const struct inquiry *inquiry, const struct timer *timer,
                           GPtrArray *checks)
{
    struct check *check =
        plan_timer_check(timer, "_long_run", "no hold after a longer demand", checks);
    int64_t lasts_us = timer->time_us + PULSES_MIN * inquiry->access.pulse_us;

    for (size_t i = 0; i <= (inquiry->is_on_bus ? 1 : G_N_ELEMENTS(long_times_us)); i++) {
        if (i == 0 || long_times_us[i - 1] > lasts_us) {
            struct experiment *experiment = plan_run(check, up_to(timer, timer->move + 1));

            move_at(experiment, timer->move - 1)->lasts_us =
                i == 0 ? lasts_us : long_times_us[i - 1];
            last_move(experiment)->lasts_us = 0;
        }
    }
}

static void plan_each_demand(const struct inquiry *inquiry, const struct timer *timer,
                             const GArray *demands, GPtrArray *checks)
{
    for (size_t i = 0; i < demands->len; i++) {
        const struct demand *demand = demand_at(demands, i);
        g_autofree char *ending = g_strconcat("_for_", demand->name, NULL);

        if (demand->state != NULL && demand->state->change_count > 0) {
            struct check *check = plan_timer_check(timer, ending, "holds for this demand", checks);

            states_go_to_rest(&inquiry->states,
                              plan_run(check, states_touch(&inquiry->states, demand->state)));
        }
    }
}

static void plan_timer(struct inquiry *inquiry, const struct number *number, const GArray *demands,
                       GPtrArray *checks)
{
    g_autoptr(owned_experiment) trial = trial_for(inquiry, number, inquiry->access.fan_gauges);

    if (trial == NULL) {
        return;
    }
    model_settle(inquiry->model, &inquiry->fitted, trial, 0);
    struct timer timer = {number, calibrated_us(inquiry->fitted.values, number->index), trial,
                          trial_telling_move(inquiry, number, trial)};

    if (move_at(trial, timer.move)->input == INPUTS_MAX) {
        return;
    }
    plan_restart(inquiry, &timer, checks);
    plan_again(inquiry, &timer, checks);
    if (number->index == CAL_MIN_ON_TIME && timer.move > 1) {
        plan_long_runs(inquiry, &timer, checks);
        plan_each_demand(inquiry, &timer, demands, checks);
    }
}

void plan_timer_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks)
{
    g_autoptr(GArray) numbers = numbers_of(inquiry->vehicle, inquiry->profile);

    for (size_t i = 0; i < numbers->len; i++) {
        const struct number *number = &g_array_index(numbers, struct number, i);

        if (number->kind == NUMBER_FITTED && !number->is_monitors &&
            inquiry->vehicle->calibrations.items[number->index].quantity == QUANTITY_SECONDS &&
            inquiry->nominal.values[number->index] > 0 &&
            calibrated_us(inquiry->fitted.values, number->index) >=
                PULSES_MIN * inquiry->access.pulse_us) {
            plan_timer(inquiry, number, demands, checks);
        }
    }
}
