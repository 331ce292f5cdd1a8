/* What the node assumes of an input that it has not heard, or has not heard lately. */
#include <math.h>

#include "support/fixture.h"

static enum sample_quality quality_of(enum input input, double value)
{
    return sample_checked(&builtin_inputs[input],
                          (struct sample){.quality = SAMPLE_VALID, .value = value})
        .quality;
}

TEST(each_input_has_its_valid_range)
{
    const double ranges[INPUTS_MAX][2] = {
        [INPUT_COOLANT_TEMP] = {-39, 149},  [INPUT_AC_REQUEST] = {0, 1},
        [INPUT_VEHICLE_SPEED] = {0, 300},   [INPUT_AC_PRESSURE] = {0, 4000},
        [INPUT_IGNITION] = {0, 3},          [INPUT_ALDL_GROUNDED] = {0, 1},
        [INPUT_AC_CLUTCH] = {0, 1},         [INPUT_BLOWER_ON] = {0, 1},
        [INPUT_ENGINE_SPEED] = {0, 10000},  [INPUT_INTAKE_AIR_TEMP] = {-39, 149},
        [INPUT_CONTROL1_VOLTAGE] = {0, 20}, [INPUT_CONTROL2_VOLTAGE] = {0, 20},
    };

    for (enum input input = 0; input < builtin_input_count; input++) {
        assert_int_equal(quality_of(input, ranges[input][0] - 0.001), SAMPLE_TOO_LOW);
        assert_int_equal(quality_of(input, ranges[input][0]), SAMPLE_VALID);
        assert_int_equal(quality_of(input, ranges[input][1]), SAMPLE_VALID);
        assert_int_equal(quality_of(input, ranges[input][1] + 0.001), SAMPLE_TOO_HIGH);
        assert_int_equal(quality_of(input, NAN), SAMPLE_INVALID);
    }
    assert_int_equal(quality_of(INPUT_IGNITION, 1.5), SAMPLE_INVALID);
    assert_int_equal(sample_checked(&builtin_inputs[INPUT_AC_REQUEST],
                                    (struct sample){.quality = SAMPLE_INVALID, .value = 9})
                         .quality,
                     SAMPLE_INVALID);
}

TEST(an_unseen_or_stale_input_has_its_fallback)
{
    const struct {
        enum input input;
        double unseen;
        double sent;
        double stale;
    } cases[] = {
        {INPUT_COOLANT_TEMP, -INFINITY, 110, 110},
        {INPUT_AC_REQUEST, 0, 1, 0},
        {INPUT_VEHICLE_SPEED, 0, 90, 0},
        {INPUT_IGNITION, IGNITION_RUN, IGNITION_OFF, IGNITION_OFF},
        {INPUT_ALDL_GROUNDED, 0, 1, 1},
        {INPUT_AC_CLUTCH, 1, 0, 1},
        {INPUT_BLOWER_ON, 1, 0, 1},
        {INPUT_ENGINE_SPEED, INFINITY, 0, INFINITY},
        {INPUT_INTAKE_AIR_TEMP, INFINITY, 20, INFINITY},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        enum input input = cases[i].input;
        struct reading readings[INPUTS_MAX];
        struct instant instant = instant_at(999);

        readings[input] = reading_unseen(&builtin_inputs[input], 1000);
        assert_true(reading_in_use(&readings[input], &instant) == cases[i].unseen);
        reading_take(&readings[input],
                     &(struct sample){.quality = SAMPLE_VALID, .value = cases[i].sent}, 0);
        reading_take(&readings[input], &(struct sample){.quality = SAMPLE_TOO_HIGH, .value = 99999},
                     500);
        assert_true(reading_in_use(&readings[input], &instant) == cases[i].sent);
        instant.now_us = 1000;
        assert_true(reading_in_use(&readings[input], &instant) == cases[i].stale);
    }
}

TEST(only_a_sample_that_moves_something_needs_a_step)
{
    const struct {
        double first;
        double second;
        enum input input;
        bool needs_step;
    } cases[] = {
        {70, 107, INPUT_COOLANT_TEMP, false},    {70, 107.1, INPUT_COOLANT_TEMP, true},
        {110, 125, INPUT_COOLANT_TEMP, false},   {110, 125.1, INPUT_COOLANT_TEMP, true},
        {70, 150, INPUT_COOLANT_TEMP, true},     {150, 70, INPUT_COOLANT_TEMP, true},
        {100, 200, INPUT_VEHICLE_SPEED, false},  {100, 0, INPUT_VEHICLE_SPEED, true},
        {800, 401, INPUT_ENGINE_SPEED, false},   {800, 400, INPUT_ENGINE_SPEED, true},
        {1, 1, INPUT_AC_REQUEST, false},         {1, 0, INPUT_AC_REQUEST, true},
        {12, 12, INPUT_CONTROL1_VOLTAGE, false}, {12, 11, INPUT_CONTROL1_VOLTAGE, true},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct fixture *fixture = fixture_start("l29");
        struct sample sample = {.quality = SAMPLE_VALID, .value = cases[i].second};

        fixture_send(fixture, builtin_inputs[cases[i].input].name, cases[i].first);
        assert_int_equal(
            control_take_sample(&fixture->node.control, cases[i].input, &sample, fixture->now_us),
            cases[i].needs_step);
    }
}

TEST(with_the_clutch_off_the_pressure_is_taken_as_zero)
{
    const char *settings[] = {"pressure_on=0.5 kPa", "pressure_off=0 kPa"};
    struct fixture *fixture = fixture_launch(
        &(struct setup_request){.profile = "diesel", .settings = {settings, 2}}, NULL);

    assert_output(fixture, "Relay1", 0);
    fixture_send(fixture, "AcPressure", 0);
    fixture_wait_ms(fixture, 4000);
    assert_true(fixture->node.control.status.active_codes & dtc_bit(DTC_P0530));
    assert_output(fixture, "Relay1", 0);
}

TEST(losing_the_speed_ends_ram_air)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "VehicleSpeed", 100);
    fixture_hold(fixture, "AcRequest", 1);
    fixture_stop(fixture, "VehicleSpeed");
    assert_change_after_ms(fixture, 1000, "Relay1", 0, 1);
}

TEST(a_failed_pressure_sensor_reads_high_with_the_clutch_on_and_else_zero)
{
    struct fixture *fixture = fixture_start("diesel");

    fixture_hold(fixture, "AcRequest", 1);
    fixture_send(fixture, "AcPressure", 1000);
    assert_change_after_ms(fixture, 1000, "Relay1", 0, 1);
    assert_active_codes(fixture, dtc_bit(DTC_P0530));
    fixture_hold(fixture, "AcClutch", 0);
    assert_output(fixture, "Relay1", 0);
    fixture_hold(fixture, "AcPressure", 2000);
    assert_output(fixture, "Relay1", 1);
}

TEST(a_stale_pressure_keeps_its_value_until_its_code_sets)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = "diesel"}, NULL);

    fixture_send(fixture, "AcPressure", 2000);
    assert_change_after_ms(fixture, 3000, "Relay1", 1, 0);
}

TEST(without_timeouts_one_frame_lasts_and_silence_is_no_fault)
{
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.profile = "lumina-apv", .no_timeouts = true}, NULL);

    fixture_send(fixture, "AcRequest", 1);
    fixture_wait_ms(fixture, 60000);
    assert_output(fixture, "ReasonAc", 1);
    assert_output(fixture, "DtcCount", 0);
}

TEST(a_constant_input_is_never_lost)
{
    const char *inputs[] = {"CoolantTemp=110", "VehicleSpeed=0", "AcRequest=0"};
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.binding.inputs = {inputs, 3}}, NULL);

    assert_output(fixture, "ReasonCoolant", 1);
    fixture_wait_ms(fixture, 10000);
    assert_output(fixture, "DtcCount", 0);
}

TEST(an_input_that_is_bound_to_nothing_is_not_watched)
{
    struct fixture *fixture = fixture_start("l29");

    fixture->setup->node.feeds[INPUT_COOLANT_TEMP].source = SOURCE_NONE;
    fixture->setup->node.feeds[INPUT_IGNITION].source = SOURCE_NONE;
    fixture->setup->node.feeds[INPUT_VEHICLE_SPEED].source = SOURCE_NONE;
    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    fixture_hold(fixture, "VehicleSpeed", 350);
    fixture_wait_ms(fixture, 10000);
    assert_output(fixture, "DtcCount", 0);
    assert_true(isnan(fixture->node.control.readings[INPUT_VEHICLE_SPEED].value));
    assert_int_equal(control_watched_codes(&fixture->node.control),
                     dtc_bit(DTC_P0217) | dtc_bit(DTC_P0480) | dtc_bit(DTC_U0164) |
                         dtc_bit(DTC_U0424) | dtc_bit(DTC_P0530));
}

TEST(traffic_turns_the_key_on_and_750_ms_of_silence_turn_it_off)
{
    const char *input = "Ignition=traffic";
    struct fixture *fixture = fixture_launch(
        &(struct setup_request){.profile = "geo", .binding.inputs = {&input, 1}}, NULL);

    assert_change_after_ms(fixture, 750, "MainRelay", 1, 0);
    fixture_wait_ms(fixture, 10000);
    node_receive(&fixture->node, fixture->now_us, &(struct frame){.type = FRAME_ERROR});
    assert_output(fixture, "MainRelay", 0);
    fixture_receive(fixture, "123#");
    assert_output(fixture, "MainRelay", 1);
    fixture_wait_ms(fixture, 749);
    fixture_receive(fixture, "123#");
    assert_change_after_ms(fixture, 750, "MainRelay", 1, 0);
    assert_output(fixture, "DtcCount", 0);
}

TEST(a_skewed_sensor_shifts_the_coolant_reading_alone)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_fault(fixture, "Coolant sensor", "skew -20");
    fixture_fault(fixture, "Red wire", "open");
    fixture_hold(fixture, "CoolantTemp", 127);
    assert_output(fixture, "Relay1", 0);
    fixture_hold(fixture, "VehicleSpeed", 50);
    assert_true(fixture->node.control.readings[INPUT_VEHICLE_SPEED].value == 50);
    fixture_hold(fixture, "CoolantTemp", 127.1);
    assert_output(fixture, "Relay1", 1);
    fixture_fault(fixture, "Coolant sensor", "skew 1");
    fixture_hold(fixture, "CoolantTemp", 120);
    assert_true(fixture->node.control.readings[INPUT_COOLANT_TEMP].value == 121);
    fixture_fault(fixture, "Coolant sensor", "ok");
    fixture_hold(fixture, "CoolantTemp", 103.1);
    assert_true(fixture->node.control.readings[INPUT_COOLANT_TEMP].value == 103.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_input_has_its_valid_range),
        cmocka_unit_test(an_unseen_or_stale_input_has_its_fallback),
        cmocka_unit_test(only_a_sample_that_moves_something_needs_a_step),
        cmocka_unit_test(with_the_clutch_off_the_pressure_is_taken_as_zero),
        cmocka_unit_test(losing_the_speed_ends_ram_air),
        cmocka_unit_test(a_failed_pressure_sensor_reads_high_with_the_clutch_on_and_else_zero),
        cmocka_unit_test(a_stale_pressure_keeps_its_value_until_its_code_sets),
        cmocka_unit_test(without_timeouts_one_frame_lasts_and_silence_is_no_fault),
        cmocka_unit_test(a_constant_input_is_never_lost),
        cmocka_unit_test(an_input_that_is_bound_to_nothing_is_not_watched),
        cmocka_unit_test(traffic_turns_the_key_on_and_750_ms_of_silence_turn_it_off),
        cmocka_unit_test(a_skewed_sensor_shifts_the_coolant_reading_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
