#include "bus/tx_queue.h"

#include <string.h>

/* The longest STmin. */
#define GAP_MAX_US (127 * US_PER_MS)

/* Twice the second after which ISO-TP gives a frame up. */
#define PATIENCE_US (2 * US_PER_S)

enum {
    IN_ORDER_FRAMES_MAX = TX_QUEUE_FRAMES - 32, /* a cyclic frame always finds room */
    PCI_CONSECUTIVE = 2,
};

static bool same_id(const struct frame *a, const struct frame *b)
{
    return a->id == b->id && a->extended == b->extended;
}

void tx_queue_add(struct tx_queue *tx_queue, const struct departure *departure)
{
    bool cyclic = departure->delivery == DELIVER_NEWEST;

    for (size_t i = 0; cyclic && i < tx_queue->count; i++) {
        struct departure *older = &tx_queue->waiting[i];

        if (older->delivery == DELIVER_NEWEST && same_id(&older->frame, &departure->frame)) {
            *older = *departure;
            return;
        }
    }
    if (tx_queue->count < (cyclic ? TX_QUEUE_FRAMES : IN_ORDER_FRAMES_MAX)) {
        tx_queue->waiting[tx_queue->count++] = *departure;
    }
}

static bool is_consecutive(const struct frame *frame)
{
    return frame->length > 0 && frame->data[0] >> 4 == PCI_CONSECUTIVE;
}

static int64_t earliest_us(const struct tx_queue *tx_queue, const struct departure *departure)
{
    const struct departure *last = &tx_queue->last_in_order;
    int64_t gap_us = departure->due_us - last->due_us;

    if (!is_consecutive(&last->frame) || !is_consecutive(&departure->frame)) {
        return 0;
    }
    return tx_queue->last_in_order_left_us + (gap_us < GAP_MAX_US ? gap_us : GAP_MAX_US);
}

const struct departure *tx_queue_next(const struct tx_queue *tx_queue, struct instant *instant)
{
    bool in_order_waits = false;

    for (size_t i = 0; i < tx_queue->count; i++) {
        const struct departure *departure = &tx_queue->waiting[i];

        if (departure->delivery == DELIVER_NEWEST ||
            (!in_order_waits && has_come(instant, earliest_us(tx_queue, departure)))) {
            return departure;
        }
        in_order_waits = true;
    }
    return NULL;
}

void tx_queue_remove(struct tx_queue *tx_queue, const struct departure *departure, int64_t now_us)
{
    size_t index = (size_t)(departure - tx_queue->waiting);

    if (departure->delivery == DELIVER_IN_ORDER) {
        tx_queue->last_in_order = *departure;
        tx_queue->last_in_order_left_us = now_us;
    }
    tx_queue->count--;
    memmove(&tx_queue->waiting[index], departure + 1,
            (tx_queue->count - index) * sizeof *departure);
}

void tx_queue_expire(struct tx_queue *tx_queue, int64_t now_us)
{
    bool expired = false;
    size_t kept = 0;

    for (size_t i = 0; i < tx_queue->count; i++) {
        const struct departure *departure = &tx_queue->waiting[i];
        bool in_order = departure->delivery == DELIVER_IN_ORDER;

        /* The frames behind it go too: the tail of a message is of no use. */
        expired = expired || (in_order && now_us - departure->queued_us > PATIENCE_US);
        if (!in_order || !expired) {
            tx_queue->waiting[kept++] = *departure;
        }
    }
    tx_queue->count = kept;
}
