/* Transmits one side's messages: each at every whole cycle from its offset, and at once when its
 * payload changes. The node has one, and so has the restbus. It has no clock. */
#pragma once

#include "core/com/tx_pages.h"

size_t tx_storage_bytes(const struct message_table *table, enum transmitter transmitter);

/* The table and the storage must outlive it. The node's messages start at once; so do those
 * that the restbus plays; its others are silent until one of their slots has a value. */
void tx_start(struct tx_scheduler *tx, const struct message_table *table,
              enum transmitter transmitter, void *storage);

/* Goes on in other storage, with the messages and rows that the table has gained. The old storage
 * is only read. */
void tx_move(struct tx_scheduler *tx, void *storage);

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

/* Each page of that message that is in use is due at once, changed or not. Call tx_poll next. */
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
