/* Curves and the duty. gm-pwm's numbers are its manual's; the project car's are in its file. */
#include <math.h>

#include "core/wiring/meter.h"
#include "setup/profile/faults.h"
#include "support/tester.h"

#define PWM_CAR                                                                                    \
    "[failsafe]\ncodes = none\n[wiring]\nF = fuse battery a\nM = motor a b as Fan1\n"              \
    "D = driver b ground pwm as Driver1\n"

#define assert_duty_at(fixture, input, value, duty)                                                \
    do {                                                                                           \
        fixture_hold(fixture, input, value);                                                       \
        assert_output(fixture, "FanDuty", duty);                                                   \
    } while (0)

TEST(straight_lines_join_the_points_and_the_ends_are_level)
{
    const double block[] = {-10, 20, 10, 30, 20, 100, 30, 0};
    const struct duty_curve curve = {.points = {{0, 1}, {2, 3}, {4, 5}, {6, 7}}, .point_count = 3};
    const double cases[][2] = {{-INFINITY, 20}, {-10, 20}, {-9.1, 20}, {-9, 21},  {0, 25},
                               {10, 30},        {11, 37},  {20, 100},  {25, 100}, {INFINITY, 100}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(curve_duty(&curve, block, cases[i][0]), cases[i][1]);
    }
}

TEST(coolant_asks_for_10_percent_at_95_and_90_at_113)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    assert_duty_at(fixture, "CoolantTemp", 94.9, 0);
    assert_duty_at(fixture, "CoolantTemp", 95, 10);
    assert_output(fixture, "FanLevel", FAN_LOW);
    assert_duty_at(fixture, "CoolantTemp", 104, 50);
    assert_output(fixture, "Fan1Speed", 50);
    assert_duty_at(fixture, "CoolantTemp", 112.8, 89);
    assert_output(fixture, "FanLevel", FAN_LOW);
    assert_duty_at(fixture, "CoolantTemp", 113, 90);
    assert_output(fixture, "FanLevel", FAN_HIGH);
    assert_duty_at(fixture, "CoolantTemp", 120, 90);
    assert_duty_at(fixture, "CoolantTemp", 92.1, 10);
    assert_duty_at(fixture, "CoolantTemp", 92, 0);
    assert_output(fixture, "ReasonCoolant", 0);
}

TEST(pressure_asks_from_1100_to_2480_kpa_and_the_higher_request_wins)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    fixture_hold(fixture, "AcRequest", 1);
    assert_change_after_ms(fixture, 1000, "FanDuty", 0, 39);
    assert_int_equal(fixture->node.pages.in_use[CAL_ASSUMED_PRESSURE], 1600);
    assert_duty_at(fixture, "AcPressure", 1001, 10);
    assert_duty_at(fixture, "AcPressure", 1000, 0);
    assert_duty_at(fixture, "AcPressure", 1099, 0);
    assert_duty_at(fixture, "AcPressure", 1100, 10);
    /* It rounds up to 90 % at 8.6 kPa below the top. */
    assert_duty_at(fixture, "AcPressure", 2471, 89);
    assert_duty_at(fixture, "AcPressure", 2472, 90);
    assert_duty_at(fixture, "AcPressure", 1790, 50);
    assert_duty_at(fixture, "CoolantTemp", 99.5, 50);
    assert_true(fixture_output(fixture, "ReasonAc") && fixture_output(fixture, "ReasonCoolant"));
    assert_duty_at(fixture, "CoolantTemp", 108.5, 70);
}

TEST(only_a_reading_that_moves_a_duty_needs_a_step)
{
    struct fixture *fixture = fixture_start("gm-pwm");
    struct control *control = &fixture->node.control;

    fixture_hold(fixture, "CoolantTemp", 104);
    assert_false(control_take_sample(control, INPUT_COOLANT_TEMP, &(struct sample){.value = 104.1},
                                     fixture->now_us));
    assert_true(control_take_sample(control, INPUT_COOLANT_TEMP, &(struct sample){.value = 104.2},
                                    fixture->now_us));
}

TEST(above_125_the_compressor_is_cut_and_overheating_gives_full_duty)
{
    struct fixture *fixture = fixture_start("gm-pwm");
    const double cases[][2] = {{125, 1}, {125.1, 0}, {120.1, 0}, {120, 1}};

    fixture_hold(fixture, "AcRequest", 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fixture_hold(fixture, "CoolantTemp", cases[i][0]);
        assert_output(fixture, "AcClutchRelay", cases[i][1]);
    }
    fixture_hold(fixture, "CoolantTemp", 126);
    assert_change_after_ms(fixture, 5000, "Fan1Speed", 90, 100);
}

static struct fixture *key_off_at(double coolant_degc, double pressure_kpa)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    fixture_hold(fixture, "CoolantTemp", coolant_degc);
    if (!isnan(pressure_kpa)) {
        fixture_hold(fixture, "AcPressure", pressure_kpa);
    }
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    return fixture;
}

TEST(the_after_run_is_half_speed_for_2_minutes_or_until_both_values_have_fallen)
{
    assert_output(key_off_at(113, 1720), "FanDuty", 0);
    struct fixture *fixture = key_off_at(113.1, 1000);

    assert_change_after_ms(fixture, 120000, "Fan1Speed", 50, 0);
    fixture = key_off_at(110, 1721);
    assert_duty_at(fixture, "AcPressure", 1659, 50);
    assert_duty_at(fixture, "CoolantTemp", 110, 50);
    assert_duty_at(fixture, "AcPressure", 1660, 50);
    assert_duty_at(fixture, "CoolantTemp", 109.9, 50);
    assert_duty_at(fixture, "AcPressure", 1659, 0);
}

TEST(an_after_run_waits_for_new_coolant_but_not_for_a_pressure_that_never_came)
{
    struct fixture *fixture = key_off_at(100, 1800);

    assert_duty_at(fixture, "AcPressure", 1000, 50);
    assert_duty_at(fixture, "CoolantTemp", 100, 0);
    fixture = key_off_at(114, NAN);
    assert_duty_at(fixture, "CoolantTemp", 109, 0);
}

TEST(a_ramp_moves_1_percent_at_a_time_but_holds_up_no_stop_and_no_failsafe)
{
    struct fixture *fixture = fixture_start(PROJECT_CAR);

    assert_duty_at(fixture, "CoolantTemp", 98, 1);
    assert_output(fixture, "FanLevel", FAN_LOW);
    assert_int_equal(fixture->node.control.fan.asked_percent, 50);
    assert_change_after_ms(fixture, 50, "FanDuty", 1, 2);
    assert_change_after_ms(fixture, 48 * 50, "FanDuty", 49, 50);
    fixture_wait_ms(fixture, 1000);
    assert_duty_at(fixture, "CoolantTemp", 93, 49);
    assert_change_after_ms(fixture, 14 * 50, "FanDuty", 36, 35);
    fixture_hold(fixture, "CoolantTemp", 150);
    assert_change_after_ms(fixture, 1000, "FanDuty", 35, 100);
    fixture_hold(fixture, "CoolantTemp", 93);
    assert_change_after_ms(fixture, 5000, "FanDuty", 100, 99);
    fixture_wait_ms(fixture, 10);
    assert_duty_at(fixture, "Ignition", IGNITION_OFF, 0);
    assert_duty_at(fixture, "Ignition", IGNITION_RUN, 1);
}

TEST(the_minimum_on_time_is_a_floor_under_the_curves)
{
    struct fixture *fixture = fixture_start(PROJECT_CAR);

    fixture_hold(fixture, "CoolantTemp", 88);
    assert_output(fixture, "ReasonMinOn", 1);
    assert_change_after_ms(fixture, 20000, "FanDuty", 25, 24);
    assert_output(fixture, "ReasonMinOn", 0);
}

TEST(a_curve_that_asks_for_nothing_is_no_reason)
{
    struct fixture *fixture = fixture_start(fixture_profile(
        "[calibration]\nstagger_time = 2 s\n"
        "[curves]\ncoolant = CoolantTemp 0 % at 80 degC, 100 % at 90 degC when always\n" PWM_CAR));

    assert_output(fixture, "ReasonCoolant", 0);
    assert_duty_at(fixture, "CoolantTemp", 80.1, 1);
    assert_output(fixture, "ReasonCoolant", 1);
    assert_duty_at(fixture, "CoolantTemp", 90, 50);
    assert_change_after_ms(fixture, 1990, "FanDuty", 50, 100);
}

TEST(a_scan_tool_overrules_the_pressure_curve_but_no_heat)
{
    struct fixture *fixture = tester_start("gm-pwm");

    fixture_hold(fixture, "AcPressure", 2480);
    assert_reply(fixture, "10 03", "50 03 0032 01F4");
    assert_reply(fixture, "2F 0200 03 01", "6F 0200 03 01");
    assert_reply(fixture, "22 0213 020A", "62 0213 32 020A 00");
    fixture_wait_ms(fixture, 20);
    fixture_hold(fixture, "AcPressure", 1790);
    assert_output(fixture, "ReasonAc", 1);
    assert_duty_at(fixture, "CoolantTemp", 108.5, 70);

    fixture = tester_start(PROJECT_CAR);
    fixture_hold(fixture, "TransTemp", 121);
    assert_reply(fixture, "10 03", "50 03 0032 01F4");
    assert_reply(fixture, "2F 0200 03 00", "6F 0200 03 01");
    assert_output(fixture, "ReasonHeat", 1);
}

static uint8_t failure_of(const char *part, const char *how, double coolant_degc)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    fixture_hold(fixture, "CoolantTemp", coolant_degc);
    fixture_fault(fixture, part, how);
    fixture_wait_ms(fixture, 1000);
    return fixture->node.control.memory.records[DTC_P0480].failure_type;
}

TEST(a_pwm_driver_sees_its_wire_in_both_phases)
{
    assert_int_equal(failure_of("Fan1", "ok", 104), FAILURE_UNSPECIFIED);
    assert_int_equal(failure_of("Fan1", "failed", 70), FAILURE_SHORT_TO_GROUND_OR_OPEN);
    assert_int_equal(failure_of("Fan1", "failed", 104), FAILURE_SHORT_TO_GROUND_OR_OPEN);
    assert_int_equal(failure_of("Driver1", "stuck-closed", 104), FAILURE_SHORT_TO_GROUND_OR_OPEN);
    assert_int_equal(failure_of("Driver1", "stuck-open", 104), FAILURE_SHORT_TO_BATTERY);
    assert_int_equal(failure_of("Driver1", "stuck-open", 70), FAILURE_UNSPECIFIED);
}

TEST(a_measured_voltage_counts_only_while_the_driver_stands_still)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    fixture_hold(fixture, "CoolantTemp", 104);
    fixture_hold(fixture, "Control1Voltage", 6.3);
    fixture_wait_ms(fixture, 2000);
    assert_active_codes(fixture, 0);
    tester_provoke(fixture, "CoolantTemp", 150);
    fixture_wait_ms(fixture, 1000);
    assert_active_codes(fixture, dtc_bit(DTC_P0117) | dtc_bit(DTC_P0480));
}

TEST(a_meter_reads_the_mean_voltage)
{
    struct fixture *fixture = fixture_start("gm-pwm");
    const struct circuit_state *circuit = &fixture->node.harness.circuit;
    const struct part *module = &circuit->circuit->parts[fixture->setup->node.profile.drivers[0]];

    fixture_hold(fixture, "CoolantTemp", 113);
    assert_int_equal(lround(100 * circuit->volts[module->from]), 126);
    assert_true(circuit_carrying(circuit) & part_bit(fixture->setup->node.profile.drivers[0]));
    fixture_fault(fixture, "Driver1", "stuck-closed");
    assert_output(fixture, "Fan1Speed", 100);
}

TEST(a_start_at_1_percent_gets_the_minimum_duty_at_once)
{
    struct fixture *fixture = fixture_start(fixture_profile(
        "[calibration]\nmin_on_time = 9 s\nmin_on_duty = 30 %\n"
        "[curves]\ncoolant = CoolantTemp 0 % at 80 degC, 100 % at 90 degC when always\n" PWM_CAR));

    assert_duty_at(fixture, "CoolantTemp", 80.1, 30);
}

TEST(a_scan_tool_that_asks_for_off_stops_even_1_percent)
{
    struct fixture *fixture = tester_start(
        fixture_profile("[curves]\nac = VehicleSpeed 1 % at 0 km/h when always\n" PWM_CAR));

    assert_output(fixture, "FanDuty", 1);
    assert_reply(fixture, "10 03", "50 03 0032 01F4");
    assert_reply(fixture, "2F 0200 03 00", "6F 0200 03 00");
}

TEST(an_after_run_can_wait_for_key_on_with_the_engine_running_and_for_a_second_input)
{
    const char *profile = fixture_profile(
        "[calibration]\nafter_run_time = 1 min\n[after_run]\nwhen = always after key_on\n"
        "until = AcPressure < 9 bar\nuntil = CoolantTemp < 80 degC\n"
        "[curves]\nac = AcPressure 9 % at 1 bar when clutch_on\n" PWM_CAR);
    struct fixture *fixture = fixture_start(profile);

    assert_duty_at(fixture, "Ignition", IGNITION_OFF, 100);
    assert_duty_at(fixture, "AcPressure", 500, 100);
    assert_duty_at(fixture, "CoolantTemp", 70, 0);
    fixture_hold(fixture, "EngineSpeed", 0);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_duty_at(fixture, "Ignition", IGNITION_OFF, 0);
}

TEST(an_after_run_with_nothing_to_wait_for_lasts_its_whole_time)
{
    struct fixture *fixture = fixture_start(
        fixture_profile("[calibration]\nafter_run_time = 1 min\n[after_run]\nwhen = always\n"
                        "[curves]\nac = AcPressure 9 % at 1 bar when clutch_on\n" PWM_CAR));

    assert_duty_at(fixture, "Ignition", IGNITION_OFF, 100);
    assert_change_after_ms(fixture, 60000, "FanDuty", 100, 0);
}

#define TWO_CURVES                                                                                 \
    "[calibration]\nmin_on_time = 9 s\n[switches]\nwarm = CoolantTemp >= 80 degC\n"                \
    "[curves]\ncoolant = CoolantTemp 0 % at 80 degC, 100 % at 90 degC when warm\n"                 \
    "ac = AcPressure 30 % at 10 bar, 60 % at 20 bar when clutch_on\n" PWM_CAR

TEST(the_level_is_high_only_from_the_highest_point_of_any_curve)
{
    struct fixture *fixture = fixture_start(fixture_profile(TWO_CURVES));

    assert_duty_at(fixture, "CoolantTemp", 89.9, 99);
    assert_output(fixture, "FanLevel", FAN_LOW);
    assert_duty_at(fixture, "CoolantTemp", 90, 100);
    assert_output(fixture, "FanLevel", FAN_HIGH);
}

TEST(the_minimum_on_time_keeps_the_lowest_duty_of_any_curve_that_still_turns_the_fan)
{
    struct fixture *fixture = fixture_start(fixture_profile(TWO_CURVES));

    assert_duty_at(fixture, "CoolantTemp", 85, 50);
    assert_duty_at(fixture, "CoolantTemp", 70, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_lines_join_the_points_and_the_ends_are_level),
        cmocka_unit_test(coolant_asks_for_10_percent_at_95_and_90_at_113),
        cmocka_unit_test(pressure_asks_from_1100_to_2480_kpa_and_the_higher_request_wins),
        cmocka_unit_test(only_a_reading_that_moves_a_duty_needs_a_step),
        cmocka_unit_test(above_125_the_compressor_is_cut_and_overheating_gives_full_duty),
        cmocka_unit_test(
            the_after_run_is_half_speed_for_2_minutes_or_until_both_values_have_fallen),
        cmocka_unit_test(an_after_run_waits_for_new_coolant_but_not_for_a_pressure_that_never_came),
        cmocka_unit_test(a_ramp_moves_1_percent_at_a_time_but_holds_up_no_stop_and_no_failsafe),
        cmocka_unit_test(the_minimum_on_time_is_a_floor_under_the_curves),
        cmocka_unit_test(a_curve_that_asks_for_nothing_is_no_reason),
        cmocka_unit_test(a_scan_tool_overrules_the_pressure_curve_but_no_heat),
        cmocka_unit_test(a_pwm_driver_sees_its_wire_in_both_phases),
        cmocka_unit_test(a_measured_voltage_counts_only_while_the_driver_stands_still),
        cmocka_unit_test(a_meter_reads_the_mean_voltage),
        cmocka_unit_test(a_start_at_1_percent_gets_the_minimum_duty_at_once),
        cmocka_unit_test(a_scan_tool_that_asks_for_off_stops_even_1_percent),
        cmocka_unit_test(
            an_after_run_can_wait_for_key_on_with_the_engine_running_and_for_a_second_input),
        cmocka_unit_test(an_after_run_with_nothing_to_wait_for_lasts_its_whole_time),
        cmocka_unit_test(the_level_is_high_only_from_the_highest_point_of_any_curve),
        cmocka_unit_test(
            the_minimum_on_time_keeps_the_lowest_duty_of_any_curve_that_still_turns_the_fan),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
