#include "bus/slcan.h"

#include <string.h>

#include "formats/log/hex.h"

static const struct slcan_result refused = {.answer = "\a", .refused = true};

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
    uint32_t value;

    frame->extended = strchr("TRDB", line[0]) != NULL;
    frame->fd = strchr("dDbB", line[0]) != NULL;
    frame->type = strchr("rR", line[0]) != NULL ? FRAME_REMOTE : FRAME_DATA;
    if (!take_digits(&at, frame->extended ? 8 : 3, &frame->id) ||
        frame->id > (frame->extended ? FRAME_EXTENDED_ID_MAX : FRAME_STANDARD_ID_MAX) ||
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

static struct slcan_result obey_letter(enum slcan_mode *mode, char letter)
{
    switch (letter) {
    case 'O':
        *mode = SLCAN_OPEN;
        return (struct slcan_result){.answer = "\r"};
    case 'L':
        *mode = SLCAN_LISTENING;
        return (struct slcan_result){.answer = "\r"};
    case 'C':
        *mode = SLCAN_CLOSED;
        return (struct slcan_result){.answer = "\r"};
    case 'F':
        return (struct slcan_result){.answer = "F00\r"};
    case 'V':
        return (struct slcan_result){.answer = "V0101\r"};
    case 'N':
        return (struct slcan_result){.answer = "NFAN0\r"};
    default:
        return refused;
    }
}

struct slcan_result slcan_obey(enum slcan_mode *mode, const char *line)
{
    /* A frame gets no "z": python-can would take it for an empty bus. */
    struct slcan_result result = {.answer = ""};

    if (line[0] == '\0') {
        return result;
    }
    if (line[1] == '\0') {
        return obey_letter(mode, line[0]);
    }
    if (strchr("tTrRdDbB", line[0]) != NULL) {
        result.has_frame = *mode != SLCAN_LISTENING && parse_frame(line, &result.frame);
        return result.has_frame ? result : refused;
    }
    return is_setting(line) ? (struct slcan_result){.answer = "\r"} : refused;
}

static const char *letters_for(const struct frame *frame)
{
    if (frame->type == FRAME_REMOTE) {
        return "rR";
    }
    return frame->fd ? "dD" : "tT";
}

size_t slcan_format(char line[SLCAN_LINE_BYTES], const struct frame *frame)
{
    unsigned dlc = dlc_of_length(frame->length);
    char *at = line;

    *at++ = letters_for(frame)[frame->extended];
    at = put_hex(at, frame->id, frame->extended ? 8 : 3);
    at = put_hex(at, dlc, 1);
    for (size_t i = 0; frame->type == FRAME_DATA && i < length_of_dlc(dlc); i++) {
        at = put_hex(at, i < frame->length ? frame->data[i] : 0, 2);
    }
    *at++ = '\r';
    return (size_t)(at - line);
}
