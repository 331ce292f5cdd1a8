/* Transmits one side's messages: each at every whole cycle from its offset, and at once when its
 * payload changes. The node has one, and so has the restbus. It has no clock. */
#pragma once

#include "core/com/delay_line.h"
#include "core/com/due_queue.h"
#include "core/com/offsets.h"
#include "core/com/table.h"

/* Ends a list of pages or of links. */
#define TX_NONE UINT32_MAX

/* How a message misbehaves, to provoke its receivers. */
enum tx_fault {
    TX_HEALTHY,
    TX_SILENT,
    TX_BAD_CHECKSUM,
    TX_STUCK_COUNTER,
    TX_SHORT, /* by one byte; a longer CAN FD frame is cut to 8 */
    TX_LATE,  /* each frame goes out as it was written, but after a delay */
    TX_DROP,  /* the next frames are lost, though they count; then it is healthy again */
    TX_FAULT_COUNT,
};

/* All zeroes is healthy. */
struct misbehaviour {
    enum tx_fault kind;
    union {
        uint32_t delay_us;
        uint32_t frames_to_drop; /* at least 1 */
    };
};

/* One cyclic frame: a message, or one page of a multiplexed message. */
struct tx_page {
    int64_t cycle_due_us; /* NEVER_US while none of its slots has a value */
    int64_t extra_due_us; /* NEVER_US while its payload is the one that was last sent */
    int64_t extra_allowed_us;
    int32_t offset_us;     /* -1 until it first starts */
    uint32_t payload_at;   /* among the payloads; it has several versions, side by side */
    uint32_t selector;     /* the row whose multiplexors it sets; TX_NONE for none */
    uint32_t next;         /* the next page of its message */
    uint32_t next_changed; /* while is_listed */
    uint16_t message;
    uint16_t forced_count; /* of its multiplexed signals */
    bool outdated;         /* a value has changed since the payload was written */
    bool is_listed;
    bool is_hurried; /* while it is listed */
};

struct tx_message {
    struct counter_state counter;
    struct misbehaviour fault;
    uint32_t first_page; /* TX_NONE for a message of the other side */
};

/* One of the messages that have a row for some slot. */
struct tx_link {
    uint32_t next;
    uint16_t message;
};

/* No call but tx_start and tx_move looks at more messages than those that it bears on. */
struct tx_scheduler {
    const struct message_table *table;
    enum transmitter transmitter;
    int64_t deadline_us; /* when tx_poll next has a frame */

    void *storage;  /* the caller's; it holds all of the arrays */
    double *values; /* of each slot; NAN for one that is not being sent */
    uint32_t *first_links;
    size_t slot_count;
    struct tx_link *links;
    struct tx_message *messages;
    size_t message_count;
    struct tx_page *pages;
    uint32_t page_count;
    uint32_t first_changed; /* of the pages that tx_send_changes has yet to look at */
    struct due_queue queue;
    struct delay_line *late; /* a caller may lend one; without it, late frames are lost */
    struct offsets offsets;
    int64_t epoch_us; /* from which the cycles count */
    bool sends_once;  /* a caller may set it: no frame comes round again */
    uint8_t *payloads;
    uint32_t payload_bytes;
};

size_t tx_storage_bytes(const struct message_table *table, enum transmitter transmitter);

/* The table and the storage must outlive it. The node's messages start at once; so do those
 * that the restbus plays; its others are silent until one of their slots has a value. */
void tx_start(struct tx_scheduler *tx, const struct message_table *table,
              enum transmitter transmitter, void *storage);

/* Goes on in other storage, with the messages and rows that the table has gained. The old storage
 * is only read. */
void tx_move(struct tx_scheduler *tx, void *storage);

/* The page's frame as it was last written, with no counter or checksum. */
struct frame tx_page_frame(const struct tx_scheduler *tx, const struct tx_page *page);

/* From the next frame of the message at that place in the table, if it has that many. Its frames
 * that are late go out at once, so that none is overtaken. */
void tx_set_fault(struct tx_scheduler *tx, size_t message, struct misbehaviour fault);

/* As after a loss of power: each counter's next value is 0, and late frames are lost. */
void tx_reset_counters(struct tx_scheduler *tx);

/* After a time in which it was not polled: frames that have offsets start on them afresh. */
void tx_resume(struct tx_scheduler *tx, int64_t now_us);

/* Gives a signal of that message a raw value that overrules its rows, on each page that has the
 * signal; NULL takes it back. The signal need not be in the table. */
void tx_force(struct tx_scheduler *tx, size_t message, const struct com_signal *signal,
              const uint64_t *raw, int64_t now_us);
void tx_release_all(struct tx_scheduler *tx);

/* Writes all that is forced on a signal's page into the frame. Returns whether the signal is. */
bool tx_show_forced(const struct tx_scheduler *tx, size_t message, const struct com_signal *signal,
                    struct frame *frame);

/* With the next tx_send_changes, that message does not wait for its cycle. */
void tx_hurry(struct tx_scheduler *tx, size_t message);

/* Each page of that message is due at once, changed or not. Call tx_poll next. */
void tx_repeat(struct tx_scheduler *tx, size_t message, int64_t now_us);

/* Both do nothing for a slot that no signal carries. A first value is due at once. A changed
 * payload is due at once with tx_set, and waits for its cycle with tx_update. */
void tx_set(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us);
void tx_update(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us);

/* Makes all that tx_update has left waiting due at once, unless it waits for its cycle. */
void tx_send_changes(struct tx_scheduler *tx, int64_t now_us);

/* If its frame goes on for another slot, its signal has its idle value there. */
void tx_stop(struct tx_scheduler *tx, size_t slot);

/* Returns whether *frame is to be sent now. Call it until it returns false. A late call gets each
 * frame once, never a backlog. */
bool tx_poll(struct tx_scheduler *tx, int64_t now_us, struct frame *frame);
