#include <glib.h>

#include "formats/log/text/candump.h"
#include "support/unit.h"

static void assert_written_as(const char *text, const char *expected)
{
    struct problem problem = {0};
    struct log_entry entry;
    char line[CANDUMP_LINE_BYTES];

    if (!candump_parse_line(text, &entry, &problem)) {
        fail_msg("%s: %s", text, problem.text);
    }
    candump_format_line(line, entry.time_us, entry.iface, &entry.frame);
    assert_string_equal(line, expected);
}

TEST(a_line_gives_its_time_interface_and_frame)
{
    struct problem problem;
    struct log_entry entry;

    assert_true(candump_parse_line("(1700000000.250001) vcan0 1F334455#11aB\n", &entry, &problem));
    assert_int_equal(entry.time_us, INT64_C(1700000000250001));
    assert_string_equal(entry.iface, "vcan0");
    assert_int_equal(entry.frame.id, 0x1F334455);
    assert_true(entry.frame.extended);
    assert_int_equal(entry.frame.type, FRAME_DATA);
    assert_int_equal(entry.frame.length, 2);
    assert_memory_equal(entry.frame.data, "\x11\xAB", 2);
}

TEST(every_kind_of_frame_is_written_as_it_was_read)
{
    static const char *const lines[] = {
        "(0000000001.000000) can0 123#\n",
        "(0000000001.000001) can0 7FF#0102030405060708\n",
        "(0000000001.999999) can0 00000123#01\n",
        "(1700000000.000000) can0 123#R\n",
        "(1700000000.000000) can0 00000123#R8\n",
        "(1700000000.000000) can0 123##0000102030405060708090A0B\n",
        "(1700000000.000000) can0 20000100#0000000000000000\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_written_as(lines[i], lines[i]);
    }
}

TEST(other_spellings_mean_the_same)
{
    static const char *const lines[] = {
        "(1.5) can0 1A3#01.02.03.04.05.06.07.0a",
        " (1,500000)\tcan0   1a3#010203040506070A \r\n",
        "(001.500000999) can0 1A3#010203040506070A R",
        "(1.500000) can0 1A3#010203040506070A_F T",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_written_as(lines[i], "(0000000001.500000) can0 1A3#010203040506070A\n");
    }
}

TEST(a_flawed_frame_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"", "3 hex digits"},
        {"12#00", "3 hex digits"},
        {"0123#00", "3 hex digits"},
        {"800#00", "7FF"},
        {"40000000#00", "29 bits"},
        {"123", "\"#\""},
        {"123#0", "two hex digits"},
        {"123#0G", "two hex digits"},
        {"123#00ZZ", "hex digits"},
        {"123#00 11", "no spaces"},
        {"123#R9", "more after"},
        {"123##", "flags"},
        {"123#010203040506070809", "more than 8"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct problem problem;
        struct frame frame;

        assert_false(candump_parse_frame(cases[i][0], &frame, &problem));
        assert_contains(problem.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_gives_its_time_interface_and_frame),
        cmocka_unit_test(every_kind_of_frame_is_written_as_it_was_read),
        cmocka_unit_test(other_spellings_mean_the_same),
        cmocka_unit_test(a_flawed_frame_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
