/* The bytes here are worked out from the DBC layouts and from SAE J1939-71, not from the encoder.
 */
#include <stdio.h>
#include <string.h>

#include "support/frames.h"
#include "support/storage.h"
#include "support/texts.h"
#include "support/unit.h"

#define THREE_BYTES "BO_ 256 Car: 3 X\n"
#define COOLANT "[CoolantTemp]\nfrom = Car.Ect\n"

static struct tx_scheduler restbus;

static void start_with_map(const char *map)
{
    tx_reopen(&restbus,
              &setup_from_request(&(struct setup_request){.binding.map = map})->node.table,
              SENT_BY_RESTBUS);
}

static void start_with_texts(const char *dbc_text, const char *map_text)
{
    tx_reopen(&restbus, &setup_from_texts(dbc_text, map_text)->node.table, SENT_BY_RESTBUS);
}

static bool can_encode(enum input input, double value)
{
    return com_signal_holds(input_row(restbus.table, input).signal, value, false);
}

static void assert_sends(int64_t now_ms, const char *expected)
{
    char sent[256] = "";
    struct frame frame;

    while (tx_poll(&restbus, now_ms * US_PER_MS, &frame)) {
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
    tx_set(&restbus, INPUT_COOLANT_TEMP, 110, 30 * US_PER_MS);
    assert_sends(30, "6E0#0640");
    assert_int_equal(restbus.deadline_us, 100 * US_PER_MS);
    assert_sends(99, "");
    assert_sends(100, "6E0#0640");
}

TEST(a_late_poll_gets_no_backlog)
{
    start_with_map(NULL);
    tx_set(&restbus, INPUT_AC_REQUEST, 1, 0);
    assert_sends(5050, "6E1#01");
    assert_int_equal(restbus.deadline_us, 5100 * US_PER_MS);
}

TEST(only_a_changed_value_that_is_set_makes_an_extra_frame)
{
    start_with_map(NULL);
    tx_update(&restbus, INPUT_VEHICLE_SPEED, 10, 0);
    assert_sends(0, "6E2#0064");
    tx_set(&restbus, INPUT_VEHICLE_SPEED, 10, 10 * US_PER_MS);
    tx_update(&restbus, INPUT_VEHICLE_SPEED, 20, 20 * US_PER_MS);
    assert_sends(20, "");
    tx_set(&restbus, INPUT_VEHICLE_SPEED, 20, 30 * US_PER_MS);
    assert_sends(30, "6E2#00C8");
    assert_sends(100, "6E2#00C8");
}

TEST(a_stopped_input_falls_silent_while_the_others_go_on)
{
    start_with_map(NULL);
    tx_set(&restbus, INPUT_COOLANT_TEMP, 110, 0);
    tx_set(&restbus, INPUT_AC_REQUEST, 0, 0);
    tx_stop(&restbus, INPUT_COOLANT_TEMP);
    assert_sends(0, "6E1#00");
    tx_stop(&restbus, INPUT_AC_REQUEST);
    assert_int_equal(restbus.deadline_us, NEVER_US);
}

TEST(inputs_share_their_frame_and_one_with_no_value_is_out_of_range)
{
    start_with_map(NULL);
    tx_set(&restbus, INPUT_CONTROL1_VOLTAGE, 12, 0);
    assert_sends(0, "6EA#04B0FFFF");
    tx_set(&restbus, INPUT_CONTROL2_VOLTAGE, 0.5, 0);
    assert_sends(0, "6EA#04B00032");
}

TEST(each_page_of_a_multiplexed_message_has_its_own_frame)
{
    start_with_map("obd2");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 90, 0);
    tx_set(&restbus, INPUT_VEHICLE_SPEED, 50, 0);
    tx_set(&restbus, INPUT_AC_REQUEST, 1, 0);
    assert_sends(0, "7E8#0341058200000000 7E8#03410D3200000000");
}

TEST(an_input_with_no_multiplexor_is_on_every_page)
{
    start_with_texts(THREE_BYTES BYTE("Page M", 0, "") BYTE("Ect", 8, "C")
                         BYTE("Vss m2", 16, "km/h") BYTE("Kpa m3", 16, "kPa"),
                     COOLANT "[VehicleSpeed]\nfrom = Car.Vss\n[AcPressure]\nfrom = Car.Kpa\n");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    tx_set(&restbus, INPUT_VEHICLE_SPEED, 0x11, 0);
    tx_set(&restbus, INPUT_AC_PRESSURE, 0x22, 0);
    assert_sends(0, "100#025011 100#035022");
}

TEST(a_value_is_translated_back_and_marked_as_valid)
{
    start_with_texts(THREE_BYTES BYTE("Key", 0, "") BYTE("Valid", 16, ""),
                     "[CoolantTemp]\nfrom = 90\n[Ignition]\nfrom = Car.Key\ntranslate = 1 -> 0\n"
                     "translate = 4 -> 2\nvalidity_signal = Valid\nvalid_values = 3\n");
    tx_set(&restbus, INPUT_IGNITION, IGNITION_RUN, 0);
    assert_sends(0, "100#040003");
    assert_true(can_encode(INPUT_IGNITION, IGNITION_OFF));
    assert_false(can_encode(INPUT_IGNITION, IGNITION_START));
}

TEST(j1939_says_not_available_of_all_that_is_not_sent)
{
    start_with_texts(
        "BO_ 2566843904 Car: 8 X\n"
        " SG_ Ect : 0|8@1+ (1,-40) [0|0] \"C\" X\n"
        " SG_ Iat : 48|8@1+ (1,-40) [0|0] \"C\" X\n"
        "BA_ \"ProtocolType\" \"J1939\";\nBA_ \"GenMsgCycleTime\" BO_ 2566843904 1000;\n",
        COOLANT "[IntakeAirTemp]\nfrom = Car.Iat\n");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 90, 0);
    tx_set(&restbus, INPUT_INTAKE_AIR_TEMP, 40, 0);
    assert_sends(0, "18FEEE00#82FFFFFFFFFF50FF");
    tx_stop(&restbus, INPUT_COOLANT_TEMP);
    assert_sends(999, "");
    assert_sends(1000, "18FEEE00#FFFFFFFFFFFF50FF");
    assert_false(can_encode(INPUT_COOLANT_TEMP, 215));
}

TEST(a_flag_that_cannot_be_marked_as_missing_has_the_value_that_the_node_assumes)
{
    start_with_texts(THREE_BYTES BYTE("Ect", 0, "C") " SG_ Blower : 8|1@1+ (1,0) [0|0] \"\" X\n"
                                                     " SG_ Ac : 9|1@1+ (1,0) [0|0] \"\" X\n",
                     COOLANT "[BlowerOn]\nfrom = Car.Blower\n[AcRequest]\nfrom = Car.Ac\n");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    assert_sends(0, "100#500100");
}

TEST(frames_come_more_often_than_the_timeout_whatever_the_dbc_says)
{
    start_with_texts(THREE_BYTES BYTE("Ect", 0, "C") "BA_ \"GenMsgCycleTime\" BO_ 256 5000;\n",
                     COOLANT "timeout = 1 s\n");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 1, 0);
    assert_sends(0, "100#010000");
    assert_true(restbus.deadline_us < US_PER_S);
}

TEST(a_frame_falls_silent_with_its_only_value_though_it_has_room_for_others)
{
    start_with_map(NULL);
    tx_set(&restbus, INPUT_CONTROL1_VOLTAGE, 12, 0);
    tx_stop(&restbus, INPUT_CONTROL1_VOLTAGE);
    assert_int_equal(restbus.deadline_us, NEVER_US);
}

TEST(a_frame_keeps_to_the_whole_cycles_however_often_it_is_stopped_and_started)
{
    start_with_map(NULL);
    for (int i = 0; i <= FRAMES_AT_ONCE_MAX; i++) {
        tx_set(&restbus, INPUT_AC_REQUEST, 1, 0);
        assert_sends(0, "6E1#01");
        assert_int_equal(restbus.deadline_us, 100 * US_PER_MS);
        tx_stop(&restbus, INPUT_AC_REQUEST);
    }
}

TEST(an_own_sensors_message_keeps_to_the_whole_cycles_and_is_left_to_the_node)
{
    start_with_texts(THREE_BYTES BYTE("Ect", 0, "C"), COOLANT "[Car]\nsend = yes\n");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 90, 0);
    assert_sends(0, "");
    assert_int_equal(restbus.deadline_us, 100 * US_PER_MS);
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
        cmocka_unit_test(a_frame_falls_silent_with_its_only_value_though_it_has_room_for_others),
        cmocka_unit_test(a_frame_keeps_to_the_whole_cycles_however_often_it_is_stopped_and_started),
        cmocka_unit_test(an_own_sensors_message_keeps_to_the_whole_cycles_and_is_left_to_the_node),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
