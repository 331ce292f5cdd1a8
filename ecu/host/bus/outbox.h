/* Frames that could not go out when they were due. Of a cyclic ID only the newest waits; ISO-TP
 * frames all wait, in order. It reads no clock. */
#pragma once

#include <stddef.h>

#include "core/node/node.h"

enum {
    OUTBOX_FRAMES = 256,
};

struct departure {
    struct frame frame;
    enum delivery delivery;
    int64_t due_us;
    int64_t queued_us;
};

/* Starts from all zeroes. */
struct outbox {
    struct departure waiting[OUTBOX_FRAMES];
    size_t count;
    struct departure last_in_order;
    int64_t last_in_order_left_us;
};

void outbox_add(struct outbox *outbox, const struct departure *departure);

/* The frame that may leave now, or NULL; instant->wake_us then tells when one may. However late
 * they are, consecutive frames of ISO-TP keep the gap that their receiver asked for. */
const struct departure *outbox_next(const struct outbox *outbox, struct instant *instant);

/* The frame that outbox_next gave has left. */
void outbox_remove(struct outbox *outbox, const struct departure *departure, int64_t now_us);

/* Drops the ISO-TP frames once their receiver must have given up. */
void outbox_expire(struct outbox *outbox, int64_t now_us);
