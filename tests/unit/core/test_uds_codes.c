#include "support/tester.h"

TEST(service_19_0a_lists_the_codes_that_the_vehicle_can_set)
{
    struct fixture *fixture = tester_start("gm-3relay");

    assert_reply(fixture, "19 0A",
                 "59 0A FF 01150000 01170000 01180000 C1000000 02170000 04801200 04801400"
                 "04811200 04811400 C1210000 05000000 C1640000 C4240000 05300050");
    fixture = fixture_launch(&(struct setup_request){.profile = "geo-no-ac"}, NULL);
    assert_reply(fixture, "19 0A", "59 0A FF 01150050 01170050 01180050 C1000050 02170050");
}

TEST(a_code_that_another_vehicle_stored_is_listed_too)
{
    struct fault_memory memory;

    fault_memory_init(&memory);
    fault_memory_fail(&memory, &(struct dtc_failure){.dtc = DTC_P0500});
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.profile = "geo-no-ac"}, &memory);

    assert_reply(fixture, "19 02 04", "59 02 FF 05000065");
}

TEST(service_19_01_counts_and_02_lists_the_codes_that_match_any_bit_of_the_mask)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "19 01 0C", "59 01 FF 00 0000");
    assert_reply(fixture, "19 02 0C", "59 02 FF");
    tester_provoke(fixture, "CoolantTemp", 150);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "19 01 0C", "59 01 FF 00 0002");
    assert_reply(fixture, "19 01 80", "59 01 FF 00 0001");
    assert_reply(fixture, "19 01 FF", "59 01 FF 00 0003");
    assert_reply(fixture, "19 02 0C", "59 02 FF 011700AF 05000027");
    assert_reply(fixture, "19 02 08", "59 02 FF 011700AF");
    assert_reply(fixture, "19 02 00", "59 02 FF");
    tester_provoke(fixture, "CoolantTemp", 70);
    fixture_receive(fixture, "6E0#");
    fixture_stop(fixture, "CoolantTemp");
    fixture_wait_ms(fixture, 900);
    fixture_receive(fixture, "6E0#");
    fixture_wait_ms(fixture, 200);
    assert_reply(fixture, "19 01 80", "59 01 FF 00 0002");
    assert_reply(fixture, "19 06 011500 01", "59 06 011500AF 01 01");
}

TEST(service_19_04_gives_the_freeze_frame)
{
    struct fixture *fixture = tester_start("l29");
    const char *frozen = "59 04 011800AF 01 06"
                         "0100 0000 0102 0370 0108 07D0 0109 FFFF 0200 00 0300 00000006";

    assert_reply(fixture, "19 04 011800 01", "59 04 01180000");
    fixture_hold(fixture, "EngineSpeed", 2000);
    fixture_hold(fixture, "VehicleSpeed", 88);
    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_hold(fixture, "EngineSpeed", 800);
    assert_reply(fixture, "19 04 011800 01", frozen);
    assert_reply(fixture, "19 04 011800 FF", frozen);
}

TEST(service_19_06_gives_the_occurrences_and_the_clean_cycles)
{
    struct fixture *fixture = tester_start("l29");

    for (int i = 0; i < 3; i++) {
        tester_provoke(fixture, "CoolantTemp", -40);
        fixture_hold(fixture, "CoolantTemp", 70);
        fixture_wait_ms(fixture, 5100);
    }
    assert_reply(fixture, "19 06 011800 FF", "59 06 011800AE 01 03 02 00");
    fixture_cycle_key(fixture, 5000);
    fixture_cycle_key(fixture, 5000);
    assert_reply(fixture, "19 06 011800 01", "59 06 011800A8 01 03");
    assert_reply(fixture, "19 06 011800 02", "59 06 011800A8 02 01");
}

TEST(the_failure_type_tells_an_open_control_wire_from_a_short_to_battery)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "Control1Voltage", 0);
    assert_reply(fixture, "19 02 0C", "59 02 FF 048014AF");
    assert_reply(fixture, "19 06 048012 01", "59 06 04801200 01 00");

    fixture = tester_start("l29");
    fixture_hold(fixture, "CoolantTemp", 110);
    tester_provoke(fixture, "Control1Voltage", 12.6);
    assert_reply(fixture, "19 02 0C", "59 02 FF 048012AF");
    assert_reply(fixture, "03", "43 01 0480");
}

TEST(service_14_clears_every_code_or_just_one)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_hold(fixture, "CoolantTemp", 70);
    tester_provoke(fixture, "VehicleSpeed", 301);
    fixture_wait_ms(fixture, 5000);
    assert_reply(fixture, "14 011800", "54");
    assert_reply(fixture, "19 02 FF", "59 02 FF 01180050 05000027 05300050");
    assert_reply(fixture, "19 06 050000 01", "59 06 05000027 01 01");
    fixture_hold(fixture, "VehicleSpeed", 0);
    assert_functional_reply(fixture, "14 FFFFFF", "54");
    assert_reply(fixture, "19 01 50", "59 01 FF 00 000C");
    assert_reply(fixture, "19 02 AF", "59 02 FF");
}

TEST(clearing_one_code_leaves_a_control_wires_trial_running)
{
    struct fixture *fixture = tester_start("l29");

    fixture_hold(fixture, "Control1Voltage", 0);
    fixture_wait_ms(fixture, 600);
    assert_reply(fixture, "14 011800", "54");
    fixture_wait_ms(fixture, 400);
    assert_output(fixture, "Failsafe", 1);
    assert_reply(fixture, "14 011800", "54");
    assert_active_codes(fixture, dtc_bit(DTC_P0480));
    assert_reply(fixture, "14 048014", "54");
    assert_active_codes(fixture, 0);
    fixture_wait_ms(fixture, 999);
    assert_active_codes(fixture, 0);
}

TEST(a_wrong_length_code_or_record_is_refused)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "14 FFFF", "7F 14 13");
    assert_reply(fixture, "14 FFFFFF 00", "7F 14 13");
    assert_reply(fixture, "14 FFFFFE", "7F 14 31");
    assert_reply(fixture, "14 048112", "7F 14 31");
    assert_reply(fixture, "19 01", "7F 19 13");
    assert_reply(fixture, "19 02 FF 00", "7F 19 13");
    assert_reply(fixture, "19 0A 00", "7F 19 13");
    assert_reply(fixture, "19 04 011800", "7F 19 13");
    assert_reply(fixture, "19 06 011800 01 00", "7F 19 13");
    assert_reply(fixture, "19 04 011801 01", "7F 19 31");
    assert_reply(fixture, "19 04 000000 01", "7F 19 31");
    assert_reply(fixture, "19 04 011800 00", "7F 19 31");
    assert_reply(fixture, "19 04 011800 02", "7F 19 31");
    assert_reply(fixture, "19 06 011800 00", "7F 19 31");
    assert_reply(fixture, "19 06 011800 03", "7F 19 31");
}

TEST(a_vehicle_that_can_set_every_code_counts_fourteen)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = "gm-3relay"}, NULL);

    assert_reply(fixture, "19 01 FF", "59 01 FF 00 000E");
}

TEST(service_14_leaves_a_control_wires_other_code_alone)
{
    struct fixture *fixture = tester_start("l29");

    fixture_fault(fixture, "Control wire", "open");
    fixture_wait_ms(fixture, 1100);
    assert_reply(fixture, "14 048012", "54");
    assert_reply(fixture, "19 02 08", "59 02 FF 048014AF");
    assert_reply(fixture, "14 048014", "54");
    assert_reply(fixture, "19 02 08", "59 02 FF");
    fixture_fault(fixture, "Control wire", "ok");
    fixture_wait_ms(fixture, 1100);
    assert_reply(fixture, "19 02 10", "59 02 FF 05300050");
    assert_reply(fixture, "14 048012", "54");
    assert_reply(fixture, "19 02 10", "59 02 FF 04801250 04801450 05300050");
}

TEST(a_freeze_frame_holds_the_level_that_the_fan_had)
{
    struct fixture *fixture = tester_start("l29");

    fixture_hold(fixture, "CoolantTemp", 110);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "19 04 050000 01",
                 "59 04 05000027 01 06"
                 "0100 05DC 0102 0BC2 0108 FFFF 0109 FFFF 0200 02 0300 00000006");
}

TEST(after_a_reset_the_stored_codes_take_their_turns_from_the_first)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "CoolantTemp", -40);
    tester_provoke(fixture, "VehicleSpeed", 301);
    assert_reply(fixture, "22 0212", "62 0212 0500");
    assert_reply(fixture, "11 01", "51 01");
    assert_reply(fixture, "22 0212", "62 0212 0118");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(service_19_0a_lists_the_codes_that_the_vehicle_can_set),
        cmocka_unit_test(a_code_that_another_vehicle_stored_is_listed_too),
        cmocka_unit_test(
            service_19_01_counts_and_02_lists_the_codes_that_match_any_bit_of_the_mask),
        cmocka_unit_test(service_19_04_gives_the_freeze_frame),
        cmocka_unit_test(service_19_06_gives_the_occurrences_and_the_clean_cycles),
        cmocka_unit_test(the_failure_type_tells_an_open_control_wire_from_a_short_to_battery),
        cmocka_unit_test(service_14_clears_every_code_or_just_one),
        cmocka_unit_test(clearing_one_code_leaves_a_control_wires_trial_running),
        cmocka_unit_test(a_wrong_length_code_or_record_is_refused),
        cmocka_unit_test(a_vehicle_that_can_set_every_code_counts_fourteen),
        cmocka_unit_test(service_14_leaves_a_control_wires_other_code_alone),
        cmocka_unit_test(a_freeze_frame_holds_the_level_that_the_fan_had),
        cmocka_unit_test(after_a_reset_the_stored_codes_take_their_turns_from_the_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
