/* A frame as SocketCAN lays it out. Its size, CAN_MTU or CANFD_MTU, tells whether it is CAN FD. */
#pragma once

#include <linux/can.h>
#include <string.h>

#include "core/can/frame.h"

static inline struct frame frame_from_kernel(const struct canfd_frame *raw, size_t bytes)
{
    struct frame frame = {
        .id = raw->can_id & CAN_EFF_MASK,
        .extended = (raw->can_id & CAN_EFF_FLAG) != 0,
        .fd = bytes == CANFD_MTU,
        .brs = bytes == CANFD_MTU && (raw->flags & CANFD_BRS) != 0,
        .length = raw->len < FRAME_FD_BYTES ? raw->len : FRAME_FD_BYTES,
    };

    if ((raw->can_id & CAN_ERR_FLAG) != 0) {
        frame.type = FRAME_ERROR;
    } else if ((raw->can_id & CAN_RTR_FLAG) != 0) {
        frame.type = FRAME_REMOTE;
    }
    if (!frame.extended && frame.type != FRAME_ERROR) {
        frame.id &= CAN_SFF_MASK;
    }
    memcpy(frame.data, raw->data, frame.length);
    return frame;
}

static inline struct canfd_frame frame_to_kernel(const struct frame *frame)
{
    struct canfd_frame raw = {
        .can_id = frame->id | (frame->extended ? CAN_EFF_FLAG : 0) |
                  (frame->type == FRAME_REMOTE ? CAN_RTR_FLAG : 0) |
                  (frame->type == FRAME_ERROR ? CAN_ERR_FLAG : 0),
        .len = frame->length,
        .flags = frame->fd && frame->brs ? CANFD_BRS : 0,
    };

    memcpy(raw.data, frame->data, frame->type != FRAME_REMOTE ? frame->length : 0);
    return raw;
}
