/* A shortcut for the lines that make up nearly every log: a classic data frame, just as
 * "candump -l" writes it. It checks every character, 16 at a time, straight from the buffer.
 * Whatever it does not take goes the long way, which gives the same for all that it does take. */
#pragma once

#include <stddef.h>

#include "formats/log/common/entry.h"

enum {
    QUICK_HEAD_BYTES = 48,
    QUICK_OVERREAD_BYTES = QUICK_HEAD_BYTES, /* it may look this far past the text's NUL */
};

/* The head of a line, "(1700000000.250000) can0 ", differs from the one before only in its
 * microseconds, most of the time. So it is kept as a pattern. Starts as all zeroes. */
struct quick_head {
    uint8_t lowest[QUICK_HEAD_BYTES]; /* character at each place */
    uint8_t spread[QUICK_HEAD_BYTES]; /* how far above that it may be */
    size_t length;
    size_t micros_at;
    int64_t seconds_us;
    char iface[LOG_IFACE_BYTES];
};

/* Returns the length of the line that `text` starts with, line feed included, or 0. */
size_t quick_read_line(struct quick_head *head, const char *text, struct log_entry *entry);
