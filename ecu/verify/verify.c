#include "verify/verify.h"

#include <string.h>

#include "base/names.h"
#include "verify/drives/drive.h"
#include "verify/numbers/measure.h"
#include "verify/situations/plans.h"
#include "verify/survey.h"

enum {
    /* One number can hide another, so all are measured again until none changes. */
    ROUNDS_MAX = 4,
};

static bool matches(const char *pattern, const char *name)
{
    g_autofree char *lower_pattern = g_ascii_strdown(pattern, -1);
    g_autofree char *lower_name = g_ascii_strdown(name, -1);

    return g_pattern_match_simple(lower_pattern, lower_name);
}

static bool is_wanted(const struct verification *verification, const char *name)
{
    struct text_list only = verification->request.only;

    for (size_t i = 0; i < only.count; i++) {
        if (matches(only.items[i], name)) {
            return true;
        }
    }
    return only.count == 0;
}

static void announce(const struct verification *verification, const char *name)
{
    const struct verify_request *request = &verification->request;

    if (request->progress != NULL) {
        request->progress(request->context, name, verification->inquiry.player.played_us);
    }
}

static void keep_if_wanted(struct verification *verification, struct check *check)
{
    if (check != NULL && check->measured != NULL && is_wanted(verification, check->name)) {
        g_ptr_array_add(verification->checks, check);
    } else if (check != NULL) {
        check_free(check);
    }
}

static void measure_round(struct verification *verification, const GArray *numbers, bool all)
{
    struct inquiry *inquiry = &verification->inquiry;

    for (size_t i = 0; i < numbers->len && !player_has_stopped(&inquiry->player); i++) {
        const struct number *number = &g_array_index(numbers, struct number, i);
        int64_t began_us = clock_now_us();

        if (all || is_wanted(verification, number->name)) {
            announce(verification, number->name);
            struct check *check = measure_number(inquiry, number);

            if (check != NULL) {
                check->took_us = clock_now_us() - began_us;
            }
            keep_if_wanted(verification, check);
        }
    }
}

static int in_profile_order(const void *one, const void *other)
{
    size_t first = (*(struct check *const *)one)->subject;
    size_t second = (*(struct check *const *)other)->subject;

    return (first > second) - (first < second);
}

static void measure_numbers(struct verification *verification, const GArray *numbers, bool all)
{
    struct inquiry *inquiry = &verification->inquiry;

    for (int round = 1; round <= ROUNDS_MAX; round++) {
        struct block before = inquiry->fitted;
        bool has_changed = false;

        g_ptr_array_set_size(verification->checks, 0);
        measure_round(verification, numbers, all);
        for (size_t i = 0; i < inquiry->profile->calibration_count; i++) {
            has_changed |= before.values[i] != inquiry->fitted.values[i];
        }
        if (!has_changed || player_has_stopped(&inquiry->player)) {
            break;
        }
    }
    g_ptr_array_sort(verification->checks, in_profile_order);
}

static void plan_left_out_outputs(const struct inquiry *inquiry, GPtrArray *checks)
{
    for (unsigned output = 0; output < output_count; output++) {
        if (has_gauge(inquiry->access.shared, output)) {
            check_conclude(plan_check(checks,
                                      g_strconcat("output_", output_infos[output].name, NULL),
                                      g_strdup("as our node's")),
                           CHECK_SKIPPED, g_strdup("it shares its signal with another output"));
        }
    }
}

static GPtrArray *plan_situations(struct verification *verification)
{
    struct inquiry *inquiry = &verification->inquiry;
    g_autoptr(GArray) demands = demands_of(inquiry);
    GPtrArray *checks = g_ptr_array_new();

    plan_rule_checks(inquiry, demands, checks);
    plan_timer_checks(inquiry, demands, checks);
    plan_key_checks(inquiry, demands, checks);
    plan_failure_checks(inquiry, demands, checks);
    plan_left_out_outputs(inquiry, checks);
    plan_random_drives(inquiry, checks);
    for (size_t i = 0; i < verification->request.log_count; i++) {
        plan_logged_drive(inquiry, &verification->request.logs[i], checks);
    }
    plan_frame_checks(inquiry, demands, checks);
    return checks;
}

static void judge_situations(struct verification *verification)
{
    struct inquiry *inquiry = &verification->inquiry;
    g_autoptr(GPtrArray) checks = plan_situations(verification);

    for (size_t i = 0; i < checks->len; i++) {
        struct check *check = checks->pdata[i];
        int64_t began_us = clock_now_us();

        if (player_has_stopped(&inquiry->player)) {
            g_clear_pointer(&check->measured, g_free);
        } else if (check->planned->len > 0 && is_wanted(verification, check->name)) {
            announce(verification, check->name);
            check->judge(inquiry, check);
        } else if (check->measured == NULL) {
            check_conclude(check, CHECK_SKIPPED,
                           g_strdup("no state that the map can set bears on it"));
        }
        check->took_us = clock_now_us() - began_us;
        keep_if_wanted(verification, check);
    }
}

/* Also says whether any of them names a check that is no number's. */
static bool check_patterns(struct verification *verification, const GArray *numbers,
                           bool *wants_situations, struct problem *problem)
{
    struct text_list only = verification->request.only;
    g_autoptr(GPtrArray) situations = NULL;

    *wants_situations = only.count == 0;
    for (size_t i = 0; i < only.count; i++) {
        struct nearest nearest = nearest_to(only.items[i]);
        bool is_known = false;

        for (size_t each = 0; each < numbers->len; each++) {
            nearest_offer(&nearest, g_array_index(numbers, struct number, each).name);
            is_known |= matches(only.items[i], g_array_index(numbers, struct number, each).name);
        }
        if (is_known && strpbrk(only.items[i], "*?") == NULL) {
            continue;
        }
        if (situations == NULL) {
            situations = plan_situations(verification);
            g_ptr_array_set_free_func(situations, check_free);
        }
        for (size_t each = 0; each < situations->len; each++) {
            const struct check *check = situations->pdata[each];

            nearest_offer(&nearest, check->name);
            is_known |= matches(only.items[i], check->name);
        }
        *wants_situations = true;
        if (!is_known) {
            return fail(problem, "--only: no check is named \"%s\"%s", only.items[i],
                        nearest_hint(&nearest));
        }
    }
    return true;
}

static enum check_verdict worst_verdict(const GPtrArray *checks)
{
    enum check_verdict worst = CHECK_SKIPPED;

    for (size_t i = 0; i < checks->len; i++) {
        worst = MAX(worst, ((const struct check *)checks->pdata[i])->verdict);
    }
    return worst;
}

static bool all_passed(const GPtrArray *checks)
{
    for (size_t i = 0; i < checks->len; i++) {
        const struct check *check = checks->pdata[i];

        if (check->verdict > CHECK_PASS || check->is_blocked) {
            return false;
        }
    }
    return true;
}

/* What hid a number is a fault too, so it must not pass if no other check has named it. */
static void blame_blocked(const GPtrArray *checks)
{
    for (size_t i = 0; i < checks->len && worst_verdict(checks) < CHECK_FAIL; i++) {
        struct check *check = checks->pdata[i];

        check->verdict = check->is_blocked ? CHECK_FAIL : check->verdict;
    }
}

/* Under --only, the other numbers are measured only if a difference may be due to one of them. */
static bool run_checks(struct verification *verification, struct problem *problem)
{
    struct inquiry *inquiry = &verification->inquiry;
    g_autoptr(GArray) numbers = numbers_of(inquiry->vehicle, inquiry->profile);
    bool wants_situations;

    if (!check_patterns(verification, numbers, &wants_situations, problem)) {
        return false;
    }
    for (bool all = verification->request.only.count == 0;; all = true) {
        measure_numbers(verification, numbers, all);
        if (wants_situations) {
            judge_situations(verification);
        }
        if (all || player_has_stopped(&inquiry->player) || all_passed(verification->checks)) {
            blame_blocked(verification->checks);
            return true;
        }
    }
}

static bool check_evidence(const struct verification *verification, struct problem *problem)
{
    if (verification->inquiry.player.broken) {
        *problem = verification->inquiry.player.problem;
        return false;
    }
    return verification->inquiry.player.interrupted ||
           worst_verdict(verification->checks) > CHECK_SKIPPED ||
           fail(problem, "none of the chosen checks could run%s%s",
                verification->checks->len > 0 ? ": " : ": they have no bearing on this vehicle",
                verification->checks->len > 0
                    ? ((const struct check *)verification->checks->pdata[0])->measured
                    : "");
}

bool verification_run(struct verification *verification, const struct verify_request *request,
                      struct problem *problem)
{
    const struct setup *setup = request->setup;
    struct inquiry *inquiry = &verification->inquiry;

    *verification = (struct verification){*request,
                                          {&setup->vehicle, &setup->node.profile, request->is_exact,
                                           request->is_on_bus, request->drive_count, request->seed,
                                           .nominal = block_of(&setup->node.profile),
                                           .fitted = block_of(&setup->node.profile)},
                                          g_ptr_array_new_with_free_func(check_free)};
    if (!access_open(&inquiry->access, setup, request->tolerance_us, problem)) {
        return false;
    }
    inquiry->model = model_new(&inquiry->access);
    player_open(&inquiry->player, &inquiry->access, request->ecu_setup, request->rig);
    states_open(&inquiry->states, &inquiry->access);
    return survey_ecu(inquiry, problem) &&
           (player_has_stopped(&inquiry->player) || run_checks(verification, problem)) &&
           check_evidence(verification, problem);
}

void verification_clear(struct verification *verification)
{
    struct inquiry *inquiry = &verification->inquiry;

    g_clear_pointer(&verification->checks, g_ptr_array_unref);
    if (inquiry->model != NULL) {
        states_close(&inquiry->states);
        player_close(&inquiry->player);
        g_clear_pointer(&inquiry->model, model_free);
    }
}
