/* Transmits one side's messages: each at every whole cycle from time zero, and at once when its
 * payload changes. The node has one, and so has the restbus. It has no clock. */
#pragma once

#include "core/can/instant.h"
#include "core/com/table.h"

enum {
    TX_PAGES_MAX = 64,
};

/* How a message misbehaves, to provoke its receivers. */
enum tx_fault {
    TX_HEALTHY,
    TX_SILENT,
    TX_BAD_CHECKSUM,
    TX_STUCK_COUNTER,
    TX_SHORT, /* by one byte; a longer CAN FD frame is cut to 8 */
    TX_FAULT_COUNT,
};

/* One cyclic frame: a message, or one page of a multiplexed message. */
struct tx_page {
    uint8_t message;
    bool carries[SLOTS_MAX];
    bool outdated;      /* a value has changed since the frame was written */
    struct frame start; /* with its multiplexors set */
    struct frame frame; /* with no counter or checksum */
    uint8_t sent_payload[FRAME_FD_BYTES];
    int64_t cycle_due_us; /* NEVER_US while none of its slots has a value */
    int64_t extra_due_us; /* NEVER_US while it has no news */
    int64_t extra_allowed_us;
};

struct tx_scheduler {
    const struct message_table *table;
    enum transmitter transmitter;
    int64_t deadline_us;      /* when tx_poll next has a frame */
    double values[SLOTS_MAX]; /* NAN for one that is not being sent */
    struct counter_state counters[MESSAGES_MAX];
    enum tx_fault faults[MESSAGES_MAX];
    uint8_t page_count;
    struct tx_page pages[TX_PAGES_MAX];
};

/* The table must outlive it. The node's messages start at once; one of the restbus is silent until
 * one of its slots has a value. */
void tx_start(struct tx_scheduler *tx, const struct message_table *table,
              enum transmitter transmitter);

/* Takes in the messages and rows that the table has gained. Returns false if they need more than
 * TX_PAGES_MAX pages, and then leaves some out. */
bool tx_add_rows(struct tx_scheduler *tx);

/* From the next frame of the message at that place in the table. */
void tx_set_fault(struct tx_scheduler *tx, size_t message, enum tx_fault fault);

/* As after a loss of power: each counter's next value is 0. */
void tx_reset_counters(struct tx_scheduler *tx);

/* Both do nothing for a slot that no signal carries. A first value is due at once. A changed
 * payload is due at once with tx_set, and waits for its cycle with tx_update. */
void tx_set(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us);
void tx_update(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us);

/* Makes all that tx_update has left waiting due at once. */
void tx_send_changes(struct tx_scheduler *tx, int64_t now_us);

/* If its frame goes on for another slot, its signal has its idle value there. */
void tx_stop(struct tx_scheduler *tx, size_t slot);

/* Another slot that is being sent in a frame with this one; SLOTS_MAX if there is none. */
size_t tx_companion(const struct tx_scheduler *tx, size_t slot);

/* Returns whether *frame is to be sent now. Call it until it returns false. A late call gets each
 * frame once, never a backlog. */
bool tx_poll(struct tx_scheduler *tx, int64_t now_us, struct frame *frame);
