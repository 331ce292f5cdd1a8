/* The test plays the other node, F9, frame by frame. Ours is 4E, and the PGN is FEEC. */
#include <stdio.h>
#include <string.h>

#include "core/j1939/tp_receiver.h"
#include "core/j1939/tp_sender.h"
#include "support/frames.h"
#include "support/tester.h"

#define CONTROL_IN "1CEC4EF9#"
#define DATA_IN "1CEB4EF9#"
#define CONTROL_OUT "1CECF94E#"
#define DATA_OUT "1CEBF94E#"
#define ABORT(reason) CONTROL_OUT "FF" reason "FFFFFFECFE00"

/* 16 bytes, in three packets. */
#define BYTES "A0A1A2A3A4A5A6B0B1B2B3B4B5B6C0C1"
#define RTS "10100003FFECFE00"
#define BAM "20100003FFECFE00"
#define END "13100003FFECFE00"
#define FIRST "01A0A1A2A3A4A5A6"
#define SECOND "02B0B1B2B3B4B5B6"
#define THIRD "03C0C1FFFFFFFFFF"
#define CTS(count, first) "11" count first "FFFFECFE00"

static struct tp_sender sender;
static struct tp_receiver receiver;
static int64_t now_us;
static int64_t wake_us;

static void reset(uint8_t address, size_t bytes_each)
{
    static int64_t storage[1200];
    struct arena arena = {.storage = storage};

    sender = tp_sender_in(&arena, 3, bytes_each);
    receiver = tp_receiver_in(&arena, 2, bytes_each);
    assert_true(arena.used_bytes <= sizeof storage);
    tp_sender_clear(&sender);
    tp_receiver_start(&receiver, address);
    now_us = 0;
}

/* The frames that are due after the wait, with commas between them. */
static struct hex after_us(int64_t wait_us)
{
    struct instant instant = instant_at(now_us += wait_us);
    struct hex all = {""};
    struct frame frame;

    for (int used = 0; tp_sender_poll(&sender, &instant, &frame) ||
                       tp_receiver_poll(&receiver, &instant, &frame);) {
        assert_true(used < 1000);
        used +=
            sprintf(all.text + used, "%s%.25s", used > 0 ? "," : "", frame_to_text(&frame).text);
    }
    wake_us = instant.wake_us;
    return all;
}

/* Returns the group that the frame completes, or "none". */
static struct hex give(const char *text)
{
    struct frame frame = frame_from_text(text);
    struct group group;

    tp_sender_receive(&sender, &frame, now_us);
    return tp_receive(&receiver, &frame, now_us, &group)
               ? hex_of(group.data.bytes, group.data.length)
               : (struct hex){"none"};
}

static bool send(uint32_t pgn, uint8_t destination, const char *hex, uint32_t page)
{
    uint8_t bytes[64];
    struct group group = {pgn, 6, 0x4E, destination, {bytes, hex_to_bytes(hex, bytes)}};

    return tp_send(&sender, &group, page);
}

#define assert_answer(frame, answer)                                                               \
    do {                                                                                           \
        give(frame);                                                                               \
        assert_hex(after_us(0), answer);                                                           \
    } while (0)

/* To the microsecond, and with a wake-up booked for it. */
#define assert_after_ms(wait_ms, frames)                                                           \
    do {                                                                                           \
        assert_hex(after_us((wait_ms)*US_PER_MS - 1), "");                                         \
        assert_int_equal(wake_us, now_us + 1);                                                     \
        assert_hex(after_us(1), frames);                                                           \
    } while (0)

#define assert_at_rest()                                                                           \
    do {                                                                                           \
        assert_hex(after_us(0), "");                                                               \
        assert_true(wake_us == NEVER_US);                                                          \
    } while (0)

static void start_sending(void)
{
    reset(0x4E, 16);
    assert_true(send(PGN_VIN, 0xF9, BYTES, 0));
    assert_hex(after_us(0), CONTROL_OUT RTS);
}

static void start_receiving(void)
{
    reset(0x4E, 16);
    assert_answer(CONTROL_IN RTS, CONTROL_OUT CTS("03", "01"));
}

TEST(a_broadcast_goes_out_at_50_ms_and_heeds_no_answer)
{
    reset(0x4E, 16);
    assert_true(send(PGN_VIN, 0xFF, BYTES, 0));
    assert_hex(after_us(0), "1CECFF4E#" BAM);
    assert_answer("1CEC4EFF#FF01FFFFFFECFE00", "");
    assert_after_ms(50, "1CEBFF4E#" FIRST);
    assert_after_ms(50, "1CEBFF4E#" SECOND);
    assert_true(tp_is_sending(&sender, 0xFF, PGN_VIN));
    assert_after_ms(50, "1CEBFF4E#" THIRD);
    assert_false(tp_is_sending(&sender, 0xFF, PGN_VIN));
    assert_at_rest();
}

TEST(each_cts_gets_its_packets_and_no_more_than_there_are)
{
    start_sending();
    assert_answer(CONTROL_IN CTS("01", "01"), DATA_OUT FIRST);
    assert_hex(after_us(US_PER_S), "");
    assert_answer(CONTROL_IN CTS("FF", "02"), DATA_OUT SECOND);
    assert_after_ms(1, DATA_OUT THIRD);
    assert_answer(CONTROL_IN END, "");
    assert_at_rest();
}

TEST(the_sender_waits_1250_ms_for_a_cts_and_for_the_end)
{
    start_sending();
    assert_after_ms(1250, ABORT("03"));
    start_sending();
    assert_answer(CONTROL_IN CTS("01", "01"), DATA_OUT FIRST);
    assert_after_ms(1250, ABORT("03"));
    start_sending();
    assert_answer(CONTROL_IN CTS("03", "01"), DATA_OUT FIRST);
    assert_after_ms(1, DATA_OUT SECOND);
    assert_after_ms(1, DATA_OUT THIRD);
    assert_after_ms(1250, ABORT("03"));
    assert_at_rest();
}

TEST(a_hold_lasts_1050_ms_and_can_be_renewed)
{
    start_sending();
    for (int i = 0; i < 5; i++) {
        assert_hex(after_us(500 * US_PER_MS), "");
        assert_answer(CONTROL_IN CTS("00", "FF"), "");
    }
    assert_after_ms(1050, ABORT("03"));
}

TEST(a_cts_during_the_data_aborts_with_4)
{
    start_sending();
    assert_answer(CONTROL_IN CTS("03", "01"), DATA_OUT FIRST);
    assert_answer(CONTROL_IN CTS("03", "01"), ABORT("04"));
    assert_at_rest();
}

TEST(a_third_request_to_send_again_aborts_with_5)
{
    start_sending();
    for (int i = 0; i < 3; i++) {
        assert_answer(CONTROL_IN CTS("01", "01"), DATA_OUT FIRST);
    }
    assert_answer(CONTROL_IN CTS("01", "01"), ABORT("05"));
}

TEST(a_cts_for_a_packet_that_is_not_next_aborts_with_7)
{
    start_sending();
    assert_answer(CONTROL_IN CTS("01", "00"), ABORT("07"));
    start_sending();
    assert_answer(CONTROL_IN CTS("01", "02"), ABORT("07"));
    start_sending();
    assert_answer(CONTROL_IN CTS("03", "01"), DATA_OUT FIRST);
    after_us(US_PER_MS);
    after_us(US_PER_MS);
    assert_answer(CONTROL_IN CTS("01", "04"), ABORT("07"));
}

TEST(a_packet_that_is_sent_again_brings_the_transfer_no_further)
{
    start_sending();
    assert_answer(CONTROL_IN CTS("01", "01"), DATA_OUT FIRST);
    assert_answer(CONTROL_IN CTS("01", "01"), DATA_OUT FIRST);
    assert_answer(CONTROL_IN CTS("01", "03"), ABORT("07"));
}

TEST(the_sender_tells_an_answer_from_other_frames)
{
    struct frame answer = frame_from_text(CONTROL_IN CTS("01", "01"));
    struct frame other = frame_from_text("1CEC4EF8#" CTS("01", "01"));

    start_sending();
    assert_false(tp_sender_receive(&sender, &other, now_us));
    assert_true(tp_sender_receive(&sender, &answer, now_us));
}

TEST(an_early_end_aborts_and_an_abort_is_not_answered)
{
    start_sending();
    assert_answer(CONTROL_IN END, ABORT("FA"));
    start_sending();
    assert_answer(CONTROL_IN "FF02FFFFFFECFE00", "");
    assert_at_rest();
}

TEST(the_sender_passes_over_what_is_not_about_its_transfer)
{
    start_sending();
    assert_answer(CONTROL_IN "110301FFFFCAFE00", "");
    assert_answer("1CEC4EF8#" CTS("03", "01"), "");
    assert_answer("1CEC4FF9#" CTS("03", "01"), "");
    assert_answer(CONTROL_IN "110301FFFFECFE", "");
    assert_answer(CONTROL_IN "120301FFFFECFE00", "");
    assert_after_ms(1250, ABORT("03"));
}

TEST(groups_to_one_address_take_turns_and_the_newest_data_waits)
{
    start_sending();
    assert_true(send(PGN_DM1, 0xF9, "000000000000000000", 0));
    assert_true(send(PGN_DM1, 0xFF, "000000000000000000", 0));
    assert_true(send(PGN_DM1, 0xF9, "11111111111111111111", 0));
    assert_false(send(PGN_DM1, 0xF9, "222222222222222222", 1));
    assert_false(send(PGN_DM1, 0xF9, BYTES "00", 0));
    assert_hex(after_us(0), "1CECFF4E#20090002FFCAFE00");
    assert_answer(CONTROL_IN "FF01FFFFFFECFE00", CONTROL_OUT "100A0002FFCAFE00");
    assert_answer(CONTROL_IN "110101FFFFCAFE00", DATA_OUT "0111111111111111");
}

TEST(a_byte_past_a_whole_packet_needs_one_more)
{
    reset(0x4E, 16);
    assert_answer(CONTROL_IN "100E0002FFECFE00", CONTROL_OUT CTS("02", "01"));
    assert_answer(CONTROL_IN "100F0003FFECFE00", CONTROL_OUT CTS("03", "01"));
}

TEST(the_receiver_grants_what_the_rts_allows_and_confirms_the_end)
{
    reset(0x4E, 16);
    assert_answer(CONTROL_IN "1010000302ECFE00", CONTROL_OUT CTS("02", "01"));
    assert_answer(DATA_IN FIRST, "");
    assert_answer(DATA_IN SECOND, CONTROL_OUT CTS("01", "03"));
    assert_true(tp_is_receiving(&receiver, 0xF9, PGN_VIN));
    assert_hex(give(DATA_IN "03C0C1"), BYTES);
    assert_false(tp_is_receiving(&receiver, 0xF9, PGN_VIN));
    assert_hex(after_us(0), CONTROL_OUT END);
    assert_at_rest();
    assert_int_equal(receiver.broken_count, 0);
}

TEST(the_receiver_waits_1250_ms_after_a_cts_and_750_between_packets)
{
    start_receiving();
    assert_after_ms(1250, ABORT("03"));
    start_receiving();
    give(DATA_IN FIRST);
    assert_after_ms(750, ABORT("03"));
    assert_answer(DATA_IN SECOND, "");
    assert_at_rest();
    assert_int_equal(receiver.broken_count, 1);
}

TEST(a_second_group_from_one_sender_gets_1_and_the_first_goes_on)
{
    start_receiving();
    give(DATA_IN FIRST);
    assert_answer(CONTROL_IN "10100003FFCAFE00", CONTROL_OUT "FF01FFFFFFCAFE00");
    give(DATA_IN SECOND);
    assert_hex(give(DATA_IN THIRD), BYTES);
}

TEST(the_same_rts_again_starts_afresh)
{
    start_receiving();
    give(DATA_IN "01FFFFFFFFFFFFFF");
    assert_answer(CONTROL_IN RTS, CONTROL_OUT CTS("03", "01"));
    give(DATA_IN FIRST);
    give(DATA_IN SECOND);
    assert_hex(give(DATA_IN THIRD), BYTES);
}

TEST(a_sender_too_many_gets_2)
{
    start_receiving();
    assert_answer("1CEC4E01#" RTS, "1CEC014E#" CTS("03", "01"));
    assert_answer("1CEC4E02#" RTS, "1CEC024E#FF02FFFFFFECFE00");
}

TEST(groups_that_travel_at_once_keep_their_own_bytes)
{
    start_sending();
    assert_answer("1CECFF01#" BAM, "");
    assert_answer("1CECFF02#" BAM, "");
    give("1CEBFF01#0111111111111111");
    give("1CEBFF02#" FIRST);
    give("1CEBFF02#" SECOND);
    give("1CEBFF01#0222222222222222");
    assert_hex(give("1CEBFF02#" THIRD), BYTES);
    assert_hex(give("1CEBFF01#033333"), "11111111111111 22222222222222 3333");
    assert_answer(CONTROL_IN CTS("01", "01"), DATA_OUT FIRST);
}

TEST(a_group_has_the_priority_and_the_time_of_its_announcement)
{
    struct frame last = frame_from_text("1CEBFFF9#" THIRD);
    struct group group;

    reset(0x4E, 16);
    now_us = US_PER_S;
    give("18ECFFF9#" BAM);
    now_us += 50 * US_PER_MS;
    give("1CEBFFF9#" FIRST);
    give("1CEBFFF9#" SECOND);
    assert_true(tp_receive(&receiver, &last, now_us, &group));
    assert_int_equal(group.priority, 6);
    assert_int_equal(receiver.started_us, US_PER_S);
}

TEST(a_new_address_owes_no_abort_for_the_old_one)
{
    reset(0x4E, 16);
    give(CONTROL_IN "10FA06FFFFECFE00");
    tp_receiver_start(&receiver, 0x80);
    assert_at_rest();
}

TEST(data_before_its_cts_gets_6_a_gap_7_and_a_repeat_8)
{
    reset(0x4E, 16);
    give(CONTROL_IN RTS);
    assert_answer(DATA_IN FIRST, ABORT("06"));
    start_receiving();
    assert_answer(DATA_IN SECOND, ABORT("07"));
    start_receiving();
    assert_answer(DATA_IN "00A0A1A2A3A4A5A6", ABORT("07"));
    start_receiving();
    give(DATA_IN FIRST);
    assert_answer(DATA_IN FIRST, ABORT("08"));
}

TEST(over_1785_bytes_get_9_and_other_nonsense_fa)
{
    reset(0x4E, 16);
    assert_answer(CONTROL_IN "10FA06FFFFECFE00", ABORT("09"));
    assert_answer(CONTROL_IN "10080002FFECFE00", ABORT("FA"));
    assert_answer(CONTROL_IN "10100002FFECFE00", ABORT("FA"));
    assert_answer(CONTROL_IN "1010000300ECFE00", ABORT("FA"));
    start_receiving();
    assert_answer(DATA_IN "01A0A1A2A3A4A5", ABORT("FA"));
    start_receiving();
    assert_hex(give(DATA_IN "01"), "none");
    assert_hex(after_us(0), ABORT("FA"));
}

TEST(the_receiver_takes_an_abort_and_passes_over_what_is_not_for_it)
{
    start_receiving();
    assert_answer(CONTROL_IN "FF03FFFFFFECFE00", "");
    assert_answer("1CEC4FF9#" RTS, "");
    assert_answer("1CECFFF9#" RTS, "");
    assert_answer(CONTROL_IN BAM, "");
    assert_answer(CONTROL_IN "10100003FFECFE", "");
    assert_answer(DATA_IN, "");
    assert_at_rest();
}

TEST(a_transfer_outlives_frames_that_are_not_about_it)
{
    start_receiving();
    give(DATA_IN FIRST);
    assert_hex(give(DATA_IN), "none");
    assert_hex(give("1CEF4EF9#" RTS), "none");
    assert_answer(CONTROL_IN "FF03FFFFFFCAFE00", "");
    assert_answer("1CEC4EF8#FF03FFFFFFECFE00", "");
    give(DATA_IN SECOND);
    assert_hex(give(DATA_IN THIRD), BYTES);
}

TEST(a_broadcast_that_is_750_ms_late_or_has_a_gap_is_dropped_in_silence)
{
    reset(0x4E, 16);
    for (int64_t late_us = 0; late_us <= 1; late_us++) {
        assert_answer("1CECFFF9#" BAM, "");
        give("1CEBFFF9#" FIRST);
        give("1CEBFFF9#" SECOND);
        now_us += 750 * US_PER_MS - 1 + late_us;
        assert_hex(give("1CEBFFF9#" THIRD), late_us == 0 ? BYTES : "none");
    }
    give("1CECFFF9#" BAM);
    assert_answer("1CEBFFF9#" SECOND, "");
    assert_at_rest();
    assert_int_equal(receiver.broken_count, 2);
}

TEST(who_overhears_follows_a_hold_and_a_resend_and_sends_nothing)
{
    reset(J1939_NULL_ADDRESS, 10);
    assert_answer(CONTROL_IN RTS, "");
    give(DATA_IN "01FFFFFFFFFFFFFF");
    give(DATA_IN THIRD);
    now_us += US_PER_S;
    give(CONTROL_OUT CTS("00", "FF"));
    now_us += US_PER_S;
    give(CONTROL_OUT CTS("03", "01"));
    give(DATA_IN FIRST);
    give(DATA_IN SECOND);
    assert_hex(give(DATA_IN THIRD), "A0A1A2A3A4A5A6B0B1B2"); /* all that it has room for */
    give(CONTROL_IN RTS);
    give(ABORT("02"));
    assert_at_rest();
}

/* What the next two packets complete, if that frame comes after the first. */
static struct hex overhear_around(const char *frame)
{
    reset(J1939_NULL_ADDRESS, 16);
    give(CONTROL_IN RTS);
    give(DATA_IN FIRST);
    give(frame);
    give(DATA_IN SECOND);
    return give(DATA_IN THIRD);
}

TEST(who_overhears_goes_back_only_for_a_cts_that_asks_for_an_earlier_packet)
{
    assert_hex(overhear_around(CONTROL_OUT CTS("01", "01")), "none");
    assert_hex(overhear_around(CONTROL_OUT CTS("00", "01")), BYTES);
    assert_hex(overhear_around(CONTROL_OUT CTS("01", "00")), BYTES);
    assert_hex(overhear_around("1CECF84E#" CTS("01", "01")), BYTES);
    assert_hex(overhear_around(CONTROL_OUT "120101FFFFECFE00"), BYTES);
}

TEST(who_overhears_gives_no_group_with_a_packet_that_it_missed)
{
    reset(J1939_NULL_ADDRESS, 16);
    give(CONTROL_IN RTS);
    give(DATA_IN FIRST);
    give(CONTROL_OUT CTS("01", "03"));
    assert_hex(give(DATA_IN THIRD), "none");
}

/* In an arena the bytes follow the transfers, and hide such a read from the sanitizers. */
TEST(neither_end_reads_past_its_last_transfer)
{
    struct tp_outbound *outbound = g_new0(struct tp_outbound, 1);
    struct tp_inbound *inbound = g_new0(struct tp_inbound, 1);

    reset(0x4E, 16);
    sender.transfers = outbound;
    sender.end = outbound + 1;
    receiver.transfers = inbound;
    receiver.end = inbound + 1;
    assert_true(send(PGN_VIN, 0xF9, BYTES, 0));
    assert_answer(CONTROL_IN RTS, CONTROL_OUT RTS "," CONTROL_OUT CTS("03", "01"));
    assert_answer("1CEC4E02#" RTS, "1CEC024E#FF02FFFFFFECFE00");
    assert_false(tp_is_sending(&sender, 0x02, PGN_VIN));
    assert_false(tp_is_receiving(&receiver, 0x02, PGN_VIN));
    g_free(outbound);
    g_free(inbound);
}

TEST(the_longest_group_gets_from_our_sender_to_our_receiver)
{
    uint8_t bytes[1785];
    struct group group = {PGN_VIN, 6, 0xF9, 0x4E, {bytes, sizeof bytes}};
    struct group received = {0};
    struct frame frame;

    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(i % 251);
    }
    reset(0x4E, sizeof bytes);
    assert_true(tp_send(&sender, &group, 0));
    for (struct instant instant = {0}; instant.now_us != NEVER_US;
         instant = instant_at(instant.wake_us)) {
        while (tp_sender_poll(&sender, &instant, &frame) ||
               tp_receiver_poll(&receiver, &instant, &frame)) {
            assert_false(frame_has_pgn(&frame, PGN_TP_CONTROL) && frame.data[0] == TP_ABORT);
            tp_sender_receive(&sender, &frame, instant.now_us);
            tp_receive(&receiver, &frame, instant.now_us, &received);
        }
    }
    assert_int_equal(received.data.length, sizeof bytes);
    assert_memory_equal(received.data.bytes, bytes, sizeof bytes);
    assert_string_equal(frame_to_text(&frame).text, CONTROL_OUT "13F906FFFFECFE00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broadcast_goes_out_at_50_ms_and_heeds_no_answer),
        cmocka_unit_test(each_cts_gets_its_packets_and_no_more_than_there_are),
        cmocka_unit_test(the_sender_waits_1250_ms_for_a_cts_and_for_the_end),
        cmocka_unit_test(a_hold_lasts_1050_ms_and_can_be_renewed),
        cmocka_unit_test(a_cts_during_the_data_aborts_with_4),
        cmocka_unit_test(a_third_request_to_send_again_aborts_with_5),
        cmocka_unit_test(a_cts_for_a_packet_that_is_not_next_aborts_with_7),
        cmocka_unit_test(a_packet_that_is_sent_again_brings_the_transfer_no_further),
        cmocka_unit_test(the_sender_tells_an_answer_from_other_frames),
        cmocka_unit_test(an_early_end_aborts_and_an_abort_is_not_answered),
        cmocka_unit_test(the_sender_passes_over_what_is_not_about_its_transfer),
        cmocka_unit_test(groups_to_one_address_take_turns_and_the_newest_data_waits),
        cmocka_unit_test(a_byte_past_a_whole_packet_needs_one_more),
        cmocka_unit_test(the_receiver_grants_what_the_rts_allows_and_confirms_the_end),
        cmocka_unit_test(the_receiver_waits_1250_ms_after_a_cts_and_750_between_packets),
        cmocka_unit_test(a_second_group_from_one_sender_gets_1_and_the_first_goes_on),
        cmocka_unit_test(the_same_rts_again_starts_afresh),
        cmocka_unit_test(a_sender_too_many_gets_2),
        cmocka_unit_test(groups_that_travel_at_once_keep_their_own_bytes),
        cmocka_unit_test(a_group_has_the_priority_and_the_time_of_its_announcement),
        cmocka_unit_test(a_new_address_owes_no_abort_for_the_old_one),
        cmocka_unit_test(data_before_its_cts_gets_6_a_gap_7_and_a_repeat_8),
        cmocka_unit_test(over_1785_bytes_get_9_and_other_nonsense_fa),
        cmocka_unit_test(the_receiver_takes_an_abort_and_passes_over_what_is_not_for_it),
        cmocka_unit_test(a_transfer_outlives_frames_that_are_not_about_it),
        cmocka_unit_test(a_broadcast_that_is_750_ms_late_or_has_a_gap_is_dropped_in_silence),
        cmocka_unit_test(who_overhears_follows_a_hold_and_a_resend_and_sends_nothing),
        cmocka_unit_test(who_overhears_goes_back_only_for_a_cts_that_asks_for_an_earlier_packet),
        cmocka_unit_test(who_overhears_gives_no_group_with_a_packet_that_it_missed),
        cmocka_unit_test(neither_end_reads_past_its_last_transfer),
        cmocka_unit_test(the_longest_group_gets_from_our_sender_to_our_receiver),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
