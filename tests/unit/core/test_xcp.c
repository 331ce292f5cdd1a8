/* The XCP slave, byte for byte. The layouts and error codes are those of ASAM MCD-1 XCP. */
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "support/frames.h"
#include "support/tester.h"

#define CONNECTED "FF 05 80 08 0800 01 01"

/* Addresses, as they travel. */
#define MIN_ON_TIME "04100000"
#define OVERHEAT_ON "20100000" /* and overheat_off, then overheat_time */
#define COOLANT "00200000"
#define FAN_LEVEL "00300000"

static struct fixture *fixture;

/* The data of each frame on 7F1 since the last call, with commas between them. */
static struct hex take_packets(void)
{
    struct hex all = {""};

    for (size_t i = 0; i < fixture->diag_frame_count; i++) {
        const struct frame *frame = &fixture->diag_frames[i].frame;

        assert_int_equal(frame->id, 0x7F1);
        assert_int_equal(frame->type, FRAME_DATA);
        g_strlcat(all.text, i > 0 ? "," : "", sizeof all.text);
        g_strlcat(all.text, hex_of(frame->data, frame->length).text, sizeof all.text);
    }
    fixture->diag_frame_count = 0;
    return all;
}

static struct hex ask(const char *command)
{
    g_autofree char *text = g_strconcat("7F0#", hex_without_spaces(command).text, NULL);

    fixture->diag_frame_count = 0;
    fixture_receive(fixture, text);
    return take_packets();
}

#define assert_answer(command, reply) assert_hex(ask(command), reply)

/* A command that ends in a 32-bit number. */
static struct hex ask_with(const char *start, uint32_t number)
{
    g_autofree char *command = g_strdup_printf("%s%08X", start, GUINT32_SWAP_LE_BE(number));

    return ask(command);
}

static void start(const char *profile)
{
    fixture = fixture_launch(&(struct setup_request){.profile = profile, .xcp = true}, NULL);
    fixture_hold(fixture, "CoolantTemp", 100);
    fixture_hold(fixture, "VehicleSpeed", 0);
    fixture_hold(fixture, "AcRequest", 0);
    fixture_wait_us(fixture, 5 * US_PER_S - fixture->now_us);
    assert_answer("FF 00", CONNECTED);
}

static uint32_t address_of(const char *key)
{
    struct nearest nearest = nearest_to(key);
    calibration_index index;

    assert_true(calibration_find(&fixture->setup->vehicle.calibrations, &nearest, &index));
    return 0x1000 + 4U * index;
}

static int32_t read_value(uint32_t address)
{
    uint8_t reply[8];

    assert_int_equal(hex_to_bytes(ask_with("F4 04 00 00", address).text, reply), 5);
    return (int32_t)xcp_number(reply + 1, 4);
}

static struct hex write_key(const char *key, int32_t thousandths)
{
    assert_hex(ask_with("F6 0000 00", address_of(key)), "FF");
    return ask_with("F0 04", (uint32_t)thousandths);
}

static void lower_the_threshold(void)
{
    assert_hex(write_key("min_on_time", 0), "FF");
    assert_hex(write_key("coolant_off", 90000), "FF");
    assert_hex(write_key("coolant_on", 95000), "FF");
}

static int32_t fan_level(void)
{
    fixture_wait_ms(fixture, 100);
    return fixture_output(fixture, "FanLevel");
}

TEST(without_the_option_the_node_is_deaf_to_xcp)
{
    fixture = fixture_start("l29");
    assert_answer("FF 00", "");
}

TEST(the_slave_is_silent_outside_a_session)
{
    start("l29");
    assert_answer("", "");
    assert_answer("FE", "FF");
    assert_answer("FD", "");
    assert_answer("FF 00 AAAAAAAAAAAA", CONNECTED);
    assert_answer("FD", "FF 00 00 00 0000");
    assert_reply(fixture, "11 01", "51 01");
    assert_answer("FD", "");
}

TEST(the_ids_can_have_29_bits_and_the_frames_can_be_fd)
{
    const char *settings[] = {"xcp.request_id=18FF0001", "xcp.reply_id=18FF0002"};

    fixture = fixture_launch(&(struct setup_request){.settings = {settings, 2}, .xcp = true}, NULL);
    assert_answer("FF 00", "");
    node_receive(&fixture->node, 0,
                 &(struct frame){
                     .id = 0x18FF0001, .extended = true, .fd = true, .length = 2, .data = {0xFF}});

    const struct frame *reply = &fixture->diag_frames[0].frame;

    assert_int_equal(fixture->diag_frame_count, 1);
    assert_true(reply->id == 0x18FF0002 && reply->extended && reply->fd);
}

TEST(an_id_of_7ff_still_has_11_bits)
{
    const char *setting = "xcp.request_id=7FF";

    fixture = fixture_launch(&(struct setup_request){.settings = {&setting, 1}, .xcp = true}, NULL);
    fixture_receive(fixture, "7FF#FF00");
    assert_hex(take_packets(), CONNECTED);
}

TEST(the_standard_commands_answer)
{
    start("l29");
    assert_answer("FC", "FE 00");
    assert_answer("FB", "FF 00000000000000");
    assert_answer("F8 00 01", "FE 20");
    assert_answer("D2", "FE 20");
    assert_answer("F6 0000 00 001000", "FE 21");
    assert_answer("FA 00", "FF 00 0000 03000000");
    assert_answer("FA 01", "FF 00 0000 03000000");
    assert_answer("F5 03", "FF 6C3239");
    assert_answer("F5 01", "FE 24");
    assert_answer("FA 03", "FF 00 0000 00000000");
    assert_int_equal(ask("FA 04").text[0], 'F');
    assert_answer("F5 05", "FF 4153415032"); /* ASAP2 */
}

TEST(values_are_thousandths_and_any_range_of_them_can_be_read)
{
    start("l29");
    assert_answer("F4 04 00 00" COOLANT, "FF A0860100");
    assert_answer("F4 07 00 00 01200000", "FF 860100 00000000");
    assert_answer("F5 04", "FF 00000000");
    assert_answer("F5 04", "FF FFFFFF7F"); /* no A/C pressure has come */
    fixture_hold(fixture, "CoolantTemp", -20.5);
    assert_int_equal(read_value(0x2000), -20500);
    fixture_hold(fixture, "CoolantTemp", 108);
    assert_int_equal(read_value(0x3000), 1000 * FAN_HIGH);
    assert_int_equal(read_value(address_of("pressure_on")), 1551320); /* 225 psi */
}

TEST(nothing_else_can_be_read)
{
    start("l29");
    const struct profile *profile = &fixture->setup->node.profile;
    size_t readable = 0;

    for (uint32_t address = 0; address < 0x12000; address++) {
        readable += ask_with("F4 01 00 00", address).text[1] == 'F';
    }
    assert_int_equal(readable, 4 * (profile->key_count + profile->input_count + output_count + 6));
    assert_answer("F4 04 00 00 FEFFFFFF", "FE 24");
    assert_answer("F4 04 00 00 15400000", "FE 24");
    assert_answer("F4 04 00 01" COOLANT, "FE 22");
    assert_answer("F6 0000 01" COOLANT, "FE 22");
    assert_answer("F4 08 00 00" COOLANT, "FE 22");
    assert_answer("F4 00 00 00" COOLANT, "FE 22");
}

static void assert_timers(int32_t min_on, int32_t stagger, int32_t after_run, int32_t pause,
                          int32_t fan_on, int32_t engine)
{
    const int32_t expected_ms[] = {min_on, stagger, after_run, pause, fan_on, engine};

    for (uint32_t i = 0; i < G_N_ELEMENTS(expected_ms); i++) {
        assert_int_equal(read_value(0x4000 + 4 * i), expected_ms[i]);
    }
}

TEST(the_timers_run_between_the_nodes_steps)
{
    start("l29");
    assert_timers(0, 0, 0, 0, 0, 5000);
    fixture_hold(fixture, "CoolantTemp", 108);
    fixture_wait_ms(fixture, 1234);
    assert_timers(50000 - 1234, 0, 0, 0, 1234, 6234);

    start("gm-3relay");
    fixture_hold(fixture, "CoolantTemp", 115);
    fixture_wait_ms(fixture, 1000);
    assert_int_equal(read_value(0x4004), 2000);
    fixture_cycle_key(fixture, 500);
    assert_int_equal(read_value(0x400C), 2500);

    start("gm-pwm");
    assert_hex(write_key("after_run_time", 60000), "FF");
    assert_hex(write_key("after_run_engine_time", 0), "FF");
    fixture_hold(fixture, "CoolantTemp", 120);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    fixture_wait_ms(fixture, 1500);
    assert_int_equal(read_value(0x4008), 58500);
}

TEST(a_write_acts_at_once)
{
    start("l29");
    assert_int_equal(fan_level(), FAN_OFF);
    lower_the_threshold();
    assert_output(fixture, "FanLevel", FAN_HIGH);
    assert_int_equal(read_value(address_of("coolant_on")), 95000);
}

TEST(a_write_that_the_profile_would_refuse_changes_nothing)
{
    start("l29");
    assert_hex(write_key("coolant_on", 102999), "FE 22"); /* off is 103 */
    assert_hex(write_key("coolant_on", 149001), "FE 22");
    assert_hex(write_key("min_on_time", -1), "FE 22");
    assert_int_equal(read_value(address_of("coolant_on")), 107000);
    assert_int_equal(read_value(address_of("min_on_time")), 50000);
}

TEST(only_whole_calibrations_can_be_written)
{
    start("l29");
    assert_answer("F0 04 00000000", "FE 24");
    assert_answer("F6 0000 00" COOLANT, "FF");
    assert_answer("F0 04 00000000", "FE 23");
    assert_answer("F6 0000 00" MIN_ON_TIME, "FF");
    assert_answer("F0 02 0000", "FE 22");
    assert_answer("F0 04 0000", "FE 21");
    assert_answer("F0 07 000000000000", "FE 22");
    assert_answer("F6 0000 00 06100000", "FF");
    assert_answer("F0 06 000000000000", "FE 22");
    assert_int_equal(read_value(0x1004), 50000);
}

TEST(a_block_can_be_written_six_bytes_at_a_time)
{
    start("l29");
    assert_answer("F6 0000 00" OVERHEAT_ON, "FF");
    assert_answer("F0 06 D0FB0100 00F4", "FF"); /* 130 degC, and half of 128 */
    assert_true(fixture->node.pages.in_use[CAL_OVERHEAT_ON] == 130);
    assert_true(fixture->node.pages.in_use[CAL_OVERHEAT_OFF] == 120);
    assert_answer("F6 0000 00 26100000", "FF"); /* where it is already */
    assert_answer("F0 06 0100 E8030000", "FF");
    assert_int_equal(read_value(0x1024), 128000);
    assert_int_equal(read_value(0x1028), 1000);

    assert_answer("F6 0000 00" OVERHEAT_ON, "FF");
    assert_answer("F0 06 D0FB0100 0000", "FF");
    assert_int_equal(read_value(0x1024), 128000);
    assert_answer("F6 0000 00 26100000", "FF");
    assert_answer("F0 02 0100", "FE 22"); /* the first half went with the MTA */
}

TEST(a_value_that_is_written_back_keeps_all_its_digits)
{
    start("l29");
    const struct calibration_pages *pages = &fixture->node.pages;

    assert_hex(write_key("pressure_on", 1600000), "FF");
    assert_hex(write_key("pressure_on", 1551320), "FF");
    assert_memory_equal(pages->in_use, pages->profile->calibration,
                        pages->profile->calibration_count * sizeof(double));

    node_calibrate(&fixture->node, fixture->now_us,
                   &(struct calibration_change){CAL_MIN_ON_TIME, 3600000}, 1);
    assert_int_equal(read_value(0x1004), INT32_MAX);
    assert_hex(write_key("min_on_time", INT32_MAX), "FF");
    assert_true(pages->in_use[CAL_MIN_ON_TIME] == 3600000);
}

TEST(the_ecu_and_the_master_each_have_a_page)
{
    start("l29");
    assert_answer("E9", "FF 01 00");
    lower_the_threshold();
    fixture_wait_ms(fixture, 50000);
    assert_answer("EB 01 00 01", "FF");
    assert_int_equal(fan_level(), FAN_OFF);
    assert_answer("EA 01 00", "FF 0000 01");
    assert_answer("EA 02 00", "FF 0000 00");
    assert_hex(write_key("coolant_on", 96000), "FF");
    assert_int_equal(fan_level(), FAN_OFF);

    assert_answer("EB 82 09 01", "FF");
    assert_int_equal(read_value(address_of("coolant_on")), 107000);
    assert_hex(write_key("coolant_on", 108000), "FE 23");
    assert_answer("EB 03 00 00", "FF");
    assert_int_equal(fan_level(), FAN_HIGH);
    assert_int_equal(read_value(address_of("coolant_on")), 96000);
    assert_answer("EB 02 00 01", "FF");
    assert_answer("EA 01 00", "FF 0000 00");
    assert_answer("EB 02 00 00", "FF");

    assert_answer("EB 01 00 01", "FF");
    assert_answer("FF 00", CONNECTED);
    assert_answer("EA 02 00", "FF 0000 01");
}

TEST(the_reference_page_can_be_copied_and_never_overwritten)
{
    start("l29");
    lower_the_threshold();
    assert_answer("E4 00 00 00 01", "FE 23");
    assert_answer("E4 00 00 00 00", "FF");
    assert_int_equal(read_value(address_of("coolant_on")), 95000);
    assert_answer("E4 00 01 00 00", "FF");
    assert_int_equal(read_value(address_of("coolant_on")), 107000);
}

TEST(a_page_command_says_what_is_wrong_with_it)
{
    start("l29");
    assert_answer("EB 80 00 00", "FE 27");
    assert_answer("EB 03 01 00", "FE 28");
    assert_answer("EB 03 00 02", "FE 26");
    assert_answer("EA 03 00", "FE 27");
    assert_answer("EA 01 01", "FE 28");
    assert_answer("E4 01 01 00 00", "FE 28");
    assert_answer("E4 00 01 00 02", "FE 26");
    assert_answer("E4 00 02 00 00", "FE 26");
    assert_answer("EA 01 00", "FF 0000 00");
}

TEST(the_checksum_is_zlibs)
{
    static const uint8_t values[] = {0x48, 0xE8, 0x01, 0x00, 0xC0, 0xD4, 0x01, 0x00}; /* 125, 120 */
    g_autofree char *reply = g_strdup_printf(
        "FF 09 0000 %08X", GUINT32_SWAP_LE_BE((uint32_t)crc32(0, values, sizeof values)));

    start("l29");
    assert_answer("F6 0000 00" OVERHEAT_ON, "FF");
    assert_answer("F3 000000 08000000", reply);
    assert_answer("F5 04", "FF 88130000");
    assert_answer("F3 000000 FFFFFFFF", "FE 24");
}

TEST(the_cvn_follows_the_page_in_use_and_outlasts_a_reset)
{
    start("l29");
    struct hex original = tester_ask_all(fixture, "09 06");

    assert_int_equal(strlen(original.text), 2 * 7);
    assert_memory_equal(original.text, "490601", 6);
    assert_hex(write_key("coolant_on", 107001), "FF");

    struct hex changed = tester_ask_all(fixture, "09 06");

    assert_string_not_equal(changed.text, original.text);
    assert_answer("EB 01 00 01", "FF");
    assert_functional_reply(fixture, "09 06", original.text);
    assert_answer("EB 01 00 00", "FF");
    assert_reply(fixture, "11 01", "51 01");
    assert_functional_reply(fixture, "09 06", changed.text);
}

static void command_all(const char *commands)
{
    g_auto(GStrv) each = g_strsplit(commands, ",", 0);

    for (char **command = each; *command != NULL; command++) {
        assert_answer(*command, "FF");
    }
}

/* List 0 has the coolant and a byte of the level, then the level, at 10 ms. List 1 has min_on_time,
 * at each second event of 100 ms. */
static void configure_two_lists(void)
{
    start("l29");
    command_all("D6, D5 00 0200, D4 00 0000 02, D4 00 0100 01,"
                "D3 00 0000 00 02, D3 00 0000 01 01, D3 00 0100 00 01,"
                "E2 00 0000 00 00, E1 FF 04 00" COOLANT ", E1 FF 01 00" FAN_LEVEL ","
                "E2 00 0000 01 00, E1 FF 04 00" FAN_LEVEL ","
                "E2 00 0100 00 00, E1 FF 04 00" MIN_ON_TIME ","
                "E0 00 0000 0000 01 00, E0 00 0100 0100 02 07");
}

static struct hex packets_within_ms(int64_t duration_ms)
{
    fixture->diag_frame_count = 0;
    fixture_wait_ms(fixture, duration_ms);
    return take_packets();
}

TEST(the_daq_processor_describes_itself)
{
    start("l29");
    assert_answer("DA", "FF 03 1000 0200 00 00");
    assert_answer("D9", "FF 01 07 01 00 00 0000");
    assert_answer("D7 00 0000", "FF 04 FF 04 0A 06 00");
    assert_answer("F5 04", "FF 31306D73");
    assert_answer("D7 00 0100", "FF 04 FF 05 64 06 00");
    assert_answer("D7 00 0100 AAAAAAAA", "FF 04 FF 05 64 06 00"); /* padded */
    assert_answer("D7 00 0200", "FE 22");
}

TEST(a_list_is_sent_at_each_of_its_events)
{
    configure_two_lists();
    assert_answer("DE 01 0000", "FF 00");
    assert_answer("FD", "FF 40 00 00 0000");
    assert_hex(packets_within_ms(9), "");
    assert_hex(packets_within_ms(1), "00 A0860100 00, 01 00000000");
    fixture_hold(fixture, "CoolantTemp", 108);
    assert_hex(packets_within_ms(5), "");
    assert_answer("DE 01 0000", "FF 00");
    assert_hex(packets_within_ms(5), "00 E0A50100 D0, 01 D0070000");
    assert_answer("DE 00 0000", "FF 00");
    assert_hex(packets_within_ms(1000), "");
}

TEST(a_prescaler_of_0_slows_nothing)
{
    configure_two_lists();
    assert_answer("E0 00 0100 0100 00 00", "FF");
    assert_answer("DE 01 0100", "FF 02");
    assert_hex(packets_within_ms(200), "02 50C30000, 02 50C30000");
}

TEST(a_list_needs_one_byte_in_any_odt_and_an_entry_may_have_seven)
{
    start("l29");
    command_all("D5 00 1000, D4 00 0000 08, D3 00 0000 07 01,"
                "E2 00 0000 07 00, E1 FF 01 00" COOLANT);
    assert_answer("DE 02 0000", "FF 00");
    command_all("E2 00 0000 07 00, E1 FF 07 00" COOLANT ", DD 01");
    assert_hex(packets_within_ms(10), "00, 01, 02, 03, 04, 05, 06, 07 A0860100 000000");
}

/* The command, with a number in the place of its list. */
static struct hex ask_of_list(const char *start, unsigned list, const char *end)
{
    g_autofree char *command = g_strdup_printf("%s %02X00 %s", start, list, end);

    return ask(command);
}

/* 16 lists of 4 ODTs, each with the two halves of the coolant. */
static void configure_all_lists(void)
{
    start("l29");
    assert_answer("D5 00 1000", "FF");
    for (unsigned list = 0; list < 16; list++) {
        assert_hex(ask_of_list("D4 00", list, "04"), "FF");
    }
    for (unsigned odt = 0; odt < 64; odt++) {
        g_autofree char *commands = g_strdup_printf("D3 00 %02X00 %02X 02, E2 00 %02X00 %02X 00,"
                                                    "E1 FF 02 00 00200000, E1 FF 02 00 02200000",
                                                    odt / 4, odt % 4, odt / 4, odt % 4);

        command_all(commands);
    }
}

TEST(all_lists_odts_and_entries_can_be_in_use_at_once)
{
    g_autoptr(GString) samples = g_string_new("00 A0860100");

    for (unsigned odt = 1; odt < 64; odt++) {
        g_string_append_printf(samples, ",%02X A0860100", odt);
    }
    configure_all_lists();
    assert_answer("DD 00", "FF");
    assert_answer("FD", "FF 00 00 00 0000");
    for (unsigned list = 0; list < 16; list++) {
        assert_hex(ask_of_list("DE 02", list, ""),
                   hex_of((uint8_t[]){0xFF, (uint8_t)(4 * list)}, 2).text);
    }
    assert_answer("DD 01", "FF");
    assert_hex(packets_within_ms(10), samples->str);
    assert_answer("FE", "FF");
    assert_hex(packets_within_ms(10), "");
}

TEST(selected_lists_start_and_stop_together)
{
    configure_two_lists();
    assert_answer("DF 00 0100", "FF 00 0000 0100 02 07");
    assert_answer("DE 02 0100", "FF 02");
    assert_answer("DF 00 0100", "FF 01 0000 0100 02 07");
    assert_answer("DD 01", "FF");
    assert_answer("DF 00 0100", "FF 40 0000 0100 02 07");
    assert_hex(packets_within_ms(199), "");
    assert_hex(packets_within_ms(201), "02 50C30000, 02 50C30000");
    assert_answer("DD 02", "FF");
    assert_hex(write_key("min_on_time", 1), "FF");
    assert_hex(packets_within_ms(200), "02 01000000");
    assert_answer("EB 01 00 01", "FF"); /* DAQ shows the ECU's page */
    assert_hex(packets_within_ms(200), "02 50C30000");
    assert_answer("DE 02 0100", "FF 02");
    assert_answer("DD 02", "FF");
    assert_hex(packets_within_ms(1000), "");
}

TEST(each_way_to_end_the_measurement_ends_it)
{
    static const char *const commands[] = {"DD 00", "D6", "FE", "FF 00", "E3 00 0000"};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        configure_two_lists();
        assert_answer("DE 01 0000", "FF 00");
        assert_memory_equal(ask(commands[i]).text, "FF", 2);
        assert_hex(packets_within_ms(1000), "");
    }
    assert_answer("DE 01 0000", "FE 2A"); /* cleared */
    assert_answer("DE 01 0100", "FF 02");
}

TEST(allocation_keeps_its_order_and_its_limits)
{
    start("l29");
    assert_answer("D4 00 0000 01", "FE 29");
    assert_answer("D5 00 1100", "FE 30");
    assert_answer("D5 00 1000", "FF");
    assert_answer("D3 00 0000 00 01", "FE 29");
    assert_answer("D4 00 1000 01", "FE 22");
    assert_answer("D4 00 0000 41", "FE 30");
    assert_answer("D4 00 0000 40", "FF");
    assert_answer("D4 00 0000 01", "FE 29");
    assert_answer("D5 00 0100", "FE 29");
    assert_answer("D3 00 0000 40 01", "FE 22");
    assert_answer("D3 00 0000 3F 81", "FE 30");
    assert_answer("D3 00 0000 3F 80", "FF");
    assert_answer("D3 00 0000 3F 01", "FE 29");
    assert_answer("D4 00 0100 00", "FE 29");
}

TEST(a_single_odt_or_entry_ends_the_step_before_it)
{
    start("l29");
    command_all("D5 00 0200 AAAAAAAA, D4 00 0000 01");
    assert_answer("D5 00 0200", "FE 29");
    assert_answer("D4 00 0000 01", "FE 29");
    assert_answer("D3 00 0000 00 01", "FF");
    assert_answer("D4 00 0100 01", "FE 29");
    assert_answer("D3 00 0000 00 01", "FE 29");
}

TEST(a_list_that_could_not_be_sent_is_refused)
{
    configure_two_lists();
    assert_answer("E1 FF 01 00" COOLANT, "FE 22"); /* past the ODT's last entry */
    assert_answer("E2 00 0000 00 02", "FE 22");
    assert_answer("E1 FF 01 00" COOLANT, "FE 22");
    assert_answer("E2 00 0000 00 01", "FF");
    assert_answer("E1 FF 04 00" COOLANT, "FE 2A"); /* eight bytes */
    assert_answer("E1 FF 08 00" COOLANT, "FE 22");
    assert_answer("E1 00 01 00" COOLANT, "FE 22");
    assert_answer("E1 FF 01 01" COOLANT, "FE 22");
    assert_answer("E1 FF 01 00 00500000", "FE 24");
    assert_answer("FA 01", "FF 00 0000 03000000");
    assert_answer("E1 FF 01 00 00000100", "FE 24");
    assert_answer("E1 FF 03 00" COOLANT, "FF");
    assert_answer("E0 01 0000 0000 01 00", "FE 27"); /* alternating */
    assert_answer("E0 02 0000 0000 01 00", "FE 27"); /* stimulation */
    assert_answer("E0 10 0000 0000 01 00", "FE 27"); /* timestamps */
    assert_answer("E0 20 0000 0000 01 00", "FE 27"); /* no ODT number */
    assert_answer("E0 00 0000 0200 01 00", "FE 22");
    assert_answer("E0 00 0200 0000 01 00", "FE 22");
    assert_answer("DE 03 0000", "FE 27");
    assert_answer("DD 03", "FE 27");
    assert_answer("DE 01 0200", "FE 22");
    assert_answer("DF 00 0200", "FE 22");
    assert_answer("E3 00 0200", "FE 22");
}

TEST(a_running_list_cannot_be_changed)
{
    configure_two_lists();
    assert_answer("DE 01 0000", "FF 00");
    assert_answer("E2 00 0000 00 00", "FE 11");
    assert_answer("E1 FF 01 00" COOLANT, "FE 11");
    assert_answer("E0 00 0000 0100 01 00", "FE 11");
    command_all("E0 00 0100 0100 01 00, E2 00 0100 00 00, E1 FF 01 00" COOLANT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_option_the_node_is_deaf_to_xcp),
        cmocka_unit_test(the_slave_is_silent_outside_a_session),
        cmocka_unit_test(the_ids_can_have_29_bits_and_the_frames_can_be_fd),
        cmocka_unit_test(an_id_of_7ff_still_has_11_bits),
        cmocka_unit_test(the_standard_commands_answer),
        cmocka_unit_test(values_are_thousandths_and_any_range_of_them_can_be_read),
        cmocka_unit_test(nothing_else_can_be_read),
        cmocka_unit_test(the_timers_run_between_the_nodes_steps),
        cmocka_unit_test(a_write_acts_at_once),
        cmocka_unit_test(a_write_that_the_profile_would_refuse_changes_nothing),
        cmocka_unit_test(only_whole_calibrations_can_be_written),
        cmocka_unit_test(a_block_can_be_written_six_bytes_at_a_time),
        cmocka_unit_test(a_value_that_is_written_back_keeps_all_its_digits),
        cmocka_unit_test(the_ecu_and_the_master_each_have_a_page),
        cmocka_unit_test(the_reference_page_can_be_copied_and_never_overwritten),
        cmocka_unit_test(a_page_command_says_what_is_wrong_with_it),
        cmocka_unit_test(the_checksum_is_zlibs),
        cmocka_unit_test(the_cvn_follows_the_page_in_use_and_outlasts_a_reset),
        cmocka_unit_test(the_daq_processor_describes_itself),
        cmocka_unit_test(a_list_is_sent_at_each_of_its_events),
        cmocka_unit_test(a_prescaler_of_0_slows_nothing),
        cmocka_unit_test(a_list_needs_one_byte_in_any_odt_and_an_entry_may_have_seven),
        cmocka_unit_test(all_lists_odts_and_entries_can_be_in_use_at_once),
        cmocka_unit_test(selected_lists_start_and_stop_together),
        cmocka_unit_test(each_way_to_end_the_measurement_ends_it),
        cmocka_unit_test(allocation_keeps_its_order_and_its_limits),
        cmocka_unit_test(a_single_odt_or_entry_ends_the_step_before_it),
        cmocka_unit_test(a_list_that_could_not_be_sent_is_refused),
        cmocka_unit_test(a_running_list_cannot_be_changed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
