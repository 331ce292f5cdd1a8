#include "formats/log/tables/dates.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "formats/log/text/words.h"

enum {
    PARTS_MAX = 3,
    JULIAN_DAY_OF_1970 = 719163, /* as GLib counts them */
};

struct date_parts {
    long numbers[PARTS_MAX];
    size_t digits[PARTS_MAX];
    size_t count;
    long named_month; /* 0 for none */
};

/* By its first three letters, in English or German; 0 for none. */
static long month_named(const char *word)
{
    static const char *const months[] = {
        "jan", "feb", "mar|mrz|m\u00E4", "apr", "may|mai", "jun", "jul",
        "aug", "sep", "oct|okt",         "nov", "dec|dez"};

    for (size_t i = 0; i < G_N_ELEMENTS(months); i++) {
        if (word_is((struct word){word, strnlen(word, 3)}, months[i])) {
            return (long)i + 1;
        }
    }
    return 0;
}

static struct date_parts parts_of(const char *text)
{
    struct date_parts parts = {0};

    for (const char *at = text; *at != '\0';) {
        size_t digits = strspn(at, "0123456789");

        if (digits > 0 && parts.count++ < PARTS_MAX) {
            parts.digits[parts.count - 1] = digits;
            parts.numbers[parts.count - 1] = digits <= 8 ? strtol(at, NULL, 10) : 0;
        } else if (digits == 0 && (at == text || !g_ascii_isalpha(at[-1])) && month_named(at) > 0) {
            parts.named_month = month_named(at);
        }
        at += MAX(digits, 1);
    }
    return parts;
}

static void add_reading(struct date *date, enum date_order order, long year, long month, long day)
{
    GDate calendar = {0};

    year += year < 100 ? 2000 : 0;
    if (year >= 1900 && year <= 2500 && month <= 12 && day <= 31 &&
        g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year)) {
        g_date_set_dmy(&calendar, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
        date->orders |= 1U << order;
        date->days[order] = (int64_t)g_date_get_julian(&calendar) - JULIAN_DAY_OF_1970;
    }
}

/* Blanks it out, so that its digits are not taken for the date's. */
static int64_t take_zone_s(char *text)
{
    static GRegex *pattern;
    g_autoptr(GMatchInfo) match = NULL;
    int from;
    int to;

    if (pattern == NULL) {
        pattern =
            g_regex_new("\\|\\s*(?:GMT|UTC)?([+-]\\d\\d?):?(\\d\\d|)\\b", G_REGEX_RAW, 0, NULL);
    }
    if (!g_regex_match(pattern, text, 0, &match)) {
        return 0;
    }
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    long minutes = labs(strtol(parts[1], NULL, 10)) * 60 + strtol(parts[2], NULL, 10);

    g_match_info_fetch_pos(match, 0, &from, &to);
    memset(text + from, ' ', (size_t)(to - from));
    return (int64_t)minutes * (parts[1][0] == '-' ? -60 : 60);
}

struct date date_of(const char *text)
{
    g_autofree char *rest = g_strdup(text);
    struct date date = {.zone_s = take_zone_s(rest)};
    struct date_parts parts = parts_of(rest);
    const long *number = parts.numbers;
    bool starts_with_year = parts.digits[0] == 4;

    if (parts.count == 2 && parts.named_month > 0) {
        add_reading(&date, DAY_FIRST, number[!starts_with_year], parts.named_month,
                    number[starts_with_year]);
    } else if (parts.count == 1 && parts.digits[0] == 8) {
        add_reading(&date, YEAR_FIRST, number[0] / 10000, number[0] / 100 % 100, number[0] % 100);
    } else if (parts.count == PARTS_MAX && starts_with_year) {
        add_reading(&date, YEAR_FIRST, number[0], number[1], number[2]);
    } else if (parts.count == PARTS_MAX) {
        add_reading(&date, DAY_FIRST, number[2], number[1], number[0]);
        add_reading(&date, MONTH_FIRST, number[2], number[0], number[1]);
        add_reading(&date, YEAR_FIRST, number[0], number[1], number[2]);
    }
    return date;
}
