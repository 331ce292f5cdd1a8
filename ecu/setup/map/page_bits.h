/* Which bits of a message that the node sends are in use, page by page. */
#pragma once

#include "core/com/table.h"
#include "formats/dbc/dbc.h"

/* Fails if some frame of the message would need the same bits for something else. */
bool check_bits_are_free(const struct com_message *message, const struct com_signal *row,
                         struct problem *problem);

/* Once all else is bound: makes room for each page whose signals a step could set. */
void add_pages_on_demand(const struct dbc_message *dbc_message, struct com_message *message);

/* Fails on a start value that its signal cannot hold, unless a row takes its place. */
bool check_start_values(const struct dbc_message *dbc_message, const struct com_message *message,
                        struct problem *problem);
