/* Keeps a message table, and a scheduler for it, on the heap, where both can grow. */
#pragma once

#include "core/com/tx_scheduler.h"
#include "formats/dbc/dbc.h"

/* The table's entry for the same side and filter, which is a copy of `described` if it is new.
 * Returns NULL if there is no room. A new one may move the others. */
struct com_message *table_message(struct message_table *table, const struct com_message *described,
                                  struct problem *problem);

/* The entry in which that side sends the DBC's message; NULL if there is none. */
struct com_message *table_entry_for(const struct message_table *table, enum transmitter transmitter,
                                    const struct dbc_message *message);

void message_add_signal(struct com_message *message, const struct com_signal *signal);

struct message_table table_copy(const struct message_table *table);
void table_free(struct message_table *table);

void tx_open(struct tx_scheduler *tx, const struct message_table *table,
             enum transmitter transmitter);

/* Takes in the messages and rows that its table has gained. */
void tx_catch_up(struct tx_scheduler *tx);
void tx_close(struct tx_scheduler *tx);
