/* The message table: every message between the node and the rest of the car. One side transmits
 * a message and the other receives it, and both do so from the same rows. */
#pragma once

#include "core/can/arena.h"
#include "core/com/com_signal.h"
#include "core/com/protection.h"

/* Limits on input. No array has their size. */
enum {
    MESSAGES_MAX = 4096,
    SLOTS_MAX = 32768,             /* the values that signals carry; node/slots.h numbers them */
    SLOT_CONSTANT = SLOTS_MAX - 1, /* never has a value, so its rows send their idle one */
};

enum transmitter {
    SENT_BY_NODE,
    SENT_BY_RESTBUS,
};

/* What a multiplexed message's pages hold where no row says otherwise: each row's idle value, on
 * the pages that select it. The multiplexors come first, the outermost first of all. */
struct page_defaults {
    const struct com_signal *rows;
    uint16_t count;
    uint16_t multiplexor_count;
};

/* Whoever fills the table keeps what its messages point to. */
struct com_message {
    const char *name;
    enum transmitter transmitter;
    struct id_filter filter; /* what counts as this message when it is received */
    struct frame start;      /* what is transmitted, before any signal is written */
    uint32_t dbc_id;         /* as its DBC file has it, before a map chooses a source */
    uint32_t source_mask;    /* the bits of the ID that tell its senders apart, if it has any */
    bool j1939;
    bool has_placeholder;   /* for its destination, so with J1939 on it is for the node */
    bool cyclic_only;       /* a change sends no extra frame */
    bool waits_for_cycle;   /* only a value that is set by hand does */
    bool is_played;         /* whole, as one of a DBC node's messages, whatever is bound in it */
    bool has_payload;       /* a map has given all of the start frame's bytes */
    bool stays_inside;      /* the restbus only keeps its values, since the node sends the frames */
    bool overlaps_later;    /* some of its frames are those of a later entry too */
    bool is_obd_reply;      /* to mode 01, with a page for each PID */
    int64_t cycle_us;       /* above 0 */
    int64_t source_hold_us; /* a source is followed until it has been silent for this long */
    const struct protection *protection; /* never NULL */
    struct page_defaults defaults;
    struct com_signal *signals;
    size_t signal_count;
};

/* A message's side and filter as one number, by which a frame finds it. */
struct table_key {
    uint64_t key;
    uint16_t message;
};

/* Whoever fills it owns the arrays. */
struct message_table {
    struct com_message *messages;
    struct table_key *keys; /* one for each message, in rising order */
    size_t message_count;
    size_t slot_count; /* every row's slot is below it, or is SLOT_CONSTANT */
};

/* Both arrays must have room for one more. Returns the table's copy. */
struct com_message *table_append(struct message_table *table, const struct com_message *message);

/* The place of that side's first message from `start` on that the frame belongs to; the table's
 * count if there is none. It costs a binary search for each kind of mask. */
size_t table_match(const struct message_table *table, enum transmitter transmitter,
                   const struct frame *frame, size_t start);

struct table_row {
    const struct com_message *message;
    const struct com_signal *signal;
};

/* The first row on which that side transmits the slot; NULLs if there is none. */
struct table_row table_find(const struct message_table *table, enum transmitter transmitter,
                            size_t slot);

struct rx_message {
    struct counter_state counter;
    uint32_t source; /* whose counter that is */
    bool had_rival;
};

struct rx_slot {
    uint32_t source;
    bool has_source;
    int64_t held_until_us;
};

/* What a receiver remembers from frame to frame. */
struct rx_state {
    struct rx_message *messages;
    struct rx_slot *slots;
    size_t message_count;
    size_t slot_count;
    uint8_t j1939_address; /* its owner keeps that up to date, if J1939 is on */
};

/* With room for this table. Clear it before its first frame. */
struct rx_state rx_state_in(struct arena *arena, const struct message_table *table);
void rx_state_clear(struct rx_state *state);

/* A choice that a receiver made by itself, and that its user should hear of. Each comes once. */
struct rx_notice {
    enum rx_notice_kind {
        NOTICE_NONE,
        NOTICE_TWO_SOURCES,   /* `taken` was being followed when `other` sent the slot too */
        NOTICE_OTHER_ADDRESS, /* OBD replies are read from the ID `taken`, as `other` is silent */
        NOTICE_UNKNOWN_PID,   /* a reply could not be split up behind the PID `taken` */
    } kind;
    uint16_t slot;
    uint32_t taken;
    uint32_t other;
};

/* The samples of one frame. Set the first fields, and the rest to zero. */
struct reception {
    const struct message_table *table;
    enum transmitter from;
    const struct frame *frame;
    struct rx_state *state; /* with NULL, every source counts and no counter is checked */
    int64_t now_us;

    uint16_t slot;
    struct sample sample;
    size_t message; /* its place in the table */
    struct rx_notice notice;
    const struct com_message *entry;
    size_t next_signal;
    enum integrity integrity;
};

/* Moves on to the next sample. Returns false when the frame has no more. */
bool reception_next(struct reception *rx);
