/* Numbers, units, encodings and escaping. The conversions are NIST's. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/escape.h"
#include "base/names.h"
#include "base/units.h"
#include "support/unit.h"

static struct problem problem;

TEST(quantities_convert_to_the_nodes_units)
{
    const struct {
        const char *text;
        enum quantity quantity;
        double value;
    } cases[] = {
        {"212 °F", QUANTITY_DEGC, 100},
        {"373.15K", QUANTITY_DEGC, 100},
        {"-4,5 Deg. C", QUANTITY_DEGC, -4.5},
        {"100 MPH", QUANTITY_KMH, 160.9344},
        {"10 m/s", QUANTITY_KMH, 36},
        {"5 km / h", QUANTITY_KMH, 5},
        {"100 psi", QUANTITY_KPA, 689.4757},
        {"0,125 bar", QUANTITY_KPA, 12.5},
        {"1.5e0 MPa", QUANTITY_KPA, 1500},
        {"7min", QUANTITY_SECONDS, 420},
        {"9 Unit_DegreCelsi", QUANTITY_DEGC, 9},
        {"9 Cel", QUANTITY_DEGC, 9},
        {"9 Unit_KiloMeterPerHour", QUANTITY_KMH, 9},
        {"9 Unit_MinutInver", QUANTITY_RPM, 9},
        {"9 Unit_Bar", QUANTITY_KPA, 900},
        {"9 Unit_KiloPascal", QUANTITY_KPA, 9},
        {"250 ms", QUANTITY_SECONDS, 0.25},
        {"800 1/min", QUANTITY_RPM, 800},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        enum quantity quantity = QUANTITY_COUNT;
        double value;

        assert_true(parse_quantity(cases[i].text, &quantity, &value, &problem));
        assert_int_equal(quantity, cases[i].quantity);
        assert_true(value == cases[i].value);
    }
}

TEST(what_is_not_one_plain_number_is_refused)
{
    const char *const texts[] = {"",    "-",   "1,323", "1.2.3", "1.323,5", "1 323",
                                 "12a", "nan", "inf",   "1e999", "0x"};
    double number;

    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        assert_false(parse_number(texts[i], &number, &problem));
    }
    assert_true(parse_number(" 0xFE ", &number, &problem) && number == 254);
}

static void assert_decodes(const char *bytes, size_t size, const char *expected)
{
    char *text = decode_text(bytes, size, &problem);

    assert_non_null(text);
    assert_string_equal(text, expected);
    free(text);
}

TEST(any_common_encoding_becomes_utf_8)
{
    assert_decodes("\xEF\xBB\xBF"
                   "5°\r\n",
                   8, "5°\n");
    assert_decodes("\xFF\xFE"
                   "5\0\xB0\0",
                   6, "5°");
    assert_decodes("\0\0\xFE\xFF\0\0\0"
                   "5",
                   8, "5");
    assert_decodes("\x80 ° \xB0\x81", 7, "€ ° °?");
    assert_decodes("\u22125\0\0", 6, "-5");
    assert_null(decode_text("\xFF\xFE"
                            "5\0"
                            "6",
                            5, &problem));
}

TEST(users_text_stays_text)
{
    char terminal[] = "a\x1B[2J\xC2\x9B\xED\xA0\x80é\n";
    char *markup = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&markup, &size);
    json_t *json = json_text("\xFF<\"");

    defuse_for_terminal(terminal);
    assert_string_equal(terminal, "a?[2J?????é\n");
    print_for_markup(stream, "<a b='&'>\"\x01");
    fclose(stream);
    assert_string_equal(markup, "&#60;a b=&#39;&#38;&#39;&#62;&#34;?");
    assert_string_equal(json_string_value(json), "?<\"");
    json_decref(json);
    free(markup);
}

TEST(a_tab_survives_in_an_attribute)
{
    char markup[16] = "";
    FILE *stream = fmemopen(markup, sizeof markup, "w");

    print_for_markup(stream, "a\tb");
    fclose(stream);
    assert_string_equal(markup, "a&#9;b");
}

TEST(a_cell_is_never_a_formula_or_two_cells)
{
    const char *const cases[][2] = {
        {"Fan1", "Fan1"},      {"", ""},
        {"=1+1", "'=1+1"},     {" @A1", "' @A1"},
        {"-x,y", "\"'-x,y\""}, {"5\" fan", "\"5\"\" fan\""},
        {"a;=b", "\"a;=b\""},  {"a\nb\r", "\"a\nb?\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char cell[32] = "";
        FILE *stream = fmemopen(cell, sizeof cell, "w");

        print_for_spreadsheet(stream, cases[i][0]);
        fclose(stream);
        assert_string_equal(cell, cases[i][1]);
    }
}

static void assert_hint(const char *typed, size_t name_count, const char *hint)
{
    const char *const names[] = {"Relay1", "Relay2", "FanLevel", "CoolantTemp", "Mil",
                                 "Fan1",   "Fan2",   "Failsafe", "ENG-BAT fuse"};
    struct nearest nearest = nearest_to(typed);

    for (size_t i = 0; i < name_count; i++) {
        nearest_offer(&nearest, names[i]);
    }
    assert_string_equal(nearest_hint(&nearest), hint);
}

TEST(only_a_name_that_is_near_is_suggested)
{
    assert_hint("Realy2", 9, "; did you mean Relay2?");
    assert_hint("mli", 9, "; did you mean Mil?");
    assert_hint("level", 9, "; did you mean FanLevel?");
    assert_hint("CoolantTemperature", 9, "; did you mean CoolantTemp?");
    assert_hint("eng_bat_fuze", 9, "; did you mean ENG-BAT fuse?");
    assert_hint("CHECKSUM", 9, "");
    assert_hint("x", 9, "");
    assert_hint("CHECKSUM", 2, "; choose from Relay1, Relay2");
}

TEST(names_match_whatever_their_case_and_gaps)
{
    assert_true(names_match("eng_bat  FUSE", "ENG-BAT fuse"));
    assert_false(names_match("Relay", "Relay1"));
    assert_false(names_match("Relay12", "Relay1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_convert_to_the_nodes_units),
        cmocka_unit_test(what_is_not_one_plain_number_is_refused),
        cmocka_unit_test(any_common_encoding_becomes_utf_8),
        cmocka_unit_test(users_text_stays_text),
        cmocka_unit_test(a_tab_survives_in_an_attribute),
        cmocka_unit_test(a_cell_is_never_a_formula_or_two_cells),
        cmocka_unit_test(only_a_name_that_is_near_is_suggested),
        cmocka_unit_test(names_match_whatever_their_case_and_gaps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
