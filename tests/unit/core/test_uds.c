/* Sessions, NRCs, data and the fan command. The fault memory's services have their own file. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "support/tester.h"

#define EXTENDED "50 03 0032 01F4"

static struct fixture *start_extended(const char *profile)
{
    struct fixture *fixture = tester_start(profile);

    assert_reply(fixture, "10 03", EXTENDED);
    return fixture;
}

TEST(f186_follows_the_session)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "22 F186", "62 F186 01");
    assert_functional_reply(fixture, "10 03", EXTENDED);
    assert_reply(fixture, "10 02", "7F 10 12");
    assert_reply(fixture, "10 01 00", "7F 10 13");
    assert_reply(fixture, "22 F186", "62 F186 03");
    assert_reply(fixture, "10 01", "50 01 0032 01F4");
    assert_reply(fixture, "22 F186", "62 F186 01");
}

TEST(nrcs_come_in_the_standards_order_and_functional_ones_are_mostly_silent)
{
    const struct {
        const char *request;
        const char *physical;
        const char *functional;
    } cases[] = {
        {"12", "7F 12 11", ""},
        {"27 01", "7F 27 11", ""},
        {"FF", "7F FF 11", ""},
        {"2F", "7F 2F 7F", ""},
        {"2F 0200 03 02", "7F 2F 7F", ""},
        {"10", "7F 10 13", "7F 10 13"},
        {"11", "7F 11 13", "7F 11 13"},
        {"19", "7F 19 13", "7F 19 13"},
        {"3E", "7F 3E 13", "7F 3E 13"},
        {"10 04 00", "7F 10 12", ""},
        {"10 03 00", "7F 10 13", "7F 10 13"},
        {"11 00", "7F 11 12", ""},
        {"11 04 00", "7F 11 12", ""},
        {"11 01 00", "7F 11 13", "7F 11 13"},
        {"3E 01", "7F 3E 12", ""},
        {"3E 00 00", "7F 3E 13", "7F 3E 13"},
        {"19 0B", "7F 19 12", ""},
        {"22", "7F 22 13", "7F 22 13"},
        {"22 F1", "7F 22 13", "7F 22 13"},
        {"22 F186 F1", "7F 22 13", "7F 22 13"},
        {"22 F191", "7F 22 31", ""},
    };
    struct fixture *fixture = tester_start("l29");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_reply(fixture, cases[i].request, cases[i].physical);
        assert_functional_reply(fixture, cases[i].request, cases[i].functional);
    }
    assert_reply(fixture, "22 F186 0100", "62 F186 01 0100 044C");
}

TEST(the_suppress_bit_mutes_only_a_positive_reply)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "3E 80", "");
    assert_reply(fixture, "19 82 FF", "");
    assert_reply(fixture, "10 83", "");
    assert_reply(fixture, "22 F186", "62 F186 03");
    assert_reply(fixture, "10 82", "7F 10 12");
    assert_reply(fixture, "3E C0", "7F 3E 12");
    assert_reply(fixture, "3E 80 00", "7F 3E 13");
    assert_reply(fixture, "11 81", "");
    assert_reply(fixture, "22 F186", "62 F186 01");
}

TEST(the_session_and_the_fan_command_end_5_seconds_after_the_last_request)
{
    struct fixture *fixture = start_extended("gm-3relay");

    assert_reply(fixture, "2F 0200 03 01", "6F 0200 03 01");
    fixture_wait_us(fixture, 4999999);
    assert_functional_reply(fixture, "3E 80", "");
    fixture_wait_us(fixture, 4999999);
    assert_output(fixture, "FanLevel", 1);
    fixture_wait_us(fixture, 1);
    assert_output(fixture, "FanLevel", 0);
    assert_reply(fixture, "22 F186", "62 F186 01");
}

TEST(the_session_timer_waits_for_a_slow_transfer)
{
    struct fixture *fixture = start_extended("gm-3relay");

    assert_reply(fixture, "2F 0200 03 01", "6F 0200 03 01");
    fixture_wait_ms(fixture, 4500);
    fixture_receive(fixture, "7E0#100922F186F186F1");
    fixture_wait_ms(fixture, 1000 + 4999);
    assert_output(fixture, "FanLevel", 1);
    fixture_wait_ms(fixture, 1);
    assert_output(fixture, "FanLevel", 0);
}

TEST(service_22_reads_every_input)
{
    const struct {
        const char *input;
        double value;
        const char *unseen;
        const char *seen;
    } cases[] = {
        {"CoolantTemp", 90.5, "62 0100 FFFF", "62 0100 0519"},
        {"AcRequest", 1, "62 0101 FF", "62 0101 01"},
        {"VehicleSpeed", 123.4, "62 0102 FFFF", "62 0102 04D2"},
        {"AcPressure", 1551, "62 0103 FFFF", "62 0103 060F"},
        {"Ignition", 3, "62 0104 FF", "62 0104 03"},
        {"AldlGrounded", 1, "62 0105 FF", "62 0105 01"},
        {"AcClutch", 0, "62 0106 FF", "62 0106 00"},
        {"BlowerOn", 1, "62 0107 FF", "62 0107 01"},
        {"EngineSpeed", 6500, "62 0108 FFFF", "62 0108 1964"},
        {"IntakeAirTemp", -39, "62 0109 FFFF", "62 0109 000A"},
        {"Control1Voltage", 12.6, "62 010A FFFF", "62 010A 3138"},
    };
    struct fixture *fixture = fixture_launch(&(struct setup_request){0}, NULL);
    char request[16];

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        sprintf(request, "22 01%02zX", i);
        assert_reply(fixture, request, cases[i].unseen);
        fixture_send(fixture, cases[i].input, cases[i].value);
        assert_reply(fixture, request, cases[i].seen);
    }
    fixture_send(fixture, "Control2Voltage", 0.5);
    assert_reply(fixture, "22 010B", "62 010B 01F4");
    assert_reply(fixture, "22 00FF 010C", "7F 22 31");
}

TEST(service_22_reads_every_output_and_reason)
{
    struct fixture *fixture = tester_start("gm-3relay");

    tester_provoke(fixture, "CoolantTemp", -40);
    assert_reply(fixture, "22 0200 0201 0202 0203 0204 0205 0206 0207 0208",
                 "62 020002 020101 020201 020301 020400 020500 020600 020764 020864");
    assert_reply(fixture, "22 0209 020A 020B 020C 020D 020E",
                 "62 020900 020A00 020B01 020C00 020D00 020E00");
    assert_reply(fixture, "22 020F 0210 0211 0212", "62 020F01 021001 021101 02120118");
    assert_reply(fixture, "22 0213 0214", "62 021300 021400");
    assert_reply(fixture, "22 01FF 0215", "7F 22 31");
}

TEST(service_22_reads_the_vin_and_the_run_time_and_skips_what_it_lacks)
{
    struct fixture *fixture = tester_start("l29");

    assert_reply(fixture, "22 1234 F190 0301 0300", "62 F190" TEST_VIN_HEX "0300 00000005");
}

TEST(a_reply_may_fill_512_bytes_and_no_more)
{
    struct fixture *fixture = tester_start("l29");
    /* 1 + 26 * 19 + 3 * 3 + 2 * 4 bytes. */
    char request[256] = "22 0101 0101 0101 0100";
    char *end = request + strlen(request);

    for (int i = 0; i < 26; i++) {
        end += sprintf(end, "F190");
    }
    sprintf(end, "0100");
    assert_int_equal(strlen(tester_ask(fixture, request).text), 2 * 512);
    request[6] = '0';
    assert_reply(fixture, request, "7F 22 14");
}

TEST(a_reset_is_answered_keeps_the_codes_and_costs_no_relay_frame)
{
    struct fixture *fixture = tester_start("l29");

    tester_provoke(fixture, "CoolantTemp", -40);
    fixture_stop(fixture, "CoolantTemp");
    size_t relay_frames = fixture->frame_counts[0];

    assert_reply(fixture, "10 03", EXTENDED);
    assert_reply(fixture, "11 01", "51 01");
    fixture_wait_ms(fixture, 1000);
    assert_in_range(fixture->frame_counts[0] - relay_frames, 10, 11);
    assert_output(fixture, "FanLevel", 0);
    assert_reply(fixture, "22 F186 0100", "62 F186 01 0100 FFFF");
    assert_reply(fixture, "10 03", EXTENDED);
    assert_reply(fixture, "03", "43 01 0118");
    assert_reply(fixture, "11 02", "51 02");
    assert_functional_reply(fixture, "11 03", "51 03");
}

TEST(service_2f_steps_the_fan_through_its_levels)
{
    struct fixture *fixture = start_extended("gm-3relay");

    assert_reply(fixture, "2F 0200 03 01", "6F 0200 03 01");
    assert_output(fixture, "Fan1Speed", 50);
    assert_output(fixture, "ReasonService", 1);
    fixture_wait_ms(fixture, 3100);
    assert_reply(fixture, "2F 0200 03 02", "6F 0200 03 02");
    assert_output(fixture, "Fan1Speed", 100);
    assert_reply(fixture, "2F 0200 03 00", "6F 0200 03 00");
}

TEST(the_fan_goes_back_to_the_node_on_request_or_with_the_session)
{
    const char *const endings[][2] = {
        {"2F 0200 00", "6F 0200 00 00"},
        {"2F 0200 01", "6F 0200 01 00"},
        {"10 01", "50 01 0032 01F4"},
        {"11 01", "51 01"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct fixture *fixture = start_extended("gm-3relay");

        assert_reply(fixture, "2F 0200 03 01", "6F 0200 03 01");
        assert_reply(fixture, "10 03", EXTENDED);
        assert_reply(fixture, "22 0200", "62 0200 01");
        assert_reply(fixture, endings[i][0], endings[i][1]);
        assert_reply(fixture, "22 0200", "62 0200 00");
    }
}

TEST(a_freeze_holds_the_present_level)
{
    struct fixture *fixture = start_extended("gm-3relay");

    fixture_hold(fixture, "AcRequest", 1);
    assert_reply(fixture, "2F 0200 02", "6F 0200 02 01");
    fixture_hold(fixture, "AcRequest", 0);
    assert_reply(fixture, "22 0200 020E", "62 0200 01 020E 01");
}

TEST(a_command_overrules_the_air_conditioning_but_never_heat_or_the_failsafe)
{
    struct fixture *fixture = start_extended("gm-3relay");

    fixture_hold(fixture, "AcRequest", 1);
    assert_reply(fixture, "2F 0200 03 00", "6F 0200 03 00");
    fixture_hold(fixture, "CoolantTemp", 107);
    assert_reply(fixture, "2F 0200 03 00", "6F 0200 03 01");
    tester_provoke(fixture, "CoolantTemp", -40);
    assert_reply(fixture, "2F 0200 03 00", "6F 0200 03 02");
    assert_reply(fixture, "2F 0200 03 01", "6F 0200 03 02");
    assert_output(fixture, "Fan1Speed", 100);
}

TEST(a_level_that_the_wiring_cannot_give_is_out_of_range)
{
    struct fixture *fixture = start_extended("l29");

    assert_reply(fixture, "2F 0200 03 01", "7F 2F 31");
    assert_output(fixture, "FanLevel", 0);
    assert_reply(fixture, "2F 0200 03 02", "6F 0200 03 02");

    fixture = start_extended("l31-l35");
    assert_reply(fixture, "2F 0200 03 02", "7F 2F 31");
}

TEST(service_2f_checks_length_then_range_then_conditions)
{
    struct fixture *fixture = start_extended("gm-3relay");

    fixture_hold(fixture, "Ignition", 0);
    assert_reply(fixture, "2F 0201", "7F 2F 13");
    assert_reply(fixture, "2F 0201 03", "7F 2F 31");
    assert_reply(fixture, "2F 0200 04", "7F 2F 31");
    assert_reply(fixture, "2F 0200 03", "7F 2F 13");
    assert_reply(fixture, "2F 0200 03 09 00", "7F 2F 13");
    assert_reply(fixture, "2F 0200 00 00", "7F 2F 13");
    assert_reply(fixture, "2F 0200 03 03", "7F 2F 31");
    assert_reply(fixture, "2F 0200 03 21", "7F 2F 31");
    assert_reply(fixture, "2F 0200 03 02", "7F 2F 22");
    assert_functional_reply(fixture, "2F 0200 02", "7F 2F 22");
    assert_reply(fixture, "2F 0200 00", "6F 0200 00 00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f186_follows_the_session),
        cmocka_unit_test(nrcs_come_in_the_standards_order_and_functional_ones_are_mostly_silent),
        cmocka_unit_test(the_suppress_bit_mutes_only_a_positive_reply),
        cmocka_unit_test(the_session_and_the_fan_command_end_5_seconds_after_the_last_request),
        cmocka_unit_test(the_session_timer_waits_for_a_slow_transfer),
        cmocka_unit_test(service_22_reads_every_input),
        cmocka_unit_test(service_22_reads_every_output_and_reason),
        cmocka_unit_test(service_22_reads_the_vin_and_the_run_time_and_skips_what_it_lacks),
        cmocka_unit_test(a_reply_may_fill_512_bytes_and_no_more),
        cmocka_unit_test(a_reset_is_answered_keeps_the_codes_and_costs_no_relay_frame),
        cmocka_unit_test(service_2f_steps_the_fan_through_its_levels),
        cmocka_unit_test(the_fan_goes_back_to_the_node_on_request_or_with_the_session),
        cmocka_unit_test(a_freeze_holds_the_present_level),
        cmocka_unit_test(a_command_overrules_the_air_conditioning_but_never_heat_or_the_failsafe),
        cmocka_unit_test(a_level_that_the_wiring_cannot_give_is_out_of_range),
        cmocka_unit_test(service_2f_checks_length_then_range_then_conditions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
