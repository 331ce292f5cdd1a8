/* The other nodes of a car: they send the inputs as cyclic frames, laid out by a frame plan.
 * Like the node they have no clock. Inputs that share a frame go out together. */
#pragma once

#include "core/node/node.h"

/* One cyclic frame: a message, or one page of a multiplexed message. */
struct sender_stream {
    struct frame frame;
    unsigned inputs; /* one bit for each input that the frame carries */
    int64_t cycle_us;
    int64_t due_us; /* NEVER_US while none of its inputs is being sent */
    bool outdated;  /* a value has changed since the frame was encoded */
};

struct sender {
    const struct frame_plan *plan;
    double values[INPUT_COUNT]; /* NAN for an input that is not being sent */
    struct sender_stream streams[INPUT_COUNT];
    uint8_t stream_count;
    int64_t deadline_us; /* when sender_poll next has a frame */
};

/* The plan must outlive the sender. Nothing is sent until it has a value. */
void sender_start(struct sender *sender, const struct frame_plan *plan);

/* Both send the nearest value that the signal holds, at each whole cycle from time zero, and do
 * nothing for an input that is bound to no signal. A first value is also due at once. A changed
 * one is due at once with sender_set, and waits for its cycle with sender_update. */
void sender_set(struct sender *sender, enum input input, double value, int64_t now_us);
void sender_update(struct sender *sender, enum input input, double value, int64_t now_us);

/* If its frame goes on for another input, it is marked there as missing: see encode_missing. */
void sender_stop(struct sender *sender, enum input input);

/* Another input that is being sent in a frame with this one; INPUT_COUNT if there is none. */
enum input sender_companion(const struct sender *sender, enum input input);

/* Returns whether *frame is to be sent now. Call it until it returns false. A late call gets each
 * frame once, never a backlog. */
bool sender_poll(struct sender *sender, int64_t now_us, struct frame *frame);
