#include "verify/numbers/trials.h"

#include <math.h>

#include "base/units.h"
#include "verify/input_faults.h"

enum {
    CURVE_STEPS = 4,     /* between two points */
    CANDIDATES_MAX = 12, /* that show the number, of which the purest is taken */
};

static void add_pulse(const struct inquiry *inquiry, const struct state *state, GPtrArray *pool)
{
    struct experiment *experiment = states_touch(&inquiry->states, state);

    states_go_to_rest(&inquiry->states, experiment);
    g_ptr_array_add(pool, experiment);
}

/* On to each other region of the last input that moved: a hysteresis band, or a lower stage. */
static void add_next_regions(const struct inquiry *inquiry, const struct state *state,
                             GPtrArray *pool)
{
    g_autoptr(owned_experiment) there = states_reach(&inquiry->states, state);
    enum input input = last_move(there)->input;
    const struct regions *regions = &inquiry->states.regions[input];

    for (size_t i = 0; i <= regions->count; i++) {
        double value = i < regions->count ? regions->values[i] : inquiry->states.rest[input];

        if (value != state->values[input]) {
            g_ptr_array_add(pool, experiment_copy(there));
            experiment_set(pool->pdata[pool->len - 1], input, value);
        }
    }
}

static void add_after_run(const struct inquiry *inquiry, const struct state *state, GPtrArray *pool)
{
    struct experiment *experiment = states_reach(&inquiry->states, state);

    states_warm_up(&inquiry->states, experiment, &inquiry->fitted);
    states_turn_key(&inquiry->states, experiment, IGNITION_OFF);
    g_ptr_array_add(pool, experiment);
}

/* Short of overheating, which would hide the curve. */
static double curve_top(const struct inquiry *inquiry, const struct duty_curve *curve,
                        double wanted)
{
    return curve->input == INPUT_COOLANT_TEMP
               ? fmin(wanted, inquiry->fitted.values[CAL_OVERHEAT_ON])
               : wanted;
}

struct experiment *climb_curve(const struct inquiry *inquiry, const struct duty_curve *curve)
{
    const struct states *states = &inquiry->states;
    const struct axis *axis = &inquiry->access.axes[curve->input];
    const double *values = inquiry->fitted.values;
    size_t place = 0;

    while (place < states->all->len &&
           !condition_holds(curve->when, state_at(states, place)->flags)) {
        place++;
    }
    if (place == states->all->len || !axis_is_settable(axis)) {
        return NULL;
    }
    struct experiment *experiment = states_reach(states, state_at(states, place));
    double first = values[curve->points[0].value];
    double last = values[curve->points[curve->point_count - 1].value];

    for (size_t i = 0; i < curve->point_count; i++) {
        double from = values[curve->points[i].value];
        double to = i + 1 < curve->point_count
                        ? values[curve->points[i + 1].value]
                        : curve_top(inquiry, curve, last + (last - first) / 3);

        for (int step = 0; step < CURVE_STEPS; step++) {
            experiment_set(experiment, curve->input,
                           axis_nearest(axis, from + (to - from) * (step + 0.5) / CURVE_STEPS));
        }
    }
    return experiment;
}

static void fill_for_fan(const struct inquiry *inquiry, GPtrArray *pool)
{
    const struct states *states = &inquiry->states;
    bool has_after_run =
        inquiry->profile->after_run.start_count > 0 && states_have_key(states, IGNITION_OFF);

    for (size_t i = 0; i < inquiry->profile->curve_count; i++) {
        struct experiment *climb = climb_curve(inquiry, &inquiry->profile->curves[i]);

        if (climb != NULL) {
            g_ptr_array_add(pool, climb);
        }
    }
    for (size_t i = 1; i < states->all->len; i++) {
        if (!state_at(states, i)->sets_code) {
            g_ptr_array_add(pool, states_reach(states, state_at(states, i)));
            add_pulse(inquiry, state_at(states, i), pool);
            add_next_regions(inquiry, state_at(states, i), pool);
            if (has_after_run) {
                add_after_run(inquiry, state_at(states, i), pool);
            }
        }
    }
}

/* An input that the map has must be missing from launch on, or its last value would hold. */
static void fill_for_assumed_pressure(const struct inquiry *inquiry, GPtrArray *pool)
{
    const struct states *states = &inquiry->states;
    bool is_sent = axis_is_settable(&inquiry->access.axes[INPUT_AC_PRESSURE]);

    for (size_t i = 0; i < states->all->len && state_at(states, i)->change_count <= 1; i++) {
        struct experiment *experiment = states_reach(states, state_at(states, i));

        if (is_sent) {
            silence_from_launch(experiment, INPUT_AC_PRESSURE);
        }
        if (axis_carries(&inquiry->access.axes[INPUT_AC_REQUEST], 1)) {
            /* The pressure takes a time of our own to build up. */
            experiment_set(experiment, INPUT_AC_REQUEST, 1)->grace_us = FAILSAFE_LIMIT_US;
        }
        g_ptr_array_add(pool, experiment);
    }
}

static struct experiment *add_launch(const struct inquiry *inquiry, GPtrArray *pool)
{
    g_ptr_array_add(pool, states_launch(&inquiry->states));
    return pool->pdata[pool->len - 1];
}

static void fill_for_pause(const struct inquiry *inquiry, GPtrArray *pool)
{
    struct experiment *experiment = add_launch(inquiry, pool);

    *move_at(experiment, 0) = (struct move){INPUT_COOLANT_TEMP, NAN, TX_SILENT, .settles = true,
                                            .grace_us = inquiry->access.pulse_us};
    if (states_have_key(&inquiry->states, IGNITION_OFF)) {
        experiment = add_launch(inquiry, pool);
        states_turn_key(&inquiry->states, experiment, IGNITION_OFF);
        experiment_add(experiment, (struct move){INPUT_COOLANT_TEMP, NAN, TX_SILENT,
                                                 .lasts_us = inquiry->states.launch_us});
        states_turn_key(&inquiry->states, experiment, IGNITION_RUN)->grace_us =
            inquiry->access.pulse_us;
    }
}

static void fill_for_monitors(const struct inquiry *inquiry, const struct number *number,
                              GPtrArray *pool)
{
    const struct axis *coolant = &inquiry->access.axes[INPUT_COOLANT_TEMP];
    const struct axis *wire = &inquiry->access.axes[INPUT_CONTROL1_VOLTAGE];
    struct move fault;

    if (number->index == CAL_CONTROL_FAULT_TIME && axis_is_settable(wire)) {
        experiment_set(add_launch(inquiry, pool), INPUT_CONTROL1_VOLTAGE, wire->min);
    } else if (number->index == CAL_OVERHEAT_TIME && axis_is_settable(coolant)) {
        experiment_set(
            add_launch(inquiry, pool), INPUT_COOLANT_TEMP,
            axis_nearest(coolant, (inquiry->fitted.values[CAL_OVERHEAT_ON] + coolant->max) / 2));
    } else if (number->index == CAL_MONITOR_PAUSE_TIME && axis_is_settable(coolant)) {
        fill_for_pause(inquiry, pool);
    }
    /* The loss comes last, as it takes the message's other inputs with it. */
    for (unsigned turn = 1; turn <= FAILURE_KIND_COUNT; turn++) {
        enum failure failure = (FAILURE_LOST + turn) % FAILURE_KIND_COUNT;

        if (!failure_move(coolant, INPUT_COOLANT_TEMP, failure, &fault)) {
            continue;
        }
        if (number->index == CAL_INVALID_TIME && failure != FAILURE_LOST) {
            experiment_add(add_launch(inquiry, pool), fault);
        } else if (number->index == CAL_HEAL_TIME) {
            struct experiment *experiment = add_launch(inquiry, pool);

            experiment_add(experiment, fault)->grace_us = FAILSAFE_LIMIT_US;
            repair_input(experiment, &inquiry->states, INPUT_COOLANT_TEMP);
        }
    }
    for (size_t i = 1; number->index >= CAL_COMMON_COUNT && i < inquiry->states.all->len; i++) {
        if (state_at(&inquiry->states, i)->sets_code) {
            g_ptr_array_add(pool, states_reach(&inquiry->states, state_at(&inquiry->states, i)));
        }
    }
}

/* A value that is clearly another. */
static double moved(const struct inquiry *inquiry, const struct number *number, int direction)
{
    double value = inquiry->fitted.values[number->index];

    switch (inquiry->vehicle->calibrations.items[number->index].quantity) {
    case QUANTITY_SECONDS:
        return fmax(value + direction * 4 * in_seconds(inquiry->access.pulse_us), 0);
    case QUANTITY_PERCENT:
        return CLAMP(value + direction * 10, 0, FULL_DUTY);
    case QUANTITY_PERCENT_PER_S: {
        double full_ramp_s = (value > 0 ? FULL_DUTY / value : 0) -
                             direction * 2 * in_seconds(inquiry->access.pulse_us);

        return full_ramp_s > 0 ? FULL_DUTY / full_ramp_s : 0;
    }
    default: {
        const struct input_info *info = &inquiry->profile->inputs[number->input];
        double span = info->valid_max - info->valid_min;

        return number->index == CAL_ASSUMED_PRESSURE
                   ? (direction > 0 ? info->valid_max : info->valid_min)
                   : value + direction * span / 50;
    }
    }
}

static struct difference effect_towards(struct inquiry *inquiry, const struct number *number,
                                        int direction, const struct experiment *settled,
                                        const struct response *ours)
{
    struct block block = block_with(inquiry, number, moved(inquiry, number, direction));
    g_autoptr(owned_response) other = model_play(inquiry->model, &block, settled);

    return difference_from(&inquiry->access, settled, other, ours);
}

static struct difference effect_of(struct inquiry *inquiry, const struct number *number,
                                   const struct experiment *settled, const struct response *ours)
{
    struct difference up = effect_towards(inquiry, number, 1, settled, ours);

    return up.counts ? up : effect_towards(inquiry, number, -1, settled, ours);
}

/* How many other numbers it depends on, and far more if it bounds this one on only one side; -1 if
 * it does not show this one. */
static int impurity_of(struct inquiry *inquiry, const struct number *number, const GArray *numbers,
                       const struct experiment *candidate)
{
    g_autoptr(owned_experiment) settled = experiment_copy(candidate);
    double value = inquiry->fitted.values[number->index];

    model_settle(inquiry->model, &inquiry->fitted, settled, 0);
    g_autoptr(owned_response) ours = model_play(inquiry->model, &inquiry->fitted, settled);
    bool shows_more = effect_towards(inquiry, number, 1, settled, ours).counts;
    bool shows_less = effect_towards(inquiry, number, -1, settled, ours).counts;
    bool is_at_an_end = value == 0 || moved(inquiry, number, 1) == value || number->is_monitors;
    int count = (shows_more && shows_less) || is_at_an_end ? 0 : CALIBRATIONS_MAX;

    if (!shows_more && !shows_less) {
        return -1;
    }
    /* The monitors' pools hold only what suits, and are slow to play. */
    for (size_t i = 0; !number->is_monitors && i < numbers->len; i++) {
        const struct number *other = &g_array_index(numbers, struct number, i);

        /* A timer that is off would show in everything. */
        if (other->kind == NUMBER_FITTED && !other->is_monitors && other->index != number->index &&
            inquiry->fitted.values[other->index] != 0) {
            count += effect_of(inquiry, other, settled, ours).counts;
        }
    }
    return count;
}

struct experiment *trial_for(struct inquiry *inquiry, const struct number *number, gauge_set gauges)
{
    g_autoptr(GArray) numbers = numbers_of(inquiry->vehicle, inquiry->profile);
    g_autoptr(GPtrArray) pool = experiment_list_new();
    const struct experiment *best = NULL;
    int least = INT_MAX;

    if (number->is_monitors) {
        fill_for_monitors(inquiry, number, pool);
    } else if (number->index == CAL_ASSUMED_PRESSURE) {
        fill_for_assumed_pressure(inquiry, pool);
    } else {
        fill_for_fan(inquiry, pool);
    }
    for (size_t i = 0, shown = 0; i < pool->len && shown < CANDIDATES_MAX && least > 0; i++) {
        struct experiment *candidate = pool->pdata[i];

        candidate->gauges = gauges;
        int impurity = inquiry->is_on_bus && experiment_needs_launch(candidate)
                           ? -1
                           : impurity_of(inquiry, number, numbers, candidate);

        shown += impurity >= 0 && impurity < CALIBRATIONS_MAX;
        if (impurity >= 0 && impurity < least) {
            least = impurity;
            best = candidate;
        }
    }
    return best != NULL ? experiment_copy(best) : NULL;
}

size_t trial_telling_move(struct inquiry *inquiry, const struct number *number,
                          const struct experiment *trial)
{
    g_autoptr(owned_response) ours = model_play(inquiry->model, &inquiry->fitted, trial);

    return effect_of(inquiry, number, trial, ours).move;
}
