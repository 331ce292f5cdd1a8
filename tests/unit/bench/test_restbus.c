/* The bytes here are worked out from the DBC layouts and from SAE J1939-71, not from the encoder.
 */
#include <stdio.h>
#include <string.h>

#include "bench/restbus.h"
#include "core/com/encode.h"
#include "setup/setup.h"
#include "support/frames.h"
#include "support/unit.h"

static struct frame_plan plan;
static struct restbus restbus;

static void start_with_map(const char *map)
{
    struct problem problem;
    struct setup *setup = setup_load(&(struct setup_request){.binding.map = map}, &problem);

    if (setup == NULL) {
        fail_msg("%s", problem.text);
    }
    plan = setup->node.plan;
    setup_free(setup);
    restbus_start(&restbus, &plan);
}

static struct input_binding byte_at(uint16_t start_bit)
{
    return (struct input_binding){
        .source = SOURCE_SIGNAL,
        .filter = id_filter_exact(0x100, false),
        .frame_bytes = 3,
        .timeout_us = NEVER_US,
        .layout = {.start_bit = start_bit, .length_bits = 8, .factor = 1},
    };
}

static void assert_sends(int64_t now_ms, const char *expected)
{
    char sent[256] = "";
    struct frame frame;

    while (restbus_poll(&restbus, now_ms * US_PER_MS, &frame)) {
        size_t used = strlen(sent);

        snprintf(sent + used, sizeof sent - used, "%s%s", used > 0 ? " " : "",
                 frame_to_text(&frame).text);
    }
    assert_string_equal(sent, expected);
}

TEST(a_value_goes_out_at_once_and_then_at_each_whole_cycle)
{
    start_with_map(NULL);
    assert_int_equal(restbus.deadline_us, NEVER_US);
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 110, 30 * US_PER_MS);
    assert_sends(30, "6E0#0640");
    assert_int_equal(restbus.deadline_us, 100 * US_PER_MS);
    assert_sends(99, "");
    assert_sends(100, "6E0#0640");
}

TEST(a_late_poll_gets_no_backlog)
{
    start_with_map(NULL);
    restbus_set(&restbus, INPUT_AC_REQUEST, 1, 0);
    assert_sends(5050, "6E1#01");
    assert_int_equal(restbus.deadline_us, 5100 * US_PER_MS);
}

TEST(only_a_changed_value_that_is_set_makes_an_extra_frame)
{
    start_with_map(NULL);
    restbus_update(&restbus, INPUT_VEHICLE_SPEED, 10, 0);
    assert_sends(0, "6E2#0064");
    restbus_set(&restbus, INPUT_VEHICLE_SPEED, 10, 10 * US_PER_MS);
    restbus_update(&restbus, INPUT_VEHICLE_SPEED, 20, 20 * US_PER_MS);
    assert_sends(20, "");
    restbus_set(&restbus, INPUT_VEHICLE_SPEED, 20, 30 * US_PER_MS);
    assert_sends(30, "6E2#00C8");
    assert_sends(100, "6E2#00C8");
}

TEST(a_stopped_input_falls_silent_while_the_others_go_on)
{
    start_with_map(NULL);
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 110, 0);
    restbus_set(&restbus, INPUT_AC_REQUEST, 0, 0);
    restbus_stop(&restbus, INPUT_COOLANT_TEMP);
    assert_sends(0, "6E1#00");
    restbus_stop(&restbus, INPUT_AC_REQUEST);
    assert_int_equal(restbus.deadline_us, NEVER_US);
}

TEST(inputs_share_their_frame_and_one_with_no_value_is_out_of_range)
{
    start_with_map(NULL);
    restbus_set(&restbus, INPUT_CONTROL1_VOLTAGE, 12, 0);
    assert_sends(0, "6EA#04B0FFFF");
    assert_int_equal(restbus_companion(&restbus, INPUT_CONTROL1_VOLTAGE), INPUT_COUNT);
    assert_int_equal(restbus_companion(&restbus, INPUT_CONTROL2_VOLTAGE), INPUT_CONTROL1_VOLTAGE);
    restbus_set(&restbus, INPUT_CONTROL2_VOLTAGE, 0.5, 0);
    assert_sends(0, "6EA#04B00032");
}

TEST(each_page_of_a_multiplexed_message_has_its_own_frame)
{
    start_with_map("obd2");
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 90, 0);
    restbus_set(&restbus, INPUT_VEHICLE_SPEED, 50, 0);
    restbus_set(&restbus, INPUT_AC_REQUEST, 1, 0);
    assert_sends(0, "7E8#0341058200000000 7E8#03410D3200000000");
}

TEST(an_input_with_no_multiplexor_is_on_every_page)
{
    plan = (struct frame_plan){.inputs = {[INPUT_COOLANT_TEMP] = byte_at(8),
                                          [INPUT_VEHICLE_SPEED] = byte_at(16),
                                          [INPUT_AC_PRESSURE] = byte_at(16)}};
    for (enum input input = INPUT_VEHICLE_SPEED; input <= INPUT_AC_PRESSURE; input++) {
        plan.inputs[input].multiplexors[0] =
            (struct signal_test){byte_at(0).layout, {{{input, input}}, 1}};
        plan.inputs[input].multiplexor_count = 1;
    }
    restbus_start(&restbus, &plan);
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    restbus_set(&restbus, INPUT_VEHICLE_SPEED, 0x11, 0);
    restbus_set(&restbus, INPUT_AC_PRESSURE, 0x22, 0);
    assert_sends(0, "100#025011 100#035022");
}

TEST(a_value_is_translated_back_and_marked_as_valid)
{
    struct input_binding *key = &plan.inputs[INPUT_IGNITION];

    plan = (struct frame_plan){.inputs[INPUT_IGNITION] = byte_at(0)};
    key->translations[key->translation_count++] = (struct translation){1, IGNITION_OFF};
    key->translations[key->translation_count++] = (struct translation){4, IGNITION_RUN};
    key->validity = (struct signal_test){byte_at(16).layout, {{{3, 3}}, 1}};
    restbus_start(&restbus, &plan);
    restbus_set(&restbus, INPUT_IGNITION, IGNITION_RUN, 0);
    assert_sends(0, "100#040003");
    assert_true(can_encode(key, INPUT_IGNITION, IGNITION_OFF));
    assert_false(can_encode(key, INPUT_IGNITION, IGNITION_START));
}

TEST(j1939_says_not_available_of_all_that_is_not_sent)
{
    struct input_binding et1 = byte_at(0);

    et1.filter = id_filter_exact(0x18FEEE00, true);
    et1.frame_bytes = 8;
    et1.cycle_us = US_PER_S;
    et1.layout.offset = -40;
    et1.no_reading = (struct raw_ranges){{{255, 255}}, 1};
    plan =
        (struct frame_plan){.inputs = {[INPUT_COOLANT_TEMP] = et1, [INPUT_INTAKE_AIR_TEMP] = et1}};
    plan.inputs[INPUT_INTAKE_AIR_TEMP].layout.start_bit = 48;
    restbus_start(&restbus, &plan);
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 90, 0);
    restbus_set(&restbus, INPUT_INTAKE_AIR_TEMP, 40, 0);
    assert_sends(0, "18FEEE00#82FFFFFFFFFF50FF");
    restbus_stop(&restbus, INPUT_COOLANT_TEMP);
    assert_sends(999, "");
    assert_sends(1000, "18FEEE00#FFFFFFFFFFFF50FF");
    assert_false(can_encode(&et1, INPUT_COOLANT_TEMP, 215));
}

TEST(a_flag_that_cannot_be_marked_as_missing_has_the_value_that_the_node_assumes)
{
    plan = (struct frame_plan){.inputs = {[INPUT_COOLANT_TEMP] = byte_at(0),
                                          [INPUT_BLOWER_ON] = byte_at(8),
                                          [INPUT_AC_REQUEST] = byte_at(9)}};
    plan.inputs[INPUT_BLOWER_ON].layout.length_bits = 1;
    plan.inputs[INPUT_AC_REQUEST].layout.length_bits = 1;
    restbus_start(&restbus, &plan);
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    assert_sends(0, "100#500100");
}

TEST(frames_come_more_often_than_the_timeout_whatever_the_dbc_says)
{
    plan = (struct frame_plan){.inputs[INPUT_COOLANT_TEMP] = byte_at(0)};
    plan.inputs[INPUT_COOLANT_TEMP].cycle_us = 5 * US_PER_S;
    plan.inputs[INPUT_COOLANT_TEMP].timeout_us = US_PER_S;
    restbus_start(&restbus, &plan);
    restbus_set(&restbus, INPUT_COOLANT_TEMP, 1, 0);
    assert_sends(0, "100#010000");
    assert_true(restbus.deadline_us < US_PER_S);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_goes_out_at_once_and_then_at_each_whole_cycle),
        cmocka_unit_test(a_late_poll_gets_no_backlog),
        cmocka_unit_test(only_a_changed_value_that_is_set_makes_an_extra_frame),
        cmocka_unit_test(a_stopped_input_falls_silent_while_the_others_go_on),
        cmocka_unit_test(inputs_share_their_frame_and_one_with_no_value_is_out_of_range),
        cmocka_unit_test(each_page_of_a_multiplexed_message_has_its_own_frame),
        cmocka_unit_test(an_input_with_no_multiplexor_is_on_every_page),
        cmocka_unit_test(a_value_is_translated_back_and_marked_as_valid),
        cmocka_unit_test(j1939_says_not_available_of_all_that_is_not_sent),
        cmocka_unit_test(
            a_flag_that_cannot_be_marked_as_missing_has_the_value_that_the_node_assumes),
        cmocka_unit_test(frames_come_more_often_than_the_timeout_whatever_the_dbc_says),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
