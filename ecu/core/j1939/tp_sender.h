/* The sending end of the transport. Between two addresses one group travels at a time, and the
 * others wait in their order. */
#pragma once

#include "core/j1939/transport.h"

struct tp_outbound {
    enum outbound_state {
        OUTBOUND_FREE,
        OUTBOUND_QUEUED,
        OUTBOUND_SENDING,
        OUTBOUND_AWAITING_ANSWER,
        OUTBOUND_ABORTING,
    } state;
    struct tp_heading heading;
    uint32_t page;
    uint64_t serial;
    unsigned next_packet;
    unsigned block_end; /* the last packet that may be sent */
    unsigned sent_count;
    unsigned resends;
    uint8_t abort_reason;
    int64_t due_us; /* of the next packet, or of the time-out */
};

struct tp_sender {
    struct tp_outbound *transfers;
    struct tp_outbound *end;
    uint8_t *bytes; /* `bytes_each` for each */
    size_t bytes_each;
    uint64_t next_serial;
};

/* With room for that many groups of that length. Clear it before its first use. */
struct tp_sender tp_sender_in(struct arena *arena, size_t transfer_count, size_t bytes_each);

/* Drops every transfer, with no abort. */
void tp_sender_clear(struct tp_sender *sender);

/* Copies the group. It takes the place of one that still waits with the same PGN, addresses and
 * `page`, so a short cycle builds up no backlog. Returns false if there is no room. */
bool tp_send(struct tp_sender *sender, const struct group *group, uint32_t page);

/* Whether such a group waits, or is on its way. */
bool tp_is_sending(const struct tp_sender *sender, uint8_t destination, uint32_t pgn);

/* Takes any frame. Returns whether it was an answer to a transfer. */
bool tp_sender_receive(struct tp_sender *sender, const struct frame *frame, int64_t now_us);

/* Runs the timers. Returns whether *frame is to be sent now; call it until it returns false. */
bool tp_sender_poll(struct tp_sender *sender, struct instant *instant, struct frame *frame);
