/* BUSMASTER's log:
 *
 *    ***BUSMASTER Ver 3.2.2***
 *    ***HEX***
 *    ***SYSTEM MODE***
 *    22:20:14:9920 Rx 1 0x18FEEE00 x 2 AA BB */
#include "formats/log/text/format.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

#define DAY_US (86400 * US_PER_S)

static enum line_kind read_header(struct dialect *dialect, const char *at)
{
    if (take_word_if(&at, "***HEX***")) {
        dialect->decimal = false;
    } else if (take_word_if(&at, "***DEC***")) {
        dialect->decimal = true;
    } else if (take_word_if(&at, "***SYSTEM|***ABSOLUTE")) {
        dialect->stamps_are_gaps = false;
    } else if (take_word_if(&at, "***RELATIVE")) {
        dialect->stamps_are_gaps = true;
    } else if (take_word_if(&at, "***BUSMASTER")) {
        dialect->has_header = true;
    }
    return dialect->has_header ? LINE_HEADER : frame_unless(dialect, "its version must come first");
}

/* The last part has four digits, for tenths of a millisecond. SavvyCAN writes milliseconds. */
static bool take_time(const char **at, int64_t *time_us)
{
    uint64_t seconds = 0;
    uint64_t part;

    for (int i = 0; i < 3; i++) {
        size_t digits = take_decimal(at, &part);

        if (digits == 0 || digits > 4 || !take_character(at, ':')) {
            return false;
        }
        seconds = seconds * 60 + part;
    }
    size_t digits = take_decimal(at, &part);

    *time_us = (int64_t)((seconds * US_PER_S + part * (digits == 4 ? 100 : 1000)) & INT64_MAX);
    return digits > 0 && digits <= 4;
}

static const char *read_frame(const char *at, unsigned base, struct frame *frame)
{
    struct word id_word = take_word(&at);
    struct word type = take_word(&at);
    uint32_t id;
    uint32_t length;

    if (word_is(type, "ERR")) {
        *frame = bus_error_frame();
        return NULL;
    }
    if (!(base == 16 ? word_hex(id_word, &id) : word_number(id_word, base, &id)) ||
        !word_is(type, "s|x|sr|xr") || !word_number(take_word(&at), 10, &length)) {
        return "an ID, a type (s, x, sr or xr) and a length must follow the channel";
    }
    if (type.length == 2) {
        *frame = remote_frame(length);
    } else {
        *frame = (struct frame){.fd = length > FRAME_CLASSIC_BYTES};
        take_bytes(&at, base, length, frame);
    }
    return frame->type == FRAME_DATA && frame->length < length
               ? too_few_bytes
               : set_frame_id(frame, id, word_is(type, "x|xr"));
}

static enum line_kind read_busmaster_line(struct dialect *dialect, const char *line,
                                          struct log_entry *entry)
{
    const char *at = skip_blanks(line);

    if (g_str_has_prefix(at, "***") || !dialect->has_header) {
        return read_header(dialect, at);
    }
    if (!take_time(&at, &entry->time_us) || !take_word_if(&at, "Rx|Tx")) {
        return frame_unless(dialect,
                            "it must start with a time, as in 22:20:14:9920, and Rx or Tx");
    }
    entry->time_us = time_of_looping_stamp(dialect, entry->time_us, DAY_US, DAY_US / 2);

    const char *flaw = set_iface(entry, take_word(&at));

    return frame_unless(dialect,
                        flaw ? flaw : read_frame(at, dialect->decimal ? 10 : 16, &entry->frame));
}

const struct line_format busmaster_lines = {.read_line = read_busmaster_line, .unit_ns = NS_PER_S};
