/* Addressing, and the exchanges that have tripped other diagnostic stacks. */
#include "support/frames.h"
#include "support/tester.h"

#define VIN_FIRST "101449020131474E"
#define VIN_SECOND "214455303644304D"
#define VIN_THIRD "2254313030303031"

TEST(the_vin_comes_in_three_frames_and_flow_control_counts_only_on_the_physical_id)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7DF#0209020000000000");
    assert_frames(fixture, "7E8#" VIN_FIRST);
    fixture_receive(fixture, "7DF#3000000000000000");
    assert_frames(fixture, "");
    fixture_receive(fixture, "7E0#3000000000000000");
    assert_frames(fixture, "7E8#" VIN_SECOND ",7E8#" VIN_THIRD);
}

TEST(a_request_is_answered_padded_or_not)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7E0#023E00");
    fixture_receive(fixture, "7E0#023E00AAAAAAAAAA");
    assert_frames(fixture, "7E8#027E00AAAAAAAAAA, 7E8#027E00AAAAAAAAAA");
}

static int64_t gap_us_after(const char *flow_control)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7DF#020902");
    fixture_receive(fixture, flow_control);
    fixture_wait_ms(fixture, 500);
    assert_int_equal(fixture->diag_frame_count, 3);
    return fixture->diag_frames[2].time_us - fixture->diag_frames[1].time_us;
}

TEST(the_node_wakes_for_each_gap_reserved_or_under_a_millisecond)
{
    assert_int_equal(gap_us_after("7E0#300080"), 127000);
    assert_int_equal(gap_us_after("7E0#3000F5"), 500);
}

TEST(a_request_of_118_bytes_wraps_its_sequence_number)
{
    struct fixture *fixture = tester_start("l29");
    uint8_t request[118] = {0x22};

    /* Its last frame is numbered 20. It ends in half an identifier, as the NRC shows. */
    assert_reply(fixture, hex_of(request, 118).text, "7F 22 13");
    request[115] = 0xF1;
    request[116] = 0x86;
    assert_reply(fixture, hex_of(request, 117).text, "62 F186 01");
}

TEST(a_functional_request_must_be_a_single_frame)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7DF#100822F190F186F1");
    fixture_receive(fixture, "7DF#2190");
    assert_frames(fixture, "");
}

TEST(a_functional_tester_present_disturbs_no_transfer)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7E0#100922F186F186F1");
    fixture_receive(fixture, "7DF#023E80");
    fixture_receive(fixture, "7E0#2186F186");
    fixture_receive(fixture, "7DF#023E80");
    fixture_receive(fixture, "7E0#300000");
    assert_frames(fixture, "7E8#300000AAAAAAAAAA, 7E8#100D62F18601F186, 7E8#2101F18601F18601");
}

TEST(a_new_request_replaces_a_reply_that_nobody_fetched)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7DF#020902");
    assert_functional_reply(fixture, "01 05", "41 05 6E");
    fixture_receive(fixture, "7E0#300000");
    assert_frames(fixture, "");
}

TEST(a_29_bit_tester_is_answered_on_29_bits_beside_an_11_bit_one)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "18DB33F1#020902");
    assert_frames(fixture, "18DAF110#" VIN_FIRST);
    assert_reply(fixture, "3E 00", "7E 00");
    fixture_receive(fixture, "7E0#300000");
    assert_frames(fixture, "");
    fixture_receive(fixture, "18DA10F1#300000");
    assert_frames(fixture, "18DAF110#" VIN_SECOND ",18DAF110#" VIN_THIRD);
}

TEST(a_can_fd_tester_is_answered_in_can_fd)
{
    struct fixture *fixture = tester_start("l29");

    fixture_receive(fixture, "7E0#000922F186000000000000AA");
    assert_true(fixture->diag_frames[0].frame.fd);
    assert_frames(fixture, "7E8#0462F18601AAAAAA");
}

static bool server_takes(struct fixture *fixture, const char *text, enum frame_type type)
{
    struct frame frame = frame_from_text(text);

    frame.type = type;
    return diag_receive(fixture->node.protocol_states[PROTOCOL_DIAGNOSTICS], &fixture->node.control,
                        &frame, fixture->now_us);
}

TEST(only_data_frames_on_its_own_ids_concern_the_server)
{
    struct fixture *fixture = tester_start("l29");

    assert_false(server_takes(fixture, "7E1#023E00", FRAME_DATA));
    assert_false(server_takes(fixture, "7E8#023E00", FRAME_DATA));
    assert_false(server_takes(fixture, "000007E0#023E00", FRAME_DATA));
    assert_false(server_takes(fixture, "7E0#023E00", FRAME_REMOTE));
    assert_false(server_takes(fixture, "7DF#023E00", FRAME_ERROR));
    assert_false(server_takes(fixture, "7E0#", FRAME_DATA));
    fixture_wait_ms(fixture, 200);
    assert_frames(fixture, "");
    assert_true(server_takes(fixture, "7E0#023E00", FRAME_DATA));
}

TEST(a_reply_owes_nothing_to_what_its_frame_held_before)
{
    struct fixture *fixture = tester_start("l29");
    struct instant instant = instant_at(fixture->now_us);
    struct frame reply = {.type = FRAME_ERROR, .extended = true, .fd = true, .length = 64};

    server_takes(fixture, "7E0#023E00", FRAME_DATA);
    assert_int_equal(diag_poll(fixture->node.protocol_states[PROTOCOL_DIAGNOSTICS],
                               &fixture->node.control, &instant, &reply),
                     DIAG_FRAME);
    assert_string_equal(frame_to_text(&reply).text, "7E8#027E00AAAAAAAAAA");
    assert_true(reply.type == FRAME_DATA && !reply.fd);
}

TEST(the_ids_and_the_vin_can_be_set)
{
    const char *const settings[] = {"diag.functional_id=0x700", "diag.request_id=0x7E3",
                                    "diag.reply_id=0x7EB", ("vin=" TEST_VIN)};
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.settings = {settings, 4}}, NULL);

    assert_reply(fixture, "3E 00", "");
    assert_functional_reply(fixture, "3E 00", "");
    fixture_receive(fixture, "700#020902");
    fixture_receive(fixture, "7E3#300000");
    assert_frames(fixture, "7EB#" VIN_FIRST ",7EB#" VIN_SECOND ",7EB#" VIN_THIRD);
}

TEST(no_diag_leaves_the_ids_to_a_real_ecm)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.no_diag = true}, NULL);

    fixture_receive(fixture, "7DF#020100");
    fixture_receive(fixture, "7E0#023E00");
    fixture_receive(fixture, "18DB33F1#020100");
    fixture_wait_ms(fixture, 200);
    assert_frames(fixture, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_vin_comes_in_three_frames_and_flow_control_counts_only_on_the_physical_id),
        cmocka_unit_test(a_request_is_answered_padded_or_not),
        cmocka_unit_test(the_node_wakes_for_each_gap_reserved_or_under_a_millisecond),
        cmocka_unit_test(a_request_of_118_bytes_wraps_its_sequence_number),
        cmocka_unit_test(a_functional_request_must_be_a_single_frame),
        cmocka_unit_test(a_functional_tester_present_disturbs_no_transfer),
        cmocka_unit_test(a_new_request_replaces_a_reply_that_nobody_fetched),
        cmocka_unit_test(a_29_bit_tester_is_answered_on_29_bits_beside_an_11_bit_one),
        cmocka_unit_test(a_can_fd_tester_is_answered_in_can_fd),
        cmocka_unit_test(only_data_frames_on_its_own_ids_concern_the_server),
        cmocka_unit_test(a_reply_owes_nothing_to_what_its_frame_held_before),
        cmocka_unit_test(the_ids_and_the_vin_can_be_set),
        cmocka_unit_test(no_diag_leaves_the_ids_to_a_real_ecm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
