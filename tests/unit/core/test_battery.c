/* A battery of twice the usual 12.6 V doubles every level that is a share of it. */
#include "support/fixture.h"
#include "support/storage.h"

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

TEST(the_wiring_has_the_battery_of_the_launch_before_the_first_step)
{
    struct fixture *fixture = fixture_start("gm-3relay");
    const struct node_setup *setup = &fixture->setup->node;

    calibrate(fixture, CAL_BATTERY_VOLTAGE, 25.2);
    g_autofree double *tuned =
        g_memdup2(fixture->node.pages.in_use, setup->profile.calibration_count * sizeof *tuned);

    node_start(&fixture->node, setup, storage_for(setup),
               &(struct node_launch){.calibration = tuned});
    assert_true(battery_volts_of(&fixture->node.harness.circuit) == 25.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_control_wire_is_valid_up_to_40_v_at_launch_or_after_a_calibration),
        cmocka_unit_test(the_control_threshold_follows_the_battery_until_it_is_set),
        cmocka_unit_test(the_wiring_has_the_battery_of_the_launch_before_the_first_step),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
