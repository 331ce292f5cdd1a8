#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/log/reader.h"
#include "formats/log/text/candump.h"
#include "formats/log/text/quick.h"
#include "support/unit.h"

#define ASC "base hex  timestamps absolute\n"
#define CSV "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n"
#define TWELVE "00 01 02 03 04 05 06 07 08 09 0A 0B"
#define TWELVE_READ "##0000102030405060708090A0B"

/* Reads strictly. Gives "SECONDS IFACE FRAME" for each frame, joined by "; ", or the problem. */
static const char *read_all(const char *text)
{
    static struct problem result;
    char frames[sizeof result.text] = "";
    char path[32];
    int file = memfd_create("log", 0);
    struct log_entry entry = {0};
    enum log_step step;

    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    sprintf(path, "/proc/self/fd/%d", file);

    struct log_reader *reader = log_open(&(struct log_request){path, .strict = true}, &result);

    assert_non_null(reader);
    while ((step = log_read(reader, &entry, &result)) == LOG_FRAME) {
        char line[CANDUMP_LINE_BYTES];
        size_t used = strlen(frames);

        line[candump_format_line(line, 0, entry.iface, &entry.frame) - 1] = '\0';
        snprintf(frames + used, sizeof frames - used, "%s%.16g%s", used > 0 ? "; " : "",
                 (double)entry.time_us / 1e6, strchr(line, ' '));
    }
    log_close(reader);
    close(file);
    return step == LOG_END ? memcpy(result.text, frames, sizeof frames) : result.text;
}

#define assert_reads(text, frames) assert_string_equal(read_all(text), frames)

#define assert_refuses(text, cause)                                                                \
    do {                                                                                           \
        const char *message = read_all(text);                                                      \
        assert_contains(message, cause);                                                           \
    } while (0)

TEST(an_error_frame_is_never_taken_for_its_class_as_an_id)
{
    static const char error[] = "1 can0 20000100#0000000000000000";

    assert_reads("(1.000000) can0 20000100#0000000000000000\n", error);
    assert_reads(" (1.000000)  can0  20000100   [8]  00 00 00 00 00 00 00 00   ERRORFRAME\n"
                 "\trestarted-after-bus-off\n\terror-counter-tx-rx{{0}{0}}\n",
                 error);
}

TEST(the_screen_form_gives_every_kind_of_frame)
{
    assert_reads(" (2.100000)  can0  300  [12]  " TWELVE "\n", "2.1 can0 300" TWELVE_READ);
    assert_reads(" (2.100000)  can0  300  [02]  0A 0B\n", "2.1 can0 300##00A0B");
    assert_reads(" (2.100000)  can0  00000300   [0] \n", "2.1 can0 00000300#");
    assert_reads(" (2.100000)  can0  300   [3]  remote request\n", "2.1 can0 300#R3");
    assert_reads(" (2.100000)  can0  300   {C}  01 02 03 04 05 06 07 08\n",
                 "2.1 can0 300#0102030405060708");
}

TEST(no_option_of_candump_changes_the_frame)
{
    static const char *const lines[] = {
        " (2.100000)  can0  123   [3]  41 42 20                  'AB '\n",
        " (2.100000)  can0  123   [3]  01000001 01000010 00100000\n",
        " (2.100000)  can0  123   [3]  20`42`41                  ` BA`\n",
        " (2.100000)  can0  TX - -  123   [3]  41 42 20\n",
        " (2.100000000)  can0  123   [3]  41 42 20\n",
        " (2.100000)  \033[1m\033[31mcan0\033[0m  123   [3]  41 42 20\n",
        " \033[1m\033[31m(2.100000)  can0  123   [3]  41 42 20\033[0m\n",
        "DROPCOUNT: dropped 2 CAN frames on 'can0' socket (total drops 2)\n(2.1) can0 123#414220",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_reads(lines[i], "2.1 can0 123#414220");
    }
}

TEST(a_date_is_read_as_utc)
{
    assert_reads(" (2023-11-14 22:13:20.250000)  can0  123   [0]\n", "1700000000.25 can0 123#");
    assert_refuses(" (2023-13-14 22:13:20.250000)  can0  123   [0]\n", "must start with a time");
}

TEST(gaps_between_frames_are_added_up)
{
    assert_reads(" (000.000000)  a  001  [0]\n (000.300000)  a  002  [0]\n"
                 " (000.100000)  a  003  [0]\n (002.000000)  a  004  [0]\n",
                 "0 a 001#; 0.3 a 002#; 0.4 a 003#; 2.4 a 004#");
    assert_reads("(000.000000) a 001#\n(000.100000) a 001#\n(000.100000) a 001#\n"
                 "(000.100000) a 001#\n",
                 "0 a 001#; 0.1 a 001#; 0.2 a 001#; 0.3 a 001#");
}

TEST(times_from_the_start_are_not_added_up)
{
    assert_reads(" (000.000000)  a  001  [0]\n (000.100000)  a  002  [0]\n"
                 " (000.100000)  a  003  [0]\n (000.300000)  a  004  [0]\n",
                 "0 a 001#; 0.1 a 002#; 0.1 a 003#; 0.3 a 004#");
    assert_reads("(10.0) a 001#\n(9.9) a 001#\n(430000.0) a 001#\n",
                 "10 a 001#; 9.9 a 001#; 430000 a 001#");
}

TEST(bytes_that_someone_spaced_out_are_all_read)
{
    assert_reads("(1.0) can0 123# 0A 0B 0C\n", "1 can0 123#0A0B0C");
    assert_reads("(1.0) can0 123#0A 0B 0C\n", "1 can0 123#0A0B0C");
    assert_refuses("(1.0) can0 123#0A0B 0C\n", "more after the frame");
}

TEST(asc_needs_no_trigger_block)
{
    assert_reads(ASC "0.250000 1 100 Rx d 1 82\n", "0.25 1 100#82");
}

TEST(asc_may_be_decimal)
{
    assert_reads("base dec  timestamps absolute\n0.25 1 256 Rx d 2 130 7\n0.5 2 256x Tx d 1 10\n",
                 "0.25 1 100#8207; 0.5 2 00000100#0A");
}

TEST(relative_asc_times_count_from_any_event)
{
    assert_reads("base hex  timestamps relative\n0.25 1 100 Rx d 0\n"
                 "0.5 1 Statistic: D 0 R 0\n0.25 1 100 Rx d 0\n",
                 "0.25 1 100#; 1 1 100#");
}

TEST(an_asc_name_that_looks_like_hex_is_not_the_id)
{
    assert_reads(ASC "1.0 1 ACC Rx d 1 82  Length = 1 BitCount = 2 ID = 256\n", "1 1 100#82");
    assert_refuses(ASC "1.0 1 Engine Rx d 1 82\n", "numeric IDs");
}

TEST(asc_gives_every_kind_of_frame)
{
    assert_reads(ASC "1.0 1 100 Rx r 2\n2.0 1 ErrorFrame\n3.0 1 100 TxRq d 1 00\n"
                     "4.0 CANFD 1 Rx 100x Name 1 0 9 12 " TWELVE " 1 2 3000\n"
                     "5.0 CANFD 1 Rx 100 0 0 1 1 82 1 2 0\n6.0 CANFD 1 Rx 100 0 0 0 0 1 2 10\n",
                 "1 1 100#R2; 2 1 20000080#0000000000000000; 4 1 00000100" TWELVE_READ
                 "; 5 1 100#82; 6 1 100#R");
}

TEST(every_version_of_trc_reads_with_its_header_and_without)
{
    static const char *const cases[][3] = {
        {"1.0", "1) 250 0100 1 82\n2) 260 FFFFFFFF 4 00 00 00 08 -- BUSHEAVY\n", "0.25  100#82"},
        {"1.1", "     1)       100.0  Rx         0100  1  RTR\n", "0.1  100#R1"},
        {"1.1", "1) 250,5 Tx 00000100 1 82\n2) 260.0 Error 0001 4 00 01 02 03\n",
         "0.2505  00000100#82; 0.26  20000080#0000000000000000"},
        {"1.2", "1) 250.000 2 Rx 0100 1 82\n", "0.25 2 100#82"},
        {"1.3", "1) 250.000 2 Rx 0100 - 1 82\n", "0.25 2 100#82"},
        {"2.0", "1 250.000 FD 0100 Rx 12 " TWELVE "\n2 260.000 ST Rx 00 00 00 08\n",
         "0.25  100" TWELVE_READ},
        {"2.1", "1 250.000 FB 3 0100 Rx - 9 " TWELVE "\n2 260.000 RR 3 0100 Rx - 2\n",
         "0.25 3 100" TWELVE_READ "; 0.26 3 100#R2"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char text[256];

        snprintf(text, sizeof text, ";$FILEVERSION=%s\n%s", cases[i][0], cases[i][1]);
        assert_reads(text, cases[i][2]);
        assert_reads(cases[i][1], cases[i][2]);
    }
}

TEST(trc_columns_may_be_chosen)
{
    assert_reads(";$FILEVERSION=2.1\n;$COLUMNS=O,T,I,l,D\n250.0 DT 0100 1 82\n", "0.25  100#82");
    assert_refuses(";$FILEVERSION=2.1\n;$COLUMNS=N,T,I,l,D\n", ":2: $COLUMNS must list O");
    assert_refuses(";$FILEVERSION=3.0\n", "PEAK-Converter");
}

TEST(savvycan_csv_survives_a_spreadsheet)
{
    assert_reads(CSV "250000,00000100,false,Rx,1,2,05,82,00,00,00,00,00,00,\n", "0.25 1 100#0582");
    assert_reads("sep=;\n\"ID\";\"time stamp\";LEN;Bus;Extended;D1;D2\n;;;;\n"
                 "100;250000,0;2;1;FALSCH;5;\"82\"\n",
                 "0.25 1 100#0582");
    assert_reads(CSV "1,100,true,Rx,0,12,0,1,2,3,4,5,6,7,8,9,A,B\n",
                 "1e-06 0 00000100" TWELVE_READ);
}

TEST(a_flawed_line_is_never_read_as_a_frame)
{
    static const char *const cases[][2] = {
        {" (1.0)  can0  123  [27]  remote request\n", "up to 8 bytes"},
        {" (1.0)  can0  123   [3]  41 42\n", "fewer data bytes"},
        {" (1.0)  can0  123   [1]  41 42\n", "more than its length"},
        {" (1.0)  can0  123   [9]  41\n", "a length such as"},
        {"(1.0) can0 123#00(2.0) can0 123#00\n", "hex digits"},
        {"(123456789012.0) can0 123#00\n", "must start with a time"},
        {ASC "1.0 1 100 Rx d 2 82\n", ":2: it has fewer data bytes"},
        {ASC "1.0 1 100 Rx d 2 82 8\n", "fewer data bytes"},
        {ASC "1.0 1 ACC Rx d 0\n", "over 7FF"},
        {ASC "1.0 CANFD l Rx 100 1 0 1 1 00\n", "the channel"},
        {ASC "1.0 1 100 R\n", "Rx or Tx"},
        {ASC "1.0 l 100 Rx d 0\n", "the channel"},
        {ASC "1.0 CANFD 1 Rx 100 1 0 9 12 00 01\n", "fewer data bytes"},
        {";$FILEVERSION=1.1\n1) 1.0 Rx 0100 2 82\n", "not as many"},
        {";$FILEVERSION=1.1\n1) 1.0 Zz 0100 1 82\n", "its type"},
        {CSV "1.5,100,false,Rx,0,0\n", "whole microseconds"},
        {CSV "250.000,100,false,Rx,0,0\n", "whole microseconds"},
        {CSV "1,1.00E+05,false,Rx,0,0\n", "a spreadsheet spoils"},
        {CSV "1,20000000,false,Rx,0,0\n", "more than 29 bits"},
        {CSV "1,100,false,Rx,0,2,82\n", "as many data bytes"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refuses(cases[i][0], cases[i][1]);
    }
}

/* Returns whether the shortcut took it. */
static bool shortcut_agrees_on(struct quick_head *head, const char *text)
{
    struct log_entry quick;
    struct log_entry slow;
    char lines[2][CANDUMP_LINE_BYTES];
    size_t length = quick_read_line(head, text, &quick);

    if (length == 0) {
        return false;
    }
    assert_int_equal(length, strcspn(text, "\n") + 1);
    snprintf(lines[0], sizeof lines[0], "%.*s", (int)length, text);
    assert_null(candump_scan_line(lines[0], &slow));
    candump_format_line(lines[0], quick.time_us, quick.iface, &quick.frame);
    candump_format_line(lines[1], slow.time_us, slow.iface, &slow.frame);
    assert_string_equal(lines[0], lines[1]);
    return true;
}

TEST(the_shortcut_agrees_with_the_long_way_whichever_character_is_changed)
{
    static const char *const lines[] = {
        "(1700000000.123456) can0 7aB#0123456789abcDEF\n",
        "(5.999999)   vcan10 1F334455#fe T\r\n",
        "(820.000000) a 000#\n",
    };
    struct quick_head head = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        for (size_t change = 0; change < strlen(lines[i]) * 256; change++) {
            char text[64 + QUICK_OVERREAD_BYTES] = "";

            snprintf(text, sizeof text, "%s", lines[i]);
            assert_true(shortcut_agrees_on(&head, text));
            text[change / 256] = (char)change;
            shortcut_agrees_on(&head, text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_frame_is_never_taken_for_its_class_as_an_id),
        cmocka_unit_test(the_screen_form_gives_every_kind_of_frame),
        cmocka_unit_test(no_option_of_candump_changes_the_frame),
        cmocka_unit_test(a_date_is_read_as_utc),
        cmocka_unit_test(gaps_between_frames_are_added_up),
        cmocka_unit_test(times_from_the_start_are_not_added_up),
        cmocka_unit_test(bytes_that_someone_spaced_out_are_all_read),
        cmocka_unit_test(asc_needs_no_trigger_block),
        cmocka_unit_test(asc_may_be_decimal),
        cmocka_unit_test(relative_asc_times_count_from_any_event),
        cmocka_unit_test(an_asc_name_that_looks_like_hex_is_not_the_id),
        cmocka_unit_test(asc_gives_every_kind_of_frame),
        cmocka_unit_test(every_version_of_trc_reads_with_its_header_and_without),
        cmocka_unit_test(trc_columns_may_be_chosen),
        cmocka_unit_test(savvycan_csv_survives_a_spreadsheet),
        cmocka_unit_test(a_flawed_line_is_never_read_as_a_frame),
        cmocka_unit_test(the_shortcut_agrees_with_the_long_way_whichever_character_is_changed),
    };

    tell_user_nothing();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
