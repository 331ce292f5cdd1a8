/* Frames as cansend and candump write them, so that tests can write out their bytes. */
#pragma once

#include "core/can/frame.h"

struct frame_text {
    char text[160];
};

/* "6E0#0640". An ID of more than three digits is a 29-bit one. */
struct frame frame_from_text(const char *text);
struct frame_text frame_to_text(const struct frame *frame);
