/* Vector's ASC:
 *
 *    base hex  timestamps absolute
 *    0.250000 1  18FEEE00x  Rx  d 2 AA BB  Length = 240015 BitCount = 124 ID = 419360256x
 *    0.300000 CANFD 1 Rx 123 Name 1 0 9 12 00 01 02 03 04 05 06 07 08 09 0A 0B 102203 133 303000 */
#include <glib.h>

#include "formats/log/text/format.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

enum {
    FLAG_REMOTE = 0x10,
    FLAG_FD = 0x1000,
};

static unsigned base_of(const struct dialect *dialect)
{
    return dialect->decimal ? 10 : 16;
}

static enum line_kind read_header(struct dialect *dialect, const char *at)
{
    if (take_word_if(&at, "base")) {
        struct word base = take_word(&at);

        if (!word_is(base, "hex|dec")) {
            return frame_unless(dialect, "the base must be hex or dec");
        }
        dialect->decimal = word_is(base, "dec");
        dialect->stamps_are_gaps = take_word_if(&at, "timestamps") && take_word_if(&at, "relative");
        return LINE_HEADER;
    }
    take_word_if(&at, "no");
    if (take_word_if(&at, "date|internal") ||
        (take_word_if(&at, "Begin|End") && take_word_if(&at, "Triggerblock"))) {
        if (strchr(at, ':') != NULL) {
            g_strlcpy(dialect->reading->date, skip_blanks(at), sizeof dialect->reading->date);
        }
        return LINE_OTHER;
    }
    return frame_unless(dialect, "it must start with a time in seconds");
}

/* An "x" after the number marks a 29-bit ID. */
static bool parse_id(struct word word, unsigned base, uint32_t *id, bool *extended)
{
    *extended = word.length > 0 && (word.text[word.length - 1] | ' ') == 'x';
    word.length -= *extended;
    return word_number(word, base, id);
}

/* A message's name may stand for its ID, and may look like hex. The line's end has the number. */
static const char *read_id(struct word word, unsigned base, const char *rest, struct frame *frame)
{
    const char *stated = is_digit(word.text[0]) ? NULL : strcasestr(rest, " ID = ");
    uint32_t id;
    bool extended;

    if (stated != NULL) {
        stated += strlen(" ID = ");
        word = take_word(&stated);
        base = 10;
    }
    if (!parse_id(word, base, &id, &extended)) {
        return "the ID is not a number; export the log with numeric IDs, not message names";
    }
    if (!extended && id > FRAME_STANDARD_ID_MAX && !is_digit(word.text[0])) {
        return "the ID is over 7FF but not marked as 29-bit, so it may be a message's name";
    }
    return set_frame_id(frame, id, extended);
}

static const char *read_classic_data(const char *at, unsigned base, struct frame *frame)
{
    uint32_t code = 0;

    if (take_word_if(&at, "r")) {
        word_number(take_word(&at), base, &code);
        frame->type = FRAME_REMOTE;
        frame->length = (uint8_t)MIN(code, FRAME_CLASSIC_BYTES);
        return NULL;
    }
    if (!take_word_if(&at, "d") || !word_number(take_word(&at), base, &code)) {
        return "\"d\" and a length, or \"r\", must follow the direction";
    }
    /* Codes 9 to 15 mean 8 bytes, but some tools put CAN FD here, with its length as the code. */
    take_bytes(&at, base, code, frame);
    frame->fd = frame->length > FRAME_CLASSIC_BYTES;
    if (frame->length == FRAME_CLASSIC_BYTES && code <= DLC_MAX) {
        return NULL;
    }
    return frame->length == code ? NULL : too_few_bytes;
}

static enum line_kind read_classic(struct dialect *dialect, const char *at, struct frame *frame)
{
    struct word id = take_word(&at);
    uint32_t number;
    bool extended;

    if (word_is(id, "ErrorFrame")) {
        *frame = bus_error_frame();
        return LINE_FRAME;
    }
    if (take_word_if(&at, "TxRq")) {
        return LINE_OTHER; /* only a wish to send */
    }
    if (!take_word_if(&at, "Rx|Tx")) {
        bool is_frame = id.length == 0 || parse_id(id, 16, &number, &extended);

        return is_frame ? frame_unless(dialect, "an ID, then Rx or Tx, must follow the channel")
                        : LINE_OTHER;
    }
    const char *flaw = read_id(id, base_of(dialect), at, frame);

    return frame_unless(dialect, flaw ? flaw : read_classic_data(at, base_of(dialect), frame));
}

/* Classic and remote frames come in this form too; the flags after the data tell. */
static const char *read_fd_data(const char *at, unsigned base, struct log_entry *entry)
{
    struct frame *frame = &entry->frame;
    uint32_t brs;
    uint32_t esi;
    uint32_t code;
    uint32_t length;
    uint32_t flags = FLAG_FD;

    if (!is_digit(*skip_blanks(at))) {
        take_word(&at); /* the message's name */
    }
    if (!word_number(take_word(&at), 2, &brs) || !word_number(take_word(&at), 2, &esi) ||
        (brs | esi) > 1 || !word_number(take_word(&at), 16, &code) ||
        !word_number(take_word(&at), 10, &length)) {
        return "BRS, ESI, a length code and a length must follow the ID";
    }
    entry->fd_flags = (uint8_t)(brs * FD_BRS | esi * FD_ESI);
    take_bytes(&at, base, length, frame);
    if (frame->length != length) {
        return too_few_bytes;
    }
    take_word(&at); /* how long it took */
    take_word(&at); /* how many bits it had */
    word_number(take_word(&at), 16, &flags);
    frame->fd = (flags & FLAG_FD) != 0 || length > FRAME_CLASSIC_BYTES;
    if (length == 0 && (code > 0 || (flags & FLAG_REMOTE) != 0)) {
        frame->type = FRAME_REMOTE;
        frame->fd = false;
        frame->length = (uint8_t)MIN(code, FRAME_CLASSIC_BYTES);
    }
    return NULL;
}

static enum line_kind read_fd(struct dialect *dialect, const char *at, struct log_entry *entry)
{
    struct frame *frame = &entry->frame;

    if (take_word_if(&at, "TxRq")) {
        return LINE_OTHER;
    }
    if (!take_word_if(&at, "Rx|Tx")) {
        return frame_unless(dialect, "Rx or Tx must follow the channel");
    }
    if (take_word_if(&at, "ErrorFrame")) {
        *frame = bus_error_frame();
        return LINE_FRAME;
    }
    const char *flaw = read_id(take_word(&at), base_of(dialect), "", frame);

    return frame_unless(dialect, flaw ? flaw : read_fd_data(at, base_of(dialect), entry));
}

static inline const char *skip_spaces(const char *at)
{
    while (at[0] == ' ' && at[1] == ' ') {
        at += 2;
    }
    return at + (*at == ' ');
}

/* A shortcut for nearly every line: " 1  6E0  Rx  d 2 AA BB", in hex. What it does not take goes
 * the long way, which gives the same for all that it does take. */
static bool read_usual_frame(const char *at, struct log_entry *entry)
{
    struct frame *frame = &entry->frame;
    const char *channel = skip_spaces(at);
    uint32_t id;

    if (!is_digit(channel[0]) || channel[1] != ' ') {
        return false;
    }
    at = skip_spaces(channel + 1);
    bool may_be_name = !is_digit(*at);

    if (take_hex(&at, &id) - 1 >= (may_be_name ? 2 : 8)) {
        return false;
    }
    bool extended = take_character(&at, 'x');
    const char *direction = skip_spaces(at);

    if (direction == at || (direction[0] != 'R' && direction[0] != 'T') || direction[1] != 'x' ||
        direction[2] != ' ') {
        return false;
    }
    at = skip_spaces(direction + 2);
    if (at[0] != 'd' || at[1] != ' ' || at[2] < '1' || at[2] > '8' || at[3] != ' ' ||
        set_frame_id(frame, id, extended) != NULL) {
        return false;
    }
    size_t length = (size_t)(at[2] - '0');

    at += strlen("d 8");
    for (size_t i = 0; i < length; i++, at += 3) {
        unsigned byte =
            at[0] == ' ' && at[1] != '\0' ? hex_value(at[1]) << 4 | hex_value(at[2]) : NOT_HEX;

        if (byte > UINT8_MAX) {
            return false;
        }
        frame->data[i] = (uint8_t)byte;
    }
    frame->type = FRAME_DATA;
    frame->fd = false;
    frame->length = (uint8_t)length;
    memcpy(entry->iface, (char[]){*channel, '\0'}, 2);
    return may_be_name ? *skip_blanks(at) == '\0' : *at == '\0' || is_blank(*at);
}

static enum line_kind read_asc_line(struct dialect *dialect, const char *line,
                                    struct log_entry *entry)
{
    const char *at = skip_blanks(line);
    uint32_t number;

    if (!take_stamp(&at, &entry->time_us) || (*at != '\0' && !is_blank(*at))) {
        return read_header(dialect, line);
    }
    entry->time_us = time_of_stamp(dialect, entry->time_us);
    if (!dialect->decimal && read_usual_frame(at, entry)) {
        return LINE_FRAME;
    }
    entry->frame = (struct frame){0};

    bool fd_form = take_word_if(&at, "CANFD");
    struct word channel = take_word(&at);

    if (channel.length > 0 && !word_number(channel, 10, &number)) {
        bool is_fd_frame = word_is(take_word(&at), "Rx|Tx") && fd_form;

        /* Else it is a status, a variable, another kind of bus... */
        return is_fd_frame || (take_word_if(&at, "Rx|Tx") && take_word_if(&at, "d|r"))
                   ? frame_unless(dialect, "the channel must be a number")
                   : LINE_OTHER;
    }
    if (frame_unless(dialect, set_iface(entry, channel)) == LINE_BAD) {
        return LINE_BAD;
    }
    return fd_form ? read_fd(dialect, at, entry) : read_classic(dialect, at, &entry->frame);
}

const struct line_format asc_lines = {.read_line = read_asc_line, .unit_ns = NS_PER_S};
