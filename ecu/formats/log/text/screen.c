/* Everything that candump prints with a time, to the screen or to a file:
 *
 *    (1700000000.250000) can0 123#AABB
 *    (000.250000)  can0  RX - -  123   [2]  AA BB   '..'
 *    (2024-05-01 12:00:00.250000)  can0  123   [2]  remote request */
#include <time.h>

#include "formats/log/text/candump.h"
#include "formats/log/text/format.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

static bool take_date_part(const char **at, int most, char after, int *part)
{
    uint64_t number;
    size_t digits = take_decimal(at, &number);

    *part = (int)(number & 0xFFFF);
    return digits > 0 && digits <= 4 && *part <= most && take_character(at, after);
}

/* candump names no time zone, so the date is taken as UTC. */
static bool take_date(const char **at, int64_t *time_us)
{
    struct tm date = {0};
    int64_t second_us;

    if (!take_date_part(at, 4999, '-', &date.tm_year) ||
        !take_date_part(at, 12, '-', &date.tm_mon) || !take_date_part(at, 31, ' ', &date.tm_mday) ||
        !take_date_part(at, 23, ':', &date.tm_hour) || !take_date_part(at, 59, ':', &date.tm_min) ||
        !take_millionths(at, &second_us) || second_us >= 61 * US_PER_S) {
        return false;
    }
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    *time_us = timegm(&date) * US_PER_S + second_us;
    return *time_us >= 0;
}

static bool take_bracketed_time(const char **at, int64_t *stamp_us)
{
    if (!take_character(at, '(')) {
        return false;
    }
    const char *start = *at;

    if (take_stamp(at, stamp_us) && take_character(at, ')')) {
        return true;
    }
    *at = start;
    return take_date(at, stamp_us) && take_character(at, ')');
}

/* "[8]"; "[08]" for CAN FD; "{C}" for a classic length code. */
static bool take_length(const char **at, struct frame *frame, uint32_t *length)
{
    struct word word = take_word(at);

    if (word.length < 3) {
        return false;
    }
    struct word digits = {.text = word.text + 1, .length = word.length - 2};

    frame->fd = digits.length > 1;
    if (word.text[0] == '{' && word.text[2] == '}' && word_number(digits, 16, length)) {
        *length = *length < FRAME_CLASSIC_BYTES ? *length : FRAME_CLASSIC_BYTES;
        return true;
    }
    return word.text[0] == '[' && digits.text[digits.length] == ']' &&
           word_number(digits, 10, length) &&
           *length <= (frame->fd ? FRAME_FD_BYTES : FRAME_CLASSIC_BYTES);
}

/* In hex, or in binary (-i). Joined by backticks (-S), they are in reverse order. */
static bool take_screen_bytes(const char **at, struct frame *frame)
{
    bool reversed = false;

    for (size_t i = 0; i < frame->length; i++) {
        struct word word = {.text = skip_blanks(*at)};
        uint32_t byte;

        *at = word.text;
        word.length = take_hex(at, &byte);
        if (word.length != 2 && (word.length != 8 || !word_number(word, 2, &byte))) {
            return false;
        }
        reversed = take_character(at, '`') || reversed;
        frame->data[reversed ? frame->length - 1 - i : i] = (uint8_t)byte;
    }
    return true;
}

/* Other programs that print this form leave out an ID's leading zeroes. */
static const char *take_screen_id(const char **at, struct frame *frame)
{
    const char *start = skip_blanks(*at);
    uint32_t id;

    *at = start;

    const char *flaw = take_candump_id(at, frame);
    size_t digits = take_hex(&start, &id);

    return digits > 0 && digits < 8 && digits != 3 ? set_frame_id(frame, id, digits > 4) : flaw;
}

static const char *read_screen_frame(const char *at, struct log_entry *entry)
{
    struct frame *frame = &entry->frame;
    uint32_t length;

    if (take_word_if(&at, "RX|TX")) {
        entry->fd_flags = !take_word_if(&at, "-") && take_word_if(&at, "B") ? FD_BRS : 0;
        entry->fd_flags |= !take_word_if(&at, "-") && take_word_if(&at, "E") ? FD_ESI : 0;
    }
    const char *flaw = take_screen_id(&at, frame);

    if (flaw != NULL || !take_length(&at, frame, &length)) {
        return flaw != NULL ? flaw : "\"#\" or a length such as [8] must follow the ID";
    }
    frame->length = (uint8_t)length;
    if (frame->type == FRAME_DATA && take_word_if(&at, "remote")) {
        frame->type = FRAME_REMOTE;
        frame->fd = false;
        return length <= FRAME_CLASSIC_BYTES ? NULL : "a remote frame asks for up to 8 bytes";
    }
    if (!take_screen_bytes(&at, frame)) {
        return too_few_bytes;
    }
    if (take_word_if(&at, "ERRORFRAME")) {
        frame->type = FRAME_ERROR;
        frame->extended = false;
    }
    at = skip_blanks(at);
    return *at == '\0' || *at == '\'' || *at == '`' ? NULL : "it has more than its length says";
}

/* The count of -d, and the indented lines in which -e describes an error frame. */
static bool is_remark(const char *line)
{
    const char *at = line;

    if (take_word_if(&at, "DROPCOUNT:")) {
        return true;
    }
    struct word word = take_word(&at);
    size_t length = strspn(word.text, "abcdefghijklmnopqrstuvwxyz-");
    bool has_detail = word.text[length] == '{' && strchr(word.text, '}') != NULL;

    return word.text > line && memchr(word.text, '-', length) != NULL &&
           (has_detail || *skip_blanks(word.text + length) == '\0');
}

static enum line_kind read_any_form(struct dialect *dialect, const char *line,
                                    struct log_entry *entry)
{
    const char *at = skip_blanks(line);

    if (!take_bracketed_time(&at, &entry->time_us)) {
        return is_remark(line) ? LINE_OTHER : LINE_BAD;
    }
    entry->time_us = time_of_stamp(dialect, entry->time_us);

    const char *flaw = set_iface(entry, take_word(&at));
    const char *after = at;
    struct word first = take_word(&after);

    if (flaw != NULL) {
        return frame_unless(dialect, "an interface's name must follow the time");
    }
    if (memchr(first.text, '#', first.length) != NULL) {
        return frame_unless(dialect, candump_scan_frame(first.text, &entry->frame));
    }
    return frame_unless(dialect, read_screen_frame(at, entry));
}

static enum line_kind read_candump_line(struct dialect *dialect, const char *line,
                                        struct log_entry *entry)
{
    dialect->flaw = candump_scan_line(line, entry);
    if (dialect->flaw == NULL) {
        entry->time_us = time_of_stamp(dialect, entry->time_us);
    } else {
        enum line_kind kind = read_any_form(dialect, line, entry);

        if (kind != LINE_FRAME) {
            return kind;
        }
    }
    const char *marks = entry->frame.fd ? strstr(line, "##") : NULL;

    if (marks != NULL) {
        entry->fd_flags = hex_value(marks[2]) & (FD_BRS | FD_ESI);
    }
    return LINE_FRAME;
}

const struct line_format candump_lines = {.read_line = read_candump_line, .unit_ns = NS_PER_S};
