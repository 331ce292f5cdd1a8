/* Kvaser CanKing's text log, in hex:
 *
 *    Chn Identifier Flg   DLC  D0...1...2...3...4...5...6..D7       Time     Dir
 *     0    18FEEE00 X       2  AA  BB                               0.250000 R */
#include "formats/log/text/format.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

static const char in_decimal[] = "its bytes are not two hex digits each; have CanKing write hex, "
                                 "not decimal or octal, and log again";

static bool has_flag(struct word flags, char flag)
{
    return memchr(flags.text, flag, flags.length) != NULL;
}

static const char *read_frame(const char **at, uint32_t id, struct frame *frame)
{
    struct word flags = {.text = skip_blanks(*at)};
    uint32_t length;
    uint32_t byte;

    flags.length = strspn(flags.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ");
    *at = flags.text + flags.length;
    if (!word_number(take_word(at), 10, &length) || length > FRAME_FD_BYTES) {
        return "a length must follow the ID and its flags";
    }
    *frame = (struct frame){.fd = has_flag(flags, 'F') || length > FRAME_CLASSIC_BYTES};
    if (has_flag(flags, 'R')) {
        *frame = remote_frame(length);
    } else {
        take_bytes(at, 16, length, frame);
    }
    if (frame->type == FRAME_DATA && frame->length < length) {
        struct word word = take_word(at);

        return word.length <= 3 && word_number(word, 10, &byte) && *skip_blanks(*at) != '\0'
                   ? in_decimal
                   : too_few_bytes;
    }
    return set_frame_id(frame, id, has_flag(flags, 'X'));
}

static const char *read_row(struct dialect *dialect, const char *at, struct log_entry *entry)
{
    struct word channel = take_word(&at);
    const char *flaw = NULL;
    uint32_t id;

    if (!word_number(channel, 10, &id) || !word_number(take_word(&at), 16, &id)) {
        return "it must start with a channel and an ID in hex";
    }
    if (take_word_if(&at, "ErrorFrame")) {
        entry->frame = bus_error_frame();
    } else {
        flaw = read_frame(&at, id, &entry->frame);
    }
    if (flaw != NULL) {
        return flaw;
    }
    if (!word_stamp(take_word(&at), &entry->time_us) || !take_word_if(&at, "R|T")) {
        return "a time, then R or T, must follow the data";
    }
    entry->time_us = time_of_stamp(dialect, entry->time_us);
    return set_iface(entry, channel);
}

static enum line_kind read_canking_line(struct dialect *dialect, const char *line,
                                        struct log_entry *entry)
{
    const char *at = line;

    if (take_word_if(&at, "Chn") && take_word_if(&at, "Identifier")) {
        dialect->has_header = true;
        return LINE_HEADER;
    }
    if (!dialect->has_header) {
        return frame_unless(dialect, "CanKing's header line must come first");
    }
    if (take_word_if(&at, "Logging")) {
        return LINE_OTHER;
    }
    enum line_kind kind = frame_unless(dialect, read_row(dialect, line, entry));

    return dialect->flaw == in_decimal ? LINE_REFUSED : kind;
}

const struct line_format canking_lines = {.read_line = read_canking_line, .unit_ns = NS_PER_S};
