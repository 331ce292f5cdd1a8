#include "setup/map/table_builder.h"

#include <string.h>

struct com_message *table_message(struct message_table *table, const struct com_message *described,
                                  struct problem *problem)
{
    const struct id_filter *filter = &described->filter;

    for (size_t i = 0; i < table->message_count; i++) {
        struct com_message *entry = &table->messages[i];

        if (entry->transmitter == described->transmitter && entry->filter.id == filter->id &&
            entry->filter.mask == filter->mask && entry->filter.extended == filter->extended &&
            entry->filter.has_destination == filter->has_destination &&
            entry->has_placeholder == described->has_placeholder) {
            return entry;
        }
    }
    if (table->message_count == MESSAGES_MAX) {
        fail(problem, "%s is over the limit of %d messages", described->name, MESSAGES_MAX);
        return NULL;
    }
    table->messages = g_renew(struct com_message, table->messages, table->message_count + 1);
    table->keys = g_renew(struct table_key, table->keys, table->message_count + 1);
    return table_append(table, described);
}

struct com_message *table_entry_for(const struct message_table *table, enum transmitter transmitter,
                                    const struct dbc_message *message)
{
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *entry = &table->messages[i];

        if (entry->transmitter == transmitter && entry->dbc_id == message->id &&
            entry->start.extended == message->extended && strcmp(entry->name, message->name) == 0) {
            return (struct com_message *)entry;
        }
    }
    return NULL;
}

void message_add_signal(struct com_message *message, const struct com_signal *signal)
{
    message->signals = g_renew(struct com_signal, message->signals, message->signal_count + 1);
    message->signals[message->signal_count++] = *signal;
}

struct message_table table_copy(const struct message_table *table)
{
    struct message_table copy = *table;

    copy.messages = g_memdup2(table->messages, table->message_count * sizeof *table->messages);
    copy.keys = g_memdup2(table->keys, table->message_count * sizeof *table->keys);
    for (size_t i = 0; i < copy.message_count; i++) {
        struct com_message *message = &copy.messages[i];

        message->signals =
            g_memdup2(message->signals, message->signal_count * sizeof *message->signals);
    }
    return copy;
}

void table_free(struct message_table *table)
{
    while (table->message_count > 0) {
        g_free(table->messages[--table->message_count].signals);
    }
    g_clear_pointer(&table->messages, g_free);
    g_clear_pointer(&table->keys, g_free);
}

void tx_open(struct tx_scheduler *tx, const struct message_table *table,
             enum transmitter transmitter)
{
    tx_start(tx, table, transmitter, g_malloc(tx_storage_bytes(table, transmitter)));
}

void tx_catch_up(struct tx_scheduler *tx)
{
    void *old_storage = tx->storage;

    tx_move(tx, g_malloc(tx_storage_bytes(tx->table, tx->transmitter)));
    g_free(old_storage);
}

void tx_close(struct tx_scheduler *tx)
{
    g_clear_pointer(&tx->storage, g_free);
}
