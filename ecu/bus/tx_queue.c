#include "bus/tx_queue.h"

#include <string.h>

/* The longest STmin. */
#define GAP_MAX_US (127 * US_PER_MS)

/* Twice the second after which ISO-TP gives a frame up. */
#define ISOTP_TIMEOUT_US (2 * US_PER_S)

enum {
    IN_ORDER_FRAMES_MAX = TX_QUEUE_FRAMES - 32, /* a cyclic frame always finds room */
    SAMPLES_MAX = TX_QUEUE_FRAMES / 2,          /* and so does a reply */
    PCI_CONSECUTIVE = 2,
};

static bool same_id(const struct frame *a, const struct frame *b)
{
    return a->id == b->id && a->extended == b->extended;
}

void tx_queue_add(struct tx_queue *queue, const struct tx_entry *entry)
{
    static const size_t room[] = {[DELIVER_NEWEST] = TX_QUEUE_FRAMES,
                                  [DELIVER_IN_ORDER] = IN_ORDER_FRAMES_MAX,
                                  [DELIVER_IF_ROOM] = SAMPLES_MAX};
    bool cyclic = entry->delivery == DELIVER_NEWEST;

    for (size_t i = 0; cyclic && i < queue->count; i++) {
        struct tx_entry *older = &queue->waiting[i];

        if (older->delivery == DELIVER_NEWEST && same_id(&older->frame, &entry->frame)) {
            *older = *entry;
            return;
        }
    }
    if (queue->count < room[entry->delivery]) {
        queue->waiting[queue->count++] = *entry;
    }
}

static bool is_consecutive(const struct frame *frame)
{
    return frame->length > 0 && frame->data[0] >> 4 == PCI_CONSECUTIVE;
}

static int64_t earliest_us(const struct tx_queue *queue, const struct tx_entry *entry)
{
    const struct tx_entry *last = &queue->last_in_order;
    int64_t gap_us = entry->due_us - last->due_us;

    if (!is_consecutive(&last->frame) || !is_consecutive(&entry->frame)) {
        return 0;
    }
    return queue->last_in_order_left_us + (gap_us < GAP_MAX_US ? gap_us : GAP_MAX_US);
}

const struct tx_entry *tx_queue_next(const struct tx_queue *queue, struct instant *instant)
{
    bool in_order_waits = false;

    for (size_t i = 0; i < queue->count; i++) {
        const struct tx_entry *entry = &queue->waiting[i];

        if (entry->delivery != DELIVER_IN_ORDER ||
            (!in_order_waits && has_come(instant, earliest_us(queue, entry)))) {
            return entry;
        }
        in_order_waits = true;
    }
    return NULL;
}

void tx_queue_remove(struct tx_queue *queue, const struct tx_entry *entry, int64_t now_us)
{
    size_t index = (size_t)(entry - queue->waiting);

    if (entry->delivery == DELIVER_IN_ORDER) {
        queue->last_in_order = *entry;
        queue->last_in_order_left_us = now_us;
    }
    queue->count--;
    memmove(&queue->waiting[index], entry + 1, (queue->count - index) * sizeof *entry);
}

void tx_queue_expire(struct tx_queue *queue, int64_t now_us)
{
    bool expired = false;
    size_t kept = 0;

    for (size_t i = 0; i < queue->count; i++) {
        const struct tx_entry *entry = &queue->waiting[i];
        bool in_order = entry->delivery == DELIVER_IN_ORDER;
        bool is_old = now_us - entry->queued_us > ISOTP_TIMEOUT_US;

        /* The frames behind it go too: the tail of a message is of no use. */
        expired = expired || (in_order && is_old);
        if (entry->delivery == DELIVER_NEWEST || !(in_order ? expired : is_old)) {
            queue->waiting[kept++] = *entry;
        }
    }
    queue->count = kept;
}
