/* The slcan (LAWICEL) protocol, from the adapter's side:
 *
 *   t1232AABB   T1FFFFFFF0   r1238   R1FFFFFFF8   d1239(12 bytes)   O   C   S6
 *
 * Capitals mark 29-bit IDs. d, D, b and B are CAN FD, with a DLC from 0 to F. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"

enum {
    SLCAN_LINE_BYTES = 12 + 2 * FRAME_FD_BYTES,
};

enum slcan_mode {
    SLCAN_CLOSED,
    SLCAN_OPEN,
    SLCAN_LISTENING,
};

struct slcan_result {
    const char *answer; /* for the client; "" for none */
    bool refused;
    bool has_frame;
    struct frame frame;
};

/* Obeys one line, which comes without its end. */
struct slcan_result slcan_obey(enum slcan_mode *mode, const char *line);

/* Writes a line with its CR, and no NUL. Returns the length. */
size_t slcan_format(char line[SLCAN_LINE_BYTES], const struct frame *frame);
