/* A key signal that is lost, or that flickers, must not keep the fan from a hot engine. */
#include "support/fixture.h"

/* Ignition says off once, and is stale a second later. */
static struct fixture *hot_with_key_off(void)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_send(fixture, "Ignition", IGNITION_OFF);
    fixture_hold(fixture, "CoolantTemp", 120);
    return fixture;
}

static void assert_wakes_the_key(const char *input, double too_little, double enough,
                                 double invalid)
{
    struct fixture *fixture = hot_with_key_off();

    fixture_stop(fixture, "VehicleSpeed");
    fixture_wait_ms(fixture, 999);
    fixture_send(fixture, input, enough);
    fixture_wait_ms(fixture, 20);
    fixture_send(fixture, input, too_little);
    fixture_send(fixture, input, invalid);
    fixture_send(fixture, "IntakeAirTemp", 100);
    assert_output(fixture, "FanLevel", FAN_OFF);
    fixture_send(fixture, input, enough);
    assert_output(fixture, "FanLevel", FAN_HIGH);

    fixture_hold(fixture, input, 0);
    fixture_wait_ms(fixture, 100000);
    assert_output(fixture, "FanLevel", FAN_HIGH);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_output(fixture, "FanLevel", FAN_OFF);
}

TEST(over_400_rpm_turns_a_stale_key_to_run_until_it_is_heard_again)
{
    assert_wakes_the_key("EngineSpeed", 400, 401, 12000);
}

TEST(over_5_kmh_turns_a_stale_key_to_run_until_it_is_heard_again)
{
    assert_wakes_the_key("VehicleSpeed", 5, 5.1, 400);
}

TEST(an_invalid_key_is_stale_too_and_a_fresh_one_is_believed)
{
    struct fixture *fixture = hot_with_key_off();

    fixture_hold(fixture, "EngineSpeed", 2000);
    fixture_hold(fixture, "Ignition", IGNITION_ACCESSORY);
    fixture_wait_ms(fixture, 20000);
    assert_output(fixture, "FanLevel", FAN_OFF);
    fixture_hold(fixture, "Ignition", 255);
    fixture_wait_ms(fixture, 1100);
    assert_output(fixture, "FanLevel", FAN_HIGH);
}

/* Returns for how many of 30 turns the failsafe was on just before the key went off. */
static int failsafes_among_turns(int64_t off_ms)
{
    struct fixture *fixture = fixture_start("l29");
    int count = 0;

    fixture_hold(fixture, "CoolantTemp", -45);
    for (int turn = 0; turn < 30; turn++) {
        fixture_send(fixture, "Ignition", IGNITION_ACCESSORY);
        fixture_wait_ms(fixture, off_ms);
        fixture_send(fixture, "Ignition", IGNITION_RUN);
        fixture_wait_ms(fixture, 2900 - off_ms);
        count += fixture_output(fixture, "ReasonDtc");
    }
    return count;
}

/* Of the turns' ends, at 2.9 s, 5.8 s and so on, only three come before 10 s. */
TEST(a_key_that_is_off_for_under_a_second_puts_the_failsafe_off_by_10_s_at_most)
{
    assert_in_range(failsafes_among_turns(100), 27, 30);
    assert_in_range(failsafes_among_turns(999), 27, 30);
}

TEST(a_key_that_is_off_for_a_second_starts_a_new_pause)
{
    assert_int_equal(failsafes_among_turns(1000), 0);
}

static struct fixture *after_a_flicker(int64_t age_ms, double coolant_degc)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "CoolantTemp", -45);
    fixture_wait_ms(fixture, age_ms);
    fixture_hold(fixture, "CoolantTemp", coolant_degc);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    return fixture;
}

TEST(after_a_flicker_of_the_key_a_fault_that_is_two_pauses_old_sets_at_once)
{
    assert_output(after_a_flicker(6100, -45), "ReasonDtc", 1);
    assert_output(after_a_flicker(5900, -45), "ReasonDtc", 0);
    assert_output(after_a_flicker(6100, 70), "ReasonDtc", 0);
}

TEST(a_flicker_of_the_key_pauses_the_monitors_for_a_fault_that_has_only_just_begun)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_wait_ms(fixture, 10000);
    fixture_hold(fixture, "CoolantTemp", -45);
    fixture_wait_ms(fixture, 500);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_change_after_ms(fixture, 3000 + 1000, "Failsafe", 0, 1);
}

TEST(motion_needs_no_step_while_a_stale_key_is_at_run_already)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_send(fixture, "Ignition", IGNITION_RUN);
    fixture_hold(fixture, "EngineSpeed", 2000);
    fixture_wait_ms(fixture, 2000);
    assert_false(control_take_sample(&fixture->node.control, INPUT_ENGINE_SPEED,
                                     &(struct sample){.value = 2100}, fixture->now_us));
}

TEST(a_launch_with_the_key_off_leaves_no_operation_cycle_open)
{
    const char *input = "Ignition=0";
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.binding.inputs = {&input, 1}}, NULL);

    assert_false(fixture->node.control.memory.cycle_open);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(over_400_rpm_turns_a_stale_key_to_run_until_it_is_heard_again),
        cmocka_unit_test(over_5_kmh_turns_a_stale_key_to_run_until_it_is_heard_again),
        cmocka_unit_test(an_invalid_key_is_stale_too_and_a_fresh_one_is_believed),
        cmocka_unit_test(
            a_key_that_is_off_for_under_a_second_puts_the_failsafe_off_by_10_s_at_most),
        cmocka_unit_test(a_key_that_is_off_for_a_second_starts_a_new_pause),
        cmocka_unit_test(after_a_flicker_of_the_key_a_fault_that_is_two_pauses_old_sets_at_once),
        cmocka_unit_test(
            a_flicker_of_the_key_pauses_the_monitors_for_a_fault_that_has_only_just_begun),
        cmocka_unit_test(motion_needs_no_step_while_a_stale_key_is_at_run_already),
        cmocka_unit_test(a_launch_with_the_key_off_leaves_no_operation_cycle_open),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
