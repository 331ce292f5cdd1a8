/* SavvyCAN's CSV, as it writes it and as a spreadsheet saves it again:
 *
 *    Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8
 *    250000,00000123,false,Rx,0,2,AA,BB,00,00,00,00,00,00,
 *
 * The header says which column is which. Their letters: Time, ID, eXtended, Bus, Length, "1" to
 * "8" for the data, and "-" for any other. */
#include <glib.h>

#include "formats/log/format.h"
#include "formats/log/scan.h"
#include "formats/log/words.h"

enum {
    FIELDS_MAX = LOG_COLUMNS_MAX + FRAME_FD_BYTES,
    MICROSECOND_DIGITS_MAX = SECONDS_DIGITS_MAX + 6,
};

struct fields {
    struct word words[FIELDS_MAX];
    size_t count;
};

static bool is_padding(char character)
{
    return is_blank(character) || character == '"' || character == '\'';
}

static void split(const char *line, char separator, struct fields *fields)
{
    fields->count = 0;
    for (const char *at = line; fields->count < FIELDS_MAX; at++) {
        const char *start = at;

        for (bool quoted = false; *at != '\0' && (quoted || *at != separator); at++) {
            quoted ^= *at == '"';
        }
        const char *end = at;

        while (start < end && is_padding(*start)) {
            start++;
        }
        while (start < end && is_padding(end[-1])) {
            end--;
        }
        fields->words[fields->count++] = (struct word){start, (size_t)(end - start)};
        if (*at == '\0') {
            return;
        }
    }
}

static char letter_of(struct word heading)
{
    static const struct {
        const char *names;
        char letter;
    } headings[] = {
        {"Time Stamp|TimeStamp|Time_Stamp|Time-Stamp", 'T'},
        {"ID", 'I'},
        {"Extended", 'X'},
        {"Bus", 'B'},
        {"LEN", 'L'},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        if (word_is(heading, headings[i].names)) {
            return headings[i].letter;
        }
    }
    return (char)(word_is(heading, "D1|D2|D3|D4|D5|D6|D7|D8") ? heading.text[1] : '-');
}

static bool read_header(struct dialect *dialect, const char *line)
{
    for (const char *separator = ",;\t|"; *separator != '\0'; separator++) {
        char columns[sizeof dialect->columns] = "";
        struct fields fields;

        split(line, *separator, &fields);
        for (size_t i = 0; i < fields.count && i < LOG_COLUMNS_MAX; i++) {
            columns[i] = letter_of(fields.words[i]);
        }
        if (strspn("TIXL1", columns) == strlen("TIXL1")) {
            memcpy(dialect->columns, columns, sizeof columns);
            dialect->separator = *separator;
            return true;
        }
    }
    return false;
}

/* A spreadsheet may add ".0". ".000" is not taken for that, because it could be thousands. */
static struct word without_zero_fraction(struct word word)
{
    for (size_t length = 2; length <= 3 && length < word.length; length++) {
        if (word_is((struct word){word.text + word.length - length, length}, ".0|,0|.00|,00")) {
            word.length -= length;
            break;
        }
    }
    return word;
}

/* The field that is `skipped` to the right of a column; empty if there is none. */
static struct word field(const struct dialect *dialect, const struct fields *fields, char letter,
                         size_t skipped)
{
    const char *column = strchr(dialect->columns, letter);
    size_t index = column != NULL ? (size_t)(column - dialect->columns) + skipped : FIELDS_MAX;

    return index < fields->count ? without_zero_fraction(fields->words[index])
                                 : (struct word){.text = ""};
}

static bool parse_hex(struct word word, uint32_t *number)
{
    if (word.length > 2 && word_is((struct word){word.text, 2}, "0x")) {
        word = (struct word){word.text + 2, word.length - 2};
    }
    return word_number(word, 16, number);
}

static bool parse_microseconds(struct word word, int64_t *time_us)
{
    const char *at = word.text;
    uint64_t number;
    size_t digits = take_decimal(&at, &number);

    *time_us = (int64_t)(number & INT64_MAX);
    return digits > 0 && digits <= MICROSECOND_DIGITS_MAX && digits == word.length;
}

static const char *read_data(const struct dialect *dialect, const struct fields *fields,
                             struct frame *frame)
{
    uint32_t number;

    if (!word_number(field(dialect, fields, 'L', 0), 10, &number) || number > FRAME_FD_BYTES) {
        return "LEN must be a number from 0 to 64";
    }
    frame->length = (uint8_t)number;
    frame->fd = frame->length > FRAME_CLASSIC_BYTES;
    for (size_t i = 0; i < frame->length; i++) {
        size_t column = i < FRAME_CLASSIC_BYTES ? i : FRAME_CLASSIC_BYTES - 1;
        struct word word = field(dialect, fields, (char)('1' + column), i - column);

        if (!parse_hex(word, &number) || number > 0xFF) {
            return "it must have as many data bytes as LEN says, each in hex";
        }
        frame->data[i] = (uint8_t)number;
    }
    return NULL;
}

static const char *read_row(const struct dialect *dialect, const struct fields *fields,
                            struct log_entry *entry)
{
    /* A spreadsheet translates these two words. */
    static const char yes[] = "true|1|yes|wahr|vrai|verdadero|vero|waar";
    static const char no[] = "false|0|no|falsch|faux|falso|onwaar";
    struct word extended = field(dialect, fields, 'X', 0);
    uint32_t id;

    *entry = (struct log_entry){0};
    if (!parse_microseconds(field(dialect, fields, 'T', 0), &entry->time_us)) {
        return "Time Stamp must be whole microseconds, in digits alone";
    }
    if (!parse_hex(field(dialect, fields, 'I', 0), &id)) {
        return "ID must be hex digits (a spreadsheet spoils those like 1E5: use the original file)";
    }
    if (!word_is(extended, no) && !word_is(extended, yes)) {
        return "Extended must be true or false";
    }
    const char *flaw = set_frame_id(&entry->frame, id, word_is(extended, yes));

    if (flaw == NULL && strchr(dialect->columns, 'B') != NULL) {
        struct word bus = field(dialect, fields, 'B', 0);

        flaw = word_number(bus, 10, &id) ? set_iface(entry, bus) : "Bus must be a number";
    }
    return flaw != NULL ? flaw : read_data(dialect, fields, &entry->frame);
}

static enum line_kind read_savvycan_line(struct dialect *dialect, const char *line,
                                         struct log_entry *entry)
{
    struct fields fields;

    if (dialect->separator == '\0') {
        dialect->flaw = "SavvyCAN's header line must come first";
    } else {
        split(line, dialect->separator, &fields);
        if (frame_unless(dialect, read_row(dialect, &fields, entry)) == LINE_FRAME) {
            if (!dialect->reading->has_frames && dialect->reading->request.time_unit_ns == 0 &&
                entry->time_us >= 1000000000000 && entry->time_us < 4000000000000) {
                log_warn(dialect->reading,
                         "its stamps are read as microseconds, but look like Unix time in "
                         "milliseconds; if they are, add --time-unit ms");
            }
            return LINE_FRAME;
        }
    }
    if (line[strspn(line, ",;|\" \t\r")] == '\0' || strncmp(line, "sep=", 4) == 0) {
        return LINE_OTHER;
    }
    return read_header(dialect, line) ? LINE_HEADER : LINE_BAD;
}

const struct line_format savvycan_lines = {.read_line = read_savvycan_line, .unit_ns = NS_PER_US};
