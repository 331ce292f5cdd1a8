#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "support/frames.h"
#include "support/unit.h"

#include "formats/dbc/catalog.h"
#include "formats/dbc/meaning.h"

#define ECT " SG_ Ect : 0|8@1+ (1,-40) [-40|215] \"C\" FAN\n"
#define ENG "BO_ 256 Eng: 8 X\n" ECT
#define BYTE(name, start) " SG_ " name " : " #start "|8@1+ (1,0) [0|0] \"\" X\n"

static struct dbc_set set;
static struct problem problem;

static const struct dbc *load(const char *text)
{
    dbc_set_free(&set);
    if (!dbc_set_parse(&set, "car.dbc", text, &problem)) {
        fail_msg("%s", problem.text);
    }
    return &set.files[0];
}

static const char *refusal_of(const char *text)
{
    dbc_set_free(&set);
    assert_false(dbc_set_parse(&set, "car.dbc", text, &problem));
    return problem.text;
}

static struct dbc_place find(const char *path)
{
    struct dbc_place place;

    if (!dbc_find_signal(&set, path, &place, &problem)) {
        fail_msg("%s", problem.text);
    }
    return place;
}

static const char *flaw_of(const char *path)
{
    struct dbc_place place;

    assert_false(dbc_find_signal(&set, path, &place, &problem));
    return problem.text;
}

static double value_in(const char *frame_text, const char *path)
{
    struct frame frame = frame_from_text(frame_text);

    return without_float_noise(signal_decode(&find(path).signal->layout, frame.data));
}

static bool holds(const char *frame_text, const char *path)
{
    struct frame frame = frame_from_text(frame_text);

    return dbc_frame_holds(find(path).signal, &frame);
}

static const char *message_of(const char *frame_text)
{
    struct frame frame = frame_from_text(frame_text);
    struct dbc_catalog catalog = dbc_catalog_of(&set);
    const struct dbc_message *message = dbc_catalog_find(&catalog, &frame);

    dbc_catalog_free(&catalog);
    return message != NULL ? message->name : "none";
}

TEST(signals_may_be_big_endian_signed_or_floats)
{
    load("BO_ 256 A: 8 X\n"
         " SG_ Big : 3|12@0+ (0.1,-40) [-40|215] \"C\" X\n"
         " SG_ Signed : 16|8@1- (.25,+1E+001) [0|0] \"\" X\n"
         " SG_ Float : 32|32@1- (1,0) [0|0] \"\" X\n"
         "SIG_VALTYPE_ 256 Float : 1;\n");
    assert_true(value_in("100#F5AAFC000000C03F", "A.Big") == 105);
    assert_true(value_in("100#F5AAFC000000C03F", "A.Signed") == 9);
    assert_true(value_in("100#F5AAFC000000C03F", "A.Float") == 1.5);
}

TEST(the_id_alone_says_whether_a_message_is_extended)
{
    load("BO_ 256 A: 1 X\nBO_ 2147483904 B: 1 X\nBO_ 419360256 Unflagged: 8 X\n"
         "BA_DEF_DEF_ \"VFrameFormat\" \"J1939PG\";\n");
    assert_string_equal(message_of("100#82"), "A");
    assert_string_equal(message_of("00000100#FF"), "B");
    assert_string_equal(message_of("18FEEE00#82"), "Unflagged");
    assert_string_equal(message_of("600#82"), "none");
    assert_false(set.messages[0]->j1939);
}

TEST(j1939_matches_by_id_then_at_any_priority_then_by_pgn)
{
    load("BO_ 2566844158 Any: 8 X\nBO_ 2566843905 Second: 8 X\nBO_ 2565537790 Addressed: 8 X\n"
         "BA_ \"ProtocolType\" \"J1939\";\n");
    assert_string_equal(message_of("18FEEE01#00"), "Second");
    assert_string_equal(message_of("0CFEEE01#00"), "Second");
    assert_string_equal(message_of("0CFEEE17#00"), "Any");
    assert_string_equal(message_of("18EA0017#00"), "Addressed");
    assert_string_equal(message_of("18FEEF00#00"), "none");
    assert_string_equal(message_of("19FEEE00#00"), "none");
}

TEST(other_extended_ids_match_exactly)
{
    load("BO_ 2566843904 A: 8 X\n");
    assert_string_equal(message_of("18FEEE00#00"), "A");
    assert_string_equal(message_of("18FEEE01#00"), "none");
}

TEST(a_comment_over_several_lines_is_only_text)
{
    const struct dbc *dbc = load(ENG "CM_ SG_ 256 Ect \"low: 0;\nBO_ 999 is only text\";\n");

    assert_int_equal(dbc->message_count, 1);
    assert_int_equal(dbc->skipped_count, 0);
}

TEST(a_sloppy_comment_swallows_no_message)
{
    static const char *const texts[] = {
        "CM_ \"made by a script\"\n" ENG,
        "CM_ \"never closed\n" ENG,
        "CM_ \"a 5\" wheel\";\n" ENG,
        "CM_ \"say \\\"hi\\\"\";\n" ENG,
        "CM_ \"C:\\\";\n" ENG,
        "CM_ \"no ; end\"; " ENG,
        "// a \"remark\n" ENG,
        "My car's \"file\n" ENG,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        load(texts[i]);
        assert_true(value_in("100#82", "Eng.Ect") == 90);
    }
}

TEST(signals_after_a_misspelt_message_line_do_not_join_the_message_before)
{
    const struct dbc *dbc = load(ENG "B0_ 257 Veh: 8 X\n" BYTE("Vss", 0));

    assert_int_equal(dbc->messages[0].signal_count, 1);
    assert_int_equal(dbc->lost.line, 3);
    assert_int_equal(dbc->skipped_count, 2);
}

TEST(a_flaw_spoils_only_its_own_signal_and_is_told_with_its_line)
{
    static const struct {
        const char *text;
        const char *flaw;
    } cases[] = {
        {ENG " SG_ Bad : 56|16@0+ (0.01,0) [0|300] \"km/h\" X\n",
         ":3: signal Eng.Bad: it runs off"},
        {ENG " SG_ Bad : 8|8@1+ (0,1,-40) [0|0] \"\" X\n", "decimal points"},
        {ENG " SG_ Bad : 8|8@1+ (1,0) [0|250,5] \"\" X\n", "decimal points"},
        {ENG " SG_ Bad : 8|8@1+ (1,0) [0|0] \u201CC\u201D X\n", "straight quotes"},
        {ENG " SG_ Bad : 8|65@1+ (1,0) [0|0] \"\" X\n", "1 to 64 bits"},
        {ENG " SG_ Bad : 8|8@1+ (0,0) [0|0] \"\" X\n", "factor is 0"},
        {ENG BYTE("Bad m1", 8), "by which signal"},
        {ENG BYTE("Bad", 8) "\nSIG_VALTYPE_ 256 Bad : 1;\n", ":5: signal Eng.Bad: a float"},
        {ENG BYTE("Bad", 8) "VAL_ 256 Bad 0 Off;\n", ":4: signal Eng.Bad: cannot read its value"},
        {ENG BYTE("Bad m1M", 8) "SG_MUL_VAL_ 256 Bad Bad 1-1;\n", "form a loop"},
        {ENG BYTE("Bad", 8) BYTE("Bad", 16), "car.dbc:4: Eng.Bad is also defined at car.dbc:3"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        load(cases[i].text);
        assert_contains(flaw_of("Eng.Bad"), cases[i].flaw);
        assert_true(value_in("100#82", "Eng.Ect") == 90);
    }
}

TEST(a_flaw_in_a_message_spoils_its_signals)
{
    load("BO_ 4294967295 Wide: 1 X\n" ECT "BO_ 1A0 Hex: 1 X\n" ECT "BO_ 1 Long: 100 X\n" ECT
         "BO_ 2 Slow: 1 X\n" ECT "BA_ \"GenMsgCycleTime\" BO_ 2 1,5;\n");
    assert_contains(flaw_of("Wide.Ect"), "car.dbc:1: message Wide: its ID has more than 29 bits");
    assert_contains(flaw_of("Hex.Ect"), "car.dbc:3: message Hex: cannot read this line");
    assert_contains(flaw_of("Long.Ect"), "car.dbc:5: message Long: it is longer");
    assert_contains(flaw_of("Slow.Ect"), "car.dbc:9: message Slow: cannot read its cycle time");
}

TEST(multiplexors_may_nest_take_ranges_and_stand_side_by_side)
{
    load("BO_ 1 Simple: 2 X\n" BYTE("Two m2", 8) BYTE("Page m", 0) "BO_ 2 Deep: 8 X\n" BYTE(
        "Page M", 0) BYTE("Sub m1M", 8) BYTE("Leaf m0", 16) BYTE("Other M", 24)
             BYTE("Beside m7", 32) "SG_MUL_VAL_ 2 Sub Page 1-1;\nSG_MUL_VAL_ 2 Leaf Sub 0-0, 3-5;\n"
                                   "SG_MUL_VAL_ 2 Beside Other 7-7;\n");
    assert_true(holds("001#0200", "Simple.Two"));
    assert_false(holds("001#0100", "Simple.Two"));
    assert_true(holds("002#010500", "Deep.Leaf"));
    assert_false(holds("002#010200", "Deep.Leaf"));
    assert_false(holds("002#000500", "Deep.Leaf"));
    assert_false(holds("002#0105", "Deep.Leaf"));
    assert_true(holds("002#0000000700", "Deep.Beside"));
}

TEST(attributes_have_defaults_and_may_stand_anywhere)
{
    load("BA_ \"GenMsgCycleTime\" BO_ 2 20\nBO_ 1 A: 8 X\nBO_ 2 B: 8 X\nBO_ 3 C: 64 X\n"
         "BA_DEF_ BO_ \"VFrameFormat\" ENUM \"StandardCAN\",\"StandardCAN_FD\";\n"
         "BA_DEF_DEF_ \"GenMsgCycleTime\" 500;\nBA_ \"VFrameFormat\" BO_ 2 1;\n");
    assert_int_equal(set.messages[0]->cycle_us, 500000);
    assert_int_equal(set.messages[1]->cycle_us, 20000);
    assert_false(set.messages[0]->fd);
    assert_true(set.messages[1]->fd);
    assert_true(set.messages[2]->fd);
}

TEST(a_signal_answers_to_its_long_name_its_short_name_and_its_id)
{
    load(ENG "BA_ \"SystemSignalLongSymbol\" SG_ 256 Ect \"EngineCoolant\";\n");
    assert_string_equal(find("Eng.Ect").signal->name, "EngineCoolant");
    assert_ptr_equal(find("eng.enginecoolant").signal, find("0x100.Ect").signal);
}

TEST(a_name_that_is_missing_gets_the_nearest_one)
{
    load(ENG);
    assert_contains(flaw_of("Eng.Ecd"), "no signal \"Ecd\" in message Eng; did you mean Ect?");
    assert_contains(flaw_of("Enk.Temp"), "no message \"Enk\"; did you mean Eng?");
    assert_contains(flaw_of("Ect"), "did you mean Eng.Ect?");
}

TEST(a_table_may_give_a_negative_value_as_its_bit_pattern)
{
    load("BO_ 1 A: 1 X\n SG_ S : 0|8@1- (1,0) [0|0] \"\" X\nVAL_ 1 S 128 \"Error\"\n -1 \"Low\"");
    assert_string_equal(dbc_describe(find("A.S").signal, 0x80), "Error");
    assert_string_equal(dbc_describe(find("A.S").signal, 0xFF), "Low");
}

TEST(descriptions_are_judged_whole)
{
    static const char *const bad[] = {
        "Error",   "Error indicator", "Fault Present", "Faulty",         "SNA",
        "N/A",     "Not available",   "NotAvailable",  "No_Data_Exists", "Signal invalid",
        "Unknown", "AC_REQ_INVALID",  "not valid",     "Undefined_2",
    };
    static const char *const good[] = {
        "No Fault", "NoError",  "NotFaulted", "Fault free",      "Default",  "Available",
        "Valid",    "Override", "Off",        "No signal error", "Reserved", "No",
    };

    for (int is_state = 0; is_state < 2; is_state++) {
        for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
            assert_true(means_no_value(bad[i], "AcReq", is_state));
        }
        for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
            assert_false(means_no_value(good[i], "AcReq", is_state));
        }
    }
    assert_false(means_no_value("On, torque not available", "Ignition", true));
    assert_true(means_no_value("Thermistor open circuit", "Ect", false));
}

TEST(what_is_over_a_limit_or_no_dbc_file_is_refused)
{
    static const char signal[] = BYTE("S", 0);
    char *text = g_malloc0((size_t)2 * DBC_LINE_BYTES_MAX);
    char *end = stpcpy(text, "BO_ 1 A: 8 X\n");

    for (int i = 0; i < DBC_MESSAGE_SIGNALS_MAX; i++) {
        end = stpcpy(end, signal);
    }
    assert_int_equal(load(text)->messages[0].signal_count, 4096);
    memcpy(end, signal, sizeof signal);
    assert_contains(refusal_of(text), "car.dbc:4098: message A is over the limit of 4096 signals");
    memset(text, 'x', DBC_LINE_BYTES_MAX + 1);
    assert_contains(refusal_of(text), "car.dbc:1: this line is over the limit of 256 KiB");
    free(text);
    assert_contains(refusal_of("(1.0) can0 100#82\n"), "not a DBC file");
}

TEST(sets_share_a_file_under_any_of_its_paths_and_each_outlives_the_other)
{
    const char *paths[] = {"dbc/obd2.dbc", "./dbc/maps/../obd2.dbc"};
    struct dbc_set first = {0};

    dbc_set_free(&set);
    assert_true(dbc_set_load(&first, (struct text_list){paths, 1}, &problem));
    assert_true(dbc_set_load(&set, (struct text_list){paths, 2}, &problem));
    assert_int_equal(set.file_count, 1);
    assert_ptr_equal(set.messages[0], first.messages[0]);
    dbc_set_free(&first);
    assert_string_equal(find("EngineReply.CoolantTemp").signal->unit, "degC");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signals_may_be_big_endian_signed_or_floats),
        cmocka_unit_test(the_id_alone_says_whether_a_message_is_extended),
        cmocka_unit_test(j1939_matches_by_id_then_at_any_priority_then_by_pgn),
        cmocka_unit_test(other_extended_ids_match_exactly),
        cmocka_unit_test(a_comment_over_several_lines_is_only_text),
        cmocka_unit_test(a_sloppy_comment_swallows_no_message),
        cmocka_unit_test(signals_after_a_misspelt_message_line_do_not_join_the_message_before),
        cmocka_unit_test(a_flaw_spoils_only_its_own_signal_and_is_told_with_its_line),
        cmocka_unit_test(a_flaw_in_a_message_spoils_its_signals),
        cmocka_unit_test(multiplexors_may_nest_take_ranges_and_stand_side_by_side),
        cmocka_unit_test(attributes_have_defaults_and_may_stand_anywhere),
        cmocka_unit_test(a_signal_answers_to_its_long_name_its_short_name_and_its_id),
        cmocka_unit_test(a_name_that_is_missing_gets_the_nearest_one),
        cmocka_unit_test(a_table_may_give_a_negative_value_as_its_bit_pattern),
        cmocka_unit_test(descriptions_are_judged_whole),
        cmocka_unit_test(what_is_over_a_limit_or_no_dbc_file_is_refused),
        cmocka_unit_test(sets_share_a_file_under_any_of_its_paths_and_each_outlives_the_other),
    };

    tell_user_nothing();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    dbc_set_free(&set);
    return failures;
}
