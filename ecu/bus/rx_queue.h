/* Frames that have been read and wait to be handed over, in the order of their arrival. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"
#include "core/can/instant.h"

#define RX_QUEUE_NO_STAMP NEVER_US

struct arrival {
    struct frame frame;
    int64_t clock_us; /* the kernel's stamp, or RX_QUEUE_NO_STAMP */
    int stream;       /* the descriptor that it was read from */
    size_t order;
};

struct rx_queue {
    struct id_filter *filters; /* NULL lets all in */
    size_t filter_count;
    struct arrival *arrivals;
    size_t count;
};

/* The filters are copied. */
void rx_queue_init(struct rx_queue *rx_queue, const struct id_filter *filters, size_t filter_count);
void rx_queue_free(struct rx_queue *rx_queue);

bool rx_queue_has_room(const struct rx_queue *rx_queue, size_t frames);
void rx_queue_add(struct rx_queue *rx_queue, const struct frame *frame, int64_t clock_us,
                  int stream);

/* For frames that outlived their successors: their stamps would show a silence that never was. */
void rx_queue_forget_stamps(struct rx_queue *rx_queue);

/* Spaces each stream's unstamped frames evenly over a stall, the last one at its end. */
void rx_queue_spread(struct rx_queue *rx_queue, int64_t from_us, int64_t until_us);
