/* Holds the frames of messages that are late, until their time. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"
#include "core/can/instant.h"

enum {
    DELAY_LINE_FRAMES_MAX = 256,
};

struct late_frame {
    int64_t due_us;
    struct frame frame;
    uint16_t message;
};

/* It is large, and only a test bench needs it, so it is no part of a node's storage. Starts from
 * all zeroes. */
struct delay_line {
    struct late_frame frames[DELAY_LINE_FRAMES_MAX]; /* oldest first */
    size_t count;
    bool has_overflowed; /* a frame found it full, and was lost */
};

void delay_line_add(struct delay_line *line, const struct late_frame *late);

/* Makes all frames of that message due at once. */
void delay_line_release(struct delay_line *line, size_t message);

/* NEVER_US if it is empty. */
int64_t delay_line_due_us(const struct delay_line *line);

/* Returns whether a frame was due; of several, the oldest. */
bool delay_line_take(struct delay_line *line, int64_t now_us, struct frame *frame);
