#include "formats/log/text/fields.h"

#include <math.h>

#include "formats/log/text/scan.h"

static bool is_padding(char character)
{
    return is_blank(character) || character == '"' || character == '\'';
}

struct word take_field(const char **at, char separator)
{
    const char *start = *at;
    const char *end = start;
    bool has_quotes = *skip_blanks(start) == '"'; /* in 12", it is a character like any other */

    for (bool quoted = false; *end != '\0' && (quoted || *end != separator); end++) {
        quoted ^= has_quotes && *end == '"';
    }
    *at = *end != '\0' ? end + 1 : NULL;
    while (start < end && is_padding(*start)) {
        start++;
    }
    while (start < end && is_padding(end[-1])) {
        end--;
    }
    return (struct word){start, (size_t)(end - start)};
}

void split_fields(const char *line, char separator, struct fields *fields)
{
    for (fields->count = 0; line != NULL && fields->count < FIELDS_MAX;) {
        fields->words[fields->count++] = take_field(&line, separator);
    }
}

struct word without_zero_fraction(struct word word)
{
    for (size_t length = 2; length <= 3 && length < word.length; length++) {
        if (word_is((struct word){word.text + word.length - length, length}, ".0|,0|.00|,00")) {
            word.length -= length;
            break;
        }
    }
    return word;
}

bool word_time(struct word word, int64_t unit_ns, int64_t *time_us)
{
    char text[48];
    char *end;

    if (word.length == 0 || word.length >= sizeof text) {
        return false;
    }
    *(char *)mempcpy(text, word.text, word.length) = '\0';

    double micros = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end) * ((double)unit_ns / 1e3);
    bool fits = fabs(micros) < (double)LOG_TIME_US_MAX;

    *time_us = fits ? llround(micros) : 0;
    /* With "E+", a spreadsheet has dropped digits. */
    return fits && *end == '\0' && strpbrk(text, "xX+") == NULL;
}

enum line_kind read_csv_line(struct dialect *dialect, const char *line, struct log_entry *entry,
                             bool (*read_header)(struct dialect *, const char *),
                             const char *(*read_row)(struct dialect *, const struct fields *,
                                                     struct log_entry *))
{
    struct fields fields;

    if (dialect->separator == '\0') {
        dialect->flaw = "the header line must come first";
    } else {
        split_fields(line, dialect->separator, &fields);
        if (frame_unless(dialect, read_row(dialect, &fields, entry)) == LINE_FRAME) {
            return LINE_FRAME;
        }
    }
    if (line[strspn(line, FIELD_SEPARATORS "\" \r")] == '\0' || g_str_has_prefix(line, "sep=")) {
        return LINE_OTHER;
    }
    return read_header(dialect, line) ? LINE_HEADER : LINE_BAD;
}
