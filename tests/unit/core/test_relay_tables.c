/* The relay and fan table of each manual: one row for each state that it describes. */
#include <stdio.h>

#include "support/fixture.h"

/* "level | Relay1 Relay2 Relay3 | Main Heater AcClutch | Fan1 Fan2" */
static const char *row(struct fixture *fixture)
{
    static char text[64];
    const int32_t *out = fixture->outputs;

    fixture_wait_ms(fixture, 3100);
    snprintf(text, sizeof text, "%d | %d%d%d | %d%d%d | %d %d", out[OUTPUT_FAN_LEVEL],
             out[OUTPUT_RELAY1], out[OUTPUT_RELAY2], out[OUTPUT_RELAY3], out[OUTPUT_MAIN_RELAY],
             out[OUTPUT_HEATER_RELAY], out[OUTPUT_AC_CLUTCH_RELAY], out[OUTPUT_FAN1_SPEED],
             out[OUTPUT_FAN2_SPEED]);
    return text;
}

static const char *row_after(struct fixture *fixture, const char *input, double value)
{
    fixture_hold(fixture, input, value);
    return row(fixture);
}

static const char all_off[] = "0 | 000 | 000 | 0 0";
static const char lone_fan_on[] = "2 | 100 | 000 | 100 0";

TEST(geo_fans_run_in_series_with_the_clutch_and_in_parallel_when_hot)
{
    struct fixture *fixture = fixture_start("geo");

    assert_string_equal(row(fixture), "0 | 110 | 110 | 0 0");
    assert_string_equal(row_after(fixture, "AcRequest", 1), "1 | 111 | 111 | 50 50");
    assert_string_equal(row_after(fixture, "CoolantTemp", 90), "2 | 001 | 111 | 100 100");
    assert_string_equal(row_after(fixture, "AcClutch", 0), "2 | 000 | 110 | 100 0");
    assert_string_equal(row_after(fixture, "CoolantTemp", 83), "0 | 110 | 110 | 0 0");
    assert_string_equal(row_after(fixture, "AcPressure", 1400), "2 | 000 | 110 | 100 0");
    assert_string_equal(row_after(fixture, "AcClutch", 1), "2 | 001 | 111 | 100 100");
    assert_string_equal(row_after(fixture, "Ignition", IGNITION_START), "2 | 001 | 111 | 100 100");
    assert_string_equal(row_after(fixture, "Ignition", IGNITION_ACCESSORY), all_off);
}

TEST(geo_clutch_needs_the_blower)
{
    struct fixture *fixture = fixture_start("geo");

    fixture_hold(fixture, "AcRequest", 1);
    assert_string_equal(row_after(fixture, "BlowerOn", 0), "0 | 110 | 100 | 0 0");
}

TEST(geo_failsafe_opens_the_shared_ground_and_leaves_the_compressor_off)
{
    assert_string_equal(row_after(fixture_start("geo"), "CoolantTemp", -50),
                        "2 | 000 | 110 | 100 0");
}

TEST(geo_without_ac_runs_its_fan_by_dropping_relay_1)
{
    struct fixture *fixture = fixture_start("geo-no-ac");

    assert_string_equal(row_after(fixture, "AcRequest", 1), "0 | 100 | 100 | 0 0");
    assert_string_equal(row_after(fixture, "CoolantTemp", 90), "2 | 000 | 100 | 100 0");
    assert_string_equal(row_after(fixture, "Ignition", IGNITION_OFF), all_off);
}

TEST(gm_3relay_low_is_relay_1_in_series_and_high_is_all_three_in_parallel)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    assert_string_equal(row(fixture), all_off);
    assert_string_equal(row_after(fixture, "CoolantTemp", 108), "1 | 100 | 000 | 50 50");
    assert_string_equal(row_after(fixture, "CoolantTemp", 113), "2 | 111 | 000 | 100 100");
    assert_string_equal(row_after(fixture, "Ignition", IGNITION_OFF), all_off);
}

TEST(one_relay_runs_one_fan_on_heat_until_key_off)
{
    const char *const profiles[] = {"lumina-apv", "truck-7.4l", "l29", "l65"};

    for (size_t i = 0; i < sizeof profiles / sizeof profiles[0]; i++) {
        struct fixture *fixture = fixture_start(profiles[i]);

        assert_string_equal(row(fixture), all_off);
        assert_string_equal(row_after(fixture, "CoolantTemp", 108), lone_fan_on);
        assert_output(fixture, "ReasonCoolant", 1);
        assert_output(fixture, "ReasonAc", 0);
        assert_string_equal(row_after(fixture, "Ignition", IGNITION_OFF), all_off);
        assert_output(fixture, "ReasonCoolant", 0);
    }
}

TEST(one_relay_runs_one_fan_on_pressure)
{
    const char *const profiles[] = {"l29", "diesel", "l65"};

    for (size_t i = 0; i < sizeof profiles / sizeof profiles[0]; i++) {
        struct fixture *fixture = fixture_start(profiles[i]);

        assert_string_equal(row_after(fixture, "AcPressure", 1600), lone_fan_on);
        assert_output(fixture, "ReasonAc", 1);
    }
}

TEST(the_l31_and_l35_have_nothing_to_switch)
{
    assert_string_equal(row_after(fixture_start("l31-l35"), "CoolantTemp", 200), all_off);
}

TEST(lumina_runs_on_the_ac_request_without_the_clutch_but_not_without_refrigerant)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "AcClutch", 0);
    assert_string_equal(row_after(fixture, "AcRequest", 1), lone_fan_on);
    fixture_fault(fixture, "A/C low pressure switch", "stuck-open");
    assert_string_equal(row(fixture), all_off);
}

TEST(lumina_runs_whenever_the_clutch_is_on_if_its_fan_switch_circuit_is_open)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "VehicleSpeed", 100);
    fixture_hold(fixture, "BlowerOn", 0);
    fixture_fault(fixture, "A/C fan control wire", "open");
    assert_string_equal(row(fixture), all_off);
    assert_string_equal(row_after(fixture, "AcRequest", 1), lone_fan_on);
    assert_string_equal(row_after(fixture, "AcClutch", 0), all_off);
}

TEST(only_the_lumina_runs_with_its_aldl_terminal_grounded)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    assert_string_equal(row_after(fixture, "AldlGrounded", 1), lone_fan_on);
    assert_output(fixture, "ReasonService", 1);
    assert_string_equal(row_after(fixture, "Ignition", IGNITION_OFF), all_off);
    assert_string_equal(row_after(fixture_start("l29"), "AldlGrounded", 1), all_off);
}

TEST(every_reason_that_asks_is_shown)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    fixture_hold(fixture, "AcRequest", 1);
    assert_string_equal(row_after(fixture, "CoolantTemp", 113), "2 | 111 | 000 | 100 100");
    assert_string_equal(row_after(fixture, "CoolantTemp", 200), "2 | 111 | 000 | 100 100");
    assert_output(fixture, "ReasonCoolant", 1);
    assert_output(fixture, "ReasonAc", 1);
    assert_output(fixture, "ReasonDtc", 1);
    assert_output(fixture, "ReasonMinOn", 0);
    assert_output(fixture, "ReasonAfterRun", 0);
    assert_output(fixture, "ReasonService", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geo_fans_run_in_series_with_the_clutch_and_in_parallel_when_hot),
        cmocka_unit_test(geo_clutch_needs_the_blower),
        cmocka_unit_test(geo_failsafe_opens_the_shared_ground_and_leaves_the_compressor_off),
        cmocka_unit_test(geo_without_ac_runs_its_fan_by_dropping_relay_1),
        cmocka_unit_test(gm_3relay_low_is_relay_1_in_series_and_high_is_all_three_in_parallel),
        cmocka_unit_test(one_relay_runs_one_fan_on_heat_until_key_off),
        cmocka_unit_test(one_relay_runs_one_fan_on_pressure),
        cmocka_unit_test(the_l31_and_l35_have_nothing_to_switch),
        cmocka_unit_test(
            lumina_runs_on_the_ac_request_without_the_clutch_but_not_without_refrigerant),
        cmocka_unit_test(lumina_runs_whenever_the_clutch_is_on_if_its_fan_switch_circuit_is_open),
        cmocka_unit_test(only_the_lumina_runs_with_its_aldl_terminal_grounded),
        cmocka_unit_test(every_reason_that_asks_is_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
