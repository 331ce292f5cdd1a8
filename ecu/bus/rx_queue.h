/* Frames that have been read and wait to be handed over, in the order of their arrival. */
#pragma once

#include <glib.h>

#include "core/can/frame.h"
#include "core/can/instant.h"

#define RX_QUEUE_NO_STAMP NEVER_US

struct rx_entry {
    struct frame frame;
    int64_t clock_us; /* the kernel's timestamp, or RX_QUEUE_NO_STAMP */
    int stream;       /* the descriptor that it was read from */
};

struct rx_queue {
    GArray *filters; /* of struct id_filter; NULL lets all in */
    GArray *entries;
};

/* The filters are copied. */
void rx_queue_init(struct rx_queue *queue, const struct id_filter *filters, size_t filter_count);
void rx_queue_free(struct rx_queue *queue);

static inline struct rx_entry *rx_queue_at(const struct rx_queue *queue, size_t index)
{
    return &g_array_index(queue->entries, struct rx_entry, index);
}

bool rx_queue_has_room(const struct rx_queue *queue, size_t frames);
void rx_queue_add(struct rx_queue *queue, const struct frame *frame, int64_t clock_us, int stream);

/* After an overflow: the stamps of the frames that are left would show a silence that never was. */
void rx_queue_forget_stamps(struct rx_queue *queue);

/* Spaces each stream's unstamped frames evenly over a stall, the last one at its end. */
void rx_queue_spread(struct rx_queue *queue, int64_t from_us, int64_t until_us);
