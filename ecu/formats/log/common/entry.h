/* One frame of a log, whatever the log's format. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"

#define LOG_TIME_US_MAX (INT64_MAX / 64) /* either way; sums of a few cannot overflow */

enum {
    LOG_IFACE_BYTES = 64,
    FD_BRS = 1,
    FD_ESI = 2,
};

struct log_entry {
    int64_t time_us; /* on the log's own clock; the first is never negative */
    struct frame frame;
    uint8_t fd_flags;            /* only of a CAN FD frame */
    char iface[LOG_IFACE_BYTES]; /* "can0", or a channel's number; "" if the format has none */
};

/* For sending it on: readers leave the frame's `brs` alone. */
static inline struct frame log_entry_frame(const struct log_entry *entry)
{
    struct frame frame = entry->frame;

    frame.brs = frame.fd && (entry->fd_flags & FD_BRS) != 0;
    return frame;
}

static const char too_few_bytes[] = "it has fewer data bytes than its length says";

/* An ID over 7FF has 29 bits, marked or not. Returns a flaw, or NULL. */
static inline const char *set_frame_id(struct frame *frame, uint32_t id, bool extended)
{
    frame->id = id;
    frame->extended = extended || id > FRAME_STANDARD_ID_MAX;
    return id <= FRAME_EXTENDED_ID_MAX ? NULL : "the ID has more than 29 bits";
}

static inline struct frame remote_frame(uint32_t length)
{
    return (struct frame){.type = FRAME_REMOTE,
                          .length =
                              length < FRAME_CLASSIC_BYTES ? (uint8_t)length : FRAME_CLASSIC_BYTES};
}

/* For an error frame of a format other than SocketCAN's: a bus error with no detail. */
static inline struct frame bus_error_frame(void)
{
    return (struct frame){.id = 0x80, .type = FRAME_ERROR, .length = FRAME_CLASSIC_BYTES};
}
