/* Spreads cyclic frames over time, so that they do not overflow an adapter's queue, which holds ten
 * by default. The first few keep to the whole cycles. Each of the others gets an offset into the
 * milliseconds that have the fewest frames so far. */
#pragma once

#include "core/can/instant.h"

enum {
    FRAMES_AT_ONCE_MAX = 8,
    OFFSET_WINDOW_MS = 100, /* every offset is below it, so no first frame waits longer */
};

/* It starts as zeroes. */
struct offsets {
    uint16_t loads[OFFSET_WINDOW_MS]; /* the frames that can fall in each, as the window repeats */
    uint32_t count;
    bool gives_way; /* another sender's frames are on the whole milliseconds */
};

/* For one more frame. It is below the cycle. */
int32_t offsets_take_us(struct offsets *offsets, int64_t cycle_us);
