#include "support/storage.h"

#include <string.h>

#include "setup/map/table_builder.h"

void *storage_for(const struct node_setup *setup)
{
    static void *storage;

    storage = g_realloc(storage, node_storage_bytes(setup));
    return memset(storage, 0xA5, node_storage_bytes(setup));
}

void tx_reopen(struct tx_scheduler *tx, const struct message_table *table,
               enum transmitter transmitter)
{
    tx_close(tx);
    tx_open(tx, table, transmitter);
}
