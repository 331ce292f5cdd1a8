/* The node on a J1939 network. The test plays a service tool at F9, an engine at 00, and rivals. */
#include <stdio.h>
#include <string.h>

#include "core/node/identifiers.h"
#include "support/frames.h"
#include "support/storage.h"
#include "support/tester.h"
#include "support/texts.h"

#define CLAIM "18EEFF4E#01000000003A0000"
#define NO_CODES "00FF00000000FFFF"
#define HEALTHY "18FECA4E#" NO_CODES
#define FAN_OFF "18FEBD4E#00FFFFFFFFFFFFFF"
#define LOWER_NAME "0000000000000000"
#define HIGHER_NAME "FFFFFFFFFFFFFFFE"
#define MOVABLE "01000000003A0080"

/* Command is for FE, Pinned and TSC1 for 03, Report for FE, and Long, Paged and Shared have 10
 * bytes. */
static const char dbc[] =
    "BU_: Engine Fan\n"
    "BO_ 2566844158 ET1: 8 Engine\n SG_ Coolant : 0|8@1+ (1,-40) [-40|210] \"degC\" Fan\n"
    "BO_ 2566844926 CCVS1: 8 Engine\n SG_ Speed : 8|16@1+ (0.00390625,0) [0|250] \"km/h\" Fan\n"
    "BO_ 2565865214 Command: 8 Engine\n SG_ Rpm : 0|16@1+ (1,0) [0|9000] \"rpm\" Fan\n"
    "BO_ 2564817918 Pinned: 8 Engine\n SG_ Rpm : 0|16@1+ (1,0) [0|9000] \"rpm\" Fan\n"
    "BO_ 2566841342 EC1: 10 Engine\n SG_ Rpm : 64|16@1+ (1,0) [0|9000] \"rpm\" Fan\n"
    "BO_ 2566831614 FD1: 8 Fan\n SG_ Percent : 0|8@1+ (0.4,0) [0|100] \"%\" Engine\n"
    "BO_ 2564751102 Report: 8 Fan\n SG_ Level : 0|8@1+ (1,0) [0|2] \"\" Engine\n"
    "BO_ 2566848766 Long: 10 Fan\n SG_ Level : 72|8@1+ (1,0) [0|2] \"\" Engine\n"
    "BO_ 2566849022 Paged: 10 Fan\n SG_ Page M : 0|8@1+ (1,0) [0|2] \"\" Engine\n"
    " SG_ A m1 : 8|8@1+ (1,0) [0|2] \"\" Engine\n SG_ B m2 : 8|8@1+ (1,0) [0|2] \"\" Engine\n"
    "BO_ 2566834942 DM1: 8 Fan\n SG_ Lamps : 0|8@1+ (1,0) [0|255] \"\" Engine\n"
    "BO_ 2566849278 Shared: 10 Fan\n SG_ Page M : 0|8@1+ (1,0) [0|3] \"\" Engine\n"
    " SG_ All m1 : 16|8@1+ (1,0) [0|2] \"\" Engine\n SG_ A m1 : 8|8@1+ (1,0) [0|2] \"\" Engine\n"
    " SG_ B m2 : 8|8@1+ (1,0) [0|2] \"\" Engine\n SG_ C m3 : 8|8@1+ (1,0) [0|2] \"\" Engine\n"
    "BO_ 2348811262 TSC1: 8 Fan\n SG_ Level : 0|8@1+ (1,0) [0|2] \"\" Engine\n"
    "BO_ 256 Plain: 1 Fan\n SG_ Level : 0|8@1+ (1,0) [0|2] \"\" Engine\n"
    "BA_DEF_ \"ProtocolType\" STRING;\nBA_ \"ProtocolType\" \"J1939\";\n"
    "SG_MUL_VAL_ 2566849278 All Page 1-3;\n";

#define ON "[map]\nj1939 = on\n"
#define COOLANT "[CoolantTemp]\nfrom = ET1.Coolant\ntimeout = none\n"
#define OUTPUT(message, signal, from)                                                              \
    "[" message "]\ncycle = 1 h\non_change = no\n[" message "." signal "]\nfrom = " from "\n"
#define FAN_DRIVE                                                                                  \
    ON COOLANT "[VehicleSpeed]\nfrom = CCVS1.Speed\ntimeout = none\n" OUTPUT("FD1", "Percent",     \
                                                                             "Fan1Speed")

static struct node node;
static struct hex sent;

static void note_frame(void *context, int64_t time_us, const struct frame *frame,
                       enum delivery delivery)
{
    size_t used = strlen(sent.text);

    (void)context;
    (void)time_us;
    (void)delivery;
    snprintf(sent.text + used, sizeof sent.text - used, "%s%.25s", used > 0 ? "," : "",
             frame_to_text(frame).text);
}

/* The frames that the node sends in that time, with commas between them. */
static struct hex after_ms(int64_t wait_ms)
{
    sent.text[0] = '\0';
    node_advance(&node, node.now_us + wait_ms * US_PER_MS);
    return sent;
}

static struct hex give(const char *text)
{
    struct frame frame = frame_from_text(text);

    sent.text[0] = '\0';
    node_receive(&node, node.now_us, &frame);
    return sent;
}

static struct hex launch(const struct setup *setup)
{
    node_start(&node, &setup->node, storage_for(&setup->node), NULL);
    node_add_observer(&node, (struct node_observer){.sent = note_frame});
    return after_ms(0);
}

static struct hex start(const char *map)
{
    return launch(setup_from_texts(dbc, map));
}

static struct hex start_movable(const char *map)
{
    struct setup *setup = setup_from_texts(dbc, map);

    setup->node.j1939.name |= NAME_MAY_MOVE;
    return launch(setup);
}

/* Asks for a PGN as F9, takes all packets, and returns the bytes. */
static struct hex read_long(const char *pgn)
{
    char text[32];
    struct hex bytes = {""};

    snprintf(text, sizeof text, "18EA4EF9#%s", pgn);
    struct frame rts = frame_from_text(give(text).text);

    assert_int_equal(rts.id, 0x1CECF94E);
    for (unsigned packet = 1; packet <= rts.data[3]; packet++) {
        snprintf(text, sizeof text, "1CEC4EF9#1101%02XFFFF%s", packet, pgn);
        g_strlcat(bytes.text, give(text).text + strlen("1CEBF94E#01"), sizeof bytes.text);
    }
    snprintf(text, sizeof text, "1CEC4EF9#13%02X00%02XFF%s", rts.data[1], rts.data[3], pgn);
    assert_hex(give(text), "");
    bytes.text[(size_t)2 * rts.data[1]] = '\0';
    return bytes;
}

/* 4 s after launch, P0118 has just set. */
static void start_with_open_sensor(void)
{
    start(FAN_DRIVE);
    give("18FEEE00#00FFFFFFFFFFFFFF");
    give("18FEF100#FF000AFFFFFFFFFF");
    after_ms(3999);
    assert_hex(after_ms(1), "18FECA4E#44FF6E000301FFFF");
}

static double engine_rpm(void)
{
    return node.control.readings[INPUT_ENGINE_SPEED].value;
}

static bool is_listed(struct id_list list, const char *text)
{
    struct frame frame = frame_from_text(text);

    return id_list_matches(&list, &frame);
}

static bool gives_work(const char *text)
{
    struct frame frame = frame_from_text(text);

    return j1939_receive(node.protocol_states[PROTOCOL_J1939], &node.control, &frame, node.now_us);
}

TEST(it_claims_first_and_then_sends_dm1_each_second)
{
    assert_hex(start(FAN_DRIVE), CLAIM "," HEALTHY "," FAN_OFF);
    assert_hex(after_ms(999), "");
    assert_hex(after_ms(1), HEALTHY);
    assert_hex(after_ms(1000), HEALTHY);
}

TEST(uds_28_stops_dm1_too_until_the_session_ends)
{
    start(FAN_DRIVE);
    give("7E0#021003");
    give("7E0#03280101");
    assert_hex(after_ms(4999), "");
    assert_hex(after_ms(1), HEALTHY);
}

TEST(a_dm1_that_was_held_back_does_not_shift_the_later_ones)
{
    start(FAN_DRIVE);
    after_ms(300);
    give("7E0#021003");
    give("7E0#03280101");
    assert_hex(after_ms(5000), HEALTHY);
    assert_hex(after_ms(699), "");
    assert_hex(after_ms(1), HEALTHY);
}

TEST(it_answers_a_request_for_claims_that_is_to_it_or_to_all)
{
    start(FAN_DRIVE);
    assert_hex(give("18EAFFFE#00EE00"), CLAIM);
    assert_hex(give("18EA4EF9#00EE00FFFFFFFFFF"), CLAIM);
    assert_hex(give("18EA4FF9#00EE00"), "");
    assert_hex(give("18EA4EF9#00EE"), "");
}

TEST(it_defends_its_address_against_a_higher_name)
{
    start(FAN_DRIVE);
    assert_hex(give("18EEFF4E#" HIGHER_NAME), CLAIM);
    assert_hex(give("18EEFF4F#" LOWER_NAME), "");
    assert_hex(give(CLAIM), "");
    assert_hex(after_ms(1000), HEALTHY);
}

TEST(after_a_loss_it_says_so_from_fe_and_sends_no_other_j1939_frame)
{
    start(ON COOLANT "[FD1]\ncycle = 1 s\n[FD1.Percent]\nfrom = Fan1Speed\n"
                     "[Plain]\ncycle = 1 s\n[Plain.Level]\nfrom = FanLevel\n");
    give("18EA4EF9#ECFE00");
    assert_hex(give("18EEFF4E#" LOWER_NAME), "");
    assert_hex(after_ms(153), "18EEFFFE#01000000003A0000");
    assert_hex(after_ms(2000), "100#00,100#00");
    assert_hex(give("18EAFFF9#CAFE00"), "");
    assert_hex(give("18EEFFFE#" HIGHER_NAME), "");
    give("18EAFFF9#00EE00");
    assert_hex(after_ms(153), "18EEFFFE#01000000003A0000");
}

TEST(a_name_that_may_move_takes_a_free_address_and_waits_250_ms)
{
    start_movable(FAN_DRIVE);
    give("18EEFF80#" HIGHER_NAME);
    assert_hex(give("18EEFF4E#" LOWER_NAME), "18EEFF81#" MOVABLE);
    assert_hex(give("18EA81F9#CAFE00"), "");
    assert_hex(after_ms(249), "");
    assert_hex(after_ms(1), "18FECA81#" NO_CODES);
    assert_hex(give("18EA81F9#BDFE00"), "18FEBD81#00FFFFFFFFFFFFFF");
    assert_hex(give("18EA4EF9#BDFE00"), "");
    assert_hex(after_ms(999), "");
    assert_hex(after_ms(1), "18FECA81#" NO_CODES);
}

TEST(with_no_free_address_it_has_none)
{
    char text[32];

    start_movable(FAN_DRIVE);
    for (unsigned address = 0x80; address <= 0xF7; address++) {
        snprintf(text, sizeof text, "18EEFF%02X#" HIGHER_NAME, address);
        give(text);
    }
    give("18EEFF4E#" LOWER_NAME);
    assert_hex(after_ms(2000), "18EEFFFE#" MOVABLE);
}

TEST(an_unknown_pgn_gets_a_nack_only_if_the_request_was_to_us)
{
    start(FAN_DRIVE);
    assert_hex(give("18EA4EF9#E5FE00"), "18E8FF4E#01FFFFFFF9E5FE00");
    assert_hex(give("18EA4EF9#EEFE00"), "18E8FF4E#01FFFFFFF9EEFE00");
    assert_hex(give("18EAFFF9#E5FE00"), "");
    assert_hex(give("18EA4EFE#E5FE00"), "");
}

TEST(with_no_code_each_list_is_one_frame)
{
    start(FAN_DRIVE);
    assert_hex(give("18EAFFF9#CAFE00"), HEALTHY);
    assert_hex(give("18EA4EF9#CBFE00"), "18FECB4E#" NO_CODES);
    assert_hex(give("18EA4EF9#CDFE00"), "18FECD4E#0000000000FFFFFF");
    assert_hex(give("18EA4EF9#CEFE00"), "18FECE4E#0000050000000000");
}

TEST(it_tells_who_it_is_by_rts_or_by_bam)
{
    struct setup *setup = setup_from_texts(dbc, FAN_DRIVE);

    strcpy(setup->node.diag.vin, TEST_VIN);
    strcpy(setup->node.diag.identities[IDENTITY_PART_NUMBER], "A*B");
    strcpy(setup->node.diag.identities[IDENTITY_SERIAL_NUMBER], "7");
    strcpy(setup->node.diag.identities[IDENTITY_SOFTWARE_NUMBER], "S");
    strcpy(setup->node.diag.identities[IDENTITY_SOFTWARE_VERSION], "12");
    launch(setup);
    assert_hex(read_long("ECFE00"), TEST_VIN_HEX "2A");
    assert_hex(read_long("EBFE00"), "46414E4543 2A 413F42 2A 37 2A 2A");
    assert_hex(read_long("DAFE00"), "03 53 2A 3132 2A 6C3239 2A");
    assert_hex(give("18EAFFF9#ECFE00"), "1CECFF4E#20120003FFECFE00");
}

TEST(a_software_id_that_fits_one_frame_is_padded_with_ff)
{
    struct setup *setup = setup_from_texts(dbc, FAN_DRIVE);

    strcpy(setup->node.diag.identities[IDENTITY_SOFTWARE_NUMBER], "");
    strcpy(setup->node.diag.identities[IDENTITY_SOFTWARE_VERSION], "");
    launch(setup);
    assert_hex(give("18EA4EF9#DAFE00"), "18FEDA4E#03 2A 2A 6C3239 2A FF");
}

TEST(a_ninth_long_reply_at_once_is_refused_as_busy)
{
    char text[32];

    start(FAN_DRIVE);
    for (unsigned requester = 1; requester <= 8; requester++) {
        snprintf(text, sizeof text, "18EA4E%02X#ECFE00", requester);
        assert_contains(give(text).text, "#10120003FFECFE00");
    }
    assert_hex(give("18EA4EF9#ECFE00"), "18E8FF4E#03FFFFFFF9ECFE00");
}

TEST(a_fifth_sender_at_once_is_refused_for_lack_of_resources)
{
    char text[32];

    start(FAN_DRIVE);
    for (unsigned source = 1; source <= 4; source++) {
        snprintf(text, sizeof text, "1CEC4E%02X#100A0002FFE3FE00", source);
        assert_contains(give(text).text, "#110201FFFFE3FE00");
    }
    assert_hex(give("1CEC4EF9#100A0002FFE3FE00"), "1CECF94E#FF02FFFFFFE3FE00");
}

TEST(an_open_sensor_is_spn_110_and_p0118_with_one_freeze_frame)
{
    start_with_open_sensor();
    assert_hex(give("18EA4EF9#CEFE00"), "18FECE4E#0100050000000000");
    assert_hex(read_long("CDFE00"), "0C 6E000301 FF FF FFFF FF 00 000A");
    assert_contains(give("7E0#03190201").text, "7E8#075902FF011800");
}

TEST(a_healed_code_moves_to_dm2_at_once_and_dm3_clears_it)
{
    start_with_open_sensor();
    after_ms(300);
    give("18FEEE00#80FFFFFFFFFFFFFF");
    after_ms(4999);
    assert_hex(after_ms(1), "18FECA4E#40FF00000000FFFF");
    assert_hex(give("18EA4EF9#D3FE00"), "18E8FF4E#00FFFFFFF9D3FE00");
    assert_hex(give("18EA4EF9#CBFE00"), "18FECB4E#40FF6E000301FFFF");
    assert_hex(give("18EAFFF9#CCFE00"), HEALTHY);
    assert_contains(give("7E0#0319020C").text, "7E8#035902FF");
}

TEST(a_clear_by_either_protocol_clears_both)
{
    start_with_open_sensor();
    give("18FEEE00#80FFFFFFFFFFFFFF");
    assert_hex(give("18EA4EF9#CCFE00"), "18E8FF4E#00FFFFFFF9CCFE00");
    assert_hex(give("18EA4EF9#D3FE00"), "18E8FF4E#00FFFFFFF9D3FE00," HEALTHY);
    assert_contains(give("7E0#0319020D").text, "7E8#035902FF");

    start_with_open_sensor();
    give("18FEEE00#80FFFFFFFFFFFFFF");
    assert_contains(give("7E0#0414FFFFFF").text, HEALTHY);
    assert_hex(give("18EA4EF9#CBFE00"), "18FECB4E#" NO_CODES);
}

TEST(two_codes_go_by_bam_and_a_newer_list_waits_for_its_end)
{
    start(FAN_DRIVE);
    give("18FEEE00#00FFFFFFFFFFFFFF");
    give("18FEF100#FFFFFEFFFFFFFFFF");
    after_ms(3999);
    assert_hex(after_ms(1), "1CECFF4E#200A0002FFCAFE00");
    give("18FEEE00#80FFFFFFFFFFFFFF");
    give("18FEF100#FF0000FFFFFFFFFF");
    assert_hex(give("18EAFFF9#D3FE00"), "");
    assert_hex(after_ms(100), "1CEBFF4E#0144FF6E00030154,1CEBFF4E#02000201FFFFFFFF," HEALTHY);
}

TEST(a_long_dm1_that_waits_for_its_turn_also_answers_a_request_to_all)
{
    start(FAN_DRIVE);
    give("18FEEE00#00FFFFFFFFFFFFFF");
    give("18FEF100#FFFFFEFFFFFFFFFF");
    after_ms(3990);
    give("18EAFFF9#ECFE00");
    assert_hex(after_ms(10), "");
    assert_hex(give("18EAFFF9#CAFE00"), "");
    assert_contains(after_ms(140).text, "1CECFF4E#200A0002FFCAFE00");
    assert_hex(after_ms(800), "1CEBFF4E#0144FF6E00030154,1CEBFF4E#02000201FFFFFFFF");
}

TEST(overheating_lights_the_red_lamp_and_a_short_to_battery_is_fmi_3)
{
    struct fault_memory *memory = &node.control.memory;

    start(FAN_DRIVE);
    give("18FEEE00#AAFFFFFFFFFFFFFF");
    after_ms(8000);
    assert_contains(after_ms(1000).text, "0FF6E000001FFFF");
    assert_int_equal(dm_lamps(&node.control) & 0x3F, 0x10);
    for (int i = 0; i < 200; i++) {
        fault_memory_fail(memory,
                          &(struct dtc_failure){DTC_P0480, .type = FAILURE_SHORT_TO_BATTERY});
    }
    assert_contains(give("18EA4EF9#CBFE00").text, "FF2F04037EFFFF");
}

TEST(a_placeholder_takes_any_destination_or_with_j1939_ours_and_ff)
{
    start(COOLANT "[EngineSpeed]\nfrom = Command.Rpm\n");
    give("18EF0300#0100FFFFFFFFFFFF");
    assert_true(engine_rpm() == 1);

    start_movable(ON COOLANT "[EngineSpeed]\nfrom = Command.Rpm\n");
    give("18EFFF00#0100FFFFFFFFFFFF");
    give("18EF0300#0200FFFFFFFFFFFF");
    assert_true(engine_rpm() == 1);
    give("18EF4E00#0300FFFFFFFFFFFF");
    assert_true(engine_rpm() == 3);
    give("18EEFF4E#" LOWER_NAME);
    give("18EF8000#0400FFFFFFFFFFFF");
    give("18EF4E00#0500FFFFFFFFFFFF");
    assert_true(engine_rpm() == 4);
    assert_true(is_listed(node_received_ids(node.setup), "18EF8000#00"));
}

TEST(another_destination_takes_only_itself_and_ff)
{
    start(ON COOLANT "[EngineSpeed]\nfrom = Pinned.Rpm\n");
    give("18E0FF00#0100FFFFFFFFFFFF");
    give("18E04E00#0200FFFFFFFFFFFF");
    assert_true(engine_rpm() == 1);
    give("18E00300#0300FFFFFFFFFFFF");
    assert_true(engine_rpm() == 3);
}

TEST(a_message_for_fe_goes_to_ff_or_to_its_requester)
{
    assert_contains(start(ON COOLANT OUTPUT("Report", "Level", "FanLevel")).text, "18DEFF4E#00");
    assert_hex(give("18EA4EF9#00DE00"), "18DEF94E#00FFFFFFFFFFFFFF");
    assert_hex(give("18EAFFF9#00DE00"), "18DEFF4E#00FFFFFFFFFFFFFF");
}

TEST(only_the_answer_goes_to_the_requester)
{
    start(ON COOLANT "[Report]\ncycle = 1 s\n[Report.Level]\nfrom = FanLevel\n");
    give("18EA4EF9#00DE00");
    assert_contains(after_ms(1000).text, "18DEFF4E#00");
}

TEST(zeroed_storage_is_no_request_for_pgn_0)
{
    struct setup *setup = setup_from_texts(dbc, ON COOLANT OUTPUT("TSC1", "Level", "FanLevel"));
    void *storage = memset(storage_for(&setup->node), 0, node_storage_bytes(&setup->node));

    node_start(&node, &setup->node, storage, NULL);
    node_add_observer(&node, (struct node_observer){.sent = note_frame});
    assert_contains(after_ms(0).text, "0C00034E#00");
}

TEST(a_dbc_s_own_dm1_is_not_sent_beside_ours)
{
    assert_hex(start(ON COOLANT OUTPUT("DM1", "Lamps", "FanLevel")), CLAIM "," HEALTHY);
}

TEST(a_long_message_goes_by_bam_and_on_request_by_rts)
{
    start(ON COOLANT OUTPUT("Long", "Level", "FanLevel"));
    assert_hex(after_ms(100), "1CEBFF4E#01FFFFFFFFFFFFFF,1CEBFF4E#02FFFF00FFFFFFFF");
    assert_hex(read_long("00FF00"), "FFFFFFFFFFFFFFFFFF00");
}

TEST(with_j1939_off_only_the_transport_is_left_and_each_page_gets_its_turn)
{
    assert_hex(start(COOLANT
                     "[Paged]\nj1939_source = 0x21\ncycle = 1 h\n[Paged.A]\nfrom = FanLevel\n"
                     "[Paged.B]\nfrom = FanLevel\n"),
               "1CECFF21#200A0002FF01FF00");
    assert_hex(give("18EAFFF9#CAFE00"), "");
    struct hex frames = after_ms(2000);

    assert_contains(frames.text, "1CEBFF21#010100FF");
    assert_contains(frames.text, "1CEBFF21#010200FF");
}

TEST(pages_that_share_a_signal_each_get_their_turn)
{
    start(ON COOLANT OUTPUT(
        "Shared", "All", "FanLevel") "[Shared.A]\nfrom = FanLevel\n"
                                     "[Shared.B]\nfrom = FanLevel\n[Shared.C]\nfrom = FanLevel\n");
    struct hex frames = after_ms(900);

    assert_contains(frames.text, "1CEBFF4E#01010000FF");
    assert_contains(frames.text, "1CEBFF4E#01020000FF");
    assert_contains(frames.text, "1CEBFF4E#01030000FF");
}

TEST(a_long_input_comes_by_bam_or_by_rts)
{
    start(ON COOLANT "[EngineSpeed]\nfrom = EC1.Rpm\n");
    assert_hex(give("1CECFF00#200A0002FFE3FE00"), "");
    give("1CEBFF00#01FFFFFFFFFFFFFF");
    give("1CEBFF00#02FF2003FFFFFFFF");
    assert_true(engine_rpm() == 800);
    assert_hex(give("1CEC4E00#100A0002FFE3FE00"), "1CEC004E#110201FFFFE3FE00");
    give("1CEB4E00#01FFFFFFFFFFFFFF");
    assert_hex(give("1CEB4E00#02FF2103FFFFFFFF"), "1CEC004E#130A0002FFE3FE00");
    assert_true(engine_rpm() == 801);
    assert_true(is_listed(node_received_ids(node.setup), "1CEBFF00#00"));
}

TEST(it_listens_for_requests_and_claims_and_owns_only_its_groups_from_its_address)
{
    start(FAN_DRIVE);
    assert_true(is_listed(node_received_ids(node.setup), "18EA4EF9#"));
    assert_true(is_listed(node_received_ids(node.setup), "18EEFF80#"));
    assert_true(is_listed(node_sent_ids(node.setup), "18E8FF4E#"));
    assert_true(is_listed(node_sent_ids(node.setup), "18FECA4E#"));
    assert_false(is_listed(node_sent_ids(node.setup), "18FECA00#"));
    assert_false(is_listed(node_sent_ids(node.setup), "18FEEE4E#"));
}

TEST(with_j1939_off_it_owns_and_heeds_only_the_transport)
{
    start(COOLANT OUTPUT("Long", "Level", "FanLevel"));
    assert_true(is_listed(node_sent_ids(node.setup), "1CEBFF4E#"));
    assert_false(is_listed(node_sent_ids(node.setup), "18E8FF4E#"));
    assert_false(gives_work("18EA4EF9#CAFE00"));
}

TEST(the_traffic_of_others_gives_it_no_work)
{
    start(FAN_DRIVE);
    assert_false(gives_work("18EA00F9#CAFE00"));
    assert_false(gives_work("18EEFF80#" LOWER_NAME));
    assert_false(gives_work("1CECFF00#200A0002FFE3FE00"));
    assert_false(gives_work("18EF4E00#00"));
    assert_true(gives_work("18EA4EF9#CAFE00"));
}

TEST(only_a_claim_under_another_name_is_a_rival_s_though_it_has_our_id)
{
    struct frame ours = frame_from_text(CLAIM);
    struct frame theirs = frame_from_text("18EEFF4E#" LOWER_NAME);

    start(FAN_DRIVE);
    struct id_list ids = node_sent_ids(node.setup);

    assert_true(id_list_matches(&ids, &ours));
    assert_false(is_rival_claim(node.setup, &ours));
    assert_true(is_rival_claim(node.setup, &theirs));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_claims_first_and_then_sends_dm1_each_second),
        cmocka_unit_test(uds_28_stops_dm1_too_until_the_session_ends),
        cmocka_unit_test(a_dm1_that_was_held_back_does_not_shift_the_later_ones),
        cmocka_unit_test(it_answers_a_request_for_claims_that_is_to_it_or_to_all),
        cmocka_unit_test(it_defends_its_address_against_a_higher_name),
        cmocka_unit_test(after_a_loss_it_says_so_from_fe_and_sends_no_other_j1939_frame),
        cmocka_unit_test(a_name_that_may_move_takes_a_free_address_and_waits_250_ms),
        cmocka_unit_test(with_no_free_address_it_has_none),
        cmocka_unit_test(an_unknown_pgn_gets_a_nack_only_if_the_request_was_to_us),
        cmocka_unit_test(with_no_code_each_list_is_one_frame),
        cmocka_unit_test(it_tells_who_it_is_by_rts_or_by_bam),
        cmocka_unit_test(a_software_id_that_fits_one_frame_is_padded_with_ff),
        cmocka_unit_test(a_ninth_long_reply_at_once_is_refused_as_busy),
        cmocka_unit_test(a_fifth_sender_at_once_is_refused_for_lack_of_resources),
        cmocka_unit_test(an_open_sensor_is_spn_110_and_p0118_with_one_freeze_frame),
        cmocka_unit_test(a_healed_code_moves_to_dm2_at_once_and_dm3_clears_it),
        cmocka_unit_test(a_clear_by_either_protocol_clears_both),
        cmocka_unit_test(two_codes_go_by_bam_and_a_newer_list_waits_for_its_end),
        cmocka_unit_test(a_long_dm1_that_waits_for_its_turn_also_answers_a_request_to_all),
        cmocka_unit_test(overheating_lights_the_red_lamp_and_a_short_to_battery_is_fmi_3),
        cmocka_unit_test(a_placeholder_takes_any_destination_or_with_j1939_ours_and_ff),
        cmocka_unit_test(another_destination_takes_only_itself_and_ff),
        cmocka_unit_test(a_message_for_fe_goes_to_ff_or_to_its_requester),
        cmocka_unit_test(only_the_answer_goes_to_the_requester),
        cmocka_unit_test(zeroed_storage_is_no_request_for_pgn_0),
        cmocka_unit_test(a_dbc_s_own_dm1_is_not_sent_beside_ours),
        cmocka_unit_test(a_long_message_goes_by_bam_and_on_request_by_rts),
        cmocka_unit_test(with_j1939_off_only_the_transport_is_left_and_each_page_gets_its_turn),
        cmocka_unit_test(pages_that_share_a_signal_each_get_their_turn),
        cmocka_unit_test(a_long_input_comes_by_bam_or_by_rts),
        cmocka_unit_test(
            it_listens_for_requests_and_claims_and_owns_only_its_groups_from_its_address),
        cmocka_unit_test(with_j1939_off_it_owns_and_heeds_only_the_transport),
        cmocka_unit_test(the_traffic_of_others_gives_it_no_work),
        cmocka_unit_test(only_a_claim_under_another_name_is_a_rival_s_though_it_has_our_id),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
