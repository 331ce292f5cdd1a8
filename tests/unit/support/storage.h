/* Storage for the one node and the one scheduler that a test has at a time. */
#pragma once

#include "core/node/node.h"

/* Of just the size needed, so that a sanitizer sees any overrun. It lasts until the next call. */
void *storage_for(const struct node_setup *setup);

/* As tx_open, for a scheduler that is all zeroes or was opened before. */
void tx_reopen(struct tx_scheduler *tx, const struct message_table *table,
               enum transmitter transmitter);
