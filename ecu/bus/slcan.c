#include "bus/slcan.h"

#include <glib.h>
#include <string.h>

#include "formats/log/scan.h"

static const uint8_t coded_lengths[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64};

static const struct slcan_result refusal = {.answer = "\a", .refused = true};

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
    frame->length = coded_lengths[value];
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
        return refusal;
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
        return result.has_frame ? result : refusal;
    }
    return is_setting(line) ? (struct slcan_result){.answer = "\r"} : refusal;
}

static char *put_digits(char *at, unsigned digits, uint32_t value)
{
    while (digits-- > 0) {
        *at++ = "0123456789ABCDEF"[value >> 4 * digits & 0xF];
    }
    return at;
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
    char *at = line;
    uint32_t code = 0;

    while (code < G_N_ELEMENTS(coded_lengths) - 1 && coded_lengths[code] < frame->length) {
        code++;
    }
    *at++ = letters_for(frame)[frame->extended];
    at = put_digits(at, frame->extended ? 8 : 3, frame->id);
    at = put_digits(at, 1, code);
    for (size_t i = 0; frame->type == FRAME_DATA && i < coded_lengths[code]; i++) {
        at = put_digits(at, 2, i < frame->length ? frame->data[i] : 0);
    }
    *at++ = '\r';
    return (size_t)(at - line);
}
