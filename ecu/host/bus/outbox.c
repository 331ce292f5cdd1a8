#include "host/bus/outbox.h"

#include <string.h>

/* The longest STmin. */
#define GAP_MAX_US (127 * US_PER_MS)

/* Twice the second after which ISO-TP gives a frame up. */
#define PATIENCE_US (2 * US_PER_S)

enum {
    IN_ORDER_FRAMES_MAX = OUTBOX_FRAMES - 32, /* a cyclic frame always finds room */
    PCI_CONSECUTIVE = 2,
};

static bool same_id(const struct frame *a, const struct frame *b)
{
    return a->id == b->id && a->extended == b->extended;
}

void outbox_add(struct outbox *outbox, const struct departure *departure)
{
    bool cyclic = departure->delivery == DELIVER_NEWEST;

    for (size_t i = 0; cyclic && i < outbox->count; i++) {
        struct departure *older = &outbox->waiting[i];

        if (older->delivery == DELIVER_NEWEST && same_id(&older->frame, &departure->frame)) {
            *older = *departure;
            return;
        }
    }
    if (outbox->count < (cyclic ? OUTBOX_FRAMES : IN_ORDER_FRAMES_MAX)) {
        outbox->waiting[outbox->count++] = *departure;
    }
}

static bool is_consecutive(const struct frame *frame)
{
    return frame->length > 0 && frame->data[0] >> 4 == PCI_CONSECUTIVE;
}

static int64_t earliest_us(const struct outbox *outbox, const struct departure *departure)
{
    const struct departure *last = &outbox->last_in_order;
    int64_t gap_us = departure->due_us - last->due_us;

    if (!is_consecutive(&last->frame) || !is_consecutive(&departure->frame)) {
        return 0;
    }
    return outbox->last_in_order_left_us + (gap_us < GAP_MAX_US ? gap_us : GAP_MAX_US);
}

const struct departure *outbox_next(const struct outbox *outbox, struct instant *instant)
{
    bool in_order_waits = false;

    for (size_t i = 0; i < outbox->count; i++) {
        const struct departure *departure = &outbox->waiting[i];

        if (departure->delivery == DELIVER_NEWEST ||
            (!in_order_waits && has_come(instant, earliest_us(outbox, departure)))) {
            return departure;
        }
        in_order_waits = true;
    }
    return NULL;
}

void outbox_remove(struct outbox *outbox, const struct departure *departure, int64_t now_us)
{
    size_t index = (size_t)(departure - outbox->waiting);

    if (departure->delivery == DELIVER_IN_ORDER) {
        outbox->last_in_order = *departure;
        outbox->last_in_order_left_us = now_us;
    }
    outbox->count--;
    memmove(&outbox->waiting[index], departure + 1, (outbox->count - index) * sizeof *departure);
}

void outbox_expire(struct outbox *outbox, int64_t now_us)
{
    bool expired = false;
    size_t kept = 0;

    for (size_t i = 0; i < outbox->count; i++) {
        const struct departure *departure = &outbox->waiting[i];
        bool in_order = departure->delivery == DELIVER_IN_ORDER;

        /* The frames behind it go too: the tail of a message is of no use. */
        expired = expired || (in_order && now_us - departure->queued_us > PATIENCE_US);
        if (!in_order || !expired) {
            outbox->waiting[kept++] = *departure;
        }
    }
    outbox->count = kept;
}
