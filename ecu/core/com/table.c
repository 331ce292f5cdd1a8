#include "core/com/table.h"

struct table_row table_find(const struct message_table *table, enum transmitter transmitter,
                            size_t slot)
{
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        for (size_t row = 0; message->transmitter == transmitter && row < message->signal_count;
             row++) {
            if (message->signals[row].slot == slot) {
                return (struct table_row){message, &message->signals[row]};
            }
        }
    }
    return (struct table_row){0};
}

static bool read_next_signal(struct reception *reception, const struct com_message *message)
{
    while (reception->next_signal < message->signal_count) {
        const struct com_signal *signal = &message->signals[reception->next_signal++];

        if (signal->slot != SLOT_CONSTANT &&
            com_signal_read(signal, reception->frame, &reception->sample)) {
            reception->slot = signal->slot;
            return true;
        }
    }
    reception->next_signal = 0;
    return false;
}

bool reception_next(struct reception *reception)
{
    for (size_t i = reception->message; i < reception->table->message_count; i++) {
        const struct com_message *message = &reception->table->messages[i];

        if (id_filter_matches(&message->filter, reception->frame) &&
            message->transmitter == reception->from && read_next_signal(reception, message)) {
            reception->message = i;
            return true;
        }
    }
    return false;
}
