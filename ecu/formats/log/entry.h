/* One frame of a log, whatever the log's format. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"

#define LOG_TIME_US_MAX (INT64_MAX / 64) /* either way; sums of a few cannot overflow */

enum {
    LOG_IFACE_BYTES = 64,
};

struct log_entry {
    int64_t time_us; /* on the log's own clock; the first is never negative */
    struct frame frame;
    char iface[LOG_IFACE_BYTES]; /* "can0", or a channel's number; "" if the format has none */
};

/* Returns a flaw, or NULL. */
static inline const char *set_frame_id(struct frame *frame, uint32_t id, bool extended)
{
    frame->id = id;
    frame->extended = extended;
    if (id > FRAME_EXTENDED_ID_MAX) {
        return "the ID has more than 29 bits";
    }
    return extended || id <= FRAME_STANDARD_ID_MAX ? NULL
                                                   : "the ID is over 7FF but not marked as 29-bit";
}
