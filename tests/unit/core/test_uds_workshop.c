/* What workshop testers also ask. The layouts are those of ISO 14229-1. */
#include "support/tester.h"

static struct fixture *in_extended_session(const char *profile)
{
    struct fixture *fixture = tester_start(profile);

    assert_reply(fixture, "10 03", "50 03 0032 01F4");
    return fixture;
}

static void wait_in_session(struct fixture *fixture, int seconds)
{
    for (int second = 0; second < seconds; second++) {
        assert_functional_reply(fixture, "3E 80", "");
        fixture_wait_ms(fixture, 1000);
    }
}

static size_t frames_in_a_second(struct fixture *fixture)
{
    size_t before = fixture->frame_counts[0] + fixture->frame_counts[1];

    wait_in_session(fixture, 1);
    return fixture->frame_counts[0] + fixture->frame_counts[1] - before;
}

TEST(each_identification_did_has_its_own_text)
{
    const char *settings[] = {"diag.part_number=12 A",   "diag.software_number=B",
                              "diag.software_version=C", "diag.serial_number=D",
                              "diag.supplier_version=E", "diag.system_name=f"};
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.settings = {settings, 6}}, NULL);

    assert_reply(fixture, "22 F187 F188 F189 F18C F195 F197",
                 "62 F187 31322041 F188 42 F189 43 F18C 44 F195 45 F197 66");
}

TEST(service_28_stops_the_cyclic_frames_and_not_the_fan)
{
    struct fixture *fixture = in_extended_session("l29");
    size_t usual = frames_in_a_second(fixture);

    assert_reply(fixture, "28 01 01", "68 01");
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_int_equal(frames_in_a_second(fixture), 0);
    assert_reply(fixture, "22 0201 0100", "62 0201 01 0100 05DC");
    assert_output(fixture, "Relay1", 0);

    assert_reply(fixture, "28 00 F3", "68 00");
    fixture_wait_ms(fixture, 100);
    assert_output(fixture, "Relay1", 1);
    assert_int_equal(frames_in_a_second(fixture), usual);
    assert_active_codes(fixture, 0);
}

TEST(the_missed_frames_are_not_made_up_for)
{
    struct fixture *fixture = in_extended_session("l29");

    assert_reply(fixture, "28 01 01", "68 01");
    wait_in_session(fixture, 20);

    size_t before = fixture->frame_counts[0];

    assert_reply(fixture, "28 00 01", "68 00");
    assert_in_range(fixture->frame_counts[0] - before, 0, 1);
}

TEST(the_frames_come_back_with_the_default_session_however_it_comes)
{
    static const char *const ways[][2] = {{"10 01", "50 01 0032 01F4"}, {"11 01", "51 01"}};

    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        struct fixture *fixture = in_extended_session("l29");

        assert_functional_reply(fixture, "28 83 03", "");
        assert_reply(fixture, "10 03", "50 03 0032 01F4");
        assert_int_equal(frames_in_a_second(fixture), 0);
        assert_reply(fixture, ways[i][0], ways[i][1]);
        assert_true(frames_in_a_second(fixture) >= 10);
        wait_in_session(fixture, 10);
        assert_active_codes(fixture, 0);
    }
    struct fixture *fixture = in_extended_session("l29");

    assert_reply(fixture, "28 01 01", "68 01");

    size_t before = fixture->frame_counts[0];

    fixture_wait_ms(fixture, 4999);
    assert_int_equal(fixture->frame_counts[0], before);
    fixture_wait_ms(fixture, 101);
    assert_true(fixture->frame_counts[0] > before);
}

TEST(a_node_that_does_not_listen_loses_its_inputs_and_runs_the_fan)
{
    struct fixture *fixture = in_extended_session("l29");

    assert_reply(fixture, "28 02 01", "68 02");
    wait_in_session(fixture, 3);
    assert_output(fixture, "Failsafe", 1);
    assert_reply(fixture, "19 02 80", "59 02 FF C10000AF");
}

TEST(the_cars_own_switches_listen_again_once_the_ecu_has_no_power)
{
    struct fixture *fixture = in_extended_session("geo-no-ac");

    assert_reply(fixture, "28 03 01", "68 03");
    fixture_fault(fixture, "ECU", "unpowered");
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_int_equal(fixture->node.control.status.outputs[OUTPUT_FAN1_SPEED], 100);
}

TEST(services_28_and_85_refuse_in_the_standards_order)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "28 01 01", "7F 28 7F");
    assert_reply(fixture, "85 02", "7F 85 7F");
    assert_functional_reply(fixture, "85 02", "");
    assert_reply(fixture, "10 03", "50 03 0032 01F4");
    assert_reply(fixture, "28", "7F 28 13");
    assert_reply(fixture, "28 04 01 0000", "7F 28 12");
    assert_reply(fixture, "28 01", "7F 28 13");
    assert_reply(fixture, "28 01 01 00", "7F 28 13");
    assert_reply(fixture, "28 01 00", "7F 28 31");
    assert_reply(fixture, "28 01 F0", "7F 28 31");
    assert_reply(fixture, "28 01 05", "7F 28 31");
    assert_reply(fixture, "28 01 11", "7F 28 31");
    assert_reply(fixture, "28 03 02", "68 03");
    assert_reply(fixture, "85", "7F 85 13");
    assert_reply(fixture, "85 00", "7F 85 12");
    assert_reply(fixture, "85 03", "7F 85 12");
    assert_true(frames_in_a_second(fixture) >= 10);
}

TEST(with_service_85_off_the_failsafe_acts_and_no_code_is_stored)
{
    struct fixture *fixture = in_extended_session("l29");

    assert_reply(fixture, "85 02 FFFFFF", "C5 02");
    tester_provoke(fixture, "CoolantTemp", -40);
    assert_output(fixture, "Failsafe", 1);
    assert_output(fixture, "FanLevel", FAN_HIGH);
    assert_output(fixture, "Mil", 0);
    assert_reply(fixture, "19 02 AF", "59 02 FF");

    fixture_hold(fixture, "CoolantTemp", 70);
    wait_in_session(fixture, 1);
    assert_reply(fixture, "85 01", "C5 01");
    wait_in_session(fixture, 6);
    assert_output(fixture, "Failsafe", 0);
    assert_reply(fixture, "19 02 AF", "59 02 FF");
}

TEST(a_fault_that_is_still_there_is_stored_when_the_session_ends)
{
    struct fixture *fixture = in_extended_session("gm-3relay");

    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "85 82", "");
    fixture_fault(fixture, "Control circuit 1", "short to battery");
    tester_provoke(fixture, "CoolantTemp", -40);
    wait_in_session(fixture, 2);
    assert_reply(fixture, "19 02 01", "59 02 FF 05000027");
    fixture_wait_ms(fixture, 5000);
    assert_reply(fixture, "19 02 01", "59 02 FF 011800AF 05000027");
    fixture_wait_ms(fixture, 1000);
    assert_reply(fixture, "19 02 01", "59 02 FF 011800AF 048012AF 05000027");
    assert_reply(fixture, "19 06 050000 01", "59 06 05000027 01 01");
}

TEST(with_service_85_off_a_status_stands_still_but_can_be_cleared)
{
    struct fixture *fixture = in_extended_session("l29");

    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "85 02", "C5 02");
    fixture_hold(fixture, "VehicleSpeed", 0);
    wait_in_session(fixture, 7);
    assert_reply(fixture, "19 02 04", "59 02 FF 05000027");
    assert_reply(fixture, "85 01", "C5 01");
    wait_in_session(fixture, 2);
    assert_reply(fixture, "19 02 04", "59 02 FF 05000026");
    assert_reply(fixture, "85 02", "C5 02");
    assert_reply(fixture, "14 FFFFFF", "54");
    assert_reply(fixture, "19 02 04", "59 02 FF");
}

TEST(service_19_03_lists_the_freeze_frames)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "19 03", "59 03");
    tester_provoke(fixture, "CoolantTemp", -40);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "19 03", "59 03 011800 01 050000 01");
    assert_reply(fixture, "19 03 00", "7F 19 13");
}

TEST(service_19_14_counts_towards_7f_and_lists_no_code_that_has_set)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "19 14", "59 14");
    fixture_hold(fixture, "CoolantTemp", -40);
    assert_reply(fixture, "19 14", "59 14 011800 01");
    fixture_wait_ms(fixture, 500);
    assert_reply(fixture, "19 14", "59 14 011800 3F");
    fixture_wait_ms(fixture, 499);
    assert_reply(fixture, "19 14", "59 14 011800 7E");
    fixture_wait_ms(fixture, 1);
    assert_reply(fixture, "19 14", "59 14");

    fixture = tester_start("l29");
    fixture_hold(fixture, "CoolantTemp", 126);
    fixture_wait_ms(fixture, 1000); /* of 5 s */
    assert_reply(fixture, "19 14", "59 14 021700 19");
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_reply(fixture, "19 14", "59 14");

    fixture = tester_start("gm-3relay");
    fixture_fault(fixture, "Control circuit 2", "open");
    fixture_wait_ms(fixture, 250);
    assert_reply(fixture, "19 14", "59 14 048114 1F");
}

TEST(service_19_15_lists_the_codes_that_outlast_a_clear)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "19 15", "59 15 FF");
    tester_provoke(fixture, "CoolantTemp", -40);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "19 15", "59 15 FF 011800AF");
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_hold(fixture, "VehicleSpeed", 0);
    assert_reply(fixture, "14 FFFF34", "7F 14 31");
    assert_reply(fixture, "14 FFFF33", "54");
    assert_reply(fixture, "19 02 0C", "59 02 FF");
    assert_reply(fixture, "19 15", "59 15 FF 01180050");
}

TEST(service_19_42_lists_by_status_and_by_severity)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "CoolantTemp", -40);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "19 42 33 04 02", "59 42 33 FF 62 04 42 011800AF 22 05000027");
    assert_reply(fixture, "19 42 33 08 FF", "59 42 33 FF 62 04 42 011800AF");
    assert_reply(fixture, "19 42 33 04 20", "59 42 33 FF 62 04 22 05000027");
    assert_reply(fixture, "19 42 33 04 80", "59 42 33 FF 62 04");
    assert_reply(fixture, "19 42 D0 04 02", "7F 19 31");
    assert_reply(fixture, "19 42 33 04", "7F 19 13");
}

/* A short frame makes the coolant invalid from now on, which is P0115. */
static struct fixture *with_invalid_coolant(void)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.no_timeouts = true}, NULL);

    fixture_wait_ms(fixture, 5000);
    fixture_receive(fixture, "6E0#");
    return fixture;
}

TEST(the_first_code_of_the_table_is_in_each_list_too)
{
    struct fixture *fixture = with_invalid_coolant();

    assert_reply(fixture, "19 14", "59 14 011500 01");
    fixture_wait_ms(fixture, 1000);
    assert_reply(fixture, "19 03", "59 03 011500 01");
    assert_reply(fixture, "19 15", "59 15 FF 011500AF");
}

TEST(a_fault_that_began_with_service_85_off_is_one_occurrence)
{
    struct fixture *fixture = with_invalid_coolant();

    assert_reply(fixture, "10 03", "50 03 0032 01F4");
    assert_reply(fixture, "85 02", "C5 02");
    wait_in_session(fixture, 2);
    assert_reply(fixture, "85 01", "C5 01");
    assert_reply(fixture, "10 01", "50 01 0032 01F4");
    assert_reply(fixture, "19 06 011500 01", "59 06 011500AF 01 01");
}

TEST(with_service_85_off_the_frames_show_only_a_stored_code)
{
    struct fixture *fixture = in_extended_session("l29");

    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "85 02", "C5 02");
    tester_provoke(fixture, "CoolantTemp", -40);
    assert_output(fixture, "DtcCode", 0x0500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_identification_did_has_its_own_text),
        cmocka_unit_test(service_28_stops_the_cyclic_frames_and_not_the_fan),
        cmocka_unit_test(the_missed_frames_are_not_made_up_for),
        cmocka_unit_test(the_frames_come_back_with_the_default_session_however_it_comes),
        cmocka_unit_test(a_node_that_does_not_listen_loses_its_inputs_and_runs_the_fan),
        cmocka_unit_test(the_cars_own_switches_listen_again_once_the_ecu_has_no_power),
        cmocka_unit_test(services_28_and_85_refuse_in_the_standards_order),
        cmocka_unit_test(with_service_85_off_the_failsafe_acts_and_no_code_is_stored),
        cmocka_unit_test(a_fault_that_is_still_there_is_stored_when_the_session_ends),
        cmocka_unit_test(with_service_85_off_a_status_stands_still_but_can_be_cleared),
        cmocka_unit_test(service_19_03_lists_the_freeze_frames),
        cmocka_unit_test(service_19_14_counts_towards_7f_and_lists_no_code_that_has_set),
        cmocka_unit_test(service_19_15_lists_the_codes_that_outlast_a_clear),
        cmocka_unit_test(service_19_42_lists_by_status_and_by_severity),
        cmocka_unit_test(the_first_code_of_the_table_is_in_each_list_too),
        cmocka_unit_test(a_fault_that_began_with_service_85_off_is_one_occurrence),
        cmocka_unit_test(with_service_85_off_the_frames_show_only_a_stored_code),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
