#include <glib.h>

#include "core/diag/obd.h"
#include "core/diag/obd_listener.h"
#include "support/tester.h"

/* 70 degC, 2000 rpm, 88 km/h and intake air at 35 degC. */
static struct fixture *start_driving(void)
{
    struct fixture *fixture = tester_start("l29");

    fixture_hold(fixture, "EngineSpeed", 2000);
    fixture_hold(fixture, "VehicleSpeed", 88);
    fixture_hold(fixture, "IntakeAirTemp", 35);
    return fixture;
}

TEST(mode_01_gives_live_data_in_the_standards_units)
{
    struct fixture *fixture = start_driving();

    assert_functional_reply(fixture, "01 05", "41 05 6E");
    assert_functional_reply(fixture, "01 0C", "41 0C 1F40");
    assert_functional_reply(fixture, "01 0D", "41 0D 58");
    assert_functional_reply(fixture, "01 0F", "41 0F 4B");
    assert_functional_reply(fixture, "01 1C", "41 1C 01");
    fixture_wait_ms(fixture, 295000);
    assert_reply(fixture, "01 1F", "41 1F 012C");
}

TEST(readings_are_rounded_and_held_to_what_a_pid_can_say)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "01 0C 0F", "41 0C 0000 0F 00");
    fixture_hold(fixture, "CoolantTemp", 90.4);
    assert_reply(fixture, "01 05", "41 05 82");
    fixture_hold(fixture, "CoolantTemp", 90.6);
    assert_reply(fixture, "01 05", "41 05 83");
    fixture_hold(fixture, "VehicleSpeed", 300);
    assert_reply(fixture, "01 0D", "41 0D FF");
}

TEST(up_to_six_pids_share_a_request_and_those_that_we_lack_are_left_out)
{
    struct fixture *fixture = start_driving();

    assert_functional_reply(fixture, "01 0D 05 0C 0F 1C 01",
                            "41 0D58 056E 0C1F40 0F4B 1C01 0100040000");
    assert_functional_reply(fixture, "01 04 05 FF", "41 05 6E");
    assert_functional_reply(fixture, "01 00 20 40 60 80 A0", "41 00 881A0012");
    assert_reply(fixture, "01 05 05 05 05 05 05 05", "");
}

/* Asks for each of the 256 PIDs: exactly those in the bitmap must answer. */
static void assert_bitmap_is_true(struct fixture *fixture, uint8_t mode, uint32_t bitmap)
{
    uint8_t request[3] = {mode};
    size_t length = mode == 2 ? 3 : 2;
    uint8_t reply[32];

    hex_to_bytes(tester_ask_all(fixture, hex_of(request, length).text).text, reply);
    assert_int_equal(read_big_endian(reply + length, 4), bitmap);
    for (unsigned pid = 1; pid <= 255; pid++) {
        request[1] = (uint8_t)pid;
        assert_int_equal(tester_ask_all(fixture, hex_of(request, length).text).text[0] != '\0',
                         pid <= 32 && (bitmap << (pid - 1) & 0x80000000) != 0);
    }
}

TEST(the_bitmaps_tell_the_truth)
{
    struct fixture *fixture = tester_start("l29");

    assert_bitmap_is_true(fixture, 0x01, 0x881A0012);
    assert_bitmap_is_true(fixture, 0x09, 0x54400000);
    assert_bitmap_is_true(fixture, 0x02, 0x40000000);
    tester_provoke(fixture, "CoolantTemp", -40);
    assert_bitmap_is_true(fixture, 0x02, 0x481A0002);
}

TEST(a_pid_whose_input_is_bound_to_nothing_is_not_offered)
{
    struct fixture *fixture = tester_start("l29");

    fixture->node.control.setup.bound[INPUT_ENGINE_SPEED] = false;
    assert_bitmap_is_true(fixture, 0x01, 0x880A0012);
    fixture->node.control.setup.bound[INPUT_VEHICLE_SPEED] = false;
    assert_bitmap_is_true(fixture, 0x01, 0x88020012);
    fixture->node.control.setup.bound[INPUT_INTAKE_AIR_TEMP] = false;
    assert_bitmap_is_true(fixture, 0x01, 0x88000012);
}

TEST(what_is_malformed_or_unsupported_gets_silence)
{
    const char *const requests[] = {"00", "01", "02",    "02 02", "02 02 01", "03 00", "04 00",
                                    "05", "06", "06 00", "08 00", "09",       "0B",    "0F"};
    struct fixture *fixture = tester_start("l29");

    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        assert_reply(fixture, requests[i], "");
        assert_functional_reply(fixture, requests[i], "");
    }
}

TEST(mode_09_names_the_vehicle_the_calibration_and_the_ecu)
{
    struct fixture *fixture = tester_start("lumina-apv");

    assert_functional_reply(fixture, "09 02", "49 02 01" TEST_VIN_HEX);
    assert_functional_reply(fixture, "09 04", "49 04 01 6C756D696E612D617076 000000000000");
    assert_functional_reply(fixture, "09 0A",
                            "49 0A 01 46414E00 2D 46616E436F6E74726F6C 0000000000");
}

TEST(what_lies_behind_the_end_of_a_text_stays_out_of_the_reply)
{
    struct message reply = {0};

    message_put_text(&reply, "A\0BC", 4);
    assert_hex(hex_of(reply.bytes, reply.length), "41000000");
}

TEST(a_list_of_codes_starts_with_their_count)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7DF#0103");
    assert_frames(fixture, "7E8#024300AAAAAAAAAA");
    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_receive(fixture, "7DF#0103");
    assert_frames(fixture, "7E8#0443010118AAAAAA");
    tester_provoke(fixture, "CoolantTemp", 150);
    fixture_stop(fixture, "CoolantTemp");
    fixture_wait_ms(fixture, 1100);
    fixture_receive(fixture, "7DF#0103");
    fixture_receive(fixture, "7E0#300000");
    assert_frames(fixture, "7E8#1008430301170118, 7E8#21C100AAAAAAAAAA");
    assert_functional_reply(fixture, "01 01", "41 01 83040000");
    for (int i = 0; i < 11; i++) {
        fixture_receive(fixture, "6E0#");
        fixture_wait_ms(fixture, 100);
    }
    assert_functional_reply(fixture, "03", "43 04 0115 0117 0118 C100");
    assert_functional_reply(fixture, "01 01", "41 01 84040000");
}

TEST(a_speed_code_is_pending_then_confirmed_and_never_lights_the_mil)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_functional_reply(fixture, "07", "47 01 0500");
    assert_functional_reply(fixture, "03", "43 00");
    assert_functional_reply(fixture, "01 01", "41 01 00040000");
    fixture_cycle_key(fixture, 5000);
    assert_functional_reply(fixture, "03", "43 01 0500");
    assert_functional_reply(fixture, "0A", "4A 00");
    assert_functional_reply(fixture, "01 01", "41 01 01040000");
}

TEST(mode_02_shows_the_car_as_it_was_when_the_code_set)
{
    struct fixture *fixture = start_driving();

    assert_functional_reply(fixture, "02 02 00", "42 02 00 0000");
    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_hold(fixture, "CoolantTemp", 95);
    fixture_hold(fixture, "EngineSpeed", 800);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_functional_reply(fixture, "02 02 00 05 00 0C 00", "42 0200 0118 0500 00 0C00 1F40");
    assert_functional_reply(fixture, "02 0D 00 0F 00 1F 00", "42 0D00 58 0F00 4B 1F00 0006");
    assert_functional_reply(fixture, "02 05 01 0D 00", "42 0D00 58");
}

TEST(mode_04_clears_all_but_the_permanent_codes)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_wait_ms(fixture, 6100);
    assert_functional_reply(fixture, "04", "44");
    assert_output(fixture, "Mil", 0);
    assert_functional_reply(fixture, "03", "43 00");
    assert_functional_reply(fixture, "07", "47 00");
    assert_functional_reply(fixture, "02 02 00", "42 02 00 0000");
    assert_functional_reply(fixture, "0A", "4A 01 0118");
    fixture_wait_ms(fixture, 5000);
    fixture_cycle_key(fixture, 100);
    assert_functional_reply(fixture, "0A", "4A 00");
}

static void forbid_a_drop(void *context, int64_t time_us, const struct status *status)
{
    (void)context;
    (void)time_us;
    assert_int_equal(status->outputs[OUTPUT_FAN_LEVEL], FAN_HIGH);
}

TEST(a_code_cleared_while_its_fault_is_present_sets_again_and_the_fan_never_drops)
{
    struct fixture *fixture = tester_start("gm-3relay");

    tester_provoke(fixture, "CoolantTemp", -40);
    node_add_observer(&fixture->node, (struct node_observer){.changed = forbid_a_drop});
    assert_functional_reply(fixture, "04", "44");
    fixture_wait_ms(fixture, 10000);
    assert_functional_reply(fixture, "03", "43 01 0118");
    assert_reply(fixture, "14 FFFFFF", "54");
    fixture_wait_ms(fixture, 10000);
    assert_functional_reply(fixture, "03", "43 01 0118");
}

TEST(key_cycles_put_the_mil_out_after_3_and_erase_the_code_after_40)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_hold(fixture, "CoolantTemp", 70);
    for (int clean_cycles = 0; clean_cycles <= 40; clean_cycles++) {
        fixture_cycle_key(fixture, 5000);
        assert_output(fixture, "Mil", clean_cycles < 3);
        assert_functional_reply(fixture, "07", clean_cycles < 1 ? "47 01 0118" : "47 00");
        assert_functional_reply(fixture, "0A", clean_cycles < 3 ? "4A 01 0118" : "4A 00");
        assert_functional_reply(fixture, "03", clean_cycles < 40 ? "43 01 0118" : "43 00");
    }
}

TEST(mode_01_gives_the_actual_reading_as_far_as_its_pid_reaches)
{
    struct fixture *fixture = tester_start("l29");

    fixture_hold(fixture, "CoolantTemp", -45);
    fixture_hold(fixture, "VehicleSpeed", 350);
    fixture_hold(fixture, "EngineSpeed", 11000);
    fixture_hold(fixture, "IntakeAirTemp", 160);
    assert_functional_reply(fixture, "01 05 0D 0C 0F", "41 0500 0DFF 0CABE0 0FC8");
    assert_reply(fixture, "22 0100", "62 0100 044C");
    fixture_hold(fixture, "CoolantTemp", 170);
    fixture_receive(fixture, "6E0#05");
    assert_functional_reply(fixture, "01 05", "41 05 D2");
}

/* As little-endian thousandths these two spell "12345678", for which zlib gives 9AE0DAAF. */
TEST(the_cvn_is_the_crc_32_of_the_values_in_use)
{
    double values[] = {0x34333231 / 1000.0, 0x38373635 / 1000.0};
    struct profile profile = {.calibration_count = G_N_ELEMENTS(values)};
    struct calibration_pages pages = {.profile = &profile, .in_use = values};
    struct control control = {.setup.pages = &pages};
    struct message reply = {0};

    obd_answer(&(struct exchange){.request = (const uint8_t[]){0x09, 0x06},
                                  .request_bytes = 2,
                                  .reply = &reply,
                                  .control = &control});
    assert_hex(hex_of(reply.bytes, reply.length), "49 06 01 9AE0DAAF");
}

TEST(a_signal_that_no_pid_selects_is_no_obd_reading)
{
    struct id_filter engine = id_filter_exact(0x7E8, false);

    assert_false(is_obd_reading(&engine, &(struct com_signal){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mode_01_gives_live_data_in_the_standards_units),
        cmocka_unit_test(readings_are_rounded_and_held_to_what_a_pid_can_say),
        cmocka_unit_test(up_to_six_pids_share_a_request_and_those_that_we_lack_are_left_out),
        cmocka_unit_test(the_bitmaps_tell_the_truth),
        cmocka_unit_test(a_pid_whose_input_is_bound_to_nothing_is_not_offered),
        cmocka_unit_test(what_is_malformed_or_unsupported_gets_silence),
        cmocka_unit_test(mode_09_names_the_vehicle_the_calibration_and_the_ecu),
        cmocka_unit_test(what_lies_behind_the_end_of_a_text_stays_out_of_the_reply),
        cmocka_unit_test(a_list_of_codes_starts_with_their_count),
        cmocka_unit_test(a_speed_code_is_pending_then_confirmed_and_never_lights_the_mil),
        cmocka_unit_test(mode_02_shows_the_car_as_it_was_when_the_code_set),
        cmocka_unit_test(mode_04_clears_all_but_the_permanent_codes),
        cmocka_unit_test(
            a_code_cleared_while_its_fault_is_present_sets_again_and_the_fan_never_drops),
        cmocka_unit_test(key_cycles_put_the_mil_out_after_3_and_erase_the_code_after_40),
        cmocka_unit_test(mode_01_gives_the_actual_reading_as_far_as_its_pid_reaches),
        cmocka_unit_test(the_cvn_is_the_crc_32_of_the_values_in_use),
        cmocka_unit_test(a_signal_that_no_pid_selects_is_no_obd_reading),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
