/* The ASC reader's fast path takes only lines that have a space after a one-digit channel. With a
 * tab there, the same line goes through the general reader, and must come out the same. */
#include <stdio.h>
#include <string.h>

#include "formats/log/text/candump.h"
#include "formats/log/text/format.h"
#include "support/unit.h"

#define HEAD "   0.250000 1"

enum {
    LINE_BYTES = 128,
};

/* What follows the channel and its space. */
static const char *const usual_lines[] = {
    " 6E0             Rx   d 8 01 23 45 67 89 ab CD EF",
    "18FEEE00x Tx d 2 AA BB  Length = 240015 BitCount = 124 ID = 419360256x",
    "7FF Rx d 1 00",
    "Ab Rx d 3 0a 0B 0c ",
    "Ab Rx d 1 0a ID = 291",
    "1FFFFFFFx  Rx  d 1 FF\t",
};

/* The frame as a candump line, or else what the line was taken for. The caller frees it. */
static char *reading_of(char separator, const char *rest)
{
    g_autofree char *line = g_strdup_printf(HEAD "%c%s", separator, rest);
    struct log_reading reading = {0};
    struct dialect dialect = {.reading = &reading};
    struct log_entry entry;
    char text[CANDUMP_LINE_BYTES];
    enum line_kind kind = asc_lines.read_line(&dialect, line, &entry);

    if (kind != LINE_FRAME) {
        return g_strdup_printf("kind %d: %s", kind, kind == LINE_BAD ? dialect.flaw : "");
    }
    candump_format_line(text, entry.time_us, entry.iface, &entry.frame);
    return g_strdup(text);
}

static void assert_both_agree(const char *rest)
{
    g_autofree char *fast = reading_of(' ', rest);
    g_autofree char *general = reading_of('\t', rest);

    if (strcmp(fast, general) != 0) {
        fail_msg("\"%s\": the fast path gives %s, and the general reader %s", rest, fast, general);
    }
}

TEST(both_read_a_usual_line_as_its_frame)
{
    for (const char *separator = " \t"; *separator != '\0'; separator++) {
        g_autofree char *text = reading_of(*separator, usual_lines[0]);

        assert_string_equal(text, "(0000000000.250000) 1 6E0#0123456789ABCDEF\n");
    }
}

TEST(both_agree_whichever_character_is_changed_or_put_in)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usual_lines); i++) {
        const char *line = usual_lines[i];

        for (int at = 0; at <= (int)strlen(line); at++) {
            for (int character = 0; character <= UINT8_MAX; character++) {
                char text[LINE_BYTES];

                snprintf(text, sizeof text, "%.*s%c%s", at, line, character, line + at);
                assert_both_agree(text);
                snprintf(text, sizeof text, "%.*s%c%s", at, line, character,
                         line + at + (line[at] != '\0'));
                assert_both_agree(text);
            }
        }
    }
}

TEST(both_agree_whichever_piece_is_left_out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usual_lines); i++) {
        const char *line = usual_lines[i];

        for (int from = 0; line[from] != '\0'; from++) {
            for (size_t to = (size_t)from; to <= strlen(line); to++) {
                g_autofree char *text = g_strdup_printf("%.*s%s", from, line, line + to);

                assert_both_agree(text);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_read_a_usual_line_as_its_frame),
        cmocka_unit_test(both_agree_whichever_character_is_changed_or_put_in),
        cmocka_unit_test(both_agree_whichever_piece_is_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
