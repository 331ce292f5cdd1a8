/* The test plays the tester, frame by frame. */
#include <stdio.h>
#include <string.h>

#include "core/diag/isotp.h"
#include "support/tester.h"

#define CONTINUE "300000AAAAAAAAAA"
#define OVERFLOW "320000AAAAAAAAAA"

static struct isotp_link connection;
static int64_t now_us;
static int64_t wake_us;

static void reset(void)
{
    static uint8_t buffer[MESSAGE_BYTES_MAX];

    isotp_start(&connection, buffer, sizeof buffer);
    now_us = 0;
}

/* The frames that are due after the wait, with commas between them. */
static struct hex after_us(int64_t wait_us)
{
    struct instant instant = instant_at(now_us += wait_us);
    struct hex all = {""};
    struct frame frame;

    for (int used = 0; isotp_poll(&connection, &instant, &frame);) {
        assert_true(used < 1000);
        used += sprintf(all.text + used, "%s%.18s", used > 0 ? "," : "",
                        hex_of(frame.data, frame.length).text);
    }
    wake_us = instant.wake_us;
    return all;
}

/* Returns the message that the frame completes, or "none". Bytes past the frame's end look like
 * a flow control, to catch a read of them. */
static struct hex give(const char *data)
{
    struct frame frame;

    memset(frame.data, 0x30, sizeof frame.data);
    frame.length = (uint8_t)hex_to_bytes(data, frame.data);
    struct payload message = isotp_receive(&connection, &frame, now_us);

    return message.length != 0 ? hex_of(message.bytes, message.length) : (struct hex){"none"};
}

#define assert_answer(data, frames)                                                                \
    do {                                                                                           \
        assert_hex(give(data), "none");                                                            \
        assert_hex(after_us(0), frames);                                                           \
    } while (0)

/* Sends the bytes 01, 02, 03... and returns the opening frame. */
static struct hex send_count(size_t length)
{
    static struct message message;

    message.length = 0;
    for (uint32_t byte = 1; byte <= length; byte++) {
        message_put(&message, byte, 1);
    }
    isotp_send(&connection, (struct payload){message.bytes, message.length});
    return after_us(0);
}

TEST(a_single_frame_is_taken_padded_or_not)
{
    reset();
    assert_hex(give("01 3E"), "3E");
    assert_hex(give("02 3E00 AAAAAAAAAA"), "3E00");
    assert_hex(give("07 01020304050607"), "01020304050607");
    assert_hex(after_us(0), "");
    assert_false(isotp_is_busy(&connection));
    assert_int_equal(wake_us, NEVER_US);
}

TEST(frames_that_make_no_sense_are_ignored)
{
    const char *const frames[] = {
        "01",
        "00 3E00",
        "03 3E00",
        "08 01020304050607",
        "00 02 3E0000000000",
        "21 01020304050607",
        "30 0000",
        "40 01020304050607",
        "F1 01020304050607",
        "1008 0102030405",
        "1007 010203040506",
        "1000 00000FFF 0102",
        "02 3E00 000000000000000000",
        "000B 0102030405060708090A",
        "100A 0102030405060708090A",
    };

    reset();
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        assert_answer(frames[i], "");
        assert_false(isotp_is_busy(&connection));
    }
}

TEST(a_long_request_gets_one_flow_control_and_is_put_together)
{
    reset();
    assert_answer("1008 010203040506", CONTINUE);
    assert_true(isotp_is_busy(&connection));
    assert_hex(give("21 0708"), "0102030405060708");
    assert_false(isotp_is_busy(&connection));

    assert_answer("100E 010203040506", CONTINUE);
    assert_answer("21 0708090A0B0C0D", "");
    assert_hex(give("22 0E AAAAAAAAAAAA"), "0102030405060708090A0B0C0D0E");
    assert_answer("23 01020304050607", "");
}

TEST(a_request_of_512_bytes_fits_and_a_longer_one_overflows)
{
    char text[32];

    reset();
    assert_answer("1200 000000000000", CONTINUE);
    for (int sequence = 1; sequence <= 72; sequence++) {
        sprintf(text, "2%X 00000000000000", sequence % 16);
        assert_answer(text, "");
    }
    assert_int_equal(strlen(give("29 0000").text), 2 * 512);

    assert_answer("1201 010203040506", OVERFLOW);
    assert_answer("1FFF 010203040506", OVERFLOW);
    assert_answer("1000 00001000 0102", OVERFLOW);
    assert_answer("1000 01000000 0102", OVERFLOW);
    assert_false(isotp_is_busy(&connection));
}

TEST(a_wrong_sequence_number_aborts_the_request)
{
    const char *const wrong[] = {"20 0708", "22 0708", "29 0708"};

    reset();
    for (size_t i = 0; i < 3; i++) {
        assert_answer("1008 010203040506", CONTINUE);
        assert_answer(wrong[i], "");
        assert_false(isotp_is_busy(&connection));
        assert_answer("21 0708", "");
    }
}

TEST(a_malformed_frame_does_not_disturb_a_request)
{
    reset();
    assert_answer("100E 010203040506", CONTINUE);
    assert_answer("21 FFFFFFFFFFFF", "");
    assert_answer("21 FFFFFFFFFFFFFFFFFFFFFF", "");
    assert_answer("1007 FFFFFFFFFFFF", "");
    assert_answer("00", "");
    assert_answer("21 0708090A0B0C0D", "");
    assert_answer("22", "");
    assert_hex(give("22 0E"), "0102030405060708090A0B0C0D0E");
}

TEST(a_new_request_replaces_one_in_progress)
{
    reset();
    assert_answer("1008 FFFFFFFFFFFF", CONTINUE);
    assert_answer("1008 010203040506", CONTINUE);
    assert_hex(give("21 0708"), "0102030405060708");

    assert_answer("1008 FFFFFFFFFFFF", CONTINUE);
    assert_hex(give("02 3E00"), "3E00");
    assert_answer("21 0708", "");
}

TEST(each_consecutive_frame_has_one_second_to_come)
{
    reset();
    assert_answer("1015 010203040506", CONTINUE);
    assert_int_equal(wake_us, 1000000);
    assert_hex(after_us(999999), "");
    assert_answer("21 0708090A0B0C0D", "");
    assert_hex(after_us(999999), "");
    assert_answer("22 0E0F1011121314", "");
    assert_true(isotp_is_busy(&connection));
    assert_hex(after_us(1000000), "");
    assert_answer("23 15", "");
    assert_false(isotp_is_busy(&connection));
}

TEST(can_fd_frames_carry_longer_pieces)
{
    reset();
    assert_hex(give("000A 0102030405060708090A"), "0102030405060708090A");
    assert_answer("100B 0102030405060708090A", CONTINUE);
    assert_hex(give("21 0B"), "0102030405060708090A0B");
    assert_answer("1016 0102030405060708090A", CONTINUE);
    assert_answer("21 0B0C0D0E0F101112131415", "");
    assert_hex(give("22 16"), "0102030405060708090A0B0C0D0E0F10111213141516");
}

TEST(up_to_7_bytes_go_out_in_one_padded_frame)
{
    reset();
    assert_hex(send_count(1), "01 01 AAAAAAAAAAAA");
    assert_hex(send_count(7), "07 01020304050607");
    assert_false(isotp_is_busy(&connection));
}

TEST(a_longer_reply_waits_for_flow_control)
{
    reset();
    assert_hex(send_count(8), "1008 010203040506");
    assert_true(isotp_is_busy(&connection));
    assert_answer("30", "");
    assert_answer("3000", "");
    assert_answer("300000", "21 0708 AAAAAAAAAA");
    assert_false(isotp_is_busy(&connection));
    assert_answer("300000", "");
    assert_hex(send_count(300), "112C 010203040506");
    assert_hex(send_count(512), "1200 010203040506");
    assert_hex(send_count(513), "1200 010203040506");
}

TEST(the_sequence_number_wraps_from_15_to_0)
{
    reset();
    send_count(119);
    give("300E00");
    after_us(0);
    assert_answer("300000", "2F 696A6B6C6D6E6F, 20 70717273747576, 21 77AAAAAAAAAAAA");
}

TEST(each_block_waits_for_a_flow_control_of_its_own)
{
    reset();
    send_count(41);
    assert_answer("300200", "21 0708090A0B0C0D, 22 0E0F1011121314");
    assert_answer("300100", "23 15161718191A1B");
    assert_answer("300200", "24 1C1D1E1F202122, 25 23242526272829");
    assert_false(isotp_is_busy(&connection));
}

TEST(consecutive_frames_keep_the_gap_that_the_tester_asks_for)
{
    const struct {
        const char *flow_control;
        int64_t gap_us;
    } cases[] = {
        {"300001", 1000},   {"30007E", 126000}, {"30007F", 127000}, {"300080", 127000},
        {"3000F0", 127000}, {"3000F1", 100},    {"3000F5", 500},    {"3000F9", 900},
        {"3000FA", 127000}, {"3000FF", 127000},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        reset();
        send_count(14);
        assert_answer(cases[i].flow_control, "21 0708090A0B0C0D");
        assert_int_equal(wake_us, cases[i].gap_us);
        assert_answer("300000", "");
        assert_hex(after_us(cases[i].gap_us - 1), "");
        assert_hex(after_us(1), "22 0E AAAAAAAAAAAA");
    }
}

TEST(the_gap_holds_from_one_block_to_the_next)
{
    reset();
    after_us(5000);
    send_count(14);
    assert_answer("30010A", "21 0708090A0B0C0D");
    assert_answer("30010A", "");
    assert_int_equal(wake_us, 15000);
}

TEST(flow_control_has_one_second_to_come)
{
    reset();
    send_count(21);
    assert_int_equal(wake_us, 1000000);
    assert_hex(after_us(999999), "");
    assert_answer("300100", "21 0708090A0B0C0D");
    assert_hex(after_us(999999), "");
    assert_answer("300100", "22 0E0F1011121314");
    assert_hex(after_us(1000000), "");
    assert_answer("300000", "");
    assert_false(isotp_is_busy(&connection));
}

static void wait_times(int count)
{
    for (int i = 0; i < count; i++) {
        assert_hex(after_us(999999), "");
        assert_answer("310000", "");
    }
}

TEST(a_tester_may_say_wait_16_times_in_a_row)
{
    reset();
    send_count(21);
    wait_times(16);
    assert_int_equal(wake_us, now_us + 1000000);
    assert_answer("300100", "21 0708090A0B0C0D");
    wait_times(16);
    assert_answer("300100", "22 0E0F1011121314");
    wait_times(17);
    assert_answer("300000", "");
}

TEST(overflow_or_an_unknown_flow_status_aborts_the_reply)
{
    const char *const aborts[] = {"320000", "330000", "3F0000"};

    reset();
    for (size_t i = 0; i < 3; i++) {
        send_count(8);
        assert_answer(aborts[i], "");
        assert_answer("300000", "");
    }
}

TEST(a_request_can_come_in_while_a_reply_goes_out)
{
    reset();
    send_count(8);
    assert_answer("1008 111213141516", CONTINUE);
    assert_answer("300000", "21 0708 AAAAAAAAAA");
    assert_hex(give("21 1718"), "1112131415161718");
}

TEST(a_request_that_overflows_still_ends_the_one_in_progress)
{
    reset();
    assert_answer("1008 010203040506", CONTINUE);
    assert_answer("1201 010203040506", OVERFLOW);
    assert_answer("21 0708", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_single_frame_is_taken_padded_or_not),
        cmocka_unit_test(frames_that_make_no_sense_are_ignored),
        cmocka_unit_test(a_long_request_gets_one_flow_control_and_is_put_together),
        cmocka_unit_test(a_request_of_512_bytes_fits_and_a_longer_one_overflows),
        cmocka_unit_test(a_wrong_sequence_number_aborts_the_request),
        cmocka_unit_test(a_malformed_frame_does_not_disturb_a_request),
        cmocka_unit_test(a_new_request_replaces_one_in_progress),
        cmocka_unit_test(each_consecutive_frame_has_one_second_to_come),
        cmocka_unit_test(can_fd_frames_carry_longer_pieces),
        cmocka_unit_test(up_to_7_bytes_go_out_in_one_padded_frame),
        cmocka_unit_test(a_longer_reply_waits_for_flow_control),
        cmocka_unit_test(the_sequence_number_wraps_from_15_to_0),
        cmocka_unit_test(each_block_waits_for_a_flow_control_of_its_own),
        cmocka_unit_test(consecutive_frames_keep_the_gap_that_the_tester_asks_for),
        cmocka_unit_test(the_gap_holds_from_one_block_to_the_next),
        cmocka_unit_test(flow_control_has_one_second_to_come),
        cmocka_unit_test(a_tester_may_say_wait_16_times_in_a_row),
        cmocka_unit_test(overflow_or_an_unknown_flow_status_aborts_the_reply),
        cmocka_unit_test(a_request_can_come_in_while_a_reply_goes_out),
        cmocka_unit_test(a_request_that_overflows_still_ends_the_one_in_progress),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
