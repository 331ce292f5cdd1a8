/* A protocol that a node speaks beside its message table is one row of `protocols`. The node gives
 * it memory only if the setup turns it on, and knows no more of it than these calls. */
#pragma once

#include "core/control/control.h"
#include "core/node/node_setup.h"

/* In the order of their turns. */
enum protocol_id {
    PROTOCOL_DIAGNOSTICS,
    PROTOCOL_OBD_LISTENER,
    PROTOCOL_XCP,
    PROTOCOL_J1939,
    PROTOCOL_LONG_LISTENER,
    PROTOCOL_COUNT,
};

enum {
    PROTOCOL_IDS_MAX = 11, /* of one protocol, in one direction */
};

/* What the node is to do for a protocol. */
struct protocol_event {
    enum protocol_action {
        ACTION_NONE,   /* nothing more before instant->wake_us */
        ACTION_SEND,   /* send `frame`, in order */
        ACTION_SAMPLE, /* send `frame`, if the bus has room */
        ACTION_INPUT,  /* read inputs from `frame`, as if it had come from the bus */
        ACTION_TELL,   /* pass `notice` on to the observers */
        ACTION_REPEAT, /* send the table's `message` now; only for a row that only sends */
        ACTION_RESET,  /* restart the ECU, and with it every protocol */
    } action;
    struct frame frame;
    struct rx_notice notice;
    size_t message;
};

struct node_protocol {
    /* 0 if the setup has it off, and then no other call is made. */
    size_t (*state_bytes)(const struct node_setup *setup);

    /* At each boot of the ECU. The state does not move. */
    void (*start)(void *state, const struct node_setup *setup, int64_t now_us);

    /* Takes any frame. Returns whether the node has work. */
    bool (*receive)(void *state, struct control *control, const struct frame *frame,
                    int64_t now_us);

    /* Runs its timers, and sets the next event. It is called until there is none. */
    void (*poll)(void *state, struct control *control, struct instant *instant,
                 struct protocol_event *event);

    /* The IDs on which that side sends, as they are now, or with no state as they are at launch.
     * Returns their count. NULL for a protocol that has none of its own. */
    size_t (*list_ids)(const void *state, const struct node_setup *setup, enum transmitter from,
                       struct id_filter ids[PROTOCOL_IDS_MAX]);

    /* Takes each frame of the message table, and may change it. Returns whether it is to go out as
     * it then is. May be NULL. */
    bool (*lets_out)(void *state, struct frame *frame, int64_t now_us);

    bool only_sends;    /* so it is polled around the table's frames, after the ECU's step */
    bool feeds_the_car; /* so it goes on while the ECU has no power */
};

extern const struct node_protocol *const protocols[PROTOCOL_COUNT];
