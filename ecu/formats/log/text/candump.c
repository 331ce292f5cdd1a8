#include "formats/log/text/candump.h"

#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

static inline const char *take_data(const char **cursor, struct frame *frame, size_t most_bytes)
{
    const char *at = *cursor;
    size_t length = 0;

    for (;;) {
        unsigned high = hex_value(at[0]);

        if (high == NOT_HEX) {
            if (!take_character(&at, '.')) {
                break;
            }
            continue;
        }
        unsigned low = hex_value(at[1]);

        if (low == NOT_HEX) {
            return "each data byte must have two hex digits";
        }
        if (length == most_bytes) {
            return frame->fd ? "it has more than 64 data bytes"
                             : "it has more than 8 data bytes (CAN FD is written ID##0DATA)";
        }
        frame->data[length++] = (uint8_t)(high << 4 | low);
        at += 2;
    }
    frame->length = (uint8_t)length;
    *cursor = at;
    return ends_word(*at) || *at == '_' ? NULL : "the data must be hex digits";
}

static inline const char *take_frame(const char **at, struct frame *frame)
{
    const char *flaw = take_candump_id(at, frame);

    if (flaw != NULL || !take_character(at, '#')) {
        return flaw != NULL ? flaw : "a \"#\" must follow the ID";
    }
    if (take_character(at, '#')) {
        if (hex_value(**at) == NOT_HEX) {
            return "a digit of CAN FD flags must follow \"##\"";
        }
        frame->fd = true;
        frame->brs = (hex_value(*(*at)++) & FD_BRS) != 0;
    }
    if (!frame->fd && (take_character(at, 'R') || take_character(at, 'r'))) {
        frame->type = frame->type == FRAME_ERROR ? FRAME_ERROR : FRAME_REMOTE;
        if (frame->type == FRAME_REMOTE && **at >= '0' && **at <= '8') {
            frame->length = (uint8_t)(*(*at)++ - '0');
        }
    } else {
        flaw = take_data(at, frame, frame->fd ? FRAME_FD_BYTES : FRAME_CLASSIC_BYTES);
    }
    /* "_9" to "_F": a length code that classic CAN reads as 8. */
    if (**at == '_' && frame->length == FRAME_CLASSIC_BYTES && hex_value((*at)[1]) != NOT_HEX) {
        *at += 2;
    }
    return flaw;
}

static const char *read_line_end(const char *at, struct frame *frame)
{
    /* People who edit a log put spaces between the bytes. */
    if (frame->type == FRAME_DATA && frame->length <= 1) {
        take_bytes(&at, 16, frame->fd ? FRAME_FD_BYTES : FRAME_CLASSIC_BYTES, frame);
    }
    /* "candump -x" and python-can add whether it was received or transmitted. */
    if (is_blank(*at)) {
        take_word_if(&at, "R|T");
    }
    return *skip_blanks(at) == '\0' ? NULL : "there is more after the frame";
}

const char *candump_scan_frame(const char *text, struct frame *frame)
{
    const char *flaw = take_frame(&text, frame);

    return flaw != NULL || *text == '\0' ? flaw : read_line_end(text, frame);
}

const char *candump_scan_line(const char *text, struct log_entry *entry)
{
    const char *at = skip_blanks(text);

    if (!take_character(&at, '(') || !take_stamp(&at, &entry->time_us) ||
        !take_character(&at, ')')) {
        return "it must start with a time, as in \"(12.345678) can0 123#AABB\"";
    }
    at = skip_blanks(at);
    if (!take_iface(&at, entry->iface)) {
        return "an interface's name must follow the time";
    }
    return candump_scan_frame(skip_blanks(at), &entry->frame);
}

bool candump_parse_line(const char *text, struct log_entry *entry, struct problem *problem)
{
    const char *flaw = candump_scan_line(text, entry);

    return flaw == NULL || fail(problem, "%s", flaw);
}

bool candump_parse_frame(const char *text, struct frame *frame, struct problem *problem)
{
    const char *at = skip_blanks(text);
    const char *flaw = take_frame(&at, frame);

    if (flaw == NULL && *skip_blanks(at) != '\0') {
        flaw = "there is more after the frame; write its bytes with no spaces";
    }
    return flaw == NULL || fail(problem, "%s", flaw);
}

static char *put_frame(char *out, const struct frame *frame)
{
    if (frame->type == FRAME_ERROR) {
        out = put_hex(out, frame->id | SOCKETCAN_ERROR_FLAG, 8);
    } else {
        out = put_hex(out, frame->id, frame->extended ? 8 : 3);
    }
    if (frame->type == FRAME_REMOTE) {
        return put_hex(stpcpy(out, "#R"), frame->length, frame->length > 0);
    }
    const char *mark = !frame->fd ? "#" : frame->brs ? "##1" : "##0";

    return put_hex_bytes(stpcpy(out, mark), frame->data, frame->length);
}

size_t candump_format_line(char line[CANDUMP_LINE_BYTES], int64_t time_us, const char *iface,
                           const struct frame *frame)
{
    char *out = stpcpy(put_fixed_point(stpcpy(line, "("), time_us, 10, 6), ") ");

    out = stpcpy(mempcpy(out, iface, strnlen(iface, LOG_IFACE_BYTES - 1)), " ");
    return (size_t)(stpcpy(put_frame(out, frame), "\n") - line);
}

void candump_write(FILE *stream, int64_t time_us, const char *iface, const struct frame *frame)
{
    char line[CANDUMP_LINE_BYTES];

    fwrite(line, 1, candump_format_line(line, time_us, iface, frame), stream);
}

void candump_write_entry(FILE *stream, const struct log_entry *entry)
{
    char line[CANDUMP_LINE_BYTES];
    struct frame frame = log_entry_frame(entry);
    size_t length = candump_format_line(line, entry->time_us,
                                        entry->iface[0] != '\0' ? entry->iface : "can0", &frame);

    if (entry->frame.fd) {
        put_hex(strrchr(line, '#') + 1, entry->fd_flags, 1);
    }
    fwrite(line, 1, length, stream);
}
