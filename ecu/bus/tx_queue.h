/* Frames that could not go out when they were due. Of a cyclic ID only the newest waits; ISO-TP
 * frames all wait, in order; DAQ samples take half of the room at most. It reads no clock. */
#pragma once

#include <stddef.h>

#include "core/node/node.h"

enum {
    TX_QUEUE_FRAMES = 256,
};

struct tx_entry {
    struct frame frame;
    enum delivery delivery;
    int64_t due_us;
    int64_t queued_us;
};

/* Starts from all zeroes. */
struct tx_queue {
    struct tx_entry waiting[TX_QUEUE_FRAMES];
    size_t count;
    struct tx_entry last_in_order;
    int64_t last_in_order_left_us;
};

void tx_queue_add(struct tx_queue *queue, const struct tx_entry *entry);

/* The frame that may leave now, or NULL; instant->wake_us then tells when one may. However late
 * they are, consecutive frames of ISO-TP keep the gap that their receiver asked for. */
const struct tx_entry *tx_queue_next(const struct tx_queue *queue, struct instant *instant);

/* The frame that tx_queue_next gave has left. */
void tx_queue_remove(struct tx_queue *queue, const struct tx_entry *entry, int64_t now_us);

/* Drops the ISO-TP frames once their receiver must have given up, and samples as old. */
void tx_queue_expire(struct tx_queue *queue, int64_t now_us);
