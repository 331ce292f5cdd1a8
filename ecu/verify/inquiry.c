#include "verify/inquiry.h"

#include <math.h>

#include "base/units.h"
#include "base/wording.h"
#include "setup/map/message_fault.h"

#define HURRIED_GRACE_US (2 * US_PER_S)

enum {
    READINGS_TOLD_MAX = 6,
};

struct check *plan_check(GPtrArray *checks, char *name, char *expected)
{
    struct check *check = check_new(name, expected);

    check->judge = inquiry_judge;
    g_ptr_array_add(checks, check);
    return check;
}

struct experiment *plan_run(struct check *check, struct experiment *experiment)
{
    g_ptr_array_add(check->planned, experiment);
    return experiment;
}

struct experiment *inquiry_first_try(struct inquiry *inquiry, const struct block *block,
                                     const struct experiment *experiment)
{
    struct experiment *copy = experiment_copy(experiment);

    for (size_t i = 0; inquiry->is_on_bus && i < copy->moves->len; i++) {
        if (move_at(copy, i)->grace_us == FAILSAFE_LIMIT_US) {
            move_at(copy, i)->grace_us = HURRIED_GRACE_US;
        }
    }
    model_settle(inquiry->model, block, copy, 0);
    return copy;
}

const struct run *inquiry_play(struct inquiry *inquiry, struct check *check,
                               const struct experiment *experiment)
{
    const struct run *run = player_play(&inquiry->player, experiment);

    if (run == NULL || run->halt == NULL) {
        return run;
    }
    g_autofree char *moment = describe_moment(inquiry, experiment, run->halted_us);

    check_conclude(check, CHECK_FAIL, g_strdup_printf("%s, %s", run->halt, moment));
    g_ptr_array_set_size(check->exhibits, 0);
    check_add_exhibit(check, experiment, &inquiry->fitted, run);
    return NULL;
}

struct difference inquiry_difference(struct inquiry *inquiry, const struct block *block,
                                     const struct experiment *experiment, const struct run *run)
{
    g_autoptr(owned_response) ours = model_play(inquiry->model, block, experiment);

    return difference_from(&inquiry->access, experiment, run->response, ours);
}

static void append_input(GString *text, const struct access *access, struct move state)
{
    const struct axis *axis = &access->axes[state.input];

    if (state.fault != TX_HEALTHY) {
        g_string_append_printf(text, "%s = %s", axis->row.message->name,
                               tx_fault_words[state.fault]);
    } else if (isnan(state.value)) {
        g_string_append_printf(text, "the repair of %s", axis->row.message->name);
    } else {
        g_string_append_printf(text, "%s = %s", axis->info->name,
                               axis_text(axis, state.value).text);
    }
}

static bool is_at_rest(const struct inquiry *inquiry, struct move state)
{
    return state.fault == TX_HEALTHY &&
           (isnan(state.value) || state.value == inquiry->states.rest[state.input]);
}

/* What the move's input was before it, if an earlier move had set that. */
static void append_history(GString *text, const struct access *access,
                           const struct experiment *experiment, size_t place)
{
    const struct move *move = move_at(experiment, place);
    int64_t lasted_us = 0;

    for (size_t i = place; i-- > 1 && !isnan(move->value);) {
        const struct move *earlier = move_at(experiment, i);

        lasted_us += earlier->lasts_us;
        if (earlier->input == move->input && !isnan(earlier->value)) {
            g_string_append_printf(text, " (from %s, held for %s)",
                                   axis_text(&access->axes[move->input], earlier->value).text,
                                   duration_text(lasted_us).text);
            return;
        }
    }
}

char *describe_moment(const struct inquiry *inquiry, const struct experiment *experiment,
                      int64_t time_us)
{
    GString *text = g_string_new(NULL);
    const char *joint = ", with ";
    size_t cause = 0;
    int64_t cause_us = 0;
    int64_t start_us = 0;

    for (size_t i = 0; i < experiment->moves->len && start_us <= time_us; i++) {
        if (move_at(experiment, i)->input != INPUTS_MAX) {
            cause = i;
            cause_us = start_us;
        }
        start_us += move_at(experiment, i)->lasts_us;
    }
    const struct move *move = move_at(experiment, cause);

    g_string_printf(text, "%.1f s after ", in_seconds(time_us - cause_us));
    if (cause == 0) {
        g_string_append(text, "launch");
    } else {
        append_input(text, &inquiry->access, *move);
        append_history(text, &inquiry->access, experiment, cause);
    }
    for (enum input input = 0; input < inquiry->access.axis_count; input++) {
        struct move state = experiment_input_after(experiment, input, cause + 1);
        bool follows_key =
            input == INPUT_ENGINE_SPEED && experiment_key_is_off(experiment, cause + 1);

        if ((input != move->input || cause == 0) && !follows_key && !is_at_rest(inquiry, state)) {
            g_string_append(text, joint);
            append_input(text, &inquiry->access, state);
            joint = " and ";
        }
    }
    return g_string_free(text, false);
}

char *describe_difference(const struct inquiry *inquiry, const struct experiment *experiment,
                          const struct difference *difference)
{
    g_autofree char *actual = gauge_text(&inquiry->access, difference->gauge, difference->actual);
    g_autofree char *moment = describe_moment(inquiry, experiment, difference->time_us);

    if (difference->gauge == CODES_CHANNEL || difference->actual == NO_FRAME) {
        return g_strdup_printf("%s, %s", actual, moment);
    }
    g_autofree char *hint = NULL;

    if (difference->right_us - difference->time_us <= SLOW_REACTION_US) {
        hint = g_strdup_printf("; right %.1f s later, which a longer --tolerance would allow",
                               in_seconds(difference->right_us - difference->time_us));
    }
    return g_strdup_printf("%s, not %s, %s%s", actual,
                           gauge_value_text(difference->gauge, difference->expected).text, moment,
                           hint != NULL ? hint : "");
}

/* What the main gauge read at the end of each move, without repeats. */
static char *describe_readings(const struct access *access, const GPtrArray *exhibits)
{
    const struct exhibit *first = exhibits->pdata[0];
    const struct response *response = first->run->response;
    bool is_of_mil = first->experiment->gauges == gauge_bit(OUTPUT_MIL);
    unsigned gauge = is_of_mil ? OUTPUT_MIL : access->main_gauge;
    GString *text = g_string_new(output_infos[gauge].name);
    int32_t told = NO_FRAME;
    size_t count = 0;

    for (size_t i = 1; i <= first->experiment->moves->len; i++) {
        int64_t end_us = move_start_us(first->experiment, i);
        int32_t reading =
            edge_at(response, gauge, response_edge_before(response, gauge, end_us - 1)).reading;

        if (reading != told && count++ < READINGS_TOLD_MAX) {
            g_string_append_printf(text, count == 1 ? " = %s" : ", %s",
                                   gauge_value_text(gauge, reading).text);
        }
        told = reading;
    }
    if (count > READINGS_TOLD_MAX) {
        g_string_append(text, ", ...");
    }
    if (exhibits->len > 1) {
        g_string_append_printf(text, "; %u runs", exhibits->len);
    }
    return g_string_free(text, false);
}

/* Whether the ECU may only have taken the value for one that no working sensor gives. */
static bool may_be_failsafe(struct inquiry *inquiry, const struct experiment *experiment,
                            const struct difference *difference)
{
    g_autoptr(owned_experiment) lost = experiment_copy(experiment);
    enum input input = move_at(experiment, difference->move)->input;

    g_array_set_size(lost->moves, (guint)difference->move);
    experiment_add(lost, (struct move){input, NAN, TX_SILENT, .settles = true});
    model_settle(inquiry->model, &inquiry->fitted, lost, 0);
    g_autoptr(owned_response) ours = model_play(inquiry->model, &inquiry->fitted, lost);
    int32_t reading = response_last_reading(ours, difference->gauge);

    /* It may be on its way there. */
    return difference->actual >= MIN(reading, difference->expected) &&
           difference->actual <= MAX(reading, difference->expected);
}

static enum check_verdict verdict_on(struct inquiry *inquiry, const struct experiment *experiment,
                                     const struct difference *difference)
{
    enum rigour rigour = move_at(experiment, difference->move)->rigour;

    return rigour == RIGOUR_ASSUMED ||
                   (rigour == RIGOUR_RANGE_END && may_be_failsafe(inquiry, experiment, difference))
               ? inquiry_differs(inquiry)
               : CHECK_FAIL;
}

const struct run *inquiry_play_planned(struct inquiry *inquiry, struct check *check, size_t place)
{
    struct experiment *hurried =
        inquiry_first_try(inquiry, &inquiry->fitted, check->planned->pdata[place]);
    const struct run *run = inquiry_play(inquiry, check, hurried);

    if (run != NULL && inquiry_difference(inquiry, &inquiry->fitted, hurried, run).counts) {
        experiment_free(hurried);
        model_settle(inquiry->model, &inquiry->fitted, check->planned->pdata[place], 0);
        return inquiry_play(inquiry, check, check->planned->pdata[place]);
    }
    experiment_free(check->planned->pdata[place]);
    check->planned->pdata[place] = hurried;
    return run;
}

void inquiry_judge(struct inquiry *inquiry, struct check *check)
{
    for (size_t i = 0; i < check->planned->len; i++) {
        const struct run *run = inquiry_play_planned(inquiry, check, i);
        struct experiment *experiment = check->planned->pdata[i];

        if (run == NULL) {
            return;
        }
        struct difference difference =
            inquiry_difference(inquiry, &inquiry->fitted, experiment, run);
        enum check_verdict verdict =
            difference.counts ? verdict_on(inquiry, experiment, &difference) : CHECK_PASS;

        if (verdict > CHECK_PASS && verdict > check->verdict) {
            check_conclude(check, verdict, describe_difference(inquiry, experiment, &difference));
        }
        if (verdict == CHECK_FAIL) {
            g_ptr_array_set_size(check->exhibits, 0);
            check_add_exhibit(check, experiment, &inquiry->fitted, run);
            return;
        }
        /* What only differs is not for a scenario to expect. */
        if (verdict == CHECK_DIFFERS) {
            g_array_set_size(experiment->moves, (guint)difference.move);
        }
        if (experiment->moves->len > 0) {
            check_add_exhibit(check, experiment, &inquiry->fitted, run);
        }
    }
    if (check->verdict == CHECK_SKIPPED && check->planned->len > 0) {
        check_conclude(check, CHECK_PASS, describe_readings(&inquiry->access, check->exhibits));
    }
}
