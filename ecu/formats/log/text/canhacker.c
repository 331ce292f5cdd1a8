/* CANHacker's trace, whose stamps are the seconds within a minute:
 *
 *    Time   ID     DLC Data                    Comment
 *    10,100 6E0      2 05 78 */
#include "formats/log/text/format.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

static const char *read_row(struct dialect *dialect, const char *at, struct log_entry *entry)
{
    struct frame *frame = &entry->frame;
    uint32_t id;
    uint32_t length;

    *entry = (struct log_entry){0};

    bool has_time = word_stamp(take_word(&at), &entry->time_us);
    struct word id_word = take_word(&at);

    if (!has_time || !word_number(id_word, 16, &id) || !word_number(take_word(&at), 10, &length) ||
        length > FRAME_CLASSIC_BYTES) {
        return "it must start with a time, an ID in hex and a length of up to 8";
    }
    if (take_word_if(&at, "RTR|Remote")) {
        *frame = remote_frame(length);
    }
    take_bytes(&at, 16, length, frame);
    if (frame->length < length) {
        return too_few_bytes;
    }
    entry->time_us = time_of_looping_stamp(dialect, entry->time_us, 60 * US_PER_S, US_PER_S);
    return set_frame_id(frame, id, id_word.length > 4);
}

static enum line_kind read_canhacker_line(struct dialect *dialect, const char *line,
                                          struct log_entry *entry)
{
    const char *at = line;

    if (take_word_if(&at, "Time") && take_word_if(&at, "ID") && take_word_if(&at, "DLC") &&
        take_word_if(&at, "Data")) {
        dialect->has_header = true;
        return LINE_HEADER;
    }
    return frame_unless(dialect, dialect->has_header ? read_row(dialect, line, entry)
                                                     : "CANHacker's header line must come first");
}

const struct line_format canhacker_lines = {.read_line = read_canhacker_line, .unit_ns = NS_PER_S};
