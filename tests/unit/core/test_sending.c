/* The node in the user's messages, and messages that misbehave. Bytes are worked out by hand. */
#include <glib.h>

#include "setup/map/any_signal.h"
#include "setup/map/table_builder.h"
#include "support/frames.h"
#include "support/storage.h"
#include "support/texts.h"
#include "support/unit.h"

#define CAR "BO_ 256 Car: 3 X\n" BYTE("Ect", 0, "C") BYTE("Count", 8, "") BYTE("Sum", 16, "")
#define OUT "BO_ 512 Out: 2 X\n" BYTE("A", 0, "") BYTE("B", 8, "C")
#define COOLANT "[CoolantTemp]\nfrom = Car.Ect\n"
#define PROTECTED "[Car]\ncounter = Count\nchecksum = Sum\nscheme = sum\n"

static struct setup *setup;
static struct node node;
static struct tx_scheduler restbus;
static GString *sent;

static void note_frame(void *context, int64_t time_us, const struct frame *frame,
                       enum delivery delivery)
{
    (void)context, (void)delivery;
    g_string_append_printf(sent, "%d:%s ", (int)(time_us / US_PER_MS), frame_to_text(frame).text);
}

static void start(const char *dbc_text, const char *map_text)
{
    setup = setup_from_texts(dbc_text, map_text);
    sent = sent != NULL ? g_string_truncate(sent, 0) : g_string_new("");
    node_start(&node, &setup->node, storage_for(&setup->node), NULL);
    node_add_observer(&node, (struct node_observer){.sent = note_frame});
    tx_reopen(&restbus, &setup->node.table, SENT_BY_RESTBUS);
}

static void receive(int64_t time_ms, const char *text)
{
    struct frame frame = frame_from_text(text);

    node_receive(&node, time_ms * US_PER_MS, &frame);
}

static void assert_sent(const char *expected)
{
    assert_string_equal(g_strchomp(sent->str), expected);
    g_string_truncate(sent, 0);
}

static void assert_node_sent(int64_t until_ms, const char *expected)
{
    node_advance(&node, until_ms * US_PER_MS);
    assert_sent(expected);
}

static void assert_restbus_sends(int64_t now_ms, const char *expected)
{
    struct frame frame;

    while (tx_poll(&restbus, now_ms * US_PER_MS, &frame)) {
        g_string_append_printf(sent, "%s ", frame_to_text(&frame).text);
    }
    assert_sent(expected);
}

static uint16_t slot_for(const char *path)
{
    struct problem problem;
    struct settable settable;

    assert_true(bindings_find_settable(&setup->bindings, &setup->node, path, &settable, &problem));

    uint16_t slot = (uint16_t)table_add_settable(&setup->node.table, &settable);

    tx_catch_up(&restbus);
    return slot;
}

TEST(an_input_is_passed_on_at_once_and_until_it_is_stale)
{
    start(CAR OUT "BA_ \"GenSigStartValue\" SG_ 512 B 7;\n",
          COOLANT "timeout = 250 ms\n[Out.B]\nfrom = CoolantTemp\n");
    assert_node_sent(20, "0:200#0007");
    receive(30, "100#500000");
    receive(35, "100#510000");
    receive(60, "100#510000");
    assert_node_sent(310,
                     "30:200#0050 40:200#0051 100:200#0051 200:200#0051 300:200#0051 310:200#0007");
}

TEST(a_message_can_keep_to_its_cycle)
{
    start(CAR OUT, COOLANT "[Out]\ncycle = 50 ms\non_change = no\n[Out.B]\nfrom = "
                           "CoolantTemp\n[Out.A]\nfrom = FanLevel\n");
    receive(30, "100#780000");
    assert_node_sent(100, "0:200#0000 50:200#0278 100:200#0278");
}

TEST(a_reading_stops_short_of_the_values_that_mean_none)
{
    start(CAR "BO_ 512 Out: 1 X\n SG_ B : 0|7@1+ (1,0) [10|127] \"C\" X\nVAL_ 512 B 127 \"SNA\" "
              "126 \"Error\";\n",
          COOLANT "[Out.B]\nfrom = CoolantTemp\n");
    receive(20, "100#900000");
    receive(40, "100#050000");
    assert_node_sent(50, "0:200#7F 20:200#7D 40:200#0A");
}

TEST(a_translation_takes_a_range_of_values)
{
    start(CAR OUT, COOLANT "[Out.A]\nfrom = CoolantTemp\ntranslate = -39..59 -> 1\ntranslate = "
                           "100..149 -> 3\ntranslate = 60..99 -> 2\n");
    receive(20, "100#3B0000");
    receive(40, "100#3C0000");
    receive(60, "100#630000");
    receive(80, "100#640000");
    assert_node_sent(90, "0:200#0000 20:200#0100 40:200#0200 80:200#0300");
}

TEST(of_several_reasons_the_first_that_is_listed_is_sent)
{
    start(CAR OUT,
          COOLANT "[Out]\ncycle = 1 h\n[Out.A]\nfrom = reasons\ntranslate = ReasonDtc -> 7\n"
                  "translate = ReasonCoolant -> 4\ntranslate = none -> 1\n");
    receive(20, "100#700000");
    assert_node_sent(3020, "0:200#0100 20:200#0400 3020:200#0700");
}

TEST(each_page_sets_its_multiplexor_and_has_its_own_start_values)
{
    start(CAR "BO_ 512 Out: 3 X\n" BYTE("Page M", 0, "") BYTE("A m1", 8, "") BYTE("B m2", 8, "")
              BYTE("C m2", 16, "")
                  BYTE("D m3", 16, "") "BA_ \"GenSigStartValue\" SG_ 512 C 7;\nBA_ "
                                       "\"GenSigStartValue\" SG_ 512 D 8;\n",
          COOLANT "[Out.A]\nfrom = 0x11\n[Out.B]\nfrom = 0x22\n");
    assert_node_sent(0, "0:200#011100 0:200#022207");
}

TEST(a_message_misbehaves_in_each_way_and_recovers)
{
    start(CAR, COOLANT PROTECTED);
    size_t car =
        (size_t)(input_row(restbus.table, INPUT_COOLANT_TEMP).message - restbus.table->messages);

    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    assert_restbus_sends(0, "100#500050");
    tx_set_fault(&restbus, car, (struct misbehaviour){.kind = TX_BAD_CHECKSUM});
    assert_restbus_sends(100, "100#5001AE");
    tx_set_fault(&restbus, car, (struct misbehaviour){.kind = TX_STUCK_COUNTER});
    assert_restbus_sends(200, "100#500151");
    tx_set_fault(&restbus, car, (struct misbehaviour){.kind = TX_SILENT});
    assert_restbus_sends(300, "");
    tx_set_fault(&restbus, car, (struct misbehaviour){.kind = TX_SHORT});
    assert_restbus_sends(400, "100#5002");
    tx_set_fault(&restbus, car, (struct misbehaviour){.kind = TX_HEALTHY});
    assert_restbus_sends(500, "100#500353");
    tx_reset_counters(&restbus);
    assert_restbus_sends(600, "100#500050");
}

static struct delay_line late;

static size_t start_protected_car(void)
{
    start(CAR, COOLANT PROTECTED);
    late.count = 0;
    restbus.late = &late;
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    return (size_t)(input_row(restbus.table, INPUT_COOLANT_TEMP).message - restbus.table->messages);
}

TEST(dropped_frames_use_up_their_counts_and_the_fault_ends_by_itself)
{
    size_t car = start_protected_car();

    tx_set_fault(&restbus, car, (struct misbehaviour){TX_DROP, .frames_to_drop = 2});
    assert_restbus_sends(0, "");
    assert_restbus_sends(100, "");
    assert_int_equal(restbus.messages[car].fault.kind, TX_HEALTHY);
    assert_restbus_sends(200, "100#500252");
}

TEST(late_frames_keep_their_values_and_their_order)
{
    size_t car = start_protected_car();

    tx_set_fault(&restbus, car, (struct misbehaviour){TX_LATE, .delay_us = 150 * US_PER_MS});
    assert_restbus_sends(0, "");
    tx_update(&restbus, INPUT_COOLANT_TEMP, 0x60, 0);
    assert_restbus_sends(100, "");
    assert_int_equal(restbus.deadline_us, 150 * US_PER_MS);
    tx_catch_up(&restbus);
    tx_set_fault(&restbus, car == 0, (struct misbehaviour){0});
    assert_restbus_sends(149, "");
    assert_restbus_sends(150, "100#500050");
    assert_restbus_sends(200, "");
    tx_set_fault(&restbus, car, (struct misbehaviour){0});
    assert_restbus_sends(201, "100#600161 100#600262");
    assert_restbus_sends(300, "100#600363");
}

TEST(late_frames_are_lost_with_the_power_or_in_a_full_line)
{
    size_t car = start_protected_car();

    tx_set_fault(&restbus, car, (struct misbehaviour){TX_LATE, .delay_us = 60 * US_PER_S});
    for (int frame = 0; frame <= DELAY_LINE_FRAMES_MAX; frame++) {
        assert_false(late.has_overflowed);
        assert_restbus_sends(frame * INT64_C(100), "");
    }
    assert_true(late.has_overflowed);
    tx_reset_counters(&restbus);
    assert_restbus_sends(60000, "");
}

TEST(a_short_frame_has_a_length_that_a_bus_can_carry)
{
    start("BO_ 1 A: 12 FanEcu\nBO_ 2 B: 8 FanEcu\nBO_ 3 C: 1 FanEcu\nBO_ 4 D: 0 FanEcu\n",
          "[CoolantTemp]\nfrom = 90\n");
    for (size_t message = 0; message < 4; message++) {
        tx_set_fault(&node.tx, message, (struct misbehaviour){.kind = TX_SHORT});
    }
    assert_node_sent(0, "0:001#0000000000000000 0:002#00000000000000 0:003# 0:004#");
}

TEST(the_restbus_takes_in_any_signal_while_it_runs)
{
    start(CAR OUT "BA_ \"GenSigStartValue\" SG_ 512 B 7;\n", COOLANT);
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    uint16_t a = slot_for("Out.A");
    uint16_t sum = slot_for("Car.Sum");

    assert_restbus_sends(0, "100#500000");
    tx_set(&restbus, a, 1, 0);
    tx_set(&restbus, sum, 2, 0);
    assert_restbus_sends(0, "100#500002 200#0107");
    tx_stop(&restbus, a);
    tx_stop(&restbus, sum);
    assert_restbus_sends(100, "100#500000");
}

TEST(of_an_input_and_its_own_signal_the_one_that_was_set_last_counts)
{
    start(CAR, COOLANT);
    uint16_t ect = slot_for("Car.Ect");

    tx_set(&restbus, slot_for("Car.Sum"), 9, 0);
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    tx_set(&restbus, ect, 0x60, 0);
    assert_restbus_sends(0, "100#600009");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    assert_restbus_sends(0, "100#500009");
}

TEST(a_restbus_message_that_keeps_to_its_cycle_waits_with_a_first_value_too)
{
    start(CAR, COOLANT "[Car]\non_change = no\n");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 0);
    assert_restbus_sends(0, "100#500000");
    tx_set(&restbus, slot_for("Car.Sum"), 9, 10 * US_PER_MS);
    assert_restbus_sends(99, "");
    assert_restbus_sends(100, "100#500009");
}

TEST(each_of_200_pages_goes_out_once_a_cycle)
{
    g_autoptr(GString) dbc = g_string_new(CAR "BO_ 512 Out: 2 X\n" BYTE("Page M", 0, ""));
    g_autoptr(GString) map = g_string_new(COOLANT);

    for (int page = 0; page < 200; page++) {
        g_string_append_printf(dbc, BYTE("S%d m%d", 8, ""), page, page);
        g_string_append_printf(map, "[Out.S%d]\nfrom = %d\n", page, 255 - page);
    }
    start(dbc->str, map->str);
    node_advance(&node, 200 * US_PER_MS - 1);
    for (int page = 0; page < 200; page++) {
        g_autofree char *frame = g_strdup_printf("200#%02X%02X", page, 255 - page);
        g_auto(GStrv) around = g_strsplit(sent->str, frame, -1);

        assert_int_equal(g_strv_length(around) - 1, 2);
    }
}

TEST(the_restbus_sends_each_change_at_once_and_nothing_that_is_no_news)
{
    start(CAR, COOLANT);
    slot_for("Car.Sum");

    tx_set(&restbus, INPUT_COOLANT_TEMP, 1, 0);
    assert_restbus_sends(0, "100#010000");
    assert_false(restbus.pages[0].outdated);
    tx_set(&restbus, INPUT_COOLANT_TEMP, 2, 5 * US_PER_MS);
    assert_restbus_sends(5, "100#020000");
    tx_set(&restbus, INPUT_COOLANT_TEMP, 3, 5 * US_PER_MS);
    assert_restbus_sends(5, "100#030000");
}

#define PAGED                                                                                      \
    "BO_ 512 Out: 3 X\n" BYTE("Page M", 0, "") BYTE("A m1", 8, "") BYTE("B m2", 8, "")             \
        BYTE("Plain", 16, "") "BA_ \"GenSigStartValue\" SG_ 512 B 187;\n"
#define SENSING "[CoolantTemp]\nfrom = Car.Ect\n[Car]\nsend = yes\n"

/* A raw value below 0 releases it. */
static void hold(int64_t time_ms, const char *name, int raw, bool at_once)
{
    struct settable settable = {.row = *input_row(&setup->node.table, INPUT_COOLANT_TEMP).signal};
    struct problem problem;

    assert_true(strchr(name, '.') == NULL ||
                bindings_find_settable(&setup->bindings, &setup->node, name, &settable, &problem));
    node_hold(&node, time_ms * US_PER_MS,
              &(struct hold){settable.row, settable.own_message, (uint64_t)raw, raw < 0, at_once});
}

TEST(an_own_sensor_is_held_until_it_is_released_and_then_frames_feed_it)
{
    const struct reading *coolant = &node.control.readings[INPUT_COOLANT_TEMP];

    start(CAR, SENSING);
    hold(0, "CoolantTemp", 0x50, false);
    receive(10, "100#600000");
    hold(20, "CoolantTemp", 0x51, false);
    hold(150, "CoolantTemp", 0x52, true);
    assert_node_sent(150, "0:100#500000 100:100#510000 150:100#520000");
    hold(160, "Car.Ect", 0x53, false);
    hold(160, "CoolantTemp", -1, false);
    assert_node_sent(200, "200:100#530000");
    assert_true(coolant->value == 0x53);
    hold(210, "Car.Ect", -1, false);
    receive(220, "100#600000");
    assert_node_sent(300, "300:100#600000");
    assert_true(coolant->value == 0x60);
}

TEST(a_forced_signal_brings_its_page_out_until_it_is_released_or_the_node_restarts)
{
    start(CAR PAGED, COOLANT "[Out]\nsend = yes\n");
    assert_node_sent(0, "0:200#010000");
    hold(50, "Out.Plain", 7, false);
    hold(50, "Out.B", 5, false);
    assert_node_sent(100, "50:200#020507 100:200#010007 100:200#020507");
    hold(110, "Out.B", -1, true);
    assert_node_sent(200, "200:200#010007");
    hold(210, "Out.Page", 2, false);
    assert_node_sent(300, "300:200#02BB07");
    hold(310, "Out.B", 5, false);
    assert_node_sent(400, "310:200#020507 400:200#020507");
    node_restart(&node, 410 * US_PER_MS, (struct fault_list){0});
    assert_node_sent(500, "500:200#010000");
}

TEST(a_sensor_takes_what_is_forced_on_its_own_page)
{
    start(PAGED, "[CoolantTemp]\nfrom = Out.B\nunit = degC\n[Out.A]\nfrom = 1\n");
    hold(0, "Out.A", 9, false);
    hold(0, "Out.B", 80, false);
    assert_node_sent(0, "0:200#010900 0:200#025000");
    assert_true(node.control.readings[INPUT_COOLANT_TEMP].value == 80);
}

TEST(a_sleeping_node_wakes_with_its_frames_at_their_offsets)
{
    g_autoptr(GString) dbc = g_string_new(CAR);
    g_autoptr(GString) map = g_string_new("[map]\nsleep_after = 150 ms\n[CoolantTemp]\nfrom = 20\n"
                                          "[Ignition]\nfrom = Car.Count\n");

    for (int id = 1; id <= FRAMES_AT_ONCE_MAX + 1; id++) {
        g_string_append_printf(dbc, "BO_ %d M%d: 0 X\n", id, id);
        g_string_append_printf(map, "[M%d]\nsend = yes\ncycle = 1 s\n", id);
    }
    start(dbc->str, map->str);
    receive(900, "100#000000");
    node_advance(&node, 1049 * US_PER_MS);
    assert_false(node.is_asleep);
    node_advance(&node, 1050 * US_PER_MS);
    assert_true(node.is_asleep);
    g_string_truncate(sent, 0);
    receive(2500, "100#000200");
    assert_node_sent(2500, "2500:001# 2500:002# 2500:003# 2500:004# 2500:005# 2500:006# 2500:007# "
                           "2500:008#");
    node_advance(&node, 2600 * US_PER_MS);
    assert_true(g_str_has_suffix(sent->str, ":009# "));
}

TEST(a_full_line_of_late_frames_goes_out_in_order_as_soon_as_the_fault_ends)
{
    size_t car = start_protected_car();
    struct frame frame;

    tx_set_fault(&restbus, car, (struct misbehaviour){TX_LATE, .delay_us = US_PER_S});
    for (int value = 0; value < DELAY_LINE_FRAMES_MAX; value++) {
        tx_set(&restbus, INPUT_COOLANT_TEMP, value % 2, 0);
        assert_restbus_sends(0, "");
    }
    tx_set_fault(&restbus, car, (struct misbehaviour){0});
    for (int count = 0; count < DELAY_LINE_FRAMES_MAX; count++) {
        assert_true(tx_poll(&restbus, 0, &frame));
        assert_int_equal(frame.data[1], count);
    }
    assert_restbus_sends(0, "");
}

TEST(the_last_byte_of_the_longest_frame_can_be_forced)
{
    g_autofree char *zeroes = g_strnfill((size_t)2 * (FRAME_FD_BYTES - 1), '0');
    g_autofree char *expected = g_strdup_printf("0:200#%s5A", zeroes);

    start(CAR "BO_ 512 Out: 64 X\n" BYTE("Last", 504, ""), COOLANT "[Out]\nsend = yes\n");
    hold(0, "Out.Last", 0x5A, false);
    assert_node_sent(0, expected);
}

TEST(a_bound_signal_sets_its_multiplexor_over_a_payload)
{
    start(CAR PAGED, COOLANT "[Out]\npayload = 01 AA CC\n[Out.B]\nfrom = 0x22\n");
    assert_node_sent(0, "0:200#0222CC");
}

TEST(a_signal_that_is_forced_on_the_start_page_waits_for_its_cycle)
{
    start(CAR PAGED, COOLANT "[Out]\nsend = yes\n");
    assert_node_sent(0, "0:200#010000");
    hold(50, "Out.A", 9, false);
    assert_node_sent(100, "100:200#010900");
}

/* Page 1 has A, and two inner pages. */
static const char nested[] = CAR "BO_ 512 Out: 4 X\n"
                                 " SG_ Page M : 0|8@1+ (1,0) [0|0] \"\" X\n"
                                 " SG_ First m0 : 8|8@1+ (1,0) [0|0] \"\" X\n"
                                 " SG_ Inner m1M : 8|8@1+ (1,0) [0|0] \"\" X\n"
                                 " SG_ A m1 : 16|8@1+ (1,0) [0|0] \"\" X\n"
                                 " SG_ B m2 : 24|8@1+ (1,0) [0|0] \"\" X\n"
                                 " SG_ C m3 : 24|8@1+ (1,0) [0|0] \"\" X\n"
                                 "SG_MUL_VAL_ 512 First Page 0-0;\n"
                                 "SG_MUL_VAL_ 512 Inner Page 1-1;\n"
                                 "SG_MUL_VAL_ 512 A Page 1-1;\n"
                                 "SG_MUL_VAL_ 512 B Inner 2-2;\n"
                                 "SG_MUL_VAL_ 512 C Inner 3-3;\n";

TEST(a_forced_signal_of_an_outer_page_brings_out_only_one_of_the_inner_ones)
{
    start(nested, COOLANT "[Out]\nsend = yes\n");
    hold(0, "Out.A", 0x11, false);
    assert_node_sent(0, "0:200#00000000 0:200#01021100");
}

TEST(a_signal_of_an_outer_page_rides_on_the_inner_one_and_needs_no_frame_of_its_own)
{
    start(nested, COOLANT "[Out.A]\nfrom = 0x11\n[Out.C]\nfrom = 0x33\n");
    assert_node_sent(0, "0:200#01031133");
}

TEST(after_a_pause_a_change_that_was_waiting_does_not_go_ahead_of_its_frames_offset)
{
    g_autoptr(GString) dbc = g_string_new(CAR);
    g_autoptr(GString) map = g_string_new(COOLANT);
    struct frame frame;
    int at_once = 0;

    for (int id = 1; id <= FRAMES_AT_ONCE_MAX + 1; id++) {
        g_string_append_printf(dbc, "BO_ %d M%d: 1 X\n" BYTE("Level", 0, ""), id, id);
        g_string_append_printf(map, "[M%d.Level]\nfrom = FanLevel\n", id);
    }
    start(dbc->str, map->str);
    node_advance(&node, US_PER_S - 1);
    tx_set(&node.tx, output_slot(OUTPUT_FAN_LEVEL), FAN_LOW, US_PER_S);
    tx_resume(&node.tx, 5 * US_PER_S);
    while (tx_poll(&node.tx, 5 * US_PER_S, &frame)) {
        at_once++;
    }
    assert_int_equal(at_once, FRAMES_AT_ONCE_MAX);
}

TEST(a_page_falls_silent_once_two_forced_signals_that_overlap_are_both_released)
{
    start(CAR "BO_ 512 Out: 3 X\n" BYTE("Page M", 0, "") BYTE("A m1", 8, "") BYTE("B m2", 8, "")
              BYTE("C m2", 12, ""),
          COOLANT "[Out]\nsend = yes\n");
    hold(0, "Out.B", 0x11, false);
    hold(0, "Out.C", 0x22, false);
    assert_node_sent(0, "0:200#010000 0:200#022102");
    hold(10, "Out.B", -1, false);
    hold(10, "Out.C", -1, false);
    assert_node_sent(100, "100:200#010000");
}

TEST(a_sensor_on_the_first_page_takes_nothing_that_is_forced_on_a_later_one)
{
    start(PAGED, "[CoolantTemp]\nfrom = Out.A\nunit = degC\n[Out]\nsend = yes\n");
    hold(0, "Out.A", 80, false);
    hold(0, "Out.B", 9, false);
    assert_node_sent(0, "0:200#015000 0:200#020900");
    assert_true(node.control.readings[INPUT_COOLANT_TEMP].value == 80);
}

TEST(one_value_goes_out_in_each_message_that_carries_it)
{
    start(CAR OUT "BO_ 513 Copy: 1 X\n" BYTE("B", 0, "C"),
          COOLANT "[Out.B]\nfrom = CoolantTemp\n[Copy.B]\nfrom = CoolantTemp\n");
    assert_node_sent(0, "0:200#0000 0:201#00");
    receive(30, "100#500000");
    assert_node_sent(30, "30:200#0050 30:201#50");
}

TEST(a_value_that_was_sent_is_no_news_after_the_restbus_has_taken_in_a_signal)
{
    start_protected_car();
    assert_restbus_sends(0, "100#500050");
    tx_catch_up(&restbus);
    tx_set(&restbus, INPUT_COOLANT_TEMP, 0x50, 10 * US_PER_MS);
    assert_restbus_sends(10, "");
}

TEST(a_frame_that_is_late_by_less_than_a_cycle_is_due_first_unless_the_power_fails)
{
    size_t car = start_protected_car();

    tx_set_fault(&restbus, car, (struct misbehaviour){TX_LATE, .delay_us = 30 * US_PER_MS});
    assert_restbus_sends(0, "");
    assert_int_equal(restbus.deadline_us, 30 * US_PER_MS);
    tx_reset_counters(&restbus);
    assert_int_equal(restbus.deadline_us, 100 * US_PER_MS);
}

TEST(a_j1939_request_brings_out_only_the_pages_that_are_in_use)
{
    start(CAR "BO_ 2566849022 Out: 8 X\n" BYTE("Page M", 0, "") BYTE("A m1", 8, "")
              BYTE("B m2", 8, "") "BA_ \"ProtocolType\" \"J1939\";\n",
          "[map]\nj1939 = on\n" COOLANT "[Out]\ncycle = 1 h\n[Out.A]\nfrom = 0x11\n");
    node_advance(&node, 500 * US_PER_MS);
    g_string_truncate(sent, 0);
    receive(510, "18EA4EF9#01FF00");
    assert_node_sent(520, "510:18FF014E#0111FFFFFFFFFFFF");
    hold(530, "Out.B", 0x22, false);
    assert_node_sent(530, "530:18FF014E#0222FFFFFFFFFFFF");
    receive(600, "18EA4EF9#01FF00");
    assert_node_sent(600, "600:18FF014E#0111FFFFFFFFFFFF 600:18FF014E#0222FFFFFFFFFFFF");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_own_sensor_is_held_until_it_is_released_and_then_frames_feed_it),
        cmocka_unit_test(
            a_forced_signal_brings_its_page_out_until_it_is_released_or_the_node_restarts),
        cmocka_unit_test(a_sensor_takes_what_is_forced_on_its_own_page),
        cmocka_unit_test(a_sleeping_node_wakes_with_its_frames_at_their_offsets),
        cmocka_unit_test(an_input_is_passed_on_at_once_and_until_it_is_stale),
        cmocka_unit_test(a_message_can_keep_to_its_cycle),
        cmocka_unit_test(a_reading_stops_short_of_the_values_that_mean_none),
        cmocka_unit_test(a_translation_takes_a_range_of_values),
        cmocka_unit_test(of_several_reasons_the_first_that_is_listed_is_sent),
        cmocka_unit_test(each_page_sets_its_multiplexor_and_has_its_own_start_values),
        cmocka_unit_test(a_message_misbehaves_in_each_way_and_recovers),
        cmocka_unit_test(dropped_frames_use_up_their_counts_and_the_fault_ends_by_itself),
        cmocka_unit_test(late_frames_keep_their_values_and_their_order),
        cmocka_unit_test(late_frames_are_lost_with_the_power_or_in_a_full_line),
        cmocka_unit_test(a_short_frame_has_a_length_that_a_bus_can_carry),
        cmocka_unit_test(the_restbus_takes_in_any_signal_while_it_runs),
        cmocka_unit_test(of_an_input_and_its_own_signal_the_one_that_was_set_last_counts),
        cmocka_unit_test(a_restbus_message_that_keeps_to_its_cycle_waits_with_a_first_value_too),
        cmocka_unit_test(each_of_200_pages_goes_out_once_a_cycle),
        cmocka_unit_test(the_restbus_sends_each_change_at_once_and_nothing_that_is_no_news),
        cmocka_unit_test(a_full_line_of_late_frames_goes_out_in_order_as_soon_as_the_fault_ends),
        cmocka_unit_test(the_last_byte_of_the_longest_frame_can_be_forced),
        cmocka_unit_test(a_bound_signal_sets_its_multiplexor_over_a_payload),
        cmocka_unit_test(a_signal_that_is_forced_on_the_start_page_waits_for_its_cycle),
        cmocka_unit_test(
            a_signal_of_an_outer_page_rides_on_the_inner_one_and_needs_no_frame_of_its_own),
        cmocka_unit_test(
            after_a_pause_a_change_that_was_waiting_does_not_go_ahead_of_its_frames_offset),
        cmocka_unit_test(a_forced_signal_of_an_outer_page_brings_out_only_one_of_the_inner_ones),
        cmocka_unit_test(
            a_page_falls_silent_once_two_forced_signals_that_overlap_are_both_released),
        cmocka_unit_test(a_sensor_on_the_first_page_takes_nothing_that_is_forced_on_a_later_one),
        cmocka_unit_test(one_value_goes_out_in_each_message_that_carries_it),
        cmocka_unit_test(a_value_that_was_sent_is_no_news_after_the_restbus_has_taken_in_a_signal),
        cmocka_unit_test(
            a_frame_that_is_late_by_less_than_a_cycle_is_due_first_unless_the_power_fails),
        cmocka_unit_test(a_j1939_request_brings_out_only_the_pages_that_are_in_use),
    };

    tell_user_nothing();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
