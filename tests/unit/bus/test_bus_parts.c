/* The parts of a bus that read no clock and no socket. */
#include <glib.h>
#include <string.h>

#include "bus/endpoint.h"
#include "bus/line_splitter.h"
#include "bus/rx_queue.h"
#include "bus/slcan.h"
#include "bus/tx_queue.h"
#include "formats/log/text/candump.h"
#include "support/frames.h"
#include "support/unit.h"

TEST(slcan_frames_read_and_write_as_lawicel_spells_them)
{
    static const char *const pairs[][2] = {
        {"t10021133", "100#1133"},
        {"t7FF0", "7FF#"},
        {"T0000010021133", "00000100#1133"},
        {"r1002", "100#R2"},
        {"R1FFFFFFF8", "1FFFFFFF#R8"},
        {"d1239000102030405060708090A0B", "123##0000102030405060708090A0B"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        enum channel_mode mode = CHANNEL_OPEN;
        struct line_effect result = protocol_slcan.server.obey(&mode, pairs[i][0]);
        char line[MAX((int)CANDUMP_LINE_BYTES, (int)PROTOCOL_LINE_BYTES)];

        assert_true(result.has_frame);
        assert_string_equal(result.answer, "");
        line[candump_format_line(line, 0, "can0", &result.frame) - 1] = '\0';
        assert_string_equal(strrchr(line, ' ') + 1, pairs[i][1]);
        line[protocol_slcan.server.format(line, 0, &result.frame) - 1] = '\0';
        assert_string_equal(line, pairs[i][0]);
    }
}

TEST(slcan_refuses_what_it_could_only_guess_at)
{
    static const char *const lines[] = {
        "t",     "t100",       "t1001",  "t10018", "t1001828", "t10018283", "t8000", "t1009",
        "t10G0", "T200000000", "r10018", "Z1",     "S",        "Sx",        "OO",    "hello",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        enum channel_mode mode = CHANNEL_OPEN;
        struct line_effect result = protocol_slcan.server.obey(&mode, lines[i]);

        assert_false(result.has_frame);
        assert_string_equal(result.answer, "\a");
    }
}

TEST(an_slcan_client_that_only_listens_cannot_send)
{
    enum channel_mode mode = CHANNEL_CLOSED;

    protocol_slcan.server.obey(&mode, "L");
    assert_true(protocol_slcan.server.obey(&mode, "t1000").refused);
    protocol_slcan.server.obey(&mode, "C");
    assert_int_equal(mode, CHANNEL_CLOSED);
}

TEST(a_crlf_that_is_split_between_reads_ends_one_line)
{
    struct line_splitter splitter = {0};
    const char *at = "a\r\nb\n";

    assert_true(line_splitter_take(&splitter, &at, at + 2));
    assert_false(line_splitter_take(&splitter, &at, at + 2));
    assert_true(line_splitter_take(&splitter, &at, at + 1));
    assert_string_equal(splitter.text, "b");
    assert_int_equal(splitter.number, 2);
}

TEST(an_endpoint_is_on_loopback_unless_it_names_a_host)
{
    struct endpoint endpoint;
    struct problem problem;

    assert_true(endpoint_parse("65535", &endpoint, &problem));
    assert_string_equal(endpoint.host, "127.0.0.1");
    assert_int_equal(endpoint.port, 65535);
    assert_true(endpoint_parse("[::1]:0", &endpoint, &problem));
    assert_string_equal(endpoint.host, "[::1]");
    assert_false(endpoint_parse(":80", &endpoint, &problem));
    assert_false(endpoint_parse("4294967376", &endpoint, &problem));
}

TEST(each_stream_is_spread_over_the_whole_stall)
{
    static const struct {
        uint32_t id;
        int64_t clock_us;
    } expected[] = {{0x101, 1200}, {0x201, 1300}, {0x102, 1400}, {0x103, 1600}, {0x202, 1600}};
    static const uint32_t ids[] = {0x101, 0x201, 0x102, 0x103, 0x202};
    struct rx_queue rx_queue;

    rx_queue_init(&rx_queue, NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        rx_queue_add(&rx_queue, &(struct frame){.id = ids[i]}, RX_QUEUE_NO_STAMP,
                     (int)(ids[i] >> 8));
    }
    rx_queue_spread(&rx_queue, 1000, 1600);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_int_equal(rx_queue_at(&rx_queue, i)->frame.id, expected[i].id);
        assert_int_equal(rx_queue_at(&rx_queue, i)->clock_us, expected[i].clock_us);
    }
    rx_queue_free(&rx_queue);
}

static void add(struct tx_queue *tx_queue, const char *text, int64_t time_ms)
{
    struct frame frame = frame_from_text(text);

    tx_queue_add(tx_queue, &(struct tx_entry){frame,
                                              frame.id == 0x7F1   ? DELIVER_IF_ROOM
                                              : frame.id == 0x7E8 ? DELIVER_IN_ORDER
                                                                  : DELIVER_NEWEST,
                                              time_ms * US_PER_MS, time_ms * US_PER_MS});
}

static void assert_leaves(struct tx_queue *tx_queue, int64_t time_ms, const char *text)
{
    struct instant instant = instant_at(time_ms * US_PER_MS);
    const struct tx_entry *next = tx_queue_next(tx_queue, &instant);

    assert_non_null(next);
    assert_string_equal(frame_to_text(&next->frame).text, text);
    tx_queue_remove(tx_queue, next, instant.now_us);
}

TEST(only_the_newest_cyclic_frame_waits_but_every_iso_tp_frame)
{
    struct tx_queue tx_queue = {0};

    add(&tx_queue, "6C0#01", 0);
    add(&tx_queue, "7E8#21", 0);
    add(&tx_queue, "000006C0#01", 0);
    add(&tx_queue, "7E8#22", 0);
    add(&tx_queue, "6C0#02", 100);
    assert_leaves(&tx_queue, 100, "6C0#02");
    assert_leaves(&tx_queue, 100, "7E8#21");
    assert_leaves(&tx_queue, 100, "000006C0#01");
    assert_leaves(&tx_queue, 100, "7E8#22");
    assert_int_equal(tx_queue.count, 0);
}

TEST(daq_samples_leave_room_for_replies_and_relay_frames)
{
    struct tx_queue tx_queue = {0};

    for (int i = 0; i < TX_QUEUE_FRAMES; i++) {
        add(&tx_queue, "7F1#21", i); /* an ODT's number, though it looks like ISO-TP */
    }
    add(&tx_queue, "7E8#027E00", 1000);
    add(&tx_queue, "6C0#01", 1000);
    assert_int_equal(tx_queue.count, TX_QUEUE_FRAMES / 2 + 2);
    assert_leaves(&tx_queue, 1000, "7F1#21");
    assert_leaves(&tx_queue, 1000, "7F1#21");
    tx_queue_expire(&tx_queue, 2500 * US_PER_MS);
    assert_leaves(&tx_queue, 2500, "7E8#027E00");
    assert_leaves(&tx_queue, 2500, "6C0#01");
}

TEST(late_consecutive_frames_keep_their_gap_and_relay_frames_pass_them)
{
    struct tx_queue tx_queue = {0};
    struct instant instant = instant_at(519 * US_PER_MS);

    add(&tx_queue, "7E8#21", 0);
    add(&tx_queue, "7E8#22", 20);
    add(&tx_queue, "7E8#027E00", 30);
    add(&tx_queue, "6C0#01", 100);
    assert_leaves(&tx_queue, 500, "7E8#21");
    assert_leaves(&tx_queue, 500, "6C0#01");
    assert_null(tx_queue_next(&tx_queue, &instant));
    assert_int_equal(instant.wake_us, 520 * US_PER_MS);
    assert_leaves(&tx_queue, 520, "7E8#22");
    assert_leaves(&tx_queue, 520, "7E8#027E00");
}

TEST(a_reply_that_waited_too_long_is_dropped_whole)
{
    struct tx_queue tx_queue = {0};

    add(&tx_queue, "7E8#21", 0);
    add(&tx_queue, "6C0#01", 0);
    add(&tx_queue, "7E8#22", 100);
    tx_queue_expire(&tx_queue, 2 * US_PER_S);
    assert_int_equal(tx_queue.count, 3);
    tx_queue_expire(&tx_queue, 2 * US_PER_S + 1);
    assert_leaves(&tx_queue, 2001, "6C0#01");
    assert_int_equal(tx_queue.count, 0);
}

TEST(replies_cannot_crowd_out_the_relay_frame)
{
    struct tx_queue tx_queue = {0};

    for (size_t i = 0; i < TX_QUEUE_FRAMES; i++) {
        add(&tx_queue, "7E8#027E00", 0);
    }
    add(&tx_queue, "6C0#01", 0);
    assert_int_equal(tx_queue.waiting[tx_queue.count - 1].frame.id, 0x6C0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slcan_frames_read_and_write_as_lawicel_spells_them),
        cmocka_unit_test(slcan_refuses_what_it_could_only_guess_at),
        cmocka_unit_test(an_slcan_client_that_only_listens_cannot_send),
        cmocka_unit_test(a_crlf_that_is_split_between_reads_ends_one_line),
        cmocka_unit_test(an_endpoint_is_on_loopback_unless_it_names_a_host),
        cmocka_unit_test(each_stream_is_spread_over_the_whole_stall),
        cmocka_unit_test(only_the_newest_cyclic_frame_waits_but_every_iso_tp_frame),
        cmocka_unit_test(daq_samples_leave_room_for_replies_and_relay_frames),
        cmocka_unit_test(late_consecutive_frames_keep_their_gap_and_relay_frames_pass_them),
        cmocka_unit_test(a_reply_that_waited_too_long_is_dropped_whole),
        cmocka_unit_test(replies_cannot_crowd_out_the_relay_frame),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
