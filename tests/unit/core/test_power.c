/* Faults of the ECU itself and of its messages. */
#include "support/tester.h"

TEST(an_unpowered_ecu_is_silent_and_releases_its_drivers)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "CoolantTemp", 110);
    fixture_fault(fixture, "ECU", "unpowered");
    size_t frames = fixture->frame_counts[0] + fixture->frame_counts[1];

    assert_int_equal(fixture->node.harness.circuit.energised, 0);
    assert_int_equal(fixture->node.reported.outputs[OUTPUT_FAN_LEVEL], 0);
    assert_reply(fixture, "01 05", "");
    fixture_stop(fixture, "CoolantTemp");
    fixture_wait_ms(fixture, 10000);
    assert_int_equal(fixture->frame_counts[0] + fixture->frame_counts[1], frames);
    assert_int_equal(fault_memory_stored(&fixture->node.control.memory), 0);
}

TEST(switches_work_their_fan_with_no_ecu)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_fault(fixture, "ECU", "unpowered");
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_int_equal(fixture->node.reported.outputs[OUTPUT_FAN1_SPEED], 100);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_int_equal(fixture->node.reported.outputs[OUTPUT_FAN1_SPEED], 0);
}

TEST(power_boots_the_ecu_with_its_fault_memory_and_counters_from_zero)
{
    struct fixture *fixture = fixture_start("l29");

    tester_provoke(fixture, "CoolantTemp", -45);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_fault(fixture, "Fan1", "failed");
    fixture_fault(fixture, "ECU", "ok");
    assert_output(fixture, "Failsafe", 1);
    fixture_fault(fixture, "ECU", "unpowered");
    fixture_fault(fixture, "ECU", "unpowered");
    node_clear_codes(&fixture->node, fixture->now_us);
    assert_int_equal(fixture->node.reported.stored_codes, dtc_bit(DTC_P0118));
    fixture_wait_ms(fixture, 2000);
    fixture_fault(fixture, "ECU", "ok");
    for (size_t message = 0; message < 2; message++) {
        assert_int_equal(fixture->last_frames[message].time_us, fixture->now_us);
        assert_int_equal(fixture->last_frames[message].frame.data[6], 0);
    }
    assert_output(fixture, "Failsafe", 0);
    assert_output(fixture, "DtcCode", 0x0118);
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_output(fixture, "Relay1", 1);
    assert_output(fixture, "Fan1Speed", 0);
    node_clear_codes(&fixture->node, fixture->now_us + 50 * US_PER_MS);
    assert_int_equal(fixture->last_frames[1].time_us, fixture->now_us + 50 * US_PER_MS);
    assert_output(fixture, "DtcCount", 0);
}

TEST(a_message_misbehaves_until_a_restart_repairs_it)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_fault(fixture, "FanCommand", "short");
    fixture_wait_ms(fixture, 1000);
    assert_int_equal(fixture->last_frames[0].frame.length, 7);
    assert_int_equal(fixture->last_frames[1].frame.length, 8);
    fixture_fault(fixture, "ECU", "unpowered");
    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    fixture_wait_ms(fixture, 100);
    assert_int_equal(fixture->last_frames[0].frame.length, 8);
}

TEST(a_driver_that_follows_no_fan_command_is_released_too)
{
    struct fixture *fixture = fixture_start("gm-pwm");

    fixture_hold(fixture, "AcRequest", 1);
    assert_output(fixture, "AcClutchRelay", 1);
    fixture_fault(fixture, "ECU", "unpowered");
    assert_int_equal(fixture->node.harness.circuit.energised, 0);
}

TEST(a_part_and_a_message_with_one_number_are_two_targets)
{
    const struct fault part = {.target = TARGET_PART, .part = 1, .kind = FAULT_OPEN};

    assert_true(same_target(&part, &(struct fault){.target = TARGET_PART, .part = 1}));
    assert_false(same_target(&part, &(struct fault){.target = TARGET_PART, .part = 2}));
    assert_false(same_target(&part, &(struct fault){.target = TARGET_MESSAGE, .part = 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unpowered_ecu_is_silent_and_releases_its_drivers),
        cmocka_unit_test(switches_work_their_fan_with_no_ecu),
        cmocka_unit_test(power_boots_the_ecu_with_its_fault_memory_and_counters_from_zero),
        cmocka_unit_test(a_message_misbehaves_until_a_restart_repairs_it),
        cmocka_unit_test(a_driver_that_follows_no_fan_command_is_released_too),
        cmocka_unit_test(a_part_and_a_message_with_one_number_are_two_targets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
