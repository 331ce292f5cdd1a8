/* A CAN or CAN FD frame, whichever bus or log it came from. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/can/j1939_id.h"

#define FRAME_STANDARD_ID_MAX UINT32_C(0x7FF)
#define FRAME_EXTENDED_ID_MAX UINT32_C(0x1FFFFFFF)

enum {
    FRAME_CLASSIC_BYTES = 8,
    FRAME_FD_BYTES = 64,
};

enum frame_type {
    FRAME_DATA,
    FRAME_REMOTE, /* length is what it asks for; it has no data */
    FRAME_ERROR,  /* id holds SocketCAN's error class, not an identifier */
};

struct frame {
    uint32_t id;
    enum frame_type type;
    bool extended;
    bool fd;
    bool brs;       /* a CAN FD frame's data goes at the faster bit rate */
    uint8_t length; /* data beyond it is undefined */
    uint8_t data[FRAME_FD_BYTES];
};

/* A set of identifiers: those equal to `id` in every bit of `mask`. */
struct id_filter {
    uint32_t id;
    uint32_t mask;
    bool extended;
    bool has_destination; /* of those, only J1939 frames for the destination in `id`, or for all */
};

static inline struct id_filter id_filter_exact(uint32_t id, bool extended)
{
    return (struct id_filter){.id = id, .mask = FRAME_EXTENDED_ID_MAX, .extended = extended};
}

/* Remote and error frames never match. */
static inline bool id_filter_matches(const struct id_filter *filter, const struct frame *frame)
{
    return ((frame->id ^ filter->id) & filter->mask) == 0 && frame->extended == filter->extended &&
           frame->type == FRAME_DATA &&
           (!filter->has_destination || j1939_reaches(frame->id, j1939_destination(filter->id)));
}
