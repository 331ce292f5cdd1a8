/* The receiving end of the transport. With an address, it answers what is sent there, and takes
 * broadcasts. With the null address it sends nothing, and overhears every transfer on the bus. */
#pragma once

#include "core/j1939/transport.h"

struct tp_inbound {
    enum inbound_state {
        INBOUND_FREE,
        INBOUND_RECEIVING,
        INBOUND_CLEARING, /* this and the next two owe the sender a frame */
        INBOUND_ENDING,
        INBOUND_ABORTING,
    } state;
    struct tp_heading heading;
    uint8_t priority;
    uint8_t block_max; /* the packets that the sender takes a CTS for */
    uint8_t abort_reason;
    unsigned next_packet;
    unsigned block_end;
    int64_t started_us;
    int64_t expires_us;
};

struct tp_receiver {
    struct tp_inbound *transfers;
    struct tp_inbound *end;
    uint8_t *bytes; /* `bytes_each` for each */
    size_t bytes_each;
    uint8_t address;
    struct tp_inbound refused; /* an RTS that gets no transfer */
    int64_t started_us;        /* of the group that it gave last */
    uint32_t broken_count;     /* of the transfers that began, and never gave their group */
};

/* For that many transfers at once. Of a longer group it keeps the start. */
struct tp_receiver tp_receiver_in(struct arena *arena, size_t transfer_count, size_t bytes_each);

/* Before its first frame, and for a new address. It drops every transfer, with no abort. */
void tp_receiver_start(struct tp_receiver *receiver, uint8_t address);

/* Takes any frame. Returns whether that completes a group, whose data lasts until the next call. */
bool tp_receive(struct tp_receiver *receiver, const struct frame *frame, int64_t now_us,
                struct group *group);

/* Runs the timers. Returns whether *frame is to be sent now; call it until it returns false. One
 * that only overhears needs no call. */
bool tp_receiver_poll(struct tp_receiver *receiver, struct instant *instant, struct frame *frame);

/* Whether a group is on its way from there. */
bool tp_is_receiving(const struct tp_receiver *receiver, uint8_t source, uint32_t pgn);
