/* A Linux cooked capture has each frame that its own machine sent twice: as it went out, and as it
 * looped back to the other sockets. This knows the second. */
#pragma once

#include "formats/log/common/entry.h"

enum {
    ECHOES_AWAITED_MAX = 64, /* more than a controller holds at once */
};

/* Starts as zeroes. */
struct echoes {
    long count;
    size_t awaited_count;
    struct log_entry awaited[ECHOES_AWAITED_MAX]; /* the oldest first */
};

/* Returns whether the frame is the echo of one that went out. */
bool echoes_take(struct echoes *echoes, const struct log_entry *entry, bool is_outgoing);
