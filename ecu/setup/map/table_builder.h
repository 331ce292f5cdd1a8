/* Fills a message table, whose signals are on the heap. */
#pragma once

#include "core/com/table.h"
#include "formats/dbc/dbc.h"

/* The table's entry for the same side and filter, which is a copy of `described` if it is new.
 * Returns NULL if there is no room. */
struct com_message *table_message(struct message_table *table, const struct com_message *described,
                                  struct problem *problem);

/* The entry in which that side sends the DBC's message; NULL if there is none. */
struct com_message *table_entry_for(const struct message_table *table, enum transmitter transmitter,
                                    const struct dbc_message *message);

void message_add_signal(struct com_message *message, const struct com_signal *signal);

/* Fails if a scheduler could not send all of the table's pages. */
bool check_page_count(const struct message_table *table, struct problem *problem);

void table_free(struct message_table *table);
