/* A running node's calibrations, and the vehicle whose wiring depends on them. */
#include "support/fixture.h"

#define TWO_WINDINGS "tests/profiles/two-windings.ini"

static enum calibration_error_kind calibrate(struct fixture *fixture, const char *key, double value)
{
    struct nearest nearest = nearest_to(key);
    struct calibration_change change = {.value = value};

    assert_true(calibration_find(&fixture->setup->vehicle.calibrations, &nearest, &change.key));

    struct calibration_error error = node_calibrate(&fixture->node, fixture->now_us, &change, 1);

    fixture_wait_ms(fixture, 100);
    return error.kind;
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

TEST(the_default_of_min_on_duty_follows_the_curves_until_it_is_set)
{
    struct fixture *fixture = fixture_start("gm-pwm");
    const double *min_on_percent =
        &fixture->node.pages.in_use[fixture->setup->node.profile.duties.min_on];

    assert_int_equal(calibrate(fixture, "least_duty", 20), CALIBRATION_OK);
    assert_true(*min_on_percent == 20);
    assert_int_equal(calibrate(fixture, "min_on_duty", 30), CALIBRATION_OK);
    assert_int_equal(calibrate(fixture, "least_duty", 15), CALIBRATION_OK);
    assert_true(*min_on_percent == 30);
}

TEST(a_curve_must_still_rise)
{
    struct fixture *fixture = fixture_start("gm-pwm");
    const struct curve_point *points = fixture->setup->node.profile.curves[0].points;
    const struct calibration *items = fixture->setup->vehicle.calibrations.items;

    assert_int_equal(calibrate(fixture, items[points[0].duty].key, 100), CALIBRATION_NOT_RISING);
    assert_int_equal(calibrate(fixture, items[points[1].value].key, 0), CALIBRATION_NOT_RISING);
}

TEST(a_key_that_is_set_no_longer_follows_the_others)
{
    struct fixture *fixture = fixture_start("l29");
    const struct calibration_pages *pages = &fixture->node.pages;

    assert_true(follows_other_keys(pages->profile, pages->in_use, CAL_CONTROL_THRESHOLD));
    assert_int_equal(calibrate(fixture, "control_threshold", 5), CALIBRATION_OK);
    assert_false(follows_other_keys(pages->profile, pages->in_use, CAL_CONTROL_THRESHOLD));
}

TEST(a_restart_goes_back_to_the_profiles_values)
{
    struct fixture *fixture = fixture_start("l29");

    assert_int_equal(calibrate(fixture, "min_on_time", 1), CALIBRATION_OK);
    node_restart(&fixture->node, fixture->now_us, (struct fault_list){0});
    assert_true(fixture->node.pages.in_use[CAL_MIN_ON_TIME] == 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_winding_gives_its_share_of_the_speed_and_follows_its_key),
        cmocka_unit_test(the_after_run_can_be_low),
        cmocka_unit_test(a_resistance_that_would_stop_the_fan_is_refused),
        cmocka_unit_test(a_resistance_that_would_blow_a_fuse_is_refused),
        cmocka_unit_test(the_default_of_min_on_duty_follows_the_curves_until_it_is_set),
        cmocka_unit_test(a_curve_must_still_rise),
        cmocka_unit_test(a_key_that_is_set_no_longer_follows_the_others),
        cmocka_unit_test(a_restart_goes_back_to_the_profiles_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
