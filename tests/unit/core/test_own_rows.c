/* A profile's own inputs and codes, its delays and its ohms. */
#include "core/node/identifiers.h"
#include "formats/nvm/dtc_rows.h"
#include "support/tester.h"

/* The fan runs while the switch `on` is set. */
#define CAR(lines)                                                                                 \
    fixture_profile(lines "\n[high]\nheat = on\n[failsafe]\ncodes = none\n[wiring]\n"              \
                          "F = fuse battery a\nM = motor a b as Fan1\n"                            \
                          "S = switch b ground when fan_on\n")

static dtc_set code(const struct fixture *fixture, unsigned obd_code)
{
    return dtc_bit(dtc_with_code(&fixture->setup->node.profile, obd_code));
}

TEST(a_switch_waits_until_its_condition_has_lasted_on_and_off)
{
    struct fixture *fixture = fixture_start(PROJECT_CAR);

    fixture_hold(fixture, "TransTemp", 96);
    fixture_wait_ms(fixture, 4900);
    fixture_hold(fixture, "TransTemp", 95);
    fixture_wait_ms(fixture, 33);
    fixture_hold(fixture, "TransTemp", 96);
    assert_change_after_ms(fixture, 5000, "ReasonHeat", 0, 1);
    fixture_hold(fixture, "TransTemp", 89);
    assert_change_after_ms(fixture, 10000, "ReasonHeat", 1, 0);
}

TEST(a_switch_counts_its_delay_from_launch_and_anew_from_each_turn)
{
    struct fixture *fixture = fixture_start(
        CAR("[switches]\non = CoolantTemp < 80 degC for 8 s until >= 80 degC for 2 s"));

    assert_change_after_ms(fixture, 3000, "FanLevel", 0, 2);
    fixture_send(fixture, "CoolantTemp", 80);
    fixture->held[INPUT_COOLANT_TEMP] = 80;
    assert_change_after_ms(fixture, 2000, "FanLevel", 2, 0);
}

TEST(a_switch_that_needs_a_fresh_reading_starts_over_without_one)
{
    struct fixture *fixture =
        fixture_start(CAR("[switches]\non = fresh AcPressure < 1 bar for 2 s"));

    fixture_send(fixture, "AcPressure", 50);
    fixture_wait_ms(fixture, 1500);
    fixture_hold(fixture, "AcPressure", 50);
    assert_change_after_ms(fixture, 2000, "FanLevel", 0, 2);
    fixture_stop(fixture, "AcPressure");
    assert_change_after_ms(fixture, 1000, "FanLevel", 2, 0);
}

TEST(a_dropping_resistor_gives_the_motor_its_share)
{
    struct fixture *fixture = fixture_start(PROJECT_CAR);

    fixture_hold(fixture, "TransTemp", 100);
    assert_change_after_ms(fixture, 5000, "Fan2Speed", 0, 60); /* 1.2 of 2 ohm */
    fixture_hold(fixture, "TransTemp", 121);
    fixture_wait_ms(fixture, 5000);
    assert_output(fixture, "Fan2Speed", 100);
}

TEST(an_own_input_has_one_value_until_seen_and_another_while_stale)
{
    const char *profile = CAR("[inputs]\nAmps = -5 to 50 A, until seen 20, while stale 30, id 700\n"
                              "Box = 0 to 3, id 1ABCDE, invalid C1234\n"
                              "[switches]\non = Amps > 25 A\nok = Box > 0\n[low]\nac = ok");
    struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = profile}, NULL);

    assert_reply(fixture, "22 0180 0181", "62 0180 7FFFFFFF 0181 FF");
    assert_output(fixture, "ReasonHeat", 0);
    fixture_wait_ms(fixture, 4000);
    fixture_receive(fixture, "700#FFFFFA24");
    assert_change_after_ms(fixture, 1000, "ReasonHeat", 0, 1);
    fixture_hold(fixture, "Box", 2);
    assert_output(fixture, "ReasonAc", 1);
    assert_reply(fixture, "22 0180 0181", "62 0180 FFFFFA24 0181 02");
    assert_reply(fixture, "07", "47 01 C100");
    tester_provoke(fixture, "Box", 4);
    assert_reply(fixture, "07", "47 02 C100 5234");
}

TEST(an_own_inputs_codes_set_and_may_force_the_fan)
{
    struct fixture *fixture = tester_start(PROJECT_CAR);

    tester_provoke(fixture, "FanRpm", 6001);
    assert_active_codes(fixture, code(fixture, 0x0527));
    assert_output(fixture, "FanDuty", 0);
    tester_provoke(fixture, "TransTemp", -41);
    assert_output(fixture, "FanDuty", 100);
    assert_reply(fixture, "03", "43 01 0711");
    fixture_stop(fixture, "TransTemp");
    fixture_wait_ms(fixture, 1000);
    assert_reply(fixture, "19 02 08", "59 02 FF C10100AF 071100AF");
}

TEST(commanded_but_not_turning_sets_a_code_after_5_seconds)
{
    struct fixture *fixture = tester_start(PROJECT_CAR);

    fixture_hold(fixture, "FanRpm", 0);
    fixture_wait_ms(fixture, 10000);
    fixture_hold(fixture, "CoolantTemp", 95);
    fixture_wait_ms(fixture, 4900);
    fixture_send(fixture, "FanRpm", 201);
    fixture_send(fixture, "FanRpm", 200);
    assert_change_after_ms(fixture, 5000, "DtcCode", 0, 0x0526);
    assert_active_codes(fixture, code(fixture, 0x0526));
    assert_output(fixture, "Failsafe", 0);
    assert_reply(fixture, "04", "44");
    assert_reply(fixture, "07", "47 01 0526");
    fixture_hold(fixture, "FanRpm", 900);
    fixture_wait_ms(fixture, 5000);
    assert_active_codes(fixture, 0);
}

TEST(a_switch_that_holds_at_a_boot_waits_out_its_delay)
{
    struct fixture *fixture = fixture_start(CAR("[switches]\non = VehicleSpeed < 5 km/h for 2 s"));

    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    assert_change_after_ms(fixture, 2000, "FanLevel", 0, 2);
}

/* 12 inputs, 14 switches, 24 rules, 19 codes, and 8 of each line of the curves and the after-run.
 */
static const char *largest_profile(void)
{
    g_autoptr(GString) text = g_string_new(
        "[calibration]\nafter_run_time = 1 min\n[failsafe]\ncodes = P0480 P0481 P1018\n[wiring]\n"
        "F = fuse battery a\nM = motor a b as Fan1\nD = driver b ground pwm as Driver1\n"
        "C = coil a c\nE = driver c ground when fan_high as Driver2\n");

    for (int i = 0; i < 12; i++) {
        g_string_append_printf(text, "[inputs]\nIn%d = 0 to 99 A, id 7%02d\n", i, i);
    }
    for (int i = 0; i < 14; i++) {
        g_string_append_printf(text, "[switches]\ns%d = In%d > 50 A\n", i, i % 12);
    }
    for (int i = 0; i < 24; i++) {
        g_string_append_printf(text, "[low]\nheat = s%d\n", i % 14);
    }
    for (int i = 0; i < 19; i++) {
        g_string_append_printf(text, "[codes]\nP10%02d = s11 for 1 s\n", i);
    }
    for (int i = 0; i < 8; i++) {
        g_string_append_printf(text, "[after_run]\nwhen = s%d\nuntil = In0 < 1%d A\n", i, i);
        g_string_append_printf(text,
                               "[curves]\nheat = In%d 1%% at 1A, 2%% at 2A, 3%% at 3A, 4%% at 4A, "
                               "5%% at 5A, 6%% at 6A, 7%% at 7A, 80%% at 8A when s%d\n",
                               i, i);
    }
    return fixture_profile(text->str);
}

TEST(a_profile_at_every_limit_works_to_its_last_line)
{
    struct fixture *fixture = tester_start(largest_profile());

    assert_int_equal(node_received_ids(&fixture->setup->node).count, 24 + 4);
    fixture_cycle_key(fixture, 4000);
    fixture_hold(fixture, "In7", 60);
    assert_output(fixture, "FanDuty", 80);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_output(fixture, "ReasonAfterRun", 1);
    fixture_hold(fixture, "In0", 9);
    assert_output(fixture, "ReasonAfterRun", 0);
    fixture_hold(fixture, "In11", 60);
    fixture_cycle_key(fixture, 4000);
    assert_output(fixture, "DtcCount", 19);
    assert_output(fixture, "Failsafe", 1);

    /* With every built-in code too, and both of each control wire. */
    for (enum dtc dtc = 0; dtc < builtin_dtc_count; dtc++) {
        fault_memory_fail(&fixture->node.control.memory, &(struct dtc_failure){.dtc = dtc});
    }
    assert_reply(fixture, "19 01 04", "59 01 FF 00 001D");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_switch_waits_until_its_condition_has_lasted_on_and_off),
        cmocka_unit_test(a_switch_counts_its_delay_from_launch_and_anew_from_each_turn),
        cmocka_unit_test(a_switch_that_needs_a_fresh_reading_starts_over_without_one),
        cmocka_unit_test(a_dropping_resistor_gives_the_motor_its_share),
        cmocka_unit_test(an_own_input_has_one_value_until_seen_and_another_while_stale),
        cmocka_unit_test(an_own_inputs_codes_set_and_may_force_the_fan),
        cmocka_unit_test(commanded_but_not_turning_sets_a_code_after_5_seconds),
        cmocka_unit_test(a_switch_that_holds_at_a_boot_waits_out_its_delay),
        cmocka_unit_test(a_profile_at_every_limit_works_to_its_last_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
