#include "formats/log/tables/cells.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "formats/log/text/fields.h"

#define HOUR_S 3600.0
#define DAY_S (24 * HOUR_S)

static const char digits[] = "0123456789";

void cells_split(char *line, char separator, GPtrArray *cells)
{
    size_t filled_count = 0;

    g_ptr_array_set_size(cells, 0);
    for (const char *at = line; at != NULL;) {
        struct word field = take_field(&at, separator);
        char *cell = line + (field.text - line);

        cell[field.length] = '\0';
        g_ptr_array_add(cells, cell);
        filled_count = field.length > 0 ? cells->len : filled_count;
    }
    g_ptr_array_set_size(cells, (int)filled_count);
}

const char *cell_at(const GPtrArray *cells, size_t index)
{
    return index < cells->len ? cells->pdata[index] : "";
}

bool cell_is_blank(const char *cell)
{
    return *cell == '\0' || word_is((struct word){cell, strlen(cell)}, "-|--|NaN|NA|N/A|#N/A|null");
}

/* A space or an apostrophe between thousands. Returns its length, or 0. */
static size_t gap_length(const char *at)
{
    static const char *const gaps[] = {" ", "'", "\u2019", "\u00A0", "\u202F"};

    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        if (g_str_has_prefix(at, gaps[i]) && strspn(at + strlen(gaps[i]), digits) == 3) {
            return strlen(gaps[i]);
        }
    }
    return 0;
}

/* Copies the digits before the decimal mark, and returns where they end. */
static const char *take_whole_part(const char *at, char decimal_mark, GString *plain,
                                   struct cell_number *number)
{
    size_t length = strspn(at, digits);
    bool may_be_grouped = length >= 1 && length <= 3 && *at != '0';
    char group_mark = 0;

    for (;;) {
        g_string_append_len(plain, at, (gssize)length);
        at += length;
        length = 3;
        if (may_be_grouped && gap_length(at) > 0) {
            at += gap_length(at);
            continue;
        }
        if (!may_be_grouped || (*at != '.' && *at != ',') || strspn(at + 1, digits) != 3 ||
            (group_mark != 0 && *at != group_mark)) {
            return at;
        }
        bool is_last = at[4] != '.' && at[4] != ',';

        if (group_mark == 0 && is_last && (decimal_mark == 0 || decimal_mark == *at)) {
            number->doubtful = *at;
            return at;
        }
        group_mark = *at++;
    }
}

bool cell_number(const char *cell, char decimal_mark, struct cell_number *number)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    const char *at = cell;
    char *end;

    *number = (struct cell_number){0};
    if (*at == '-' || *at == '+' || g_str_has_prefix(at, "\u2212")) {
        g_string_append(plain, *at == '+' ? "" : "-");
        at = g_utf8_next_char(at);
    }
    at = take_whole_part(at, decimal_mark, plain, number);
    size_t whole_length = plain->len;

    if (*at == '.' || *at == ',') {
        number->mark = (char)(number->doubtful == 0 && g_ascii_isdigit(at[1]) ? *at : 0);
        g_string_append_printf(plain, ".%s", at + 1);
    } else if (g_ascii_tolower(*at) == 'e') {
        g_string_append(plain, at);
    }
    number->value = g_ascii_strtod(plain->str, &end);
    if (end == plain->str || strcspn(plain->str, digits) > 2) {
        return false;
    }
    at += (size_t)(end - plain->str) - whole_length;
    number->unit = at + strspn(at, " ");
    number->doubtful = (char)(decimal_mark == 0 ? number->doubtful : 0);
    return isfinite(number->value) &&
           strchr("0123456789.,:-", *number->unit != 0 ? *number->unit : 'x') == NULL;
}

bool cell_clock(const char *cell, struct cell_clock *clock)
{
    static GRegex *pattern;
    g_autoptr(GMatchInfo) match = NULL;

    if (pattern == NULL) {
        /* Two parts alone could be hours and minutes, or minutes and seconds. */
        pattern =
            g_regex_new("^(.*?)(?<![\\d:])(?:(\\d{1,3}):([0-5]?\\d):([0-6]?\\d)(?:[.,:](\\d+))?|"
                        "([0-5]?\\d):([0-5]\\d)[.,](\\d+))(?![\\d:])\\s*(?:([AP])\\.?M\\.?)?(.*)$",
                        G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
    }
    if (!g_regex_match(pattern, cell, 0, &match)) {
        return false;
    }
    enum {
        BEFORE = 1,
        HOURS,
        MINUTES,
        SHORT_MINUTES = 6,
        HALF_DAY = 9,
        AFTER
    };
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    bool has_hours = *parts[HOURS] != '\0';
    char **rest = &parts[has_hours ? MINUTES : SHORT_MINUTES];
    g_autofree char *seconds = g_strdup_printf("%s.%s", rest[1], rest[2]);
    double hours = g_ascii_strtod(parts[HOURS], NULL);

    if (*parts[HALF_DAY] != '\0') {
        hours = fmod(hours, 12) + (g_ascii_toupper(*parts[HALF_DAY]) == 'P' ? 12 : 0);
    }
    clock->seconds =
        hours * HOUR_S + g_ascii_strtod(rest[0], NULL) * 60 + g_ascii_strtod(seconds, NULL);
    clock->has_half_day = *parts[HALF_DAY] != '\0';
    clock->period_s = has_hours ? DAY_S : HOUR_S;
    g_snprintf(clock->date, sizeof clock->date, "%s|%s", parts[BEFORE], parts[AFTER]);
    return true;
}

static heading split_heading(const char *text)
{
    size_t length = strlen(text);
    const char *closing = length > 0 ? strchr(")]}", text[length - 1]) : NULL;
    const char *opening =
        closing != NULL ? strrchr(text, *closing == ')' ? '(' : *closing - 2) : NULL;
    struct problem ignored;
    struct unit unit;

    if (opening != NULL) {
        return (heading){g_strndup(text, (size_t)(opening - text)),
                         g_strstrip(g_strndup(opening + 1, strlen(opening) - 2))};
    }
    while (length > 0 && strchr(" _,", text[length - 1]) == NULL) {
        length--;
    }
    if (length > 0 && parse_unit(text + length, QUANTITY_COUNT, &unit, &ignored)) {
        return (heading){g_strndup(text, length), g_strdup(text + length)};
    }
    return (heading){g_strdup(text), g_strdup("")};
}

heading heading_of(const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);

    /* Chinese and Japanese apps write full-width brackets. */
    g_string_replace(plain, "\uFF08", "(", 0);
    g_string_replace(plain, "\uFF09", ")", 0);
    return split_heading(plain->str);
}

void heading_clear(heading *parts)
{
    g_free(parts->name);
    g_free(parts->unit);
}

static const char *skip_punctuation(const char *at)
{
    while (g_ascii_ispunct(*at) || g_ascii_isspace(*at)) {
        at++;
    }
    return at;
}

bool headings_match(const char *one, const char *other)
{
    for (;; one++, other++) {
        one = skip_punctuation(one);
        other = skip_punctuation(other);
        if (*one == '\0' || g_ascii_tolower(*one) != g_ascii_tolower(*other)) {
            return *one == *other;
        }
    }
}
