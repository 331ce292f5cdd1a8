#include "verify/numbers/threshold.h"

#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "core/control/switches.h"

/* How far past the profile's engine time the search goes. */
#define ENGINE_TIME_REACH_S 1800

/* An experiment, of which one move's value or length can be turned in steps. Step 0 is the last
 * that does not trip our node, and higher ones are further beyond the threshold. */
struct dial {
    struct inquiry *inquiry;
    const struct number *number;
    struct experiment *experiment;
    size_t move;
    double zero;
    double step; /* negative for a threshold that trips on the way down */
    long first;
    long last;
    int64_t lead_us; /* of the engine time, what passes before that move */
};

enum side {
    SIDE_BEFORE,
    SIDE_BEYOND,
    SIDE_HIDDEN, /* something else decides the fan there */
    SIDE_UNKNOWN,
};

enum ending {
    ENDS_WITH_VALUE,
    ENDS_WITH_KEY_OFF,
    ENDS_AFTER_KEY_OFF,
    ENDING_COUNT,
};

static bool is_of_time(const struct dial *dial)
{
    return dial->number->kind == NUMBER_ENGINE_TIME;
}

static double value_at(const struct dial *dial, long place)
{
    double value = dial->zero + (double)place * dial->step;

    return is_of_time(dial) ? value
                            : axis_nearest(&dial->inquiry->access.axes[dial->number->input], value);
}

static void turn(const struct dial *dial, long place)
{
    struct move *move = move_at(dial->experiment, dial->move);

    if (is_of_time(dial)) {
        move->lasts_us = llround(value_at(dial, place) * US_PER_S) - dial->lead_us;
    } else {
        move->value = value_at(dial, place);
    }
}

/* Our node, with its threshold just short of that step, or just past it. */
static struct response *reference(const struct dial *dial, long place, enum side side)
{
    double offset = side == SIDE_BEYOND ? -dial->step / 2 : dial->step / 2;
    struct block block = block_with(dial->inquiry, dial->number, value_at(dial, place) + offset);

    turn(dial, place);
    return model_play(dial->inquiry->model, &block, dial->experiment);
}

static bool tells_sides_apart(const struct dial *dial, long place)
{
    g_autoptr(owned_response) before = reference(dial, place, SIDE_BEFORE);
    g_autoptr(owned_response) beyond = reference(dial, place, SIDE_BEYOND);

    return responses_end_apart(&dial->inquiry->access, dial->experiment->gauges, before, beyond) !=
           0;
}

static double distance(gauge_set gauges, const struct response *one, const struct response *other)
{
    double sum = 0;

    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (has_gauge(gauges, gauge)) {
            sum += fabs((double)response_last_reading(one, gauge) -
                        response_last_reading(other, gauge)) /
                   (gauge < output_count ? output_infos[gauge].max : 1);
        }
    }
    return sum;
}

static bool ends_silent(gauge_set gauges, const struct response *response)
{
    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (has_gauge(gauges, gauge) && response_last_reading(response, gauge) >= NO_FRAME) {
            return true;
        }
    }
    return false;
}

static enum side side_of(const struct dial *dial, struct check *check, long place)
{
    g_autoptr(owned_response) before = reference(dial, place, SIDE_BEFORE);
    g_autoptr(owned_response) beyond = reference(dial, place, SIDE_BEYOND);
    gauge_set telling =
        responses_end_apart(&dial->inquiry->access, dial->experiment->gauges, before, beyond);

    if (telling == 0) {
        return SIDE_HIDDEN;
    }
    const struct run *run = inquiry_play(dial->inquiry, check, dial->experiment);

    if (run == NULL) {
        return SIDE_UNKNOWN;
    }
    if (ends_silent(telling, run->response)) {
        return SIDE_HIDDEN;
    }
    return distance(telling, run->response, beyond) <= distance(telling, run->response, before)
               ? SIDE_BEYOND
               : SIDE_BEFORE;
}

/* Returns NULL if the ECU ends as our node does after that many moves, and else how it does not.
 * The caller frees that. */
static char *describe_deviation(const struct dial *dial, const struct run *run, long place,
                                size_t move_count)
{
    g_autoptr(owned_response) ours = reference(dial, place, SIDE_BEFORE);
    g_autoptr(owned_experiment) part = experiment_copy(dial->experiment);

    g_array_set_size(part->moves, (guint)move_count);
    while (last_move(part)->lasts_us == 0) {
        g_array_set_size(part->moves, part->moves->len - 1);
    }
    for (size_t i = 0; i < part->moves->len; i++) {
        move_at(part, i)->grace_us = move_at(part, i)->lasts_us - (i + 1 == part->moves->len);
    }
    struct difference difference =
        difference_from(&dial->inquiry->access, part, run->response, ours);

    return difference.counts ? describe_difference(dial->inquiry, part, &difference) : NULL;
}

/* An ECU that is not in the state from which the dial is turned shows nothing of the threshold. */
static bool reaches_state(const struct dial *dial, struct check *check, long place,
                          struct measurement *measurement)
{
    turn(dial, place);
    const struct run *run = inquiry_play(dial->inquiry, check, dial->experiment);

    measurement->text = run != NULL ? describe_deviation(dial, run, place, dial->move) : NULL;
    measurement->finding = run != NULL ? FOUND_BLOCKED : FOUND_NOTHING;
    return run != NULL && measurement->text == NULL;
}

/* For a step that is hidden, as one above the on value is for the off value. */
static bool ends_as_ours(const struct dial *dial, struct check *check, long place)
{
    turn(dial, place);
    const struct run *run = inquiry_play(dial->inquiry, check, dial->experiment);
    g_autofree char *deviation =
        run != NULL ? describe_deviation(dial, run, place, dial->experiment->moves->len) : NULL;

    return run != NULL && deviation == NULL;
}

static bool trips(const struct dial *dial, double threshold, long place)
{
    return comparison_holds((struct comparison){dial->number->relation, 0}, &threshold,
                            value_at(dial, place));
}

static void scale_to_axis(struct dial *dial, double threshold)
{
    const struct axis *axis = &dial->inquiry->access.axes[dial->number->input];
    bool rises = is_rising(dial->number->relation);

    dial->step = rises ? axis->step : -axis->step;
    dial->zero = axis_nearest(axis, threshold);
    dial->zero -= trips(dial, threshold, 0) ? dial->step : 0;
    dial->first = lround(((rises ? axis->min : axis->max) - dial->zero) / dial->step);
    dial->last = lround(((rises ? axis->max : axis->min) - dial->zero) / dial->step);
}

/* The threshold is halfway between two steps, so that no correct ECU is caught in a race. */
static void scale_to_time(struct dial *dial, double threshold_s)
{
    dial->step = 2 * ceil(in_seconds(dial->inquiry->access.pulse_us));
    dial->zero = threshold_s - dial->step / 2;
    dial->first = lround(ceil((in_seconds(dial->lead_us) - dial->zero) / dial->step));
    dial->last = lround(ENGINE_TIME_REACH_S / dial->step);
}

static void switch_off_briefly(struct dial *dial)
{
    struct move *move = states_turn_key(&dial->inquiry->states, dial->experiment, IGNITION_OFF);

    move->settles = false;
    move->lasts_us = 2 * dial->inquiry->access.sleep_us + dial->inquiry->access.pulse_us;
}

static void build_value_dial(struct dial *dial, const struct state *state, enum ending ending,
                             gauge_set gauges)
{
    struct inquiry *inquiry = dial->inquiry;
    const struct number *number = dial->number;

    dial->experiment = states_reach(&inquiry->states, state);
    dial->experiment->gauges = gauges;
    if (number->index == CAL_OVERHEAT_OFF) {
        const struct axis *axis = &inquiry->access.axes[number->input];

        experiment_set(
            dial->experiment, number->input,
            axis_nearest(axis, (inquiry->fitted.values[CAL_OVERHEAT_ON] + axis->max) / 2));
    }
    if (ending != ENDS_WITH_VALUE) {
        states_warm_up(&inquiry->states, dial->experiment, &inquiry->fitted);
    }
    if (ending == ENDS_AFTER_KEY_OFF) {
        switch_off_briefly(dial);
    }
    scale_to_axis(dial, inquiry->fitted.values[number->index]);
    dial->move = dial->experiment->moves->len;
    experiment_set(dial->experiment, number->input, value_at(dial, 1));
    if (ending == ENDS_WITH_KEY_OFF) {
        switch_off_briefly(dial);
    }
    model_settle(inquiry->model, &inquiry->fitted, dial->experiment, 0);
}

/* It starts with a key cycle, since the engine of an ECU on a bus has been running. */
static void build_time_dial(struct dial *dial, const struct state *state)
{
    struct inquiry *inquiry = dial->inquiry;

    dial->experiment = states_launch(&inquiry->states);
    switch_off_briefly(dial);
    int64_t key_on_us = experiment_length_us(dial->experiment);

    states_go_to(&inquiry->states, dial->experiment, state);
    for (size_t i = 0; i < dial->experiment->moves->len; i++) {
        struct move *move = move_at(dial->experiment, i);

        move->lasts_us = later_us(move->lasts_us, move->settles ? inquiry->access.pulse_us : 0);
        move->settles = false;
    }
    dial->lead_us = experiment_length_us(dial->experiment) - key_on_us;
    dial->move = dial->experiment->moves->len;
    experiment_wait(dial->experiment, 0);
    switch_off_briefly(dial);
    scale_to_time(dial, inquiry->fitted.values[dial->number->index]);
}

static long nearest_place(const struct dial *dial, long place)
{
    return CLAMP(place, dial->first, dial->last);
}

static bool find_dial_with(struct dial *dial, gauge_set gauges)
{
    const struct inquiry *inquiry = dial->inquiry;
    bool has_after_run = inquiry->profile->after_run.start_count > 0 &&
                         !dial->number->is_monitors && states_have_key(&inquiry->states, 0);
    enum ending last_ending = has_after_run ? ENDS_AFTER_KEY_OFF : ENDS_WITH_VALUE;
    size_t state_count = dial->number->is_monitors ? 1 : inquiry->states.all->len;

    for (enum ending ending = is_of_time(dial) ? ENDS_AFTER_KEY_OFF : 0; ending <= last_ending;
         ending++) {
        for (size_t i = 0; i < state_count; i++) {
            if (is_of_time(dial)) {
                build_time_dial(dial, state_at(&inquiry->states, i));
            } else {
                build_value_dial(dial, state_at(&inquiry->states, i), ending, gauges);
            }
            if (tells_sides_apart(dial, nearest_place(dial, 1))) {
                return true;
            }
            g_clear_pointer(&dial->experiment, experiment_free);
        }
    }
    return false;
}

/* What is known of the ECU: the last step that is not beyond its threshold, and the first that is
 * not before it. Either may be one past the dial's end. */
struct bracket {
    long low;
    long high;
    enum side low_side;
    enum side high_side;
};

/* A step that is hidden counts as lying on its own side of our threshold. */
static bool narrow(const struct dial *dial, struct check *check, long place,
                   struct bracket *bracket)
{
    enum side side = side_of(dial, check, place);

    if (side == SIDE_BEYOND || (side == SIDE_HIDDEN && place > 0)) {
        bracket->high = place;
        bracket->high_side = side;
    } else {
        bracket->low = place;
        bracket->low_side = side;
    }
    return side != SIDE_UNKNOWN;
}

/* From our threshold outwards in growing strides, then by halves. */
static bool search(const struct dial *dial, struct check *check, struct bracket *bracket)
{
    *bracket = (struct bracket){dial->first - 1, dial->last + 1, SIDE_HIDDEN, SIDE_HIDDEN};
    if (!narrow(dial, check, nearest_place(dial, 1), bracket)) {
        return false;
    }
    for (long stride = 1; bracket->high - bracket->low > 1; stride *= 2) {
        long place = bracket->low + (bracket->high - bracket->low) / 2;

        if (bracket->low < dial->first) {
            place = nearest_place(dial, bracket->high - stride);
        } else if (bracket->high > dial->last) {
            place = nearest_place(dial, bracket->low + stride);
        }
        if (!narrow(dial, check, place, bracket)) {
            return false;
        }
    }
    return true;
}

/* An ECU that does not follow at once may only be slow, or be held by a timer that ours does not
 * have. Other checks fail it for that, and this one must not take it for a threshold. */
static bool search_patiently(const struct dial *dial, struct check *check, struct bracket *bracket)
{
    struct move *move = move_at(dial->experiment, dial->move);

    if (!is_of_time(dial) && side_of(dial, check, nearest_place(dial, 1)) == SIDE_BEFORE) {
        move->lasts_us += SLOW_REACTION_US;
    }
    if (!search(dial, check, bracket)) {
        return false;
    }
    if (bracket->high_side == SIDE_BEYOND || is_of_time(dial)) {
        return true;
    }
    move->lasts_us +=
        FAILSAFE_LIMIT_US + calibrated_us(dial->inquiry->fitted.values, CAL_MIN_ON_TIME);
    return search(dial, check, bracket);
}

static void keep_steps(const struct dial *dial, long low, GPtrArray *experiments)
{
    for (long place = MAX(low, dial->first); place <= MIN(low + 1, dial->last); place++) {
        turn(dial, place);
        g_ptr_array_add(experiments, experiment_copy(dial->experiment));
    }
}

static void keep_nominal_steps(const struct dial *dial, GPtrArray *experiments)
{
    double nominal = dial->inquiry->nominal.values[dial->number->index];
    long low = lround((nominal - dial->zero) / dial->step);

    keep_steps(dial, trips(dial, nominal, low) ? low - 1 : low, experiments);
}

static void find_absent(const struct dial *dial, struct bracket bracket,
                        struct measurement *measurement)
{
    const struct number *number = dial->number;
    bool never_trips = bracket.low_side == SIDE_BEFORE;
    double reached = value_at(dial, never_trips ? bracket.low : bracket.high);

    measurement->finding = FOUND_ABSENT;
    measurement->text =
        bracket.low_side == bracket.high_side
            ? g_strdup("no valid frame of the fan")
            : g_strdup_printf("no change %s to %s", never_trips == (dial->step > 0) ? "up" : "down",
                              number_text(dial->inquiry, number, reached).text);
}

/* Whether the profile has steps at which the switch keeps its state, and the ECU has none. */
static bool lacks_hysteresis(const struct dial *dial, struct bracket bracket)
{
    const struct threshold_switch *owner = dial->number->owner;
    const double *nominal = dial->inquiry->nominal.values;

    return owner != NULL && !dial->number->sets && !dial->number->is_monitors &&
           fabs(nominal[owner->sets.threshold] - nominal[owner->clears.threshold]) >
               fabs(dial->step) &&
           comparison_holds(owner->sets, dial->inquiry->fitted.values, value_at(dial, bracket.low));
}

static void find_value(const struct dial *dial, struct bracket bracket,
                       struct measurement *measurement)
{
    const struct number *number = dial->number;
    double nominal = dial->inquiry->nominal.values[number->index];
    double before = value_at(dial, bracket.low);
    double beyond = value_at(dial, bracket.high);
    double value = number->relation == ABOVE || number->relation == BELOW ? before : beyond;
    bool is_alike = !trips(dial, nominal, bracket.low) && trips(dial, nominal, bracket.high);
    GString *text = g_string_new(NULL);

    if (is_of_time(dial)) {
        value = bracket.low < dial->first ? 0 : (before + beyond) / 2;
        is_alike |= bracket.low < dial->first && nominal <= beyond;
    }
    measurement->finding =
        is_alike || without_float_noise(fabs(value - nominal) - fabs(dial->step)) < 0 ? FOUND_SAME
                                                                                      : FOUND_OTHER;
    measurement->value = is_alike ? nominal : value;
    if (measurement->finding == FOUND_OTHER) {
        g_string_printf(text, "%s: ", number_text(dial->inquiry, number, value).text);
    }
    if (lacks_hysteresis(dial, bracket)) {
        measurement->finding = FOUND_ABSENT;
        g_string_assign(text, "no hysteresis: ");
    }
    if (bracket.low >= dial->first) {
        g_string_append_printf(text, is_of_time(dial) ? "%s after %g s, " : "%s at %g, ",
                               number->sets ? "off" : "on", before);
    }
    g_string_append_printf(text, is_of_time(dial) ? "%s after %g s" : "%s at %g",
                           number->sets ? "on" : "off", beyond);
    measurement->text = g_string_free(text, false);
    keep_steps(dial, bracket.low, measurement->experiments);
}

void measure_threshold(struct inquiry *inquiry, const struct number *number, struct check *check,
                       struct measurement *measurement)
{
    const struct access *access = &inquiry->access;
    struct dial dial = {inquiry, number, .experiment = NULL};
    struct bracket bracket;

    measurement->finding = FOUND_NO_WAY;
    if (!is_of_time(&dial) && !axis_is_settable(&access->axes[number->input])) {
        return;
    }
    if (!find_dial_with(&dial, access->fan_gauges)) {
        measurement->by_codes = has_gauge(access->fault_gauges, CODES_CHANNEL) &&
                                find_dial_with(&dial, gauge_bit(CODES_CHANNEL));
    }
    g_autoptr(owned_experiment) experiment = dial.experiment;

    if (experiment == NULL || !reaches_state(&dial, check, nearest_place(&dial, 1), measurement)) {
        return;
    }
    if (!search_patiently(&dial, check, &bracket)) {
        measurement->finding = FOUND_NOTHING;
        return;
    }
    if (bracket.high_side == SIDE_BEYOND &&
        (bracket.low_side == SIDE_BEFORE || is_of_time(&dial) ||
         (bracket.low >= dial.first && !number->sets && ends_as_ours(&dial, check, bracket.low)))) {
        find_value(&dial, bracket, measurement);
    } else {
        find_absent(&dial, bracket, measurement);
    }
    keep_nominal_steps(&dial, measurement->nominal_experiments);
}
