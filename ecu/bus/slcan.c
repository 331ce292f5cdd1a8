#include "bus/slcan.h"

#include <string.h>

#include "formats/hex.h"

static const struct line_effect refused = {.answer = "\a", .refused = true};

static bool take_digits(const char **at, size_t digits, uint32_t *value)
{
    for (*value = 0; digits > 0; digits--, ++*at) {
        if (hex_value(**at) == NOT_HEX) {
            return false;
        }
        *value = *value << 4 | hex_value(**at);
    }
    return true;
}

static bool parse_frame(const char *line, struct frame *frame)
{
    const char *at = line + 1;
    bool extended = strchr("TRDB", line[0]) != NULL;
    uint32_t value;

    frame->fd = strchr("dDbB", line[0]) != NULL;
    frame->brs = strchr("bB", line[0]) != NULL;
    frame->type = strchr("rR", line[0]) != NULL ? FRAME_REMOTE : FRAME_DATA;
    if (!take_digits(&at, extended ? 8 : 3, &value) || !protocol_set_id(frame, value, extended) ||
        !take_digits(&at, 1, &value) || (!frame->fd && value > FRAME_CLASSIC_BYTES)) {
        return false;
    }
    frame->length = length_of_dlc(value);
    for (size_t i = 0; frame->type == FRAME_DATA && i < frame->length; i++) {
        if (!take_digits(&at, 2, &value)) {
            return false;
        }
        frame->data[i] = (uint8_t)value;
    }
    return *at == '\0';
}

/* Bit rates, acceptance codes and the like mean nothing here. Time stamps are never on. */
static bool is_setting(const char *line)
{
    const char *at = line + 1;
    uint32_t value;

    return strcmp(line, "Z0") == 0 ||
           (strchr("SsYMmAWXUQ", line[0]) != NULL && take_hex(&at, &value) > 0 && *at == '\0');
}

static struct line_effect obey_letter(enum channel_mode *mode, char letter)
{
    switch (letter) {
    case 'O':
        *mode = CHANNEL_OPEN;
        return (struct line_effect){.answer = "\r"};
    case 'L':
        *mode = CHANNEL_LISTENING;
        return (struct line_effect){.answer = "\r"};
    case 'C':
        *mode = CHANNEL_CLOSED;
        return (struct line_effect){.answer = "\r"};
    case 'F':
        return (struct line_effect){.answer = "F00\r"};
    case 'V':
        return (struct line_effect){.answer = "V0101\r"};
    case 'N':
        return (struct line_effect){.answer = "NFAN0\r"};
    default:
        return refused;
    }
}

static struct line_effect obey(enum channel_mode *mode, const char *line)
{
    /* A frame gets no "z": python-can would take it for an empty bus. */
    struct line_effect result = {.answer = ""};

    if (line[0] == '\0') {
        return result;
    }
    if (line[1] == '\0') {
        return obey_letter(mode, line[0]);
    }
    if (strchr("tTrRdDbB", line[0]) != NULL) {
        result.has_frame = *mode != CHANNEL_LISTENING && parse_frame(line, &result.frame);
        return result.has_frame ? result : refused;
    }
    return is_setting(line) ? (struct line_effect){.answer = "\r"} : refused;
}

static const char *letters_for(const struct frame *frame)
{
    if (frame->type == FRAME_REMOTE) {
        return "rR";
    }
    return !frame->fd ? "tT" : frame->brs ? "bB" : "dD";
}

static size_t format(char line[PROTOCOL_LINE_BYTES], int64_t time_us, const struct frame *frame)
{
    unsigned dlc = dlc_of_length(frame->length);
    char *at = line;

    (void)time_us;
    *at++ = letters_for(frame)[frame->extended];
    at = put_hex(at, frame->id, frame->extended ? 8 : 3);
    at = put_hex(at, dlc, 1);
    for (size_t i = 0; frame->type == FRAME_DATA && i < length_of_dlc(dlc); i++) {
        at = put_hex(at, i < frame->length ? frame->data[i] : 0, 2);
    }
    *at++ = '\r';
    return (size_t)(at - line);
}

const struct protocol protocol_slcan = {
    .prefix = "tcp:",
    .example = "slcan, such as t6E020640",
    .no_room = "\a",
    .server = {"", obey, format},
    .client = {"O\r", obey, format},
};
