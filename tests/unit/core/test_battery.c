/* A battery of twice the usual 12.6 V doubles every level that is a share of it. */
#include "support/fixture.h"

static void calibrate(struct fixture *fixture, calibration_index key, double value)
{
    struct calibration_change change = {key, value};

    assert_int_equal(node_calibrate(&fixture->node, fixture->now_us, &change, 1).kind,
                     CALIBRATION_OK);
}

static double threshold_volts(const struct fixture *fixture)
{
    return fixture->node.pages.in_use[CAL_CONTROL_THRESHOLD];
}

static bool takes_volts(struct fixture *fixture, double volts)
{
    fixture_send(fixture, "Control1Voltage", volts);
    return fixture->node.control.readings[INPUT_CONTROL1_VOLTAGE].quality == SAMPLE_VALID;
}

static struct fixture *launch_with(struct text_list settings)
{
    return fixture_launch(&(struct setup_request){.profile = "gm-3relay", .settings = settings},
                          NULL);
}

TEST(a_control_wire_is_valid_up_to_40_v_at_launch_or_after_a_calibration)
{
    struct fixture *fixture =
        launch_with((struct text_list){(const char *[]){"battery_voltage=25.2"}, 1});

    assert_true(takes_volts(fixture, 40));
    assert_false(takes_volts(fixture, 40.01));
    fixture = fixture_start("gm-3relay");
    assert_false(takes_volts(fixture, 20.01));
    calibrate(fixture, CAL_BATTERY_VOLTAGE, 25.2);
    assert_true(takes_volts(fixture, 40));
    assert_false(takes_volts(fixture, 40.01));
}

TEST(the_control_threshold_follows_the_battery_until_it_is_set)
{
    struct fixture *fixture = fixture_start("gm-3relay");
    const struct profile *profile = &fixture->setup->node.profile;
    const double *calibration = fixture->node.pages.in_use;

    calibrate(fixture, CAL_BATTERY_VOLTAGE, 25.2);
    assert_true(threshold_volts(fixture) == 8);
    assert_true(follows_other_keys(profile, calibration, CAL_CONTROL_THRESHOLD));
    calibrate(fixture, CAL_CONTROL_THRESHOLD, 5);
    calibrate(fixture, CAL_BATTERY_VOLTAGE, 12.6);
    assert_true(threshold_volts(fixture) == 5);
    assert_false(follows_other_keys(profile, calibration, CAL_CONTROL_THRESHOLD));
    fixture = launch_with(
        (struct text_list){(const char *[]){"battery_voltage=25.2", "control_threshold=4"}, 2});
    assert_true(threshold_volts(fixture) == 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_control_wire_is_valid_up_to_40_v_at_launch_or_after_a_calibration),
        cmocka_unit_test(the_control_threshold_follows_the_battery_until_it_is_set),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
