/* Fills a message table, whose signals are on the heap. */
#pragma once

#include "core/com/table.h"
#include "formats/dbc/dbc.h"

/* The table's entry for this side and filter. A new one starts as the DBC lays the message out,
 * with no signals and a payload of zeroes. There must be room for it. */
struct com_message *table_message(struct message_table *table, enum transmitter transmitter,
                                  struct id_filter filter, const struct dbc_message *message);

void message_add_signal(struct com_message *message, const struct com_signal *signal);
void table_free(struct message_table *table);
