/* A running node's calibrations, and the vehicle whose wiring depends on them. */
#include <math.h>

#include "support/fixture.h"

#define TWO_WINDINGS "tests/profiles/two-windings.ini"

static calibration_index key_named(const struct fixture *fixture, const char *name)
{
    struct nearest nearest = nearest_to(name);
    calibration_index key;

    assert_true(calibration_find(&fixture->setup->vehicle.calibrations, &nearest, &key));
    return key;
}

static struct calibration_error error_of(struct fixture *fixture, const char *key, double value)
{
    struct calibration_change change = {key_named(fixture, key), value};
    struct calibration_error error = node_calibrate(&fixture->node, fixture->now_us, &change, 1);

    fixture_wait_ms(fixture, 100);
    return error;
}

static enum calibration_error_kind calibrate(struct fixture *fixture, const char *key, double value)
{
    return error_of(fixture, key, value).kind;
}

TEST(a_winding_gives_its_share_of_the_speed_and_follows_its_key)
{
    struct fixture *fixture = fixture_start(TWO_WINDINGS);

    fixture_hold(fixture, "CoolantTemp", 95);
    assert_output(fixture, "Fan1Speed", 55);
    assert_int_equal(calibrate(fixture, "low_speed", 40), CALIBRATION_OK);
    assert_output(fixture, "Fan1Speed", 40);
    assert_int_equal(calibrate(fixture, "motor_ohms", 2), CALIBRATION_OK);
    assert_output(fixture, "Fan1Speed", 40);
    fixture_hold(fixture, "CoolantTemp", 105);
    assert_output(fixture, "Fan1Speed", 100);
    fixture_fault(fixture, "High wire", "open");
    assert_output(fixture, "Fan1Speed", 40);
    fixture_fault(fixture, "Fan", "failed");
    assert_output(fixture, "Fan1Speed", 0);
}

TEST(the_after_run_can_be_low)
{
    struct fixture *fixture = fixture_start(TWO_WINDINGS);

    fixture_hold(fixture, "CoolantTemp", 105);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_change_after_ms(fixture, 60000, "FanLevel", FAN_LOW, FAN_OFF);
}

TEST(a_resistance_that_would_stop_the_fan_is_refused)
{
    struct fixture *fixture =
        fixture_start(fixture_profile("[calibration]\ndrop = 1 ohm\n"
                                      "[switches]\nhot = CoolantTemp > 100 degC\n"
                                      "[high]\ncoolant = hot\n"
                                      "[failsafe]\ncodes = P0118\n"
                                      "[wiring]\nFuse = fuse battery feed\n"
                                      "Dropper = resistor feed coil drop\n"
                                      "Relay = coil coil pin as Relay1\n"
                                      "Driver = driver pin ground when fan_on as Unmonitored\n"
                                      "Relay.no = contact feed fan\n"
                                      "Fan = motor fan ground as Fan1\n"));

    fixture_hold(fixture, "CoolantTemp", 101);
    assert_int_equal(calibrate(fixture, "drop", 500), CALIBRATION_STOPS_FAN);
    assert_output(fixture, "Fan1Speed", 100);
}

TEST(a_resistance_that_would_blow_a_fuse_is_refused)
{
    /* The second relay shorts the feed, once enough voltage reaches its coil. */
    struct fixture *fixture = fixture_start(fixture_profile("[calibration]\ndrop = 500 ohm\n"
                                                            "[failsafe]\ncodes = none\n"
                                                            "[wiring]\nFuse = fuse battery feed\n"
                                                            "Dropper = resistor feed coil drop\n"
                                                            "Crowbar = coil coil ground\n"
                                                            "Crowbar.no = contact feed ground\n"));

    assert_int_equal(calibrate(fixture, "drop", 1), CALIBRATION_BLOWS_FUSE);
    assert_int_equal(fixture->node.harness.circuit.blown, 0);
}

static bool follows(const struct fixture *fixture, const char *key)
{
    const struct calibration_pages *pages = &fixture->node.pages;

    return follows_other_keys(pages->profile, pages->in_use, key_named(fixture, key));
}

TEST(the_default_of_min_on_duty_follows_the_curves_until_it_is_set)
{
    struct fixture *fixture = fixture_start("gm-pwm");
    const double *min_on_percent =
        &fixture->node.pages.in_use[fixture->setup->node.profile.duties.min_on];

    assert_int_equal(calibrate(fixture, "least_duty", 20), CALIBRATION_OK);
    assert_true(*min_on_percent == 20);
    assert_true(follows(fixture, "min_on_duty"));
    assert_false(follows(fixture, "low_duty"));
    assert_int_equal(calibrate(fixture, "min_on_duty", 30), CALIBRATION_OK);
    assert_false(follows(fixture, "min_on_duty"));
    assert_int_equal(calibrate(fixture, "least_duty", 15), CALIBRATION_OK);
    assert_true(*min_on_percent == 30);
}

static void assert_not_rising(struct fixture *fixture, const char *key, double value,
                              const char *key_before)
{
    struct calibration_error error = error_of(fixture, key, value);

    assert_int_equal(error.kind, CALIBRATION_NOT_RISING);
    assert_int_equal(error.which, key_named(fixture, key));
    assert_int_equal(error.other, key_named(fixture, key_before));
}

TEST(a_curves_values_must_rise_and_its_duties_must_not_fall)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    assert_not_rising(fixture, "coolant_top", 0, "coolant_on");
    assert_not_rising(fixture, "coolant_top", 95, "coolant_on");
    assert_int_equal(calibrate(fixture, "coolant_top", 95.1), CALIBRATION_OK);
    assert_not_rising(fixture, "top_duty", 9, "least_duty");
    assert_int_equal(calibrate(fixture, "top_duty", 10), CALIBRATION_OK);
}

TEST(a_key_that_is_set_no_longer_follows_the_others)
{
    struct fixture *fixture = fixture_start("l29");

    assert_true(follows(fixture, "control_threshold"));
    assert_int_equal(calibrate(fixture, "control_threshold", 5), CALIBRATION_OK);
    assert_false(follows(fixture, "control_threshold"));
}

TEST(a_restart_goes_back_to_the_profiles_values)
{
    struct fixture *fixture = fixture_start("l29");

    assert_int_equal(calibrate(fixture, "min_on_time", 1), CALIBRATION_OK);
    calibration_pages_use(&fixture->node.pages, true);
    node_restart(&fixture->node, fixture->now_us, (struct fault_list){0});
    assert_true(fixture->node.pages.in_use[CAL_MIN_ON_TIME] == 50);
    assert_true(fixture->node.pages.working[CAL_MIN_ON_TIME] == 50);
    assert_false(fixture->node.pages.uses_reference);
}

/* The panel draws again when the revision differs from the one that it last drew. */
TEST(each_change_of_the_values_in_use_has_a_revision_of_its_own)
{
    struct fixture *fixture = fixture_start("l29");
    const uint32_t *revision = &fixture->node.pages.revision;
    uint32_t at_launch = *revision;

    assert_int_equal(calibrate(fixture, "min_on_time", 50), CALIBRATION_OK);
    assert_int_equal(*revision, at_launch);
    assert_int_equal(calibrate(fixture, "min_on_time", 1), CALIBRATION_OK);

    uint32_t changed = *revision;

    node_restart(&fixture->node, fixture->now_us, (struct fault_list){0});
    assert_true(at_launch < changed && changed < *revision);
}

TEST(even_the_first_key_must_be_a_number)
{
    struct fixture *fixture = fixture_start("l29");

    assert_int_equal(calibrate(fixture, "assumed_pressure", 4000), CALIBRATION_OK);
    assert_int_equal(calibrate(fixture, "assumed_pressure", NAN), CALIBRATION_OUT_OF_LIMITS);
}

TEST(a_ramp_is_none_or_at_least_a_tenth_of_a_percent_a_second)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    assert_int_equal(calibrate(fixture, "ramp_rate", 0), CALIBRATION_OK);
    assert_int_equal(calibrate(fixture, "ramp_rate", 0.09), CALIBRATION_RAMP_TOO_SLOW);
    assert_int_equal(calibrate(fixture, "ramp_rate", 0.1), CALIBRATION_OK);
    assert_int_equal(calibrate(fixture, "ramp_rate", 1), CALIBRATION_OK);
    fixture_hold(fixture, "CoolantTemp", 104);
    assert_change_after_ms(fixture, 1000, "FanDuty", 1, 2);
}

#define WINDING_BEHIND_A_RESISTOR(speed)                                                           \
    "[failsafe]\ncodes = P0118\n[wiring]\nFuse = fuse battery feed\n"                              \
    "Normal = switch feed high when aldl_grounded\nFan = motor high ground as Fan1\n"              \
    "Forced = switch feed dropper when fan_forced\nDropper = resistor dropper low 3 ohm\n"         \
    "Fan.low = winding low ground " speed "\n"

/* The winding's 1 ohm gets a quarter of the battery. */
TEST(a_windings_speed_that_would_stop_the_fan_is_refused)
{
    struct fixture *fixture = fixture_start(
        fixture_profile("[calibration]\nspeed = 50 %\n" WINDING_BEHIND_A_RESISTOR("speed")));

    assert_int_equal(calibrate(fixture, "speed", 4), CALIBRATION_OK);
    assert_int_equal(calibrate(fixture, "speed", 1), CALIBRATION_STOPS_FAN);
}

TEST(wiring_that_no_key_can_change_takes_no_memory_for_a_trial)
{
    struct fixture *fixture = fixture_start(fixture_profile(WINDING_BEHIND_A_RESISTOR("50 %")));

    assert_null(fixture->node.pages.trial_storage);
}

TEST(wiring_is_tried_with_the_key_on_before_the_fan_is_forced)
{
    /* The fan's feed is a relay that latches while the fan is still off. */
    struct fixture *fixture =
        fixture_start(fixture_profile("[failsafe]\ncodes = P0118\n"
                                      "[wiring]\nFuse = fuse battery feed\n"
                                      "Arm = switch feed held when key_on !fan_forced\n"
                                      "Latch = coil held ground\n"
                                      "Latch.no = contact feed held\n"
                                      "Forced = switch held fan when fan_forced\n"
                                      "Fan = motor fan ground as Fan1\n"));

    fixture_hold(fixture, "CoolantTemp", -40);
    assert_change_after_ms(fixture, 1000, "Fan1Speed", 0, 100);
}

TEST(a_longer_time_brings_back_no_after_run_that_is_over)
{
    struct fixture *fixture = fixture_start(TWO_WINDINGS);

    fixture_hold(fixture, "CoolantTemp", 105);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    fixture_wait_ms(fixture, 61000);
    assert_int_equal(calibrate(fixture, "after_run_time", 120), CALIBRATION_OK);
    assert_output(fixture, "FanLevel", FAN_OFF);
}

TEST(a_longer_time_brings_back_no_pause_that_is_over)
{
    struct fixture *fixture = fixture_start("l29");

    assert_int_equal(calibrate(fixture, "monitor_pause_time", 60), CALIBRATION_OK);
    fixture_hold(fixture, "CoolantTemp", -40);
    assert_change_after_ms(fixture, 1000, "Failsafe", 0, 1);
}

#define CUT_TO_SIZE(array, count) ((array) = g_memdup2(array, (count) * sizeof *(array)))

/* The reader's arrays have room to spare, which would hide such a read from the sanitizers. */
TEST(no_array_of_a_profile_is_read_past_its_count)
{
    struct fixture *fixture = fixture_start(PROJECT_CAR);
    struct profile *profile = &fixture->setup->node.profile;
    struct profile as_read = *profile;
    const void *copies[] = {
        CUT_TO_SIZE(profile->switches, profile->switch_count),
        CUT_TO_SIZE(profile->curves, profile->curve_count),
        CUT_TO_SIZE(profile->input_dtcs, profile->input_count),
        CUT_TO_SIZE(profile->circuit.parts, profile->circuit.part_count),
    };
    void *storage = g_malloc(node_storage_bytes(&fixture->setup->node));

    assert_int_equal(calibrate(fixture, "low_duty", 30), CALIBRATION_OK);
    assert_int_equal(lowest_curve_duty(profile, profile->calibration), 20);
    assert_int_equal(check_wiring(profile, profile->calibration, storage).kind, CALIBRATION_OK);
    fixture_hold(fixture, "CoolantTemp", 98);
    assert_output(fixture, "FanLevel", FAN_LOW);
    *profile = as_read;
    g_free(storage);
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_free((void *)copies[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_winding_gives_its_share_of_the_speed_and_follows_its_key),
        cmocka_unit_test(the_after_run_can_be_low),
        cmocka_unit_test(a_resistance_that_would_stop_the_fan_is_refused),
        cmocka_unit_test(a_resistance_that_would_blow_a_fuse_is_refused),
        cmocka_unit_test(the_default_of_min_on_duty_follows_the_curves_until_it_is_set),
        cmocka_unit_test(a_curves_values_must_rise_and_its_duties_must_not_fall),
        cmocka_unit_test(a_key_that_is_set_no_longer_follows_the_others),
        cmocka_unit_test(a_restart_goes_back_to_the_profiles_values),
        cmocka_unit_test(each_change_of_the_values_in_use_has_a_revision_of_its_own),
        cmocka_unit_test(even_the_first_key_must_be_a_number),
        cmocka_unit_test(a_ramp_is_none_or_at_least_a_tenth_of_a_percent_a_second),
        cmocka_unit_test(a_windings_speed_that_would_stop_the_fan_is_refused),
        cmocka_unit_test(wiring_that_no_key_can_change_takes_no_memory_for_a_trial),
        cmocka_unit_test(wiring_is_tried_with_the_key_on_before_the_fan_is_forced),
        cmocka_unit_test(a_longer_time_brings_back_no_after_run_that_is_over),
        cmocka_unit_test(a_longer_time_brings_back_no_pause_that_is_over),
        cmocka_unit_test(no_array_of_a_profile_is_read_past_its_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
