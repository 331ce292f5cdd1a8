/* python-can's CSV, with its data in Base64:
 *
 *    timestamp,arbitration_id,extended,remote,error,dlc,data
 *    1700000000.25,0x6e0,0,0,0,2,BXg= */
#include "formats/log/text/fields.h"
#include "formats/log/text/format.h"

enum column {
    TIME,
    ID,
    EXTENDED,
    REMOTE,
    ERROR,
    LENGTH,
    DATA,
    COLUMN_COUNT
};

static bool read_header(struct dialect *dialect, const char *line)
{
    static const char *const names[COLUMN_COUNT] = {
        "timestamp", "arbitration_id", "extended", "remote", "error", "dlc", "data"};

    for (const char *separator = FIELD_SEPARATORS; *separator != '\0'; separator++) {
        struct fields fields;
        size_t known = 0;

        split_fields(line, *separator, &fields);
        while (known < MIN(fields.count, COLUMN_COUNT) &&
               word_is(fields.words[known], names[known])) {
            known++;
        }
        if (known == COLUMN_COUNT) {
            dialect->separator = *separator;
            return true;
        }
    }
    return false;
}

static const char *read_data(struct word word, uint32_t length, struct frame *frame)
{
    g_autofree char *text = g_strndup(word.text, word.length);
    size_t size;
    g_autofree uint8_t *bytes = g_base64_decode(text, &size);
    g_autofree char *again = g_base64_encode(bytes, size); /* the decoder skips stray characters */

    if (size != length || size > FRAME_FD_BYTES || strcmp(text, again) != 0) {
        return "data must be as many bytes as dlc says, in Base64";
    }
    *frame = (struct frame){.fd = size > FRAME_CLASSIC_BYTES, .length = (uint8_t)size};
    memcpy(frame->data, bytes, size);
    return NULL;
}

static const char *read_row(struct dialect *dialect, const struct fields *fields,
                            struct log_entry *entry)
{
    const struct word *words = fields->words;
    uint32_t numbers[DATA];
    const char *flaw = NULL;

    entry->iface[0] = '\0';
    if (fields->count < DATA || !word_time(words[TIME], NS_PER_S, &entry->time_us) ||
        !word_hex(words[ID], &numbers[ID])) {
        return "it must have the header's columns, and start with seconds and an ID in hex";
    }
    for (enum column column = EXTENDED; column < DATA; column++) {
        if (!word_number(without_zero_fraction(words[column]), 10, &numbers[column])) {
            return "extended, remote, error and dlc must be numbers";
        }
    }
    entry->time_us = time_of_stamp(dialect, entry->time_us);
    if (numbers[ERROR] != 0) {
        entry->frame = bus_error_frame();
        return NULL;
    }
    if (numbers[REMOTE] != 0) {
        entry->frame = remote_frame(numbers[LENGTH]);
    } else {
        flaw = read_data(fields->count > DATA ? words[DATA] : (struct word){.text = ""},
                         numbers[LENGTH], &entry->frame);
    }
    return flaw ? flaw : set_frame_id(&entry->frame, numbers[ID], numbers[EXTENDED] != 0);
}

static enum line_kind read_python_can_line(struct dialect *dialect, const char *line,
                                           struct log_entry *entry)
{
    return read_csv_line(dialect, line, entry, read_header, read_row);
}

const struct line_format python_can_lines = {.read_line = read_python_can_line,
                                             .unit_ns = NS_PER_S};
