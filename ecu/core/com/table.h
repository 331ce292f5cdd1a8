/* The message table: every message between the node and the rest of the car. One side transmits
 * a message and the other receives it, and both do so from the same rows. */
#pragma once

#include "core/com/com_signal.h"
#include "core/com/protection.h"

enum {
    MESSAGES_MAX = 64,
    MESSAGE_NAME_BYTES = 80,
    SLOTS_MAX = 128,               /* the values that signals carry; node/slots.h numbers them */
    SLOT_CONSTANT = SLOTS_MAX - 1, /* never has a value, so its rows send their idle one */
};

enum transmitter {
    SENT_BY_NODE,
    SENT_BY_RESTBUS,
};

struct com_message {
    char name[MESSAGE_NAME_BYTES];
    enum transmitter transmitter;
    struct id_filter filter; /* what counts as this message when it is received */
    struct frame start;      /* what is transmitted, before any signal is written */
    int64_t cycle_us;        /* above 0 */
    bool cyclic_only;        /* a change sends no extra frame */
    struct protection protection;
    struct com_signal *signals; /* whoever fills the table owns them */
    size_t signal_count;
};

struct message_table {
    struct com_message messages[MESSAGES_MAX];
    uint8_t message_count;
};

struct table_row {
    const struct com_message *message;
    const struct com_signal *signal;
};

/* The first row on which that side transmits the slot; NULLs if there is none. */
struct table_row table_find(const struct message_table *table, enum transmitter transmitter,
                            size_t slot);

/* The samples of one frame. Set the first three fields, and the rest to zero. */
struct reception {
    const struct message_table *table;
    enum transmitter from;
    const struct frame *frame;

    uint8_t slot;
    struct sample sample;
    size_t message; /* its place in the table */
    size_t next_signal;
};

/* Moves on to the next sample. Returns false when the frame has no more. */
bool reception_next(struct reception *reception);
