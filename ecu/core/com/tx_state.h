/* What a TX scheduler keeps: its messages, their pages, and the values that go into them. */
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
