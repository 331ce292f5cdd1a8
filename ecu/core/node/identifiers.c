#include "core/node/identifiers.h"

#include "core/diag/obd_listener.h"

static void add_protocol_ids(struct id_list *list, const struct node_setup *setup,
                             enum transmitter from)
{
    for (size_t i = 0; i < PROTOCOL_COUNT; i++) {
        if (protocols[i]->list_ids != NULL && protocols[i]->state_bytes(setup) > 0) {
            list->count +=
                (uint8_t)protocols[i]->list_ids(NULL, setup, from, list->filters + list->count);
        }
    }
}

struct id_list node_received_ids(const struct node_setup *setup)
{
    struct id_list list = {0};

    for (size_t input = 0; input < setup->profile.input_count; input++) {
        if (setup->feeds[input].source == SOURCE_SIGNAL) {
            const struct com_message *message = input_row(&setup->table, input).message;

            list.filters[list.count++] = message->is_obd_reply
                                             ? obd_reply_filter(message, !setup->diag.enabled)
                                             : message->filter;
        }
    }
    add_protocol_ids(&list, setup, SENT_BY_RESTBUS);
    return list;
}

struct id_list node_sent_ids(const struct node_setup *setup)
{
    struct id_list list = {0};

    for (size_t i = 0; i < setup->table.message_count; i++) {
        if (setup->table.messages[i].transmitter == SENT_BY_NODE) {
            list.filters[list.count++] = setup->table.messages[i].filter;
        }
    }
    add_protocol_ids(&list, setup, SENT_BY_NODE);
    return list;
}

bool id_list_matches(const struct id_list *list, const struct frame *frame)
{
    for (size_t i = 0; i < list->count; i++) {
        if (id_filter_matches(&list->filters[i], frame)) {
            return true;
        }
    }
    return false;
}
