/* Sends the outputs: each message on its cycle, and at once when one of its signals changes. */
#pragma once

#include "core/can/frame.h"
#include "core/can/instant.h"
#include "core/can/signal.h"
#include "core/control/output.h"

enum {
    OUTPUT_MESSAGES_MAX = 8,
};

/* A signal that the message lacks has a length of 0 bits. */
struct output_message {
    uint32_t id;
    bool extended;
    bool fd;
    uint8_t length;
    int64_t cycle_us; /* above 0 */
    struct signal_layout signals[OUTPUT_COUNT];
    struct signal_layout counter; /* counts the message's frames, and wraps at its own size */
    struct signal_layout crc;     /* one whole byte, over all the others */
};

/* Starts from all zeroes. */
struct tx_scheduler {
    int64_t cycle_due_us;
    int64_t extra_allowed_us;
    uint64_t frames_sent;
    int32_t outputs[OUTPUT_COUNT];
    uint8_t payload[FRAME_FD_BYTES]; /* those outputs, with no counter or CRC */
    uint8_t sent_payload[FRAME_FD_BYTES];
    bool has_news;
};

/* Returns whether *frame is to be sent now. */
bool tx_scheduler_step(struct tx_scheduler *tx_scheduler, const struct output_message *message,
                       const int32_t outputs[OUTPUT_COUNT], struct instant *instant,
                       struct frame *frame);
