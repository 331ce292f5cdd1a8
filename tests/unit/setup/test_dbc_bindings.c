/* From the text of a DBC file and a map to what the node reads in a frame. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "support/frames.h"
#include "support/texts.h"
#include "support/unit.h"

#include "setup/map/bindings.h"

#define ECT " SG_ Ect : 0|8@1+ (1,-40) [-40|215] \"C\" FAN\n"
#define ENG "BO_ 256 Eng: 8 X\n" ECT
#define COOLANT "[CoolantTemp]\nfrom = Eng.Ect\n"
#define J1939                                                                                      \
    "BO_ 2566844158 Eng: 8 X\n" ECT " SG_ Vss : 8|16@1+ (0.00390625,0) [0|250.996] \"km/h\" X\n"   \
    " SG_ Ac : 24|2@1+ (1,0) [0|3] \"\" X\nBA_ \"ProtocolType\" \"J1939\";\n"

static const struct node_setup *node;

static void bind_request(const struct binding_request *request)
{
    node = &setup_from_request(&(struct setup_request){.binding = *request})->node;
}

static void bind_texts(const char *dbc_text, const char *map_text)
{
    node = &setup_from_texts(dbc_text, map_text)->node;
}

/* A number, or "invalid", "high", "low" or "nothing". */
static const char *reading_of(enum input input, const char *frame_text)
{
    static const char *const flaws[] = {
        [SAMPLE_TOO_HIGH] = "high", [SAMPLE_TOO_LOW] = "low", [SAMPLE_INVALID] = "invalid"};
    static char number[32];
    struct frame frame = frame_from_text(frame_text);
    struct table_row row = input_row(&node->table, input);
    struct sample sample;

    if (!id_filter_matches(&row.message->filter, &frame) ||
        !com_signal_read(row.signal, &frame, &sample)) {
        return "nothing";
    }
    snprintf(number, sizeof number, "%.9g", sample.value);
    return sample.quality == SAMPLE_VALID ? number : flaws[sample.quality];
}

#define assert_reads(input, frame, expected)                                                       \
    assert_string_equal(reading_of(INPUT_##input, frame), expected)

TEST(an_11_bit_id_is_not_the_29_bit_one_of_the_same_number)
{
    bind_texts(ENG "BO_ 2147483904 B: 1 X\n", COOLANT);
    assert_reads(COOLANT_TEMP, "100#82", "90");
    assert_reads(COOLANT_TEMP, "00000100#FF", "nothing");
}

TEST(a_29_bit_id_without_its_flag_is_never_masked_to_11_bits)
{
    bind_texts("BO_ 419360256 Eng: 8 X\n" ECT, COOLANT);
    assert_reads(COOLANT_TEMP, "18FEEE00#82", "90");
    assert_reads(COOLANT_TEMP, "600#82", "nothing");
}

TEST(a_short_frame_gives_the_signals_that_it_holds_and_no_false_value)
{
    bind_texts("BO_ 258 Eng: 2 X\n SG_ Vss : 0|8@1+ (1,0) [0|0] \"km/h\" X\n"
               " SG_ Ect : 8|8@1+ (1,-40) [-40|215] \"C\" X\n",
               COOLANT "[VehicleSpeed]\nfrom = Eng.Vss\n");
    assert_reads(VEHICLE_SPEED, "102#32", "50");
    assert_reads(COOLANT_TEMP, "102#32", "invalid");
}

TEST(encoding_takes_the_nearest_step)
{
    uint8_t data[1] = {0};

    bind_texts("BO_ 256 Eng: 1 X\n SG_ Ect : 0|8@1+ (0.1,0) [0|0] \"C\" X\n", COOLANT);
    signal_encode(&input_row(&node->table, INPUT_COOLANT_TEMP).signal->layout, data, 0.3);
    assert_int_equal(data[0], 3);
}

TEST(units_convert_from_the_files_own)
{
    static const struct {
        enum input input;
        const char *unit;
        const char *at_200;
    } cases[] = {
        {INPUT_INTAKE_AIR_TEMP, "\u00B0F", "93.333333"}, {INPUT_INTAKE_AIR_TEMP, "K", "-73.15"},
        {INPUT_INTAKE_AIR_TEMP, "deg C", "200"},         {INPUT_INTAKE_AIR_TEMP, "", "200"},
        {INPUT_VEHICLE_SPEED, "MPH", "321.8688"},        {INPUT_VEHICLE_SPEED, "m/s", "720"},
        {INPUT_AC_PRESSURE, "psi", "1378.9514"},         {INPUT_AC_PRESSURE, "bar", "20000"},
    };
    char dbc[256];
    char map[128];

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        snprintf(dbc, sizeof dbc, ENG " SG_ S : 8|8@1+ (1,0) [0|0] \"%s\" X\n", cases[i].unit);
        snprintf(map, sizeof map, COOLANT "[%s]\nfrom = Eng.S\n",
                 builtin_inputs[cases[i].input].name);
        bind_texts(dbc, map);
        assert_string_equal(reading_of(cases[i].input, "100#00C8"), cases[i].at_200);
    }
}

TEST(a_map_scales_first_and_then_converts_from_the_unit_that_it_states)
{
    bind_texts(ENG, COOLANT "scale = 2\noffset = 32\nunit = degF\n");
    assert_reads(COOLANT_TEMP, "100#82", "100");
}

TEST(the_files_range_holds_to_the_nearest_step_whichever_way_it_scales)
{
    bind_texts("BO_ 256 Eng: 1 X\n SG_ Ect : 0|8@1+ (-1,250) [32.001|211.999] \"F\" X\n", COOLANT);
    assert_reads(COOLANT_TEMP, "100#25", "high");
    assert_reads(COOLANT_TEMP, "100#26", "100");
    assert_reads(COOLANT_TEMP, "100#DA", "0");
    assert_reads(COOLANT_TEMP, "100#DB", "low");
}

TEST(a_value_table_or_a_map_marks_values_as_invalid)
{
    bind_texts(ENG "VAL_ 256 Ect 130 \"No Fault\" 131 \"Sensor error\";\n",
               COOLANT "not_available = 0x85, 140..141\n");
    assert_reads(COOLANT_TEMP, "100#82", "90");
    assert_reads(COOLANT_TEMP, "100#83", "invalid");
    assert_reads(COOLANT_TEMP, "100#84", "92");
    assert_reads(COOLANT_TEMP, "100#85", "invalid");
    assert_reads(COOLANT_TEMP, "100#8D", "invalid");
    assert_reads(COOLANT_TEMP, "100#8E", "102");
}

TEST(a_translation_beats_the_value_table_and_leaves_other_values_invalid)
{
    bind_texts(ENG " SG_ Key : 8|4@1+ (1,0) [0|15] \"SED\" X\nVAL_ 256 Key 0 \"Unknown\";\n",
               COOLANT
               "[Ignition]\nfrom = Eng.Key\ntranslate = 0, 1 -> 0\ntranslate = 4..5 -> 2\n");
    assert_reads(IGNITION, "100#0000", "0");
    assert_reads(IGNITION, "100#0005", "2");
    assert_reads(IGNITION, "100#0002", "invalid");
}

TEST(a_validity_signal_must_vouch_for_the_value)
{
    bind_texts(ENG " SG_ Quality : 8|2@1+ (1,0) [0|3] \"\" X\n",
               COOLANT "validity_signal = Quality\nvalid_values = 3\n");
    assert_reads(COOLANT_TEMP, "100#8203", "90");
    assert_reads(COOLANT_TEMP, "100#8202", "invalid");
}

TEST(j1939_matches_by_pgn_and_tells_not_available_from_an_error)
{
    bind_texts(J1939, COOLANT "[VehicleSpeed]\nfrom = Eng.Vss\n[AcRequest]\nfrom = Eng.Ac\n");
    assert_reads(COOLANT_TEMP, "0CFEEE17#82", "90");
    assert_reads(COOLANT_TEMP, "18FEEF00#82", "nothing");
    assert_reads(COOLANT_TEMP, "18FEEE00#FF", "nothing");
    assert_reads(COOLANT_TEMP, "18FEEE00#FE", "invalid");
    assert_reads(VEHICLE_SPEED, "18FEEE00#00FFFA", "250.996094");
    assert_reads(VEHICLE_SPEED, "18FEEE00#0000FF", "nothing");
    assert_reads(VEHICLE_SPEED, "18FEEE00#00FFFE", "invalid");
    assert_reads(AC_REQUEST, "18FEEE00#000000FD", "1");
    assert_reads(AC_REQUEST, "18FEEE00#000000FE", "invalid");
    assert_reads(AC_REQUEST, "18FEEE00#000000FF", "nothing");
}

TEST(a_map_pins_a_j1939_source)
{
    bind_texts(J1939, COOLANT "j1939_source = 0x0B\n");
    assert_reads(COOLANT_TEMP, "0CFEEE0B#82", "90");
    assert_reads(COOLANT_TEMP, "18FEEE00#82", "nothing");
}

TEST(a_file_that_tells_two_senders_of_a_pgn_apart_is_believed)
{
    bind_texts("BO_ 2566843904 Eng: 8 X\n" ECT "BO_ 2566843905 Second: 8 X\n" ECT
               "BA_ \"ProtocolType\" \"J1939\";\n",
               COOLANT);
    assert_reads(COOLANT_TEMP, "0CFEEE00#82", "90");
    assert_reads(COOLANT_TEMP, "18FEEE01#82", "nothing");
}

static int64_t timeout_ms(const char *dbc_text, const char *map_text)
{
    bind_texts(dbc_text, map_text);
    return node->feeds[INPUT_COOLANT_TEMP].timeout_us / US_PER_MS;
}

TEST(the_timeout_is_five_cycles_and_at_least_a_second_or_three_with_no_cycle)
{
    assert_int_equal(timeout_ms(ENG "BA_ \"GenMsgCycleTime\" BO_ 256 500;", COOLANT), 2500);
    assert_int_equal(timeout_ms(ENG "BA_ \"GenMsgCycleTime\" BO_ 256 10;", COOLANT), 1000);
    assert_int_equal(timeout_ms(ENG, COOLANT), 3000);
    assert_int_equal(timeout_ms(ENG, COOLANT "timeout = 250 ms\n"), 250);
    assert_int_equal(node->feeds[INPUT_VEHICLE_SPEED].timeout_us, NEVER_US);
}

TEST(obd2_reads_only_the_engines_current_data)
{
    bind_request(&(struct binding_request){.map = "obd2"});
    assert_reads(COOLANT_TEMP, "7E8#0341058255555555", "90");
    assert_reads(COOLANT_TEMP, "7E8#03410582", "90");
    assert_reads(ENGINE_SPEED, "7E8#04410C1AF8555555", "1726");
    assert_reads(VEHICLE_SPEED, "7E8#05410D3205825555", "50");
    assert_reads(INTAKE_AIR_TEMP, "7E8#03410F46", "30");

    assert_reads(COOLANT_TEMP, "7E8#03410D32", "nothing");         /* another PID */
    assert_reads(COOLANT_TEMP, "7E9#03410582", "nothing");         /* another ECU */
    assert_reads(COOLANT_TEMP, "7E8#0442050082", "nothing");       /* a freeze frame */
    assert_reads(COOLANT_TEMP, "7E8#037F0512", "nothing");         /* a refusal */
    assert_reads(COOLANT_TEMP, "7E8#0241055555555555", "nothing"); /* padding where data belongs */
    assert_reads(COOLANT_TEMP, "7E8#1041058200000000", "nothing"); /* parts of a long reply */
    assert_reads(COOLANT_TEMP, "7E8#2141058200000000", "nothing");

    bind_request(&(struct binding_request){.map = "obd2-29bit"});
    assert_reads(COOLANT_TEMP, "18DAF110#03410582", "90");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_11_bit_id_is_not_the_29_bit_one_of_the_same_number),
        cmocka_unit_test(a_29_bit_id_without_its_flag_is_never_masked_to_11_bits),
        cmocka_unit_test(a_short_frame_gives_the_signals_that_it_holds_and_no_false_value),
        cmocka_unit_test(encoding_takes_the_nearest_step),
        cmocka_unit_test(units_convert_from_the_files_own),
        cmocka_unit_test(a_map_scales_first_and_then_converts_from_the_unit_that_it_states),
        cmocka_unit_test(the_files_range_holds_to_the_nearest_step_whichever_way_it_scales),
        cmocka_unit_test(a_value_table_or_a_map_marks_values_as_invalid),
        cmocka_unit_test(a_translation_beats_the_value_table_and_leaves_other_values_invalid),
        cmocka_unit_test(a_validity_signal_must_vouch_for_the_value),
        cmocka_unit_test(j1939_matches_by_pgn_and_tells_not_available_from_an_error),
        cmocka_unit_test(a_map_pins_a_j1939_source),
        cmocka_unit_test(a_file_that_tells_two_senders_of_a_pgn_apart_is_believed),
        cmocka_unit_test(the_timeout_is_five_cycles_and_at_least_a_second_or_three_with_no_cycle),
        cmocka_unit_test(obd2_reads_only_the_engines_current_data),
    };

    tell_user_nothing();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
