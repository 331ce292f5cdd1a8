/* A text protocol that carries frames over TCP, as each of its two ends speaks it. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"

enum {
    PROTOCOL_LINE_BYTES = 256,
};

enum channel_mode {
    CHANNEL_CLOSED, /* the peer gets no frames */
    CHANNEL_OPEN,
    CHANNEL_LISTENING,
};

struct line_effect {
    const char *answer; /* "" for none */
    bool answer_alone;  /* the peer fails if a frame comes in the same read */
    bool refused;
    bool is_error; /* the server says that it has refused us */
    bool has_frame;
    struct frame frame;
};

struct protocol_end {
    const char *greeting; /* its first bytes on a new connection; "*" stands for the channel */
    /* Takes one line from the other end, without its line end. */
    struct line_effect (*obey)(enum channel_mode *mode, const char *line);
    /* Writes a whole line, and returns its length. `time_us` is the time of day. */
    size_t (*format)(char line[PROTOCOL_LINE_BYTES], int64_t time_us, const struct frame *frame);
};

struct protocol {
    const char *prefix;  /* of the bus's name */
    const char *example; /* its name and a frame, for a client that speaks something else */
    const char *channel; /* the server's bus that a client opens by default; NULL if it has one */
    const char *no_room; /* the server's only words to a client past its limit */
    char last_character; /* ends a line too, and is part of it; or NUL */
    struct protocol_end server;
    struct protocol_end client;
};

/* SavvyCAN marks a 29-bit ID with bit 31, as SocketCAN does. Returns whether the ID fits. */
static inline bool protocol_set_id(struct frame *frame, uint32_t id, bool extended)
{
    frame->id = id & INT32_MAX;
    frame->extended = extended || id > INT32_MAX;
    return frame->id <= (frame->extended ? FRAME_EXTENDED_ID_MAX : FRAME_STANDARD_ID_MAX);
}
