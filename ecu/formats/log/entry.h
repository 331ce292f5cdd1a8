/* One frame of a log, whatever the log's format. */
#pragma once

#include "core/can/frame.h"

enum {
    LOG_IFACE_BYTES = 64,
};

struct log_entry {
    int64_t time_us; /* on the log's own clock; never negative */
    struct frame frame;
    char iface[LOG_IFACE_BYTES]; /* "can0", or a channel's number; "" if the format has none */
};
