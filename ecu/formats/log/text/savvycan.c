/* SavvyCAN's CSV, as it writes it and as a spreadsheet saves it again:
 *
 *    Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8
 *    250000,00000123,false,Rx,0,2,AA,BB,00,00,00,00,00,00,
 *
 * The header says which column is which. Their letters: Time, ID, eXtended, Bus, Length, "1" to
 * "8" for the data, and "-" for any other. */
#include "formats/log/text/fields.h"
#include "formats/log/text/scan.h"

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
        {"LEN|Length|Data Length|DataLength|Data_Length|Size|DLC", 'L'},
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
    for (const char *separator = FIELD_SEPARATORS; *separator != '\0'; separator++) {
        char columns[sizeof dialect->columns] = "";
        struct fields fields;

        split_fields(line, *separator, &fields);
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

/* The field that is `skipped` to the right of a column; empty if there is none. */
static struct word field(const struct dialect *dialect, const struct fields *fields, char letter,
                         size_t skipped)
{
    const char *column = strchr(dialect->columns, letter);
    size_t index = column != NULL ? (size_t)(column - dialect->columns) + skipped : FIELDS_MAX;

    return index < fields->count ? without_zero_fraction(fields->words[index])
                                 : (struct word){.text = ""};
}

/* Unless the unit is named, a fraction means that it is not microseconds. */
static const char *read_time(const struct dialect *dialect, struct word word, int64_t *time_us)
{
    int64_t unit_ns = dialect->reading->request.time_unit_ns;
    const char *at = word.text;
    bool negative = take_character(&at, '-');
    uint64_t number;
    size_t digits = take_decimal(&at, &number);

    if (unit_ns != 0) {
        return word_time(word, unit_ns, time_us) ? NULL : "Time Stamp must be a number";
    }
    if (digits == 0 || digits > SECONDS_DIGITS_MAX + 6 || at != word.text + word.length) {
        return "Time Stamp must be whole microseconds, in digits alone; --time-unit names another "
               "unit";
    }
    *time_us = negative ? -(int64_t)number : (int64_t)number;
    return NULL;
}

static const char *read_data(struct dialect *dialect, const struct fields *fields,
                             struct frame *frame)
{
    uint32_t length;
    uint32_t byte;

    if (!word_number(field(dialect, fields, 'L', 0), 10, &length) || length > FRAME_FD_BYTES) {
        return "LEN must be a number from 0 to 64";
    }
    bool has_only_eight =
        length > FRAME_CLASSIC_BYTES && field(dialect, fields, '8', 1).length == 0;

    /* A DLC from 9 to 15 stands for more bytes than it says. */
    if (length > FRAME_CLASSIC_BYTES && length <= 15 && !has_only_eight &&
        field(dialect, fields, '8', length - FRAME_CLASSIC_BYTES + 1).length > 0) {
        return "LEN must count the data bytes, and not be the DLC of a CAN FD frame";
    }
    frame->length = has_only_eight ? FRAME_CLASSIC_BYTES : (uint8_t)length;
    frame->fd = frame->length > FRAME_CLASSIC_BYTES;
    for (size_t i = 0; i < frame->length; i++) {
        size_t column = i < FRAME_CLASSIC_BYTES ? i : FRAME_CLASSIC_BYTES - 1;
        struct word word = field(dialect, fields, (char)('1' + column), i - column);

        if (!word_hex(word, &byte) || byte > 0xFF) {
            return "it must have as many data bytes as LEN says, each in hex";
        }
        frame->data[i] = (uint8_t)byte;
    }
    if (has_only_eight && !dialect->has_warned) {
        dialect->has_warned = true;
        log_warn(
            dialect->reading,
            "from line %ld on, rows with a LEN over 8 have only eight data bytes; those are read",
            dialect->reading->position.line);
    }
    return NULL;
}

static const char *read_row(struct dialect *dialect, const struct fields *fields,
                            struct log_entry *entry)
{
    /* A spreadsheet translates these two words. */
    static const char yes[] = "true|1|yes|wahr|vrai|verdadero|vero|waar";
    static const char no[] = "false|0|no|falsch|faux|falso|onwaar";
    struct word extended = field(dialect, fields, 'X', 0);
    uint32_t id;

    *entry = (struct log_entry){0};

    const char *flaw = read_time(dialect, field(dialect, fields, 'T', 0), &entry->time_us);

    if (flaw != NULL) {
        return flaw;
    }
    if (!word_hex(field(dialect, fields, 'I', 0), &id)) {
        return "ID must be hex digits (a spreadsheet spoils those like 1E5: use the original file)";
    }
    if (!word_is(extended, no) && !word_is(extended, yes)) {
        return "Extended must be true or false";
    }
    flaw = set_frame_id(&entry->frame, id, word_is(extended, yes));
    if (flaw == NULL && strchr(dialect->columns, 'B') != NULL) {
        struct word bus = field(dialect, fields, 'B', 0);

        flaw = word_number(bus, 10, &id) ? set_iface(entry, bus) : "Bus must be a number";
    }
    return flaw != NULL ? flaw : read_data(dialect, fields, &entry->frame);
}

static enum line_kind read_savvycan_line(struct dialect *dialect, const char *line,
                                         struct log_entry *entry)
{
    enum line_kind kind = read_csv_line(dialect, line, entry, read_header, read_row);

    if (kind == LINE_FRAME) {
        entry->time_us = time_of_stamp(dialect, entry->time_us);
    }
    return kind;
}

const struct line_format savvycan_lines = {.read_line = read_savvycan_line};
