#include "setup/map/table_builder.h"

#include <string.h>

#include "core/com/tx_scheduler.h"

struct com_message *table_message(struct message_table *table, const struct com_message *described,
                                  struct problem *problem)
{
    const struct id_filter *filter = &described->filter;
    struct com_message *entry = table->messages;

    for (; entry < table->messages + table->message_count; entry++) {
        if (entry->transmitter == described->transmitter && entry->filter.id == filter->id &&
            entry->filter.mask == filter->mask && entry->filter.extended == filter->extended) {
            return entry;
        }
    }
    if (table->message_count == MESSAGES_MAX) {
        fail(problem, "%s is over the limit of %d messages", described->name, MESSAGES_MAX);
        return NULL;
    }
    for (struct com_message *earlier = table->messages; earlier < entry; earlier++) {
        earlier->overlaps_later |=
            ((earlier->filter.id ^ filter->id) & earlier->filter.mask & filter->mask) == 0;
    }
    table->message_count++;
    *entry = *described;
    return entry;
}

struct com_message *table_entry_for(const struct message_table *table, enum transmitter transmitter,
                                    const struct dbc_message *message)
{
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *entry = &table->messages[i];

        if (entry->transmitter == transmitter && entry->dbc_id == message->id &&
            entry->start.extended == message->extended &&
            strncmp(entry->name, message->name, sizeof entry->name - 1) == 0) {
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

bool check_page_count(const struct message_table *table, struct problem *problem)
{
    g_autofree struct tx_scheduler *tx = g_new(struct tx_scheduler, 1);

    for (enum transmitter side = SENT_BY_NODE; side <= SENT_BY_RESTBUS; side++) {
        tx_start(tx, table, side);
        if (!tx_add_rows(tx)) {
            return fail(problem,
                        "this is over the limit of %d cyclic frames, where each page of a "
                        "multiplexed message counts as one",
                        TX_PAGES_MAX);
        }
    }
    return true;
}

void table_free(struct message_table *table)
{
    while (table->message_count > 0) {
        g_free(table->messages[--table->message_count].signals);
    }
}
