#include "core/j1939/transport.h"

#include <string.h>

struct frame tp_control_frame(const struct tp_heading *heading, bool from_receiver,
                              enum tp_control control, struct payload fields)
{
    uint8_t data[FRAME_CLASSIC_BYTES] = {(uint8_t)control, 0xFF, 0xFF, 0xFF, 0xFF};

    memcpy(data + 1, fields.bytes, fields.length);
    write_little_endian(data + PGN_AT, heading->pgn, PGN_BYTES);
    return frame_of_group(&(struct group){PGN_TP_CONTROL,
                                          TP_PRIORITY,
                                          from_receiver ? heading->destination : heading->source,
                                          from_receiver ? heading->source : heading->destination,
                                          {data, sizeof data}});
}

bool tp_is_about(const struct frame *frame, const struct tp_heading *heading, bool from_receiver)
{
    uint8_t from = j1939_source(frame->id);
    uint8_t to = j1939_destination(frame->id);

    return frame_has_pgn(frame, PGN_TP_CONTROL) && frame->length >= FRAME_CLASSIC_BYTES &&
           (from_receiver ? to : from) == heading->source &&
           (from_receiver ? from : to) == heading->destination &&
           read_little_endian(frame->data + PGN_AT, PGN_BYTES) == heading->pgn;
}
