/* The transport protocol of J1939-21, for groups of 9 to 1785 bytes: broadcast (BAM), or to one
 * node (RTS/CTS). This is what its sender and its receiver share. */
#pragma once

#include "core/can/arena.h"
#include "core/can/instant.h"
#include "core/j1939/group.h"

#define TP_T1_US (750 * US_PER_MS)  /* from one packet to the next */
#define TP_T2_US (1250 * US_PER_MS) /* from a CTS to its first packet */
#define TP_T3_US (1250 * US_PER_MS) /* from an RTS, or the end of a block, to the answer */
#define TP_T4_US (1050 * US_PER_MS) /* from a CTS that holds to the next */

enum {
    TP_PACKET_BYTES = 7,
    TP_BYTES_MAX = 255 * TP_PACKET_BYTES,
    TP_PRIORITY = 7,
};

/* The first byte of a control frame. */
enum tp_control {
    TP_RTS = 0x10,
    TP_CTS = 0x11,
    TP_END = 0x13,
    TP_BAM = 0x20,
    TP_ABORT = 0xFF,
};

enum tp_abort_reason {
    ABORT_BUSY = 1,
    ABORT_NO_RESOURCES,
    ABORT_TIMEOUT,
    ABORT_CTS_DURING_DATA,
    ABORT_TOO_MANY_RESENDS,
    ABORT_UNEXPECTED_DATA,
    ABORT_BAD_SEQUENCE,
    ABORT_DUPLICATE,
    ABORT_TOO_LONG,
    ABORT_OTHER = 0xFA,
};

/* What an RTS or a BAM says of the group that follows. */
struct tp_heading {
    uint32_t pgn;
    uint16_t length;
    uint8_t source;
    uint8_t destination;
};

static inline unsigned tp_packet_count(const struct tp_heading *heading)
{
    return (heading->length + TP_PACKET_BYTES - 1U) / TP_PACKET_BYTES;
}

/* How many of the group's bytes that packet holds. The first is number 1. */
static inline size_t tp_packet_bytes(const struct tp_heading *heading, unsigned number)
{
    return number < tp_packet_count(heading) ? TP_PACKET_BYTES
                                             : heading->length - (number - 1) * TP_PACKET_BYTES;
}

static inline bool is_transport_frame(const struct frame *frame)
{
    return frame_has_pgn(frame, PGN_TP_CONTROL) || frame_has_pgn(frame, PGN_TP_DATA);
}

/* Both kinds of frame, from anyone to anyone. */
static inline size_t list_transport_ids(struct id_filter *ids)
{
    ids[0] = pgn_filter(PGN_TP_CONTROL);
    ids[1] = pgn_filter(PGN_TP_DATA);
    return 2;
}

/* `fields` are the bytes between the first and the PGN; FF stands for those that it lacks. */
struct frame tp_control_frame(const struct tp_heading *heading, bool from_receiver,
                              enum tp_control control, struct payload fields);

/* Whether it is a control frame of that end, about that group. */
bool tp_is_about(const struct frame *frame, const struct tp_heading *heading, bool from_receiver);
