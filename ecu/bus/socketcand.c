#include "bus/socketcand.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/can/instant.h"
#include "formats/hex.h"

enum {
    /* python-can reads 1024 bytes at a time. It warns of each message that a read cuts in two, and
     * 4.1 then drops the byte after the last whole one. So spaces lead each frame, to this size. */
    RECORD_BYTES = 64,
};

/* The words between "<" and ">". There are none if it is no message. */
static GStrv split_words(const char *line)
{
    size_t length = strlen(line);
    bool is_message = length >= 2 && line[0] == '<' && line[length - 1] == '>';
    g_autofree char *inside = g_strndup(line + (length > 0), is_message ? length - 2 : 0);
    GStrv words = g_strsplit_set(inside, " \t", -1);
    size_t kept = 0;

    for (size_t i = 0; words[i] != NULL; i++) {
        if (words[i][0] != '\0') {
            words[kept++] = words[i];
        } else {
            g_free(words[i]);
        }
    }
    words[kept] = NULL;
    return words;
}

/* SavvyCAN prints IDs and bytes as signed numbers: 0x80 is "-80" or "ffffffffffffff80". */
static bool parse_hex(const char *word, int64_t min, int64_t max, int64_t *value)
{
    char *end;

    *value = (int64_t)g_ascii_strtoull(word, &end, 16);
    return *end == '\0' && strlen(word) <= 16 && *value >= min && *value <= max;
}

/* python-can 4.1 does not pad a 29-bit ID. */
static bool parse_id(const char *word, struct frame *frame)
{
    int64_t id;

    return parse_hex(word, INT32_MIN, UINT32_MAX, &id) &&
           protocol_set_id(frame, (uint32_t)id, strlen(word) == 8 || id > FRAME_STANDARD_ID_MAX);
}

static bool set_length(struct frame *frame, size_t length)
{
    frame->length = (uint8_t)length;
    frame->fd = length > FRAME_CLASSIC_BYTES;
    return length <= FRAME_FD_BYTES && length_of_dlc(dlc_of_length(length)) == length &&
           !(frame->fd && frame->type == FRAME_REMOTE);
}

static bool parse_length(const char *word, struct frame *frame)
{
    int64_t length;

    return word != NULL && parse_hex(word, 0, FRAME_FD_BYTES, &length) &&
           set_length(frame, (size_t)length);
}

/* python-can writes a length in hex, and SavvyCAN in decimal. */
static bool says_length(const char *word, size_t length)
{
    return g_ascii_string_to_unsigned(word, 16, length, length, NULL, NULL) ||
           g_ascii_string_to_unsigned(word, 10, length, length, NULL, NULL);
}

/* ID LENGTH BYTE... A length with no bytes is how python-can sends a remote frame. */
static bool parse_send(char **words, struct frame *frame)
{
    int64_t byte;

    if (g_strv_length(words) < 2 || !parse_id(words[0], frame)) {
        return false;
    }
    size_t count = g_strv_length(words + 2);

    if (count == 0 && (frame->type == FRAME_REMOTE || !says_length(words[1], 0))) {
        frame->type = FRAME_REMOTE;
        return parse_length(words[1], frame);
    }
    if (frame->type == FRAME_REMOTE || !says_length(words[1], count) || !set_length(frame, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!parse_hex(words[2 + i], INT8_MIN, UINT8_MAX, &byte)) {
            return false;
        }
        frame->data[i] = (uint8_t)byte;
    }
    return true;
}

/* ID TIME DATA, or for a remote frame ID TIME LENGTH */
static bool parse_received(char **words, struct frame *frame)
{
    if (g_strv_length(words) < 2 || !parse_id(words[0], frame)) {
        return false;
    }
    if (frame->type == FRAME_REMOTE) {
        return parse_length(words[2], frame);
    }
    g_autofree char *data = g_strjoinv("", words + 2);
    size_t digits = strspn(data, "0123456789abcdefABCDEF");

    if (data[digits] != '\0' || digits % 2 != 0 || !set_length(frame, digits / 2)) {
        return false;
    }
    for (size_t i = 0; i < frame->length; i++) {
        frame->data[i] = (uint8_t)(hex_value(data[2 * i]) << 4 | hex_value(data[2 * i + 1]));
    }
    return true;
}

static bool is_command(GStrv words, const char *command)
{
    return g_strcmp0(words[0], command) == 0;
}

static struct line_effect obey_client(enum channel_mode *mode, const char *line)
{
    g_auto(GStrv) words = split_words(line);
    struct line_effect effect = {.answer = ""};

    if (is_command(words, "send") || is_command(words, "sendrtr")) {
        effect.frame.type = is_command(words, "send") ? FRAME_DATA : FRAME_REMOTE;
        effect.has_frame = parse_send(words + 1, &effect.frame);
        effect.refused = !effect.has_frame;
        effect.answer = effect.refused ? "< error bad frame >" : "";
    } else if (is_command(words, "rawmode")) {
        *mode = CHANNEL_OPEN;
        effect = (struct line_effect){.answer = "< ok >", .answer_alone = true};
    } else if (is_command(words, "open") || is_command(words, "bcmmode")) {
        *mode = CHANNEL_CLOSED;
        effect.answer = "< ok >";
    } else if (is_command(words, "echo")) {
        effect.answer = "< echo >";
    } else if (line[0] != '\0') {
        effect = (struct line_effect){.answer = "< error unknown command >", .refused = true};
    }
    /* Among frames, python-can takes an error line for a broken connection. */
    if (effect.refused && *mode == CHANNEL_OPEN) {
        effect.answer = "";
    }
    return effect;
}

static struct line_effect obey_server(enum channel_mode *mode, const char *line)
{
    g_auto(GStrv) words = split_words(line);
    struct line_effect effect = {.answer = "", .is_error = is_command(words, "error")};

    *mode = CHANNEL_OPEN;
    if (is_command(words, "frame") || is_command(words, "rtr")) {
        effect.frame.type = is_command(words, "frame") ? FRAME_DATA : FRAME_REMOTE;
        effect.has_frame = parse_received(words + 1, &effect.frame);
    }
    return effect;
}

static size_t format_received(char line[PROTOCOL_LINE_BYTES], int64_t time_us,
                              const struct frame *frame)
{
    bool remote = frame->type == FRAME_REMOTE;
    char data[2 * FRAME_FD_BYTES + 1];
    char text[PROTOCOL_LINE_BYTES - RECORD_BYTES];

    *(remote ? put_hex(data, frame->length, 1) : put_hex_bytes(data, frame->data, frame->length)) =
        '\0';
    size_t length = (size_t)snprintf(text, sizeof text, "< %s %0*X %" PRId64 ".%06" PRId64 " %s >",
                                     remote ? "rtr" : "frame", frame->extended ? 8 : 3, frame->id,
                                     time_us / US_PER_S, time_us % US_PER_S, data);
    size_t spaces = RECORD_BYTES - length % RECORD_BYTES;

    memset(line, ' ', spaces);
    memcpy(line + spaces, text, length);
    return spaces + length;
}

static size_t format_send(char line[PROTOCOL_LINE_BYTES], int64_t time_us,
                          const struct frame *frame)
{
    bool remote = frame->type == FRAME_REMOTE;
    size_t length = length_of_dlc(dlc_of_length(frame->length));
    char *at = line + snprintf(line, PROTOCOL_LINE_BYTES, "< send%s %0*X %zX ", remote ? "rtr" : "",
                               frame->extended ? 8 : 3, frame->id, length);

    (void)time_us;
    for (size_t i = 0; !remote && i < length; i++) {
        at = put_hex(at, i < frame->length ? frame->data[i] : 0, 2);
        *at++ = ' ';
    }
    *at++ = '>';
    return (size_t)(at - line);
}

const struct protocol protocol_socketcand = {
    .prefix = "socketcand:",
    .example = "socketcand's raw mode, such as < send 6E0 2 06 40 >",
    .channel = "can0",
    .no_room = "< error too many clients >",
    .last_character = '>',
    .server = {"< hi >", obey_client, format_received},
    /* The echo ends the wait after "< ok >". The CR makes an slcan server give itself away. */
    .client = {"< open * >< rawmode >< echo >\r", obey_server, format_send},
};
