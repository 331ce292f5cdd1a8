/* What the node makes of protected messages, of several sources, and of OBD-II replies. */
#include <glib.h>
#include <string.h>

#include <math.h>

#include "core/diag/obd_listener.h"
#include "core/node/identifiers.h"
#include "support/frames.h"
#include "support/storage.h"
#include "support/texts.h"
#include "support/unit.h"

#define SIGNALS BYTE("Ect", 0, "C") BYTE("Count", 8, "") BYTE("Sum", 16, "") BYTE("Vss", 24, "kph")
#define CAR "BO_ 256 Car: 4 X\n" SIGNALS
#define TRUCK "BO_ 2566844158 Car: 4 X\n" SIGNALS "BA_ \"ProtocolType\" \"J1939\";\n"
#define COOLANT "[CoolantTemp]\nfrom = Car.Ect\ntimeout = 4 s\n"
#define COUNTED "[Car]\ncounter = Count\n"

static struct node node;
static GString *heard;

static void note_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    static const char *const causes[CAUSE_COUNT] = {
        "", "range", "short", "marked", "unvouched", "untranslated", "checksum", "counter"};

    (void)context, (void)time_us;
    g_string_append_printf(heard, "%.3s=", builtin_inputs[input].name);
    if (sample.quality == SAMPLE_VALID) {
        g_string_append_printf(heard, "%g%s ", sample.value, sample.counter_jumped ? "(jump)" : "");
    } else {
        g_string_append_printf(heard, "%s(%g) ", causes[sample.cause],
                               sample.layout != NULL ? (double)sample.raw : NAN);
    }
}

static void note_notice(void *context, int64_t time_us, const struct rx_notice *notice)
{
    static const char *const kinds[] = {"", "sources", "address", "pid"};

    (void)context, (void)time_us;
    g_string_append_printf(heard, "%s:%X,%X,%d ", kinds[notice->kind], notice->taken, notice->other,
                           notice->slot);
}

static void start(const struct setup *setup)
{
    heard = heard != NULL ? g_string_truncate(heard, 0) : g_string_new("");
    node_start(&node, &setup->node, storage_for(&setup->node), NULL);
    node_add_observer(&node,
                      (struct node_observer){.sampled = note_sample, .noticed = note_notice});
}

static void start_with_map(const char *map)
{
    start(setup_from_request(&(struct setup_request){.binding.map = map}));
}

static const char *heard_of(int64_t time_ms, const char *frame_text)
{
    static char text[512];

    node_advance(&node, time_ms * US_PER_MS);
    if (frame_text != NULL) {
        struct frame frame = frame_from_text(frame_text);

        node_receive(&node, time_ms * US_PER_MS, &frame);
    }
    g_strlcpy(text, heard->str, sizeof text);
    g_string_truncate(heard, 0);
    return g_strchomp(text);
}

#define assert_hears(time_ms, frame, expected)                                                     \
    assert_string_equal(heard_of(time_ms, frame), expected)

TEST(a_bad_checksum_or_a_repeated_counter_spoils_every_signal_and_a_jump_none)
{
    start(setup_from_texts(CAR, COOLANT "[VehicleSpeed]\nfrom = Car.Vss\n" COUNTED
                                        "checksum = Sum\nscheme = sum\n"));
    assert_hears(0, "100#50055601", "Coo=80 Veh=1");
    assert_hears(1, "100#50065701", "Coo=80 Veh=1");
    assert_hears(2, "100#50065701", "Coo=counter(80) Veh=counter(1)");
    assert_hears(3, "100#50075701", "Coo=checksum(80) Veh=checksum(1)");
    assert_hears(4, "100#50085901", "Coo=80(jump) Veh=1(jump)");
    assert_hears(5, "100#5009", "Coo=short(80) Veh=short(nan)");
}

TEST(nothing_is_checked_unless_a_map_says_so)
{
    start(setup_from_texts(CAR, COOLANT));
    assert_hears(0, "100#50050000", "Coo=80");
    assert_hears(1, "100#50050000", "Coo=80");
}

TEST(any_counter_may_come_first_after_a_boot)
{
    start(setup_from_texts(CAR, COOLANT COUNTED));
    assert_hears(0, "100#50000000", "Coo=80");
    node_restart(&node, US_PER_MS, (struct fault_list){0});
    assert_hears(1, "100#50000000", "Coo=80");
}

TEST(a_checksum_is_checked_without_a_counter)
{
    start(setup_from_texts(CAR, COOLANT "[Car]\nchecksum = Sum\nscheme = xor\n"));
    assert_hears(0, "100#50050000", "Coo=checksum(80)");
}

TEST(a_sample_says_why_it_is_not_valid)
{
    start(setup_from_texts(
        CAR, COOLANT "range = 1..200\nnot_available = 9\nvalidity_signal = Sum\nvalid_values = 0\n"
                     "[Ignition]\nfrom = Car.Count\ntranslate = 0 -> 2\n"));
    assert_hears(0, "100#00000000", "Coo=range(0) Ign=2");
    assert_hears(0, "100#C8010000", "Coo=(200) Ign=untranslated(1)");
    assert_hears(0, "100#09000000", "Coo=marked(9) Ign=2");
    assert_hears(0, "100#50000100", "Coo=unvouched(80) Ign=2");
}

TEST(a_counter_counts_the_pages_that_feed_nothing_too)
{
    start(setup_from_texts("BO_ 256 Car: 3 X\n" BYTE("Ect m1", 0, "C") BYTE("Count", 8, "")
                               BYTE("Page M", 16, ""),
                           COOLANT COUNTED));
    assert_hears(0, "100#500001", "Coo=80");
    assert_hears(1, "100#000102", "");
    assert_hears(2, "100#500201", "Coo=80");
}

TEST(one_j1939_source_is_followed_until_it_has_been_silent_for_half_the_timeout)
{
    struct frame frame;

    start(setup_from_texts(
        TRUCK, "[CoolantTemp]\nfrom = 90\n[VehicleSpeed]\nfrom = Car.Vss\ntimeout = 4 s\n"));
    assert_hears(0, "18FEEE07#000000FF", "");
    assert_hears(0, "18FEEE01#00000070", "Veh=112");
    assert_hears(10, "18FEEE02#00000050", "sources:1,2,2");
    assert_hears(1000, "0CFEEE01#00000071", "Veh=113");
    assert_hears(3000, "18FEEE02#00000050", "");
    frame = frame_from_text("18FEEE02#00000050");
    node_receive(&node, 3 * US_PER_S + 1, &frame);
    assert_hears(3001, NULL, "Veh=80");
    assert_hears(3002, "18FEEE01#00000070", "");
}

TEST(one_frame_feeds_inputs_that_listen_to_different_sources)
{
    start(setup_from_texts(TRUCK, COOLANT "j1939_source = 1\n[VehicleSpeed]\nfrom = Car.Vss\n"));
    assert_hears(0, "18FEEE01#70000005", "Coo=112 Veh=5");
}

TEST(any_source_means_all_of_them)
{
    start(setup_from_texts(TRUCK, COOLANT "j1939_source = any\n"));
    assert_hears(0, "18FEEE00#70000000", "Coo=112");
    assert_hears(0, "18FEEE01#50000000", "Coo=80 sources:0,1,0");
    assert_hears(0, "18FEEE00#70000000", "Coo=112");
}

TEST(each_source_has_a_counter_of_its_own)
{
    start(setup_from_texts(TRUCK, COOLANT COUNTED));
    assert_hears(0, "18FEEE01#70040000", "Coo=112");
    assert_hears(1, "18FEEE01#70050000", "Coo=112");
    assert_hears(2, "18FEEE02#50060000", "sources:1,2,0");
    assert_hears(3, "18FEEE01#70060000", "Coo=112");
    assert_hears(4, "18FEEE01#70060000", "Coo=counter(112)");
    assert_hears(3000, "18FEEE02#50060000", "Coo=80");
    assert_hears(3001, "18FEEE02#50060000", "Coo=80");
    assert_hears(3002, "18FEEE02#50060000", "Coo=counter(80)");
}

TEST(with_no_state_every_source_counts_and_constants_are_no_samples)
{
    const struct setup *setup = setup_from_texts(TRUCK, COOLANT COUNTED "[Car.Vss]\nfrom = 5\n");
    struct frame frame = frame_from_text("18FEEEFE#70040005");
    struct reception rx = {.table = &setup->node.table, .from = SENT_BY_RESTBUS, .frame = &frame};

    assert_true(reception_next(&rx) && rx.sample.value == 112);
    assert_false(reception_next(&rx));
    assert_false(reception_next(
        &(struct reception){.table = rx.table, .from = SENT_BY_NODE, .frame = &frame}));
}

TEST(every_pid_of_an_obd_reply_is_read_in_one_frame_or_several)
{
    start_with_map("obd2");
    assert_hears(0, "7E8#05410D20059B0000", "Veh=32 Coo=115");
    assert_hears(1, "7E8#07410D200F46059B", "Veh=32 Int=30 Coo=115");
    assert_hears(10, "7E8#10084110FFFF0D20", "");
    assert_hears(11, "7E9#100841050005000D", "");
    assert_hears(12, "7E8#21059BAAAAAAAAAA", "Veh=32 Coo=115");
    assert_hears(13, "7E9#210100AAAAAAAAAA", "");
    assert_hears(20, "7E8#0741670300000582", "Coo=90");
}

TEST(what_is_no_whole_reply_to_mode_01_gives_no_further_pid)
{
    start_with_map("obd2");
    assert_hears(0, "7E8#06410D2005820C00", "Veh=32");
    assert_hears(0, "7E8#05420D2005820000", "");
    assert_hears(0, "7E8#0141", "");
    assert_hears(0, "7E8#", "");
    assert_hears(0, "7F0#03410582", "");
    assert_hears(500, NULL, "");
}

TEST(a_pid_of_unknown_length_hides_those_behind_it_and_that_is_said_once)
{
    start_with_map("obd2");
    assert_hears(0, "7E8#0541680005820000", "");
    assert_hears(0, "7E8#07410D2068000582", "Veh=32 pid:68,0,0");
    assert_hears(0, "7E8#07410D2005826800", "Veh=32 Coo=90");
}

TEST(another_ecu_is_ignored_once_the_usual_one_has_said_anything)
{
    start_with_map("obd2");
    assert_hears(1000, "7E9#0341053C", "");
    assert_hears(1099, "7E8#037F0112", "");
    assert_hears(1099, "7E8#05410D2005820000", "Veh=32 Coo=90");
    assert_hears(9000, "7E9#0341053C", "");
    assert_hears(9900, NULL, "");
}

TEST(without_the_usual_one_the_engine_is_the_lowest_address_that_has_coolant)
{
    start_with_map("obd2");
    assert_hears(900, "7E8#", "");
    assert_hears(1000, "7E9#03410D01", "");
    assert_hears(1010, "7EB#03410D02", "");
    assert_hears(1020, "7EB#03410570", "");
    assert_hears(1030, "7EA#03410582", "");
    assert_hears(1040, "7EA#03410D03", "");
    assert_hears(1099, NULL, "");
    assert_hears(1100, NULL, "address:7EA,7E8,0 Coo=90 Veh=3");
    assert_hears(1200, "7E9#03410D01", "");
    assert_hears(1200, "7EA#03410583", "Coo=91");
    assert_hears(1300, "7E8#05410D2005840000", "Veh=32 Coo=92");
    assert_hears(1400, "7EA#03410583", "");
}

TEST(an_engine_keeps_its_early_readings_when_it_proves_to_be_one)
{
    start_with_map("obd2-29bit");
    assert_hears(0, "18DAF111#03410D03", "");
    assert_hears(1, "18DAF111#03410582", "");
    assert_hears(2, "18DAF210#03410570", "");
    assert_hears(100, NULL, "address:18DAF111,18DAF110,0 Veh=3 Coo=90");
}

TEST(a_flood_of_replies_and_responders_overflows_nothing)
{
    start_with_map("obd2");
    for (int i = 0; i < 2 * OBD_READINGS_MAX; i++) {
        heard_of(0, "7E9#03410582");
    }
    assert_int_equal(strlen(heard_of(100, NULL)),
                     strlen("address:7E9,7E8,0") + OBD_READINGS_MAX * strlen(" Coo=90"));
    heard_of(200, "7EA#10084110FFFF0D20");
    heard_of(200, "7EB#10084110FFFF0D20");
    heard_of(200, "7EC#10084110FFFF0D20");
    heard_of(200, "7E8#10084110FFFF0D20");
    heard_of(200, "7ED#03410D01");
    assert_hears(200, "7E8#21059BAAAAAAAAAA", "Veh=32 Coo=115");
}

TEST(no_other_address_stands_in_for_an_unusual_one_or_beside_the_nodes_own_replies)
{
    static const char *const pages = BYTE("Pid M", 16, "") BYTE("Ect m5", 24, "C");
    g_autofree char *unusual = g_strconcat("BO_ 2026 Car: 8 X\n", pages, NULL);
    g_autofree char *elsewhere = g_strconcat("BO_ 2032 Car: 8 X\n", pages, NULL);
    struct com_message usual = {.filter = id_filter_exact(0x7E8, false)};

    start(setup_from_texts(unusual, COOLANT));
    assert_hears(0, "7E9#03410582", "");
    assert_hears(500, "7EA#05410D2005500000", "Coo=80");
    start(setup_from_texts(elsewhere, COOLANT));
    assert_hears(500, "7F0#05410D2005500000", "");
    start(setup_from_texts("BO_ 2026 Car: 8 X\n" BYTE("Pid M", 8, "") BYTE("Ect m65", 24, "C"),
                           COOLANT));
    assert_hears(500, "7EA#05410D2005500000", "Coo=32");
    assert_int_equal(obd_reply_filter(&usual, false).mask, FRAME_EXTENDED_ID_MAX);
}

TEST(a_bus_is_asked_for_the_replies_of_other_addresses_too)
{
    struct frame other = frame_from_text("7EA#03410582");

    start_with_map("obd2");
    struct id_list received = node_received_ids(node.setup);

    assert_true(id_list_matches(&received, &other));
}

TEST(a_table_is_searched_from_its_first_entry_to_its_last_and_no_further)
{
    struct com_signal row = {.slot = 3, .layout = {.length_bits = 8, .factor = 1}, .max = 255};
    struct com_message messages[2];
    struct table_key keys[2];
    struct message_table table[1] = {{.messages = messages, .keys = keys}};
    struct com_message message = {
        .filter = id_filter_exact(0x100, false), .protection = &no_protection, .signals = &row, 1};
    struct frame frame = frame_from_text("100#05");
    struct reception rx = {.table = table, .from = SENT_BY_NODE, .frame = &frame};

    messages[0] = messages[1] = message;
    assert_null(table_find(table, SENT_BY_NODE, 3).message);
    assert_false(reception_next(&rx));
    table_append(table, &message);
    assert_true(reception_next(&rx));
    assert_int_equal(rx.message, 0);
}

static bool listens_to(struct obd_listener *listener, const char *text)
{
    struct frame frame = frame_from_text(text);

    return obd_listener_receive(listener, &frame, 0);
}

TEST(the_listener_gives_whole_single_frames_and_asks_for_work_only_when_it_has_some)
{
    static struct obd_listener listener;
    struct com_message message;
    struct message_table table[1] = {{.messages = &message}};
    struct instant instant = instant_at(0);
    struct frame frame;

    table->messages[0] =
        (struct com_message){.filter = id_filter_exact(0x7E8, false), .is_obd_reply = true};
    memset(&listener, 1, sizeof listener);
    assert_null(first_obd_reply(table));
    table->message_count = 1;
    obd_listener_start(&listener, first_obd_reply(table), true);
    assert_false(listens_to(&listener, "100#03410582"));
    assert_false(listens_to(&listener, "7E9#0241680000"));
    assert_int_equal(listener.engine_rank, 0);
    assert_false(listens_to(&listener, "7E8#03410582"));
    assert_false(listens_to(&listener, "7E8#100841010A0B0C0D"));
    assert_true(listens_to(&listener, "7E8#210582AAAAAAAAAA"));
    assert_true(obd_listener_poll(&listener, &instant, &frame));
    assert_string_equal(frame_to_text(&frame).text, "7E8#0641010A0B0C0D00");
    assert_true(obd_listener_poll(&listener, &instant, &frame));
    assert_false(obd_listener_poll(&listener, &instant, &frame));
    assert_true(listens_to(&listener, "7E8#05410D200583"));
    assert_true(obd_listener_poll(&listener, &instant, &frame));
    assert_string_equal(frame_to_text(&frame).text, "7E8#0341058300000000");
}

TEST(the_very_first_reply_may_have_several_frames)
{
    start_with_map("obd2");
    assert_hears(0, "7E8#10084110FFFF0D20", "");
    assert_hears(1, "7E8#21059BAAAAAAAAAA", "Veh=32 Coo=115");
}

TEST(a_responder_never_finishes_the_reply_of_the_one_whose_place_it_took)
{
    start_with_map("obd2");
    heard_of(0, "7E9#10084110FFFF0D20");
    heard_of(0, "7EA#00");
    heard_of(0, "7EB#00");
    heard_of(0, "7EC#00");
    heard_of(0, "7ED#21059BAAAAAAAAAA");
    assert_hears(500, NULL, "");
    heard_of(500, "7ED#10084110FFFF0D20");
    heard_of(500, "7ED#21059BAAAAAAAAAA");
    assert_hears(600, NULL, "address:7ED,7E8,0 Veh=32 Coo=115");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_checksum_or_a_repeated_counter_spoils_every_signal_and_a_jump_none),
        cmocka_unit_test(nothing_is_checked_unless_a_map_says_so),
        cmocka_unit_test(any_counter_may_come_first_after_a_boot),
        cmocka_unit_test(a_checksum_is_checked_without_a_counter),
        cmocka_unit_test(a_sample_says_why_it_is_not_valid),
        cmocka_unit_test(a_counter_counts_the_pages_that_feed_nothing_too),
        cmocka_unit_test(
            one_j1939_source_is_followed_until_it_has_been_silent_for_half_the_timeout),
        cmocka_unit_test(one_frame_feeds_inputs_that_listen_to_different_sources),
        cmocka_unit_test(any_source_means_all_of_them),
        cmocka_unit_test(each_source_has_a_counter_of_its_own),
        cmocka_unit_test(with_no_state_every_source_counts_and_constants_are_no_samples),
        cmocka_unit_test(every_pid_of_an_obd_reply_is_read_in_one_frame_or_several),
        cmocka_unit_test(what_is_no_whole_reply_to_mode_01_gives_no_further_pid),
        cmocka_unit_test(a_pid_of_unknown_length_hides_those_behind_it_and_that_is_said_once),
        cmocka_unit_test(another_ecu_is_ignored_once_the_usual_one_has_said_anything),
        cmocka_unit_test(without_the_usual_one_the_engine_is_the_lowest_address_that_has_coolant),
        cmocka_unit_test(an_engine_keeps_its_early_readings_when_it_proves_to_be_one),
        cmocka_unit_test(a_flood_of_replies_and_responders_overflows_nothing),
        cmocka_unit_test(
            no_other_address_stands_in_for_an_unusual_one_or_beside_the_nodes_own_replies),
        cmocka_unit_test(a_bus_is_asked_for_the_replies_of_other_addresses_too),
        cmocka_unit_test(a_table_is_searched_from_its_first_entry_to_its_last_and_no_further),
        cmocka_unit_test(
            the_listener_gives_whole_single_frames_and_asks_for_work_only_when_it_has_some),
        cmocka_unit_test(the_very_first_reply_may_have_several_frames),
        cmocka_unit_test(a_responder_never_finishes_the_reply_of_the_one_whose_place_it_took),
    };

    tell_user_nothing();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
