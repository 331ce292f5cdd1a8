/* Frames that have been read and wait to be handed over, in the order of their arrival. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"
#include "core/can/instant.h"

#define INBOX_NO_STAMP NEVER_US

struct arrival {
    struct frame frame;
    int64_t clock_us; /* the kernel's stamp, or INBOX_NO_STAMP */
    int stream;       /* the descriptor that it was read from */
    size_t order;
};

struct inbox {
    struct id_filter *filters; /* NULL lets all in */
    size_t filter_count;
    struct arrival *arrivals;
    size_t count;
};

/* The filters are copied. */
void inbox_init(struct inbox *inbox, const struct id_filter *filters, size_t filter_count);
void inbox_free(struct inbox *inbox);

bool inbox_has_room(const struct inbox *inbox, size_t frames);
void inbox_add(struct inbox *inbox, const struct frame *frame, int64_t clock_us, int stream);

/* For frames that outlived their successors: their stamps would show a silence that never was. */
void inbox_forget_stamps(struct inbox *inbox);

/* Spaces each stream's unstamped frames evenly over a stall, the last one at its end. */
void inbox_spread(struct inbox *inbox, int64_t from_us, int64_t until_us);
