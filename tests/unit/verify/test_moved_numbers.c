/* Our node, with one calibration moved, is held to the profile as it was. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "support/unit.h"
#include "verify/verify.h"

static const char *const profiles[] = {"diesel",
                                       "geo",
                                       "geo-no-ac",
                                       "gm-3relay",
                                       "gm-pwm",
                                       "l29",
                                       "l31-l35",
                                       "l65",
                                       "lumina-apv",
                                       "truck-7.4l",
                                       "examples/my-car.ini",
                                       "examples/project-car.ini"};

/* How far a number is moved, and how near its measurement must come: a step of the signal, or for a
 * time two cycles of the fan's frame. A curve gives whole percent, which blurs its points. */
static const struct {
    double move;
    double error;
} scales[QUANTITY_COUNT] = {
    [QUANTITY_DEGC] = {2, 0.25},        [QUANTITY_KMH] = {4, 0.1},     [QUANTITY_KPA] = {60, 10},
    [QUANTITY_VOLTS] = {1, 0.01},       [QUANTITY_SECONDS] = {6, 0.2}, [QUANTITY_PERCENT] = {7, 0},
    [QUANTITY_PERCENT_PER_S] = {8, 0.5}};

static struct setup *load(const char *profile, const char *setting)
{
    struct problem problem;

    return setup_load(&(struct setup_request){profile, .settings = {&setting, setting != NULL}},
                      &problem);
}

static bool run(struct verification *verification, const struct setup *manual,
                const struct setup *ecu, const char *only)
{
    struct problem problem;
    struct rig *rig = rig_open(&(struct lineup){0}, &problem);
    bool done =
        verification_run(verification,
                         &(struct verify_request){manual, ecu, rig, DEFAULT_TOLERANCE_US,
                                                  .only = {&only, only != NULL}, .drive_count = 2},
                         &problem);

    assert_true(rig_close(rig, &problem));
    return done;
}

/* The switches that it is held against leave it room, so another value need not show. */
static bool shows_only_by_switches(const struct setup *setup, calibration_index key)
{
    return key == CAL_ASSUMED_PRESSURE && !has_pwm(&setup->node.profile);
}

static double moved_value(const struct setup *manual, calibration_index key, int direction)
{
    const struct calibrations *calibrations = &manual->vehicle.calibrations;
    double value = calibrations->values[key];

    if (shows_only_by_switches(manual, key)) {
        return value > 1000 ? 500 : 2500;
    }
    return value + direction * scales[calibrations->items[key].quantity].move;
}

static void assert_caught(const struct setup *manual, calibration_index key, double value,
                          const struct check *check)
{
    const struct calibration *item = &manual->vehicle.calibrations.items[key];
    double error = key == CAL_AFTER_RUN_ENGINE_TIME ? 1 : scales[item->quantity].error;

    if (check->verdict != (item->provenance == FROM_ASSUMPTION ? CHECK_DIFFERS : CHECK_FAIL) ||
        !(shows_only_by_switches(manual, key) || fabs(check->value - value) <= error + 1e-6)) {
        fail_msg("%s with %s = %g: %s, measured %s", manual->vehicle.name, item->key, value,
                 check_verdict_word(check->verdict), check->measured);
    }
}

/* Returns whether the number has a check that can run. A profile may refuse the other value. */
static bool try_moved(const char *profile, const struct setup *manual, calibration_index key,
                      int direction, bool with_all_checks)
{
    const struct calibration *item = &manual->vehicle.calibrations.items[key];
    double value = moved_value(manual, key, direction);
    g_autofree char *setting =
        g_strdup_printf("%s=%.10g %s", item->key, value, unit_symbol(item->quantity));
    struct setup *ecu = value > 0 ? load(profile, setting) : NULL;
    struct verification verification;
    bool is_checked = false;

    if (ecu == NULL) {
        return false;
    }
    bool done = run(&verification, manual, ecu, with_all_checks ? NULL : item->key);

    for (size_t i = 0; done && i < verification.checks->len; i++) {
        const struct check *check = verification.checks->pdata[i];

        if (strcmp(check->name, item->key) == 0 && check->verdict != CHECK_SKIPPED) {
            assert_caught(manual, key, value, check);
            is_checked = true;
        } else if (check->verdict > CHECK_PASS) {
            fail_msg("%s with %s: %s is blamed too, by %s", profile, setting, check->name,
                     check->measured);
        }
    }
    verification_clear(&verification);
    setup_free(ecu);
    return is_checked;
}

static void try_each(const char *profile, bool with_defaults)
{
    struct setup *manual = load(profile, NULL);

    for (calibration_index key = 0; key < manual->vehicle.calibrations.key_count; key++) {
        const struct calibration *item = &manual->vehicle.calibrations.items[key];
        bool is_monitors = key >= CAL_MONITOR_PAUSE_TIME && key <= CAL_OVERHEAT_TIME;
        int direction = key % 2 == 0 ? 1 : -1;

        if (item->line == 0 && !with_defaults) {
            continue;
        }
        if (!try_moved(profile, manual, key, direction, false) &&
            !try_moved(profile, manual, key, -direction, false) &&
            (item->line > 0 || is_monitors)) {
            fail_msg("%s: %s has no check", profile, item->key);
        }
    }
    setup_free(manual);
}

TEST(each_number_of_the_l29_is_caught_and_measured)
{
    try_each("l29", false);
}

TEST(one_moved_number_fails_no_other_check)
{
    struct setup *manual = load("gm-3relay", NULL);

    assert_true(try_moved("gm-3relay", manual, CAL_STAGGER_TIME, 1, true));
    setup_free(manual);
}

/* Returns the worst verdict of all checks. */
static enum check_verdict verdict_with(const char *profile, const char *settings)
{
    g_auto(GStrv) each = g_strsplit(settings, " ", -1);
    struct problem problem;
    struct setup *manual = load(profile, NULL);
    struct setup *ecu = setup_load(
        &(struct setup_request){profile, .settings = {(void *)each, g_strv_length(each)}},
        &problem);
    struct verification verification;
    enum check_verdict worst = CHECK_SKIPPED;

    assert_non_null(ecu);
    assert_true(run(&verification, manual, ecu, NULL));
    for (size_t i = 0; i < verification.checks->len; i++) {
        worst = MAX(worst, ((const struct check *)verification.checks->pdata[i])->verdict);
    }
    verification_clear(&verification);
    setup_free(ecu);
    setup_free(manual);
    return worst;
}

TEST(assumed_numbers_that_hide_one_another_only_differ)
{
    assert_int_equal(verdict_with("lumina-apv", "ram_air_on=70 ram_air_off=60 pressure_off=170psi "
                                                "after_run_engine_time=1s"),
                     CHECK_DIFFERS);
    assert_int_equal(verdict_with("gm-3relay",
                                  "coolant_low_on=114 coolant_low_off=109 "
                                  "coolant_high_on=120 coolant_high_off=116 stagger_time=0"),
                     CHECK_DIFFERS);
}

TEST(a_lost_hysteresis_fails_though_its_number_is_assumed)
{
    assert_int_equal(verdict_with("truck-7.4l", "coolant_off=107"), CHECK_FAIL);
}

TEST(each_number_of_each_profile_is_caught_and_measured)
{
    if (getenv("FANECU_HEAVY") == NULL) {
        skip();
    }
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        try_each(profiles[i], true);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_number_of_the_l29_is_caught_and_measured),
        cmocka_unit_test(one_moved_number_fails_no_other_check),
        cmocka_unit_test(assumed_numbers_that_hide_one_another_only_differ),
        cmocka_unit_test(a_lost_hysteresis_fails_though_its_number_is_assumed),
        cmocka_unit_test(each_number_of_each_profile_is_caught_and_measured),
    };

    tell_user_nothing();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
