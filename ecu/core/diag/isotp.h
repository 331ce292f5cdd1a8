/* ISO-TP (ISO 15765-2) with normal addressing: one connection to a tester, in both directions.
 * It takes any frame that is not empty, padded or not, and sends frames of 8 bytes. */
#pragma once

#include "core/can/frame.h"
#include "core/can/instant.h"
#include "core/diag/message.h"

enum {
    ISOTP_BYTES_MAX = 0xFFF, /* what the 12 bits of a first frame can announce */
};

struct isotp_receiver {
    uint8_t *buffer;
    size_t buffer_bytes;
    size_t received_bytes;
    size_t missing_bytes; /* 0 unless a reception is under way */
    uint8_t frame_bytes;  /* of the first frame, which the others must match */
    uint8_t sequence;
    int64_t expires_us;
    uint8_t flow_control_due; /* its first byte, or 0 */
};

enum isotp_sender_state {
    SENDER_IDLE,
    SENDER_STARTING,
    SENDER_AWAITING_FLOW_CONTROL,
    SENDER_IN_BLOCK,
};

struct isotp_sender {
    enum isotp_sender_state state;
    struct payload message;
    size_t sent_bytes;
    uint8_t sequence;
    uint8_t block_left; /* 0 for no limit */
    uint8_t waits;
    int64_t gap_us;
    int64_t last_consecutive_us;
    int64_t expires_us;
};

struct isotp_link {
    struct isotp_receiver receiver;
    struct isotp_sender sender;
};

/* Messages are put together in `buffer`, and one that is longer is refused. */
void isotp_start(struct isotp_link *link, uint8_t *buffer, size_t buffer_bytes);

/* The whole message that the frame holds, as a functional request must; or none. */
struct payload isotp_read_single(const struct frame *frame);

/* What a single or a first frame holds of its message; none for any other frame. */
struct payload isotp_read_opening(const struct frame *frame);

/* Takes a physically addressed frame. Returns the message that it completes, or none. That lies in
 * the frame or in the buffer. */
struct payload isotp_receive(struct isotp_link *link, const struct frame *frame, int64_t now_us);

/* Gives up any message that is still being sent. The bytes must stay until they have been. */
void isotp_send(struct isotp_link *link, struct payload message);

/* Runs the timers. Returns whether a frame is due, and then fills in its length and data. */
bool isotp_poll(struct isotp_link *link, struct instant *instant, struct frame *frame);

/* Whether a message is on its way, in either direction. */
bool isotp_is_busy(const struct isotp_link *link);
