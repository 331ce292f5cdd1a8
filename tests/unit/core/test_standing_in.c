/* A node that stands in for an ECU of the user's car: its own sensors, its sleep, and its
 * protocols. The rules are those of docs/reference/sending.md. */
#include <glib.h>

#include "core/node/identifiers.h"
#include "support/frames.h"
#include "support/storage.h"
#include "support/texts.h"
#include "support/unit.h"

#define ENGINE                                                                                     \
    "BO_ 256 Engine: 3 X\n" BYTE("Ect", 0, "C") BYTE("Speed", 8, "km/h") BYTE("Ok", 16, "")
#define BODY "BO_ 512 Body: 1 X\n" BYTE("Key", 0, "")
#define SENSING "[Engine]\nsend = yes\non_change = yes\n[CoolantTemp]\nfrom = Engine.Ect\n"
#define SLEEPING "[map]\nsleep_after = 150 ms\n"
#define KEY "[Ignition]\nfrom = Body.Key\ntimeout = none\n"
#define KEY_OFF "200#00"
#define KEY_ON "200#02"

/* EC1 and Long have 10 bytes, so they travel in packets. */
#define EC1 "BO_ 2566841342 EC1: 10 X\n" BYTE("Ect", 64, "C")
#define LONG "BO_ 2566848766 Long: 10 X\n" BYTE("Level", 72, "")
#define TRUCK EC1 LONG "BA_DEF_ \"ProtocolType\" STRING;\nBA_ \"ProtocolType\" \"J1939\";\n"

static struct node node;
static GString *sent;
static GString *sampled;

static void note_frame(void *context, int64_t time_us, const struct frame *frame,
                       enum delivery delivery)
{
    (void)context, (void)delivery;
    g_string_append_printf(sent, "%d:%s ", (int)(time_us / US_PER_MS), frame_to_text(frame).text);
}

static void note_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    (void)context;
    if (input == INPUT_COOLANT_TEMP) {
        g_string_append_printf(sampled, "%d:%g ", (int)(time_us / US_PER_MS), sample.value);
    }
}

static void launch(const struct setup *setup)
{
    sent = sent != NULL ? g_string_truncate(sent, 0) : g_string_new("");
    sampled = sampled != NULL ? g_string_truncate(sampled, 0) : g_string_new("");
    node_start(&node, &setup->node, storage_for(&setup->node), NULL);
    node_add_observer(&node, (struct node_observer){.sent = note_frame, .sampled = note_sample});
}

static void start(const char *dbc_text, const char *map_text)
{
    launch(setup_from_texts(dbc_text, map_text));
}

static void receive(int64_t time_ms, const char *text)
{
    struct frame frame = frame_from_text(text);

    node_receive(&node, time_ms * US_PER_MS, &frame);
}

static void hold(int64_t time_ms, enum input input, uint64_t raw)
{
    node_hold(&node, time_ms * US_PER_MS,
              &(struct hold){*input_row(&node.setup->table, input).signal,
                             node.setup->feeds[input].sensor_message, .raw = raw});
}

static void set_power(int64_t time_ms, bool on)
{
    node_set_fault(&node, time_ms * US_PER_MS,
                   &(struct fault){.target = TARGET_ECU, .kind = on ? FAULT_NONE : FAULT_OPEN});
}

static void skip_to(int64_t time_ms)
{
    node_advance(&node, time_ms * US_PER_MS);
    g_string_truncate(sent, 0);
    g_string_truncate(sampled, 0);
}

static void assert_noted(GString *notes, int64_t until_ms, const char *expected)
{
    node_advance(&node, until_ms * US_PER_MS);
    assert_string_equal(g_strchomp(notes->str), expected);
    g_string_truncate(notes, 0);
}

static size_t uses(struct id_list list, const char *text)
{
    struct frame frame = frame_from_text(text);

    return id_list_uses(&list, &frame);
}

TEST(a_held_sensor_is_sampled_once_a_cycle_and_frames_feed_only_the_others)
{
    start(ENGINE, SENSING "[VehicleSpeed]\nfrom = Engine.Speed\n");
    hold(30, INPUT_COOLANT_TEMP, 80);
    receive(50, "100#600700");
    assert_true(node.control.readings[INPUT_VEHICLE_SPEED].value == 7);
    hold(70, INPUT_VEHICLE_SPEED, 9);
    assert_noted(sampled, 250, "30:80 130:80 230:80");
}

TEST(a_held_sensor_is_sampled_with_no_power_too_and_at_once_when_it_is_back)
{
    start(ENGINE, SENSING);
    hold(0, INPUT_COOLANT_TEMP, 80);
    set_power(10, false);
    set_power(250, true);
    assert_noted(sampled, 250, "0:80 100:80 200:80 250:80");
}

TEST(a_held_sensor_needs_no_other_signal_to_vouch_for_it)
{
    start(ENGINE, SENSING "validity_signal = Ok\nvalid_values = 3\n");
    hold(0, INPUT_COOLANT_TEMP, 80);
    assert_noted(sampled, 0, "0:80");
}

TEST(a_sensor_that_a_log_feeds_is_sent_at_once_and_until_it_is_lost)
{
    start(ENGINE "BA_ \"GenSigStartValue\" SG_ 256 Ect 7;\n", SENSING "timeout = 150 ms\n");
    receive(20, "100#500000");
    receive(40, "100#510000");
    assert_noted(sent, 190,
                 "0:100#070000 20:100#500000 40:100#510000 100:100#510000 190:100#070000");
}

TEST(a_restart_keeps_the_node_awake_for_the_whole_time_again)
{
    start(ENGINE,
          SLEEPING "[Engine]\nsend = yes\n[CoolantTemp]\nfrom = 20\n[Ignition]\nfrom = 0\n");
    node_restart(&node, 1000 * US_PER_MS, (struct fault_list){0});
    skip_to(1149);
    assert_false(node.is_asleep);
    skip_to(1150);
    assert_true(node.is_asleep);
}

TEST(at_most_eight_frames_go_out_at_once_when_the_power_is_back)
{
    g_autoptr(GString) dbc = g_string_new("");
    g_autoptr(GString) map = g_string_new("[CoolantTemp]\nfrom = 20\n");

    for (int id = 1; id <= 9; id++) {
        g_string_append_printf(dbc, "BO_ %d M%d: 0 X\n", id, id);
        g_string_append_printf(map, "[M%d]\nsend = yes\n", id);
    }
    start(dbc->str, map->str);
    set_power(100, false);
    skip_to(400);
    set_power(500, true);
    assert_noted(sent, 500,
                 "500:001# 500:002# 500:003# 500:004# 500:005# 500:006# 500:007# 500:008#");
}

TEST(a_j1939_node_claims_its_address_again_when_it_wakes)
{
    start(BODY TRUCK, SLEEPING "j1939 = on\n" KEY "[CoolantTemp]\nfrom = 20\n");
    receive(0, KEY_OFF);
    skip_to(2000);
    receive(2000, KEY_ON);
    assert_contains(sent->str, "2000:18EEFF4E#");
}

TEST(a_measurement_goes_on_when_the_node_wakes_with_no_samples_for_its_sleep)
{
    /* One list with a byte of the coolant, at each event of 100 ms. */
    static const char *const commands[] = {
        "7F0#FF00",         "7F0#D5000100",         "7F0#D400000001",       "7F0#D30000000001",
        "7F0#E20000000000", "7F0#E1FF010000200000", "7F0#E000000001000100", "7F0#DE010000"};
    struct setup *setup = setup_from_texts(
        BODY ENGINE, SLEEPING KEY "[Engine]\nsend = yes\ncycle = 1 h\n[CoolantTemp]\nfrom = 20\n");

    setup->node.xcp = (struct xcp_setup){.enabled = true, .request_id = 0x7F0, .reply_id = 0x7F1};
    launch(setup);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        receive(0, commands[i]);
    }
    receive(0, KEY_OFF);
    skip_to(1000);
    receive(1000, KEY_ON);
    assert_noted(sent, 1100, "1000:7F1#0020 1100:7F1#0020"); /* 20000 is 0x4E20 */
}

TEST(obd_replies_and_long_messages_feed_the_car_while_the_ecu_has_no_power)
{
    launch(setup_from_request(&(struct setup_request){.binding.map = "obd2"}));
    set_power(0, false);
    receive(10, "7E8#10084110FFFF0D20");
    receive(10, "7E8#210578AAAAAAAAAA");
    assert_noted(sampled, 10, "10:80");

    start(TRUCK, "[CoolantTemp]\nfrom = EC1.Ect\n");
    set_power(0, false);
    receive(10, "1CECFF00#200A0002FFE3FE00");
    receive(60, "1CEBFF00#01FFFFFFFFFFFFFF");
    receive(110, "1CEBFF00#02FF50FFFFFFFFFF");
    assert_noted(sampled, 110, "110:80");
}

TEST(a_single_long_message_goes_out_by_bam_though_j1939_is_off)
{
    start(TRUCK, "[CoolantTemp]\nfrom = 20\n[Long]\nj1939_source = 0x21\n"
                 "[Long.Level]\nfrom = FanLevel\n");
    assert_noted(sent, 0, "0:1CECFF21#200A0002FF00FF00");
}

TEST(the_node_listens_for_packets_and_requests_and_sends_on_neither_id)
{
    start(TRUCK, "[CoolantTemp]\nfrom = EC1.Ect\n");
    assert_int_equal(uses(node_received_ids(node.setup), "1CEBFF00#"), 1);
    assert_int_equal(uses(node_sent_ids(node.setup), "1CEBFF00#"), 0);

    start(TRUCK, "[map]\nj1939 = on\n[CoolantTemp]\nfrom = 20\n");
    assert_int_equal(uses(node_received_ids(node.setup), "18EA4EF9#"), 1);
    assert_int_equal(uses(node_sent_ids(node.setup), "18EA4EF9#"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_held_sensor_is_sampled_once_a_cycle_and_frames_feed_only_the_others),
        cmocka_unit_test(a_held_sensor_is_sampled_with_no_power_too_and_at_once_when_it_is_back),
        cmocka_unit_test(a_held_sensor_needs_no_other_signal_to_vouch_for_it),
        cmocka_unit_test(a_sensor_that_a_log_feeds_is_sent_at_once_and_until_it_is_lost),
        cmocka_unit_test(a_restart_keeps_the_node_awake_for_the_whole_time_again),
        cmocka_unit_test(at_most_eight_frames_go_out_at_once_when_the_power_is_back),
        cmocka_unit_test(a_j1939_node_claims_its_address_again_when_it_wakes),
        cmocka_unit_test(a_measurement_goes_on_when_the_node_wakes_with_no_samples_for_its_sleep),
        cmocka_unit_test(obd_replies_and_long_messages_feed_the_car_while_the_ecu_has_no_power),
        cmocka_unit_test(a_single_long_message_goes_out_by_bam_though_j1939_is_off),
        cmocka_unit_test(the_node_listens_for_packets_and_requests_and_sends_on_neither_id),
    };

    tell_user_nothing();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
