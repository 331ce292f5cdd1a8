/* Each fan timer to the millisecond. */
#include "support/bench.h"

#define MINUTES_MS(minutes) ((minutes)*INT64_C(60000))

TEST(l29_fan_stays_on_for_50_seconds)
{
    struct bench *bench = bench_start("l29");

    bench_wait_ms(bench, 37);
    bench_hold(bench, "CoolantTemp", 108);
    assert_output(bench, "ReasonMinOn", 0);
    assert_int_equal(bench->node.control.status.hold_until_us, 55037 * US_PER_MS);
    bench_wait_ms(bench, 1000);
    bench_hold(bench, "CoolantTemp", 90);
    assert_output(bench, "ReasonMinOn", 1);
    assert_output(bench, "FanLevel", FAN_HIGH);
    assert_change_after_ms(bench, 49000, "Relay1", 1, 0);
    assert_output(bench, "ReasonMinOn", 0);
    assert_int_equal(bench->node.control.status.hold_until_us, 0);
}

TEST(l29_minimum_counts_from_the_start_whatever_the_reason)
{
    struct bench *bench = bench_start("l29");

    bench_hold(bench, "AcPressure", 1600);
    bench_wait_ms(bench, 20000);
    bench_hold(bench, "CoolantTemp", 108);
    bench_hold(bench, "AcPressure", 0);
    bench_wait_ms(bench, 19990);
    bench_hold(bench, "CoolantTemp", 90);
    assert_change_after_ms(bench, 10000, "Relay1", 1, 0);
}

TEST(l29_fan_stops_at_once_when_it_has_run_for_longer)
{
    struct bench *bench = bench_start("l29");

    bench_hold(bench, "CoolantTemp", 108);
    bench_wait_ms(bench, 50000);
    assert_int_equal(bench->node.control.status.hold_until_us, 0);
    bench_hold(bench, "CoolantTemp", 90);
    assert_output(bench, "Relay1", 0);
}

TEST(key_off_ends_the_minimum_on_time_for_good)
{
    struct bench *bench = bench_start("l29");

    bench_hold(bench, "CoolantTemp", 108);
    bench_hold(bench, "CoolantTemp", 90);
    bench_hold(bench, "Ignition", IGNITION_OFF);
    assert_output(bench, "Relay1", 0);
    bench_hold(bench, "Ignition", IGNITION_RUN);
    assert_output(bench, "Relay1", 0);
}

TEST(a_two_speed_fan_spends_its_minimum_on_time_at_low)
{
    const char *setting = "min_on_time=20 s";
    struct bench *bench = bench_launch(&(struct setup_request){.profile = "gm-3relay",
                                                               .settings = {&setting, 1},
                                                               .no_timeouts = true},
                                       NULL);

    bench_hold(bench, "CoolantTemp", 115);
    bench_wait_ms(bench, 5000);
    bench_hold(bench, "CoolantTemp", 90);
    assert_change_after_ms(bench, 15000, "FanLevel", FAN_LOW, FAN_OFF);
}

TEST(gm_3relay_goes_high_when_relay_1_has_been_on_for_3_seconds)
{
    struct bench *bench = bench_start("gm-3relay");

    bench_wait_ms(bench, 37);
    bench_hold(bench, "CoolantTemp", 108);
    bench_wait_ms(bench, 1000);
    bench_hold(bench, "CoolantTemp", 115);
    assert_change_after_ms(bench, 2000, "FanLevel", FAN_LOW, FAN_HIGH);
    bench_hold(bench, "CoolantTemp", 105);
    bench_hold(bench, "CoolantTemp", 115);
    assert_output(bench, "FanLevel", FAN_HIGH);
}

TEST(the_failsafe_does_not_wait_for_the_stagger)
{
    struct bench *bench = bench_start("gm-3relay");

    bench_stop(bench, "CoolantTemp");
    assert_change_after_ms(bench, 1000, "FanLevel", FAN_OFF, FAN_HIGH);
}

TEST(a_fan_that_is_already_high_does_not_step_down_for_the_stagger)
{
    struct bench *bench = bench_start("gm-3relay");

    bench_fault(bench, "Control circuit 2", "open");
    bench_wait_ms(bench, 1000);
    bench_hold(bench, "CoolantTemp", 115);
    control_clear_codes(&bench->node.control, ALL_CODES);
    bench_wait_ms(bench, 200);
    assert_output(bench, "Failsafe", 0);
    assert_output(bench, "FanLevel", FAN_HIGH);
}

TEST(the_assumed_pressure_builds_in_1_second_and_goes_with_the_clutch)
{
    struct bench *bench = bench_start("diesel");

    bench_wait_ms(bench, 37);
    bench_hold(bench, "AcRequest", 1);
    assert_change_after_ms(bench, 1000, "Relay1", 0, 1);
    bench_hold(bench, "AcClutch", 0);
    assert_output(bench, "Relay1", 0);
}

/* The engine has run since launch. */
static struct bench *lumina_after_ms(int64_t run_ms, double coolant_degc)
{
    struct bench *bench = bench_start("lumina-apv");

    bench_hold(bench, "CoolantTemp", coolant_degc);
    bench_wait_us(bench, run_ms * US_PER_MS - bench->now_us);
    return bench;
}

static int32_t runs_after_key_off(struct bench *bench)
{
    bench_hold(bench, "Ignition", IGNITION_OFF);
    assert_output(bench, "ReasonAfterRun", bench_output(bench, "Relay1"));
    return bench_output(bench, "Relay1");
}

TEST(lumina_after_run_lasts_7_minutes_on_a_silent_bus)
{
    struct bench *bench = lumina_after_ms(MINUTES_MS(5) + 37, 110);

    assert_true(runs_after_key_off(bench));
    assert_output(bench, "Fan1Speed", 100);
    assert_output(bench, "ReasonCoolant", 0);
    assert_int_equal(bench->node.control.status.hold_until_us,
                     bench->now_us + MINUTES_MS(7) * US_PER_MS);
    for (enum input input = 0; input < INPUT_COUNT; input++) {
        bench_stop(bench, input_infos[input].name);
    }
    assert_change_after_ms(bench, MINUTES_MS(7), "Relay1", 1, 0);
    assert_output(bench, "DtcCount", 0);
}

TEST(there_is_no_after_run_at_launch)
{
    struct bench *bench = bench_launch(&(struct setup_request){.profile = "lumina-apv"}, NULL);

    assert_false(runs_after_key_off(bench));
    bench_send(bench, "CoolantTemp", 20);
    assert_output(bench, "Relay1", 0);
}

TEST(lumina_after_run_needs_5_minutes_of_running)
{
    assert_false(runs_after_key_off(lumina_after_ms(MINUTES_MS(5) - 1, 110)));
    assert_true(runs_after_key_off(lumina_after_ms(MINUTES_MS(5), 110)));
}

TEST(running_time_is_time_above_400_rpm_added_up)
{
    for (int64_t enough = 0; enough <= 1; enough++) {
        struct bench *bench = lumina_after_ms(MINUTES_MS(2), 110);

        bench_hold(bench, "EngineSpeed", 400);
        bench_wait_ms(bench, 10000);
        bench_hold(bench, "EngineSpeed", 401);
        bench_wait_ms(bench, MINUTES_MS(3) - 1 + enough);
        assert_int_equal(runs_after_key_off(bench), enough);
    }
}

TEST(lumina_after_run_needs_intake_air_above_50_degrees)
{
    for (int32_t hot = 0; hot <= 1; hot++) {
        struct bench *bench = lumina_after_ms(MINUTES_MS(5), 110);

        bench_hold(bench, "IntakeAirTemp", hot ? 50.1 : 50);
        assert_int_equal(runs_after_key_off(bench), hot);
    }
}

TEST(lumina_after_run_needs_heat_or_the_failsafe)
{
    struct bench *bench = lumina_after_ms(MINUTES_MS(5), 106);

    bench_hold(bench, "AcRequest", 1);
    assert_false(runs_after_key_off(bench));

    /* Its last good reading is a cool one, and invalid ones do not count. */
    bench = lumina_after_ms(MINUTES_MS(5), 70);
    bench_hold(bench, "CoolantTemp", -50);
    bench_wait_ms(bench, 2000);
    assert_true(runs_after_key_off(bench));
    bench_wait_ms(bench, 2000);
    assert_output(bench, "Relay1", 1);
    assert_output(bench, "Failsafe", 0);
}

TEST(a_new_reading_at_99_degrees_ends_the_after_run)
{
    struct bench *bench = lumina_after_ms(MINUTES_MS(5), 110);

    assert_true(runs_after_key_off(bench));
    bench_hold(bench, "CoolantTemp", 99.1);
    bench_wait_ms(bench, 200);
    assert_output(bench, "Relay1", 1);
    bench_wait_ms(bench, 37);
    bench_hold(bench, "CoolantTemp", 99);
    assert_output(bench, "Relay1", 0);
    bench_hold(bench, "CoolantTemp", 110);
    assert_output(bench, "Relay1", 0);
}

TEST(a_new_cool_reading_ends_the_failsafes_after_run_at_once)
{
    struct bench *bench = lumina_after_ms(MINUTES_MS(5), 100);

    bench_fault(bench, "Circuit 335", "short-to-ground");
    bench_wait_ms(bench, 1037);
    bench_hold(bench, "Ignition", IGNITION_OFF);
    assert_output(bench, "ReasonAfterRun", 1);
    bench_hold(bench, "CoolantTemp", 99);
    assert_output(bench, "ReasonAfterRun", 0);
}

TEST(timers_count_from_a_restart_and_not_from_time_zero)
{
    struct bench *bench = lumina_after_ms(MINUTES_MS(6), 110);

    node_restart(&bench->node, bench->now_us);
    bench_wait_ms(bench, 1000);
    assert_false(runs_after_key_off(bench));

    const char *inputs[] = {"CoolantTemp=110", "AcRequest=1"};
    struct setup_request request = {.profile = "diesel", .binding.inputs = {inputs, 2}};

    bench = bench_launch(&request, NULL);
    bench_wait_ms(bench, 60000);
    node_restart(&bench->node, bench->now_us);
    assert_change_after_ms(bench, 1000, "Relay1", 0, 1);

    request.profile = "l29";
    bench = bench_launch(&request, NULL);
    bench_wait_ms(bench, 60000);
    node_restart(&bench->node, bench->now_us);
    assert_int_equal(bench->node.control.status.hold_until_us, 110 * US_PER_S);
}

TEST(key_on_ends_the_after_run_and_starts_the_running_time_afresh)
{
    struct bench *bench = lumina_after_ms(MINUTES_MS(5), 110);

    assert_true(runs_after_key_off(bench));
    bench_hold(bench, "Ignition", IGNITION_RUN);
    assert_output(bench, "ReasonAfterRun", 0);
    bench_wait_ms(bench, 1000);
    assert_false(runs_after_key_off(bench));
}

TEST(an_engine_that_never_ran_has_no_running_time)
{
    const char *input = "Ignition=0";
    struct bench *bench =
        bench_launch(&(struct setup_request){.binding.inputs = {&input, 1}}, NULL);

    node_restart(&bench->node, 60 * US_PER_S);
    assert_int_equal(control_snapshot(&bench->node.control, 60 * US_PER_S).run_time_s, 0);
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
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
