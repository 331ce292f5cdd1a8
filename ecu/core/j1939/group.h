/* A J1939 parameter group: one message of any length, above the transport. Its numbers are
 * little-endian. */
#pragma once

#include "core/can/frame.h"
#include "core/can/j1939_id.h"
#include "core/diag/message.h"

enum pgn {
    PGN_ACKNOWLEDGMENT = 0xE800,
    PGN_REQUEST = 0xEA00,
    PGN_TP_DATA = 0xEB00,
    PGN_TP_CONTROL = 0xEC00,
    PGN_ADDRESS_CLAIM = 0xEE00,
    PGN_DM1 = 0xFECA,  /* the active codes */
    PGN_DM2 = 0xFECB,  /* the earlier ones */
    PGN_DM3 = 0xFECC,  /* clears the earlier ones */
    PGN_DM4 = 0xFECD,  /* freeze frames */
    PGN_DM5 = 0xFECE,  /* counts and readiness */
    PGN_DM11 = 0xFED3, /* clears the active ones */
    PGN_SOFTWARE_ID = 0xFEDA,
    PGN_COMPONENT_ID = 0xFEEB,
    PGN_VIN = 0xFEEC,
};

/* The first byte of an acknowledgment. */
enum acknowledgment {
    ACK_DONE,
    ACK_NOT_SUPPORTED,
    ACK_DENIED,
    ACK_BUSY,
};

enum {
    J1939_USUAL_PRIORITY = 6,
    PGN_BYTES = 3,
    PGN_AT = 5,       /* in an acknowledgment, and in the transport's control frames */
    REQUESTER_AT = 4, /* in an acknowledgment */
};

struct group {
    uint32_t pgn;
    uint8_t priority;
    uint8_t source;
    uint8_t destination;
    struct payload data;
};

/* The first `width` bytes, 8 at most. */
uint64_t read_little_endian(const uint8_t *bytes, size_t width);
void write_little_endian(uint8_t *bytes, uint64_t number, size_t width);

static inline bool frame_has_pgn(const struct frame *frame, uint32_t pgn)
{
    return frame->extended && frame->type == FRAME_DATA && j1939_pgn(frame->id) == pgn;
}

/* From anyone, to anyone. */
static inline struct id_filter pgn_filter(uint32_t pgn)
{
    return (struct id_filter){.id = pgn << 8, .mask = j1939_pgn_mask(pgn << 8), .extended = true};
}

/* Its data lies in the frame. */
struct group group_in(const struct frame *frame);

/* A long one gives a frame that no bus carries, with as much of it as a signal can lie in. */
struct frame frame_of_group(const struct group *group);

/* Such a frame, which must travel by the transport. */
static inline bool frame_needs_transport(const struct frame *frame)
{
    return frame->length > FRAME_CLASSIC_BYTES && !frame->fd;
}
