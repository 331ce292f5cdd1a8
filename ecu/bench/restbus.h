/* The other nodes of a car: they send the inputs as cyclic frames, laid out by a frame plan.
 * Like the node they have no clock. Inputs that share a frame go out together. */
#pragma once

#include "core/node/node.h"

/* One cyclic frame: a message, or one page of a multiplexed message. */
struct restbus_stream {
    struct frame frame;
    unsigned inputs; /* one bit for each input that the frame carries */
    int64_t cycle_us;
    int64_t due_us; /* NEVER_US while none of its inputs is being sent */
    bool outdated;  /* a value has changed since the frame was encoded */
};

struct restbus {
    const struct frame_plan *plan;
    double values[INPUT_COUNT]; /* NAN for an input that is not being sent */
    struct restbus_stream streams[INPUT_COUNT];
    uint8_t stream_count;
    int64_t deadline_us; /* when restbus_poll next has a frame */
};

/* The plan must outlive the sender. Nothing is sent until it has a value. */
void restbus_start(struct restbus *restbus, const struct frame_plan *plan);

/* Both send the nearest value that the signal holds, at each whole cycle from time zero, and do
 * nothing for an input that is bound to no signal. A first value is also due at once. A changed
 * one is due at once with restbus_set, and waits for its cycle with restbus_update. */
void restbus_set(struct restbus *restbus, enum input input, double value, int64_t now_us);
void restbus_update(struct restbus *restbus, enum input input, double value, int64_t now_us);

/* If its frame goes on for another input, it is marked there as missing: see encode_missing. */
void restbus_stop(struct restbus *restbus, enum input input);

/* Another input that is being sent in a frame with this one; INPUT_COUNT if there is none. */
enum input restbus_companion(const struct restbus *restbus, enum input input);

/* Returns whether *frame is to be sent now. Call it until it returns false. A late call gets each
 * frame once, never a backlog. */
bool restbus_poll(struct restbus *restbus, int64_t now_us, struct frame *frame);
