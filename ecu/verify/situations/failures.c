#include <math.h>

#include "verify/input_faults.h"
#include "verify/situations/plans.h"

struct failing_input {
    struct inquiry *inquiry;
    GPtrArray *checks;
    enum input input;
    const char *name;
    dtc_set planned_codes;
};

/* The ECU may take its time to notice, and after that the fault is held for all timers to end. */
static void add_fault(struct experiment *experiment, struct move fault, enum rigour rigour)
{
    fault.grace_us = FAILSAFE_LIMIT_US;
    fault.rigour = rigour;
    experiment_add(experiment, fault);
}

static void add_repair(const struct failing_input *failing, struct experiment *experiment,
                       enum rigour rigour)
{
    struct move *move = repair_input(experiment, &failing->inquiry->states, failing->input);

    move->grace_us = FAILSAFE_LIMIT_US;
    move->rigour = rigour;
}

static struct response *our_response(struct inquiry *inquiry, const struct state *state,
                                     struct move fault)
{
    g_autoptr(owned_experiment) experiment = states_reach(&inquiry->states, state);

    experiment_add(experiment, fault);
    experiment_wait(experiment, 0);
    model_settle(inquiry->model, &inquiry->fitted, experiment, 0);
    return model_play(inquiry->model, &inquiry->fitted, experiment);
}

static char *describe_codes(const struct profile *profile, dtc_set codes)
{
    GString *text = g_string_new(NULL);

    for (enum dtc dtc = 0; dtc <= DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "",
                                   dtc < DTCS_MAX ? profile->dtcs[dtc].name : "another code");
        }
    }
    return g_string_free(text, false);
}

/* Which code a fault sets is our choice, and only the failsafe's faults must set one at all. */
static void judge_code(struct inquiry *inquiry, struct check *check)
{
    const struct run *run = inquiry_play_planned(inquiry, check, 0);
    const struct experiment *experiment = check->planned->pdata[0];
    dtc_set code = dtc_bit((enum dtc)check->subject);

    if (run == NULL) {
        return;
    }
    dtc_set codes = run->response->active_codes;
    g_autofree char *moment =
        describe_moment(inquiry, experiment, experiment_length_us(experiment));
    g_autofree char *names = describe_codes(inquiry->profile, codes);

    if ((codes & code) != 0) {
        check_conclude(check, CHECK_PASS, g_strconcat(names, " active", NULL));
    } else {
        check_conclude(check,
                       codes == 0 && (inquiry->profile->forcing_codes & code) != 0
                           ? CHECK_FAIL
                           : inquiry_differs(inquiry),
                       g_strdup_printf("%s, %s", codes != 0 ? names : "no code", moment));
    }
    if (check->verdict != CHECK_DIFFERS) {
        check->condition =
            g_strconcat("active ", inquiry->profile->dtcs[check->subject].name, NULL);
        check->is_final_condition = true;
        check_add_exhibit(check, experiment, &inquiry->fitted, run);
    }
}

static void plan_code(struct failing_input *failing, enum failure failure, struct move fault,
                      dtc_set codes)
{
    struct inquiry *inquiry = failing->inquiry;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & ~failing->planned_codes & dtc_bit(dtc)) == 0) {
            continue;
        }
        struct check *check = plan_check(
            failing->checks, g_strconcat("code_", inquiry->profile->dtcs[dtc].name, NULL),
            g_strdup_printf("set by %s %s", failing->name, failure_word(failure)));
        struct experiment *experiment = plan_run(check, states_launch(&inquiry->states));

        failing->planned_codes |= dtc_bit(dtc);
        experiment->gauges = gauge_bit(CODES_CHANNEL);
        add_fault(experiment, fault, RIGOUR_STRICT);
        check->judge = judge_code;
        check->subject = dtc;
    }
}

static void plan_failsafe(const struct failing_input *failing, enum failure failure,
                          struct move fault)
{
    struct check *check = plan_check(
        failing->checks, g_strdup_printf("failsafe_%s_%s", failing->name, failure_word(failure)),
        g_strdup("the fan within 30 s, until it is over"));
    struct experiment *experiment = plan_run(check, states_launch(&failing->inquiry->states));

    add_fault(experiment, fault, RIGOUR_STRICT);
    add_repair(failing, experiment, RIGOUR_STRICT);
}

static void plan_never_heard(const struct failing_input *failing)
{
    struct check *check =
        plan_check(failing->checks, g_strdup_printf("failsafe_%s_never_heard", failing->name),
                   g_strdup("the fan within 30 s of launch"));

    if (failing->inquiry->is_on_bus) {
        check_conclude(check, CHECK_SKIPPED, g_strdup("an ECU on a bus cannot be launched anew"));
        return;
    }
    struct experiment *experiment = plan_run(check, states_launch(&failing->inquiry->states));

    *move_at(experiment, 0) = (struct move){failing->input, NAN, TX_SILENT, .settles = true,
                                            .grace_us = FAILSAFE_LIMIT_US};
}

static void plan_despite(const struct failing_input *failing, struct move fault, enum input other)
{
    const struct states *states = &failing->inquiry->states;
    const struct regions *regions = &states->regions[other];
    const struct input_info *info = &failing->inquiry->profile->inputs[other];

    if (other == failing->input || regions->count == 0 ||
        (info->role != INPUT_IS_MAIN && (regions->cut_count == 0 || other == INPUT_ENGINE_SPEED))) {
        return;
    }
    struct check *check = plan_check(
        failing->checks, g_strdup_printf("failsafe_%s_despite_%s", failing->name, info->name),
        g_strdup_printf("the fan at any %s", info->name));
    const struct axis *axes = failing->inquiry->access.axes;

    /* Else the other input would be lost too. */
    if (axes[other].row.message == axes[failing->input].row.message &&
        (!mildest_failure_move(&axes[failing->input], failing->input, &fault) ||
         fault.fault != TX_HEALTHY)) {
        check_conclude(check, CHECK_SKIPPED,
                       g_strdup("the two share a message, and only that can fail"));
        return;
    }
    struct experiment *experiment = plan_run(check, states_launch(states));

    experiment_set(experiment, other, regions->values[regions->count - 1]);
    add_fault(experiment, fault, RIGOUR_STRICT);
    for (size_t i = 0; i + 1 < regions->count; i++) {
        experiment_set(experiment, other, regions->values[i]);
    }
}

static bool changes_fan(const struct inquiry *inquiry, const struct state *state,
                        const struct response *response)
{
    unsigned gauge = inquiry->access.main_gauge;

    return response_last_reading(response, gauge) != state->readings[gauge];
}

/* What the fan does without an input that has no failsafe is our own choice. */
static void plan_fallback(const struct failing_input *failing, struct move fault)
{
    struct inquiry *inquiry = failing->inquiry;

    for (size_t i = 0; i < inquiry->states.all->len; i++) {
        const struct state *state = state_at(&inquiry->states, i);

        if (state->sets_code ||
            state->values[failing->input] == inquiry->states.rest[failing->input]) {
            continue;
        }
        g_autoptr(owned_response) response = our_response(inquiry, state, fault);

        if (changes_fan(inquiry, state, response)) {
            struct check *check =
                plan_check(failing->checks, g_strconcat("fallback_", failing->name, NULL),
                           g_strdup("its last value does not hold (assumed)"));
            struct experiment *experiment = plan_run(check, states_reach(&inquiry->states, state));

            add_fault(experiment, fault, RIGOUR_ASSUMED);
            return;
        }
    }
}

static void plan_mil(const struct failing_input *failing, struct move fault)
{
    struct check *check =
        plan_check(failing->checks, g_strdup("mil"), g_strdup("on in failsafe (assumed)"));
    struct experiment *experiment = plan_run(check, states_launch(&failing->inquiry->states));

    /* A lamp test may light it at launch. */
    move_at(experiment, 0)->grace_us = move_at(experiment, 0)->lasts_us;
    experiment->gauges = gauge_bit(OUTPUT_MIL);
    add_fault(experiment, fault, RIGOUR_ASSUMED);
}

static void plan_loss(const struct failing_input *failing, struct move fault, bool forces_fan)
{
    const struct access *access = &failing->inquiry->access;

    if (!forces_fan) {
        plan_fallback(failing, fault);
        return;
    }
    if (access->axes[failing->input].info->role == INPUT_IS_MAIN) {
        plan_never_heard(failing);
    }
    for (enum input other = 0; other < access->axis_count; other++) {
        plan_despite(failing, fault, other);
    }
    if (failing->input == INPUT_COOLANT_TEMP && has_gauge(access->fault_gauges, OUTPUT_MIL)) {
        plan_mil(failing, fault);
    }
}

static void plan_input(struct failing_input *failing)
{
    struct inquiry *inquiry = failing->inquiry;
    const struct axis *axis = &inquiry->access.axes[failing->input];
    dtc_set own_codes = inquiry->profile->input_dtcs[failing->input].all;
    struct move fault;

    for (enum failure failure = 0; failure < FAILURE_KIND_COUNT; failure++) {
        if (!failure_move(axis, failing->input, failure, &fault)) {
            continue;
        }
        g_autoptr(owned_response) response =
            our_response(inquiry, state_at(&inquiry->states, 0), fault);
        dtc_set codes = response->active_codes & own_codes;
        bool forces_fan = (codes & inquiry->profile->forcing_codes) != 0;

        if (forces_fan) {
            plan_failsafe(failing, failure, fault);
        }
        if (failure == FAILURE_LOST && codes != 0) {
            plan_loss(failing, fault, forces_fan);
        }
        if (has_gauge(inquiry->access.fault_gauges, CODES_CHANNEL)) {
            plan_code(failing, failure, fault, codes);
        }
    }
}

void plan_failure_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks)
{
    const struct profile *profile = inquiry->profile;

    (void)demands;
    for (enum input input = 0; input < inquiry->access.axis_count; input++) {
        struct failing_input failing = {inquiry, checks, input, profile->inputs[input].name, 0};
        dtc_set codes = profile->input_dtcs[input].all;

        if (axis_is_settable(&inquiry->access.axes[input]) && codes != 0) {
            plan_input(&failing);
        } else if ((codes & profile->forcing_codes) != 0) {
            check_conclude(plan_check(checks, g_strconcat("failsafe_", failing.name, NULL),
                                      g_strdup("the fan within 30 s of a fault")),
                           CHECK_SKIPPED, g_strconcat("the map cannot set ", failing.name, NULL));
        }
    }
    if (!has_gauge(inquiry->access.fault_gauges, CODES_CHANNEL)) {
        check_conclude(plan_check(checks, g_strdup("codes"), g_strdup("a code for each fault")),
                       CHECK_SKIPPED, g_strdup("the ECU gave no list of codes"));
    }
}
