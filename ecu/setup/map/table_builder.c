#include "setup/map/table_builder.h"

struct com_message *table_message(struct message_table *table, enum transmitter transmitter,
                                  struct id_filter filter, const struct dbc_message *message)
{
    struct com_message *entry = table->messages;

    for (; entry < table->messages + table->message_count; entry++) {
        if (entry->transmitter == transmitter && entry->filter.id == filter.id &&
            entry->filter.mask == filter.mask && entry->filter.extended == filter.extended) {
            return entry;
        }
    }
    g_assert(table->message_count < MESSAGES_MAX);
    table->message_count++;
    *entry = (struct com_message){
        .transmitter = transmitter,
        .filter = filter,
        .start = {.id = filter.id,
                  .extended = filter.extended,
                  .fd = message->fd,
                  .length = (uint8_t)message->length},
        .cycle_us = message->cycle_us,
    };
    g_strlcpy(entry->name, message->name, sizeof entry->name);
    return entry;
}

void message_add_signal(struct com_message *message, const struct com_signal *signal)
{
    message->signals = g_renew(struct com_signal, message->signals, message->signal_count + 1);
    message->signals[message->signal_count++] = *signal;
}

void table_free(struct message_table *table)
{
    while (table->message_count > 0) {
        g_free(table->messages[--table->message_count].signals);
    }
}
