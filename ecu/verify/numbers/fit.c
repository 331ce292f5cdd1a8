#include "verify/numbers/fit.h"

#include <math.h>

#include "base/units.h"
#include "verify/numbers/trials.h"

/* How much longer than our node an ECU may take: at first, and if that was not enough. */
#define PATIENCE_US FAILSAFE_LIMIT_US
#define LONG_PATIENCE_US (300 * US_PER_S)

/* A ramp this fast is none. */
#define SHORTEST_RAMP_S 0.05

enum {
    GRID_CELLS = 24,
    GRID_LEVELS = 4,
    HALVINGS = 16,
};

/* The search runs over the number itself, but for a ramp over the seconds that 100 % take. */
struct fit {
    struct inquiry *inquiry;
    const struct number *number;
    enum quantity quantity;
    const struct experiment *trial;
    const struct run *run;
    double min;
    double max;
};

struct interval {
    double low;
    double high;
};

/* Its own inverse. */
static double converted(const struct fit *fit, double number)
{
    if (fit->quantity != QUANTITY_PERCENT_PER_S) {
        return number;
    }
    return number < SHORTEST_RAMP_S ? 0 : FULL_DUTY / number;
}

static struct difference difference_at(const struct fit *fit, double place)
{
    struct block block = block_with(fit->inquiry, fit->number, converted(fit, place));

    return inquiry_difference(fit->inquiry, &block, fit->trial, fit->run);
}

static double best_place(const struct fit *fit)
{
    struct interval range = {fit->min, fit->max};
    double best = fit->min;
    double least = INFINITY;

    for (int level = 0; level < GRID_LEVELS && least > 0; level++) {
        double cell = (range.high - range.low) / GRID_CELLS;

        for (int i = 0; i <= GRID_CELLS && least > 0; i++) {
            double size = difference_at(fit, range.low + i * cell).size;

            best = size < least ? range.low + i * cell : best;
            least = fmin(size, least);
        }
        range = (struct interval){fmax(best - cell, fit->min), fmin(best + cell, fit->max)};
    }
    return best;
}

static double last_as_good(const struct fit *fit, double inside, double outside, double size)
{
    if (difference_at(fit, outside).size <= size) {
        return outside;
    }
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (inside + outside) / 2;

        *(difference_at(fit, middle).size <= size ? &inside : &outside) = middle;
    }
    return inside;
}

static struct interval all_as_good(const struct fit *fit, double place)
{
    double size = difference_at(fit, place).size * (1 + 1e-9);

    return (struct interval){last_as_good(fit, place, fit->min, size),
                             last_as_good(fit, place, fit->max, size)};
}

static bool is_time(const struct fit *fit)
{
    return fit->quantity == QUANTITY_SECONDS || fit->quantity == QUANTITY_PERCENT_PER_S;
}

static void find_range(struct fit *fit)
{
    fit->min = 0;
    fit->max = FULL_DUTY;
    if (is_time(fit)) {
        fit->max = in_seconds(experiment_length_us(fit->trial)) *
                   (fit->quantity == QUANTITY_SECONDS ? 1 : 5);
    } else if (fit->quantity != QUANTITY_PERCENT) {
        fit->min = fit->inquiry->profile->inputs[fit->number->input].valid_min;
        fit->max = fit->inquiry->profile->inputs[fit->number->input].valid_max;
    }
}

/* How late the ECU's first edge after launch was. It is in the time that the fit gives too, unless
 * that edge is the very one that the time ends with. */
static double reaction_s(const struct fit *fit, double value)
{
    const struct access *access = &fit->inquiry->access;
    struct block block = block_with(fit->inquiry, fit->number, value);
    g_autoptr(owned_response) ours = model_play(fit->inquiry->model, &block, fit->trial);
    const struct response *ecu = fit->run->response;
    unsigned gauge = access->main_gauge;
    int64_t launch_us = move_at(fit->trial, 0)->grace_us;
    size_t our_place = response_edge_before(ours, gauge, launch_us) + 1;
    size_t its_place = response_edge_before(ecu, gauge, launch_us) + 1;

    if (our_place >= ours->edges[gauge]->len || its_place >= ecu->edges[gauge]->len) {
        return 0;
    }
    int64_t late_us =
        edge_at(ecu, gauge, its_place).time_us - edge_at(ours, gauge, our_place).time_us;

    return late_us > 0 && late_us <= access->slack_us && !fit->number->is_monitors
               ? in_seconds(late_us)
               : 0;
}

static double value_in(const struct fit *fit, struct interval found)
{
    double middle = (found.low + found.high) / 2;

    if (is_time(fit) && found.low == 0) {
        return 0;
    }
    if (fit->quantity == QUANTITY_SECONDS) {
        middle -= reaction_s(fit, middle);
    }
    return fit->quantity == QUANTITY_PERCENT || fit->quantity == QUANTITY_KPA
               ? round(middle)
               : round(converted(fit, middle) * 10) / 10;
}

static bool is_vague(const struct fit *fit, struct interval found)
{
    return !is_time(fit) && found.high - found.low > (fit->max - fit->min) / 20;
}

static char *describe_found(const struct fit *fit, struct interval found, double value)
{
    if (is_time(fit) && value == 0) {
        return fit->quantity == QUANTITY_SECONDS &&
                       found.high > 4 * in_seconds(fit->inquiry->access.pulse_us)
                   ? g_strdup_printf("under %.0f s", ceil(found.high))
                   : g_strdup("none");
    }
    if (is_vague(fit, found)) {
        return g_strdup_printf("between %g and %s", ceil(found.low),
                               number_text(fit->inquiry, fit->number, floor(found.high)).text);
    }
    return g_strdup(number_text(fit->inquiry, fit->number, value).text);
}

static void find_other(const struct fit *fit, double place, struct measurement *measurement)
{
    struct interval found = all_as_good(fit, place);
    double value = value_in(fit, found);

    if (is_time(fit) && found.high == fit->max) {
        measurement->finding = FOUND_ABSENT;
        measurement->text = g_strdup_printf(
            "%s %s", fit->quantity == QUANTITY_SECONDS ? "not over after" : "slower than",
            number_text(fit->inquiry, fit->number, floor(converted(fit, found.low))).text);
        return;
    }
    measurement->finding = FOUND_OTHER;
    measurement->value = value;
    measurement->is_vague = is_vague(fit, found);
    measurement->text = describe_found(fit, found, value);
}

static void explain(const struct fit *fit, bool is_first, struct measurement *measurement)
{
    double nominal = fit->inquiry->nominal.values[fit->number->index];
    struct difference difference = difference_at(fit, converted(fit, nominal));

    measurement->finding = FOUND_OTHER;
    measurement->value = NAN;
    g_clear_pointer(&measurement->text, g_free);
    g_ptr_array_set_size(measurement->experiments, 0);
    g_ptr_array_add(measurement->experiments, experiment_copy(fit->trial));
    if (is_first) {
        g_ptr_array_add(measurement->nominal_experiments, experiment_copy(fit->trial));
    }
    if (!difference.counts) {
        struct interval found = all_as_good(fit, converted(fit, nominal));

        measurement->finding = FOUND_SAME;
        measurement->value = nominal;
        measurement->text = describe_found(fit, found, value_in(fit, found));
        return;
    }
    if (is_first) {
        return;
    }
    double place = best_place(fit);
    struct difference left = difference_at(fit, place);

    if (left.counts) {
        bool is_earlier = left.move < trial_telling_move(fit->inquiry, fit->number, fit->trial);

        measurement->finding = is_earlier ? FOUND_BLOCKED : FOUND_UNEXPLAINED;
        measurement->text =
            describe_difference(fit->inquiry, fit->trial, is_earlier ? &left : &difference);
    } else {
        find_other(fit, place, measurement);
    }
}

static bool is_before_failsafe(const struct number *number)
{
    return number->is_monitors && number->index != CAL_HEAL_TIME;
}

/* A trial lasts only as long as our node needs, so an ECU that differs gets it again with more
 * time. */
static bool needs_more_time(const struct fit *fit, const struct measurement *measurement,
                            int64_t patience_us)
{
    bool ran_out = measurement->finding == FOUND_ABSENT && isnan(measurement->value);

    return patience_us == 0
               ? measurement->finding != FOUND_SAME
               : ran_out && patience_us == PATIENCE_US && !is_before_failsafe(fit->number);
}

void measure_by_fit(struct inquiry *inquiry, const struct number *number, struct check *check,
                    struct measurement *measurement)
{
    const struct access *access = &inquiry->access;
    g_autoptr(owned_experiment) plan = trial_for(inquiry, number, access->fan_gauges);
    struct fit fit = {inquiry, number, inquiry->vehicle->calibrations.items[number->index].quantity,
                      .trial = NULL};
    struct block nominal = block_with(inquiry, number, inquiry->nominal.values[number->index]);

    if (plan == NULL && number->is_monitors && has_gauge(access->fault_gauges, CODES_CHANNEL)) {
        plan = trial_for(inquiry, number, gauge_bit(CODES_CHANNEL));
        measurement->by_codes = true;
    }
    measurement->finding = FOUND_NO_WAY;
    for (int64_t patience_us = 0; plan != NULL;
         patience_us = patience_us == 0 ? PATIENCE_US : LONG_PATIENCE_US) {
        g_autoptr(owned_experiment) trial =
            patience_us == 0 ? inquiry_first_try(inquiry, &nominal, plan) : experiment_copy(plan);

        model_settle(inquiry->model, &nominal, trial, patience_us);
        fit.trial = trial;
        fit.run = inquiry_play(inquiry, check, trial);
        if (fit.run == NULL) {
            measurement->finding = FOUND_NOTHING;
            return;
        }
        find_range(&fit);
        explain(&fit, patience_us == 0, measurement);
        if (!needs_more_time(&fit, measurement, patience_us)) {
            return;
        }
    }
}
