/* The node as a member of a J1939 network: it claims an address, sends DM1, answers requests, and
 * carries the message table's long groups. With J1939 off it does only the last. */
#pragma once

#include "core/com/table.h"
#include "core/diag/server.h"
#include "core/j1939/claim.h"
#include "core/j1939/dm.h"
#include "core/j1939/tp_receiver.h"
#include "core/j1939/tp_sender.h"

#define DM1_PERIOD_US US_PER_S

struct j1939_setup {
    bool enabled;
    uint8_t address; /* the one that it claims first */
    uint64_t name;
};

struct j1939_request {
    uint32_t pgn;
    uint8_t requester; /* the global address, if the request went to all */
    bool is_open;
};

struct j1939_controller {
    const struct j1939_setup *setup;
    const struct diag_setup *identity;
    const struct message_table *table;
    struct address_claim claim;
    struct tp_sender sender;
    struct tp_receiver receiver;
    struct j1939_request request;
    int64_t repeated_us; /* when the table last sent a message for the request */
    int64_t dm1_due_us;
    dtc_set shown_codes;
    uint8_t shown_lamps;
    struct message reply;
};

/* The controller lies at the start of the arena. Its three setups must outlive it. */
void j1939_lay_out(struct arena *arena, const struct message_table *table);
void j1939_start(void *storage, const struct j1939_setup *setup, const struct diag_setup *identity,
                 const struct message_table *table, int64_t now_us);

/* Takes any frame. Returns whether there is work; a request to clear acts at once. */
bool j1939_receive(struct j1939_controller *controller, struct control *control,
                   const struct frame *frame, int64_t now_us);

enum j1939_event {
    J1939_IDLE,   /* nothing more before instant->wake_us */
    J1939_FRAME,  /* send *frame */
    J1939_REPEAT, /* have the table send its message *message now */
};

/* For a control that has been stepped. Call it until it is idle. */
enum j1939_event j1939_poll(struct j1939_controller *controller, const struct control *control,
                            struct instant *instant, struct frame *frame, size_t *message);

/* Takes each frame of the table, and gives a J1939 one its addresses. Returns false if that is not
 * to go out: there is no address, or the transport has taken it, and wants a poll. */
bool j1939_let_out(struct j1939_controller *controller, struct frame *frame, int64_t now_us);

/* The IDs beside those of the table, as they are at launch. Each returns their count. */
size_t j1939_list_sent_ids(const struct j1939_setup *setup, struct id_filter *ids);
size_t j1939_list_received_ids(const struct j1939_setup *setup, struct id_filter *ids);
