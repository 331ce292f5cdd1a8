/* Each fan timer to the millisecond. */
#include "support/fixture.h"

#define MINUTES_MS(minutes) ((minutes)*INT64_C(60000))

TEST(l29_fan_stays_on_for_50_seconds)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_wait_ms(fixture, 37);
    fixture_hold(fixture, "CoolantTemp", 108);
    assert_output(fixture, "ReasonMinOn", 0);
    assert_int_equal(fixture->node.control.status.hold_until_us, 55037 * US_PER_MS);
    fixture_wait_ms(fixture, 1000);
    fixture_hold(fixture, "CoolantTemp", 90);
    assert_output(fixture, "ReasonMinOn", 1);
    assert_output(fixture, "FanLevel", FAN_HIGH);
    assert_change_after_ms(fixture, 49000, "Relay1", 1, 0);
    assert_output(fixture, "ReasonMinOn", 0);
    assert_int_equal(fixture->node.control.status.hold_until_us, 0);
}

TEST(l29_minimum_counts_from_the_start_whatever_the_reason)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "AcPressure", 1600);
    fixture_wait_ms(fixture, 20000);
    fixture_hold(fixture, "CoolantTemp", 108);
    fixture_hold(fixture, "AcPressure", 0);
    fixture_wait_ms(fixture, 19990);
    fixture_hold(fixture, "CoolantTemp", 90);
    assert_change_after_ms(fixture, 10000, "Relay1", 1, 0);
}

TEST(l29_fan_stops_at_once_when_it_has_run_for_longer)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "CoolantTemp", 108);
    fixture_wait_ms(fixture, 50000);
    assert_int_equal(fixture->node.control.status.hold_until_us, 0);
    fixture_hold(fixture, "CoolantTemp", 90);
    assert_output(fixture, "Relay1", 0);
}

TEST(key_off_ends_the_minimum_on_time_for_good)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "CoolantTemp", 108);
    fixture_hold(fixture, "CoolantTemp", 90);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_output(fixture, "Relay1", 0);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_output(fixture, "Relay1", 0);
}

TEST(a_two_speed_fan_spends_its_minimum_on_time_at_low)
{
    const char *setting = "min_on_time=20 s";
    struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = "gm-3relay",
                                                                     .settings = {&setting, 1},
                                                                     .no_timeouts = true},
                                             NULL);

    fixture_hold(fixture, "CoolantTemp", 115);
    fixture_wait_ms(fixture, 5000);
    fixture_hold(fixture, "CoolantTemp", 90);
    assert_change_after_ms(fixture, 15000, "FanLevel", FAN_LOW, FAN_OFF);
}

TEST(gm_3relay_goes_high_when_relay_1_has_been_on_for_3_seconds)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    fixture_wait_ms(fixture, 37);
    fixture_hold(fixture, "CoolantTemp", 108);
    fixture_wait_ms(fixture, 1000);
    fixture_hold(fixture, "CoolantTemp", 115);
    assert_change_after_ms(fixture, 2000, "FanLevel", FAN_LOW, FAN_HIGH);
    fixture_hold(fixture, "CoolantTemp", 105);
    fixture_hold(fixture, "CoolantTemp", 115);
    assert_output(fixture, "FanLevel", FAN_HIGH);
}

TEST(the_failsafe_does_not_wait_for_the_stagger)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    fixture_stop(fixture, "CoolantTemp");
    assert_change_after_ms(fixture, 1000, "FanLevel", FAN_OFF, FAN_HIGH);
}

TEST(a_fan_that_is_already_high_does_not_step_down_for_the_stagger)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    fixture_fault(fixture, "Control circuit 2", "open");
    fixture_wait_ms(fixture, 1000);
    fixture_hold(fixture, "CoolantTemp", 115);
    control_clear_codes(&fixture->node.control, ALL_CODES);
    fixture_wait_ms(fixture, 200);
    assert_output(fixture, "Failsafe", 0);
    assert_output(fixture, "FanLevel", FAN_HIGH);
}

TEST(the_assumed_pressure_builds_in_1_second_and_goes_with_the_clutch)
{
    struct fixture *fixture = fixture_start("diesel");

    fixture_wait_ms(fixture, 37);
    fixture_hold(fixture, "AcRequest", 1);
    assert_change_after_ms(fixture, 1000, "Relay1", 0, 1);
    fixture_hold(fixture, "AcClutch", 0);
    assert_output(fixture, "Relay1", 0);
}

/* The engine has run since launch. */
static struct fixture *lumina_after_ms(int64_t run_ms, double coolant_degc)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "CoolantTemp", coolant_degc);
    fixture_wait_us(fixture, run_ms * US_PER_MS - fixture->now_us);
    return fixture;
}

static int32_t runs_after_key_off(struct fixture *fixture)
{
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_output(fixture, "ReasonAfterRun", fixture_output(fixture, "Relay1"));
    return fixture_output(fixture, "Relay1");
}

TEST(lumina_after_run_lasts_7_minutes_on_a_silent_bus)
{
    struct fixture *fixture = lumina_after_ms(MINUTES_MS(5) + 37, 110);

    assert_true(runs_after_key_off(fixture));
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "ReasonCoolant", 0);
    assert_int_equal(fixture->node.control.status.hold_until_us,
                     fixture->now_us + MINUTES_MS(7) * US_PER_MS);
    for (enum input input = 0; input < builtin_input_count; input++) {
        fixture_stop(fixture, builtin_inputs[input].name);
    }
    assert_change_after_ms(fixture, MINUTES_MS(7), "Relay1", 1, 0);
    assert_output(fixture, "DtcCount", 0);
}

TEST(there_is_no_after_run_at_launch)
{
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.profile = "lumina-apv"}, NULL);

    assert_false(runs_after_key_off(fixture));
    fixture_send(fixture, "CoolantTemp", 20);
    assert_output(fixture, "Relay1", 0);
}

TEST(lumina_after_run_needs_5_minutes_of_running)
{
    assert_false(runs_after_key_off(lumina_after_ms(MINUTES_MS(5) - 1, 110)));
    assert_true(runs_after_key_off(lumina_after_ms(MINUTES_MS(5), 110)));
}

TEST(running_time_is_time_above_400_rpm_added_up)
{
    for (int64_t enough = 0; enough <= 1; enough++) {
        struct fixture *fixture = lumina_after_ms(MINUTES_MS(2), 110);

        fixture_hold(fixture, "EngineSpeed", 400);
        fixture_wait_ms(fixture, 10000);
        fixture_hold(fixture, "EngineSpeed", 401);
        fixture_wait_ms(fixture, MINUTES_MS(3) - 1 + enough);
        assert_int_equal(runs_after_key_off(fixture), enough);
    }
}

TEST(lumina_after_run_needs_intake_air_above_50_degrees)
{
    for (int32_t hot = 0; hot <= 1; hot++) {
        struct fixture *fixture = lumina_after_ms(MINUTES_MS(5), 110);

        fixture_hold(fixture, "IntakeAirTemp", hot ? 50.1 : 50);
        assert_int_equal(runs_after_key_off(fixture), hot);
    }
}

TEST(lumina_after_run_needs_heat_or_the_failsafe)
{
    struct fixture *fixture = lumina_after_ms(MINUTES_MS(5), 106);

    fixture_hold(fixture, "AcRequest", 1);
    assert_false(runs_after_key_off(fixture));

    /* Its last good reading is a cool one, and invalid ones do not count. */
    fixture = lumina_after_ms(MINUTES_MS(5), 70);
    fixture_hold(fixture, "CoolantTemp", -50);
    fixture_wait_ms(fixture, 2000);
    assert_true(runs_after_key_off(fixture));
    fixture_wait_ms(fixture, 2000);
    assert_output(fixture, "Relay1", 1);
    assert_output(fixture, "Failsafe", 0);
}

TEST(a_new_reading_at_99_degrees_ends_the_after_run)
{
    struct fixture *fixture = lumina_after_ms(MINUTES_MS(5), 110);

    assert_true(runs_after_key_off(fixture));
    fixture_hold(fixture, "CoolantTemp", 99.1);
    fixture_wait_ms(fixture, 200);
    assert_output(fixture, "Relay1", 1);
    fixture_wait_ms(fixture, 37);
    fixture_hold(fixture, "CoolantTemp", 99);
    assert_output(fixture, "Relay1", 0);
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_output(fixture, "Relay1", 0);
}

TEST(a_new_cool_reading_ends_the_failsafes_after_run_at_once)
{
    struct fixture *fixture = lumina_after_ms(MINUTES_MS(5), 100);

    fixture_fault(fixture, "Circuit 335", "short-to-ground");
    fixture_wait_ms(fixture, 1037);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_output(fixture, "ReasonAfterRun", 1);
    fixture_hold(fixture, "CoolantTemp", 99);
    assert_output(fixture, "ReasonAfterRun", 0);
}

TEST(timers_count_from_a_restart_and_not_from_time_zero)
{
    struct fixture *fixture = lumina_after_ms(MINUTES_MS(6), 110);

    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    fixture_wait_ms(fixture, 1000);
    assert_false(runs_after_key_off(fixture));

    const char *inputs[] = {"CoolantTemp=110", "AcRequest=1"};
    struct setup_request request = {.profile = "diesel", .binding.inputs = {inputs, 2}};

    fixture = fixture_launch(&request, NULL);
    fixture_wait_ms(fixture, 60000);
    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    assert_change_after_ms(fixture, 1000, "Relay1", 0, 1);

    request.profile = "l29";
    fixture = fixture_launch(&request, NULL);
    fixture_wait_ms(fixture, 60000);
    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    assert_int_equal(fixture->node.control.status.hold_until_us, 110 * US_PER_S);
}

TEST(key_on_ends_the_after_run_and_starts_the_running_time_afresh)
{
    struct fixture *fixture = lumina_after_ms(MINUTES_MS(5), 110);

    assert_true(runs_after_key_off(fixture));
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_output(fixture, "ReasonAfterRun", 0);
    fixture_wait_ms(fixture, 1000);
    assert_false(runs_after_key_off(fixture));
}

TEST(an_engine_that_never_ran_has_no_running_time)
{
    const char *input = "Ignition=0";
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.binding.inputs = {&input, 1}}, NULL);

    node_restart(&fixture->node, 60 * US_PER_S, fixture->setup->faults);
    assert_int_equal(control_snapshot(&fixture->node.control, 60 * US_PER_S).run_time_s, 0);
}

/* Each key cycle is long enough, with hot intake air. */
static int32_t after_run_after(struct fixture *fixture, double peak_degc, double rpm,
                               double last_degc)
{
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    fixture_hold(fixture, "EngineSpeed", 800);
    fixture_wait_ms(fixture, 301000);
    fixture_hold(fixture, "EngineSpeed", rpm);
    fixture_hold(fixture, "CoolantTemp", peak_degc);
    fixture_hold(fixture, "CoolantTemp", 99);
    fixture_hold(fixture, "CoolantTemp", last_degc);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    return fixture_output(fixture, "ReasonAfterRun");
}

TEST(the_after_run_remembers_heat_from_while_the_engine_ran)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    assert_int_equal(after_run_after(fixture, 118, 800, 99.1), 1);
    assert_int_equal(after_run_after(fixture, 106, 800, 105), 0);
    assert_int_equal(after_run_after(fixture, 118, 800, 99), 0);
    assert_int_equal(after_run_after(fixture, 118, 0, 105), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(l29_fan_stays_on_for_50_seconds),
        cmocka_unit_test(l29_minimum_counts_from_the_start_whatever_the_reason),
        cmocka_unit_test(l29_fan_stops_at_once_when_it_has_run_for_longer),
        cmocka_unit_test(key_off_ends_the_minimum_on_time_for_good),
        cmocka_unit_test(a_two_speed_fan_spends_its_minimum_on_time_at_low),
        cmocka_unit_test(gm_3relay_goes_high_when_relay_1_has_been_on_for_3_seconds),
        cmocka_unit_test(the_failsafe_does_not_wait_for_the_stagger),
        cmocka_unit_test(a_fan_that_is_already_high_does_not_step_down_for_the_stagger),
        cmocka_unit_test(the_assumed_pressure_builds_in_1_second_and_goes_with_the_clutch),
        cmocka_unit_test(lumina_after_run_lasts_7_minutes_on_a_silent_bus),
        cmocka_unit_test(there_is_no_after_run_at_launch),
        cmocka_unit_test(lumina_after_run_needs_5_minutes_of_running),
        cmocka_unit_test(running_time_is_time_above_400_rpm_added_up),
        cmocka_unit_test(lumina_after_run_needs_intake_air_above_50_degrees),
        cmocka_unit_test(lumina_after_run_needs_heat_or_the_failsafe),
        cmocka_unit_test(a_new_reading_at_99_degrees_ends_the_after_run),
        cmocka_unit_test(a_new_cool_reading_ends_the_failsafes_after_run_at_once),
        cmocka_unit_test(timers_count_from_a_restart_and_not_from_time_zero),
        cmocka_unit_test(key_on_ends_the_after_run_and_starts_the_running_time_afresh),
        cmocka_unit_test(an_engine_that_never_ran_has_no_running_time),
        cmocka_unit_test(the_after_run_remembers_heat_from_while_the_engine_ran),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
