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
            /* The node's address may change. */
            list.filters[list.count - 1].has_destination &= !message->has_placeholder;
        }
    }
    add_protocol_ids(&list, setup, SENT_BY_RESTBUS);
    return list;
}

struct id_list node_sent_ids(const struct node_setup *setup)
{
    struct id_list list = {.table = &setup->table};

    add_protocol_ids(&list, setup, SENT_BY_NODE);
    return list;
}

static size_t put(struct id_filter *filters, size_t count, struct id_filter filter)
{
    if (filters != NULL) {
        filters[count] = filter;
    }
    return count + 1;
}

size_t id_list_expand(const struct id_list *list, struct id_filter *filters)
{
    size_t count = 0;

    for (size_t i = 0; list->table != NULL && i < list->table->message_count; i++) {
        if (list->table->messages[i].transmitter == SENT_BY_NODE) {
            count = put(filters, count, list->table->messages[i].filter);
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        count = put(filters, count, list->filters[i]);
    }
    return count;
}

size_t id_list_uses(const struct id_list *list, const struct frame *frame)
{
    /* No two of the node's messages have one ID. */
    size_t count = list->table != NULL &&
                   table_match(list->table, SENT_BY_NODE, frame, 0) < list->table->message_count;

    for (size_t i = 0; i < list->count; i++) {
        count += id_filter_matches(&list->filters[i], frame);
    }
    return count;
}

bool id_list_matches(const struct id_list *list, const struct frame *frame)
{
    return id_list_uses(list, frame) > 0;
}

bool is_rival_claim(const struct node_setup *setup, const struct frame *frame)
{
    return setup->j1939.enabled && is_claim_of_another(frame, setup->j1939.name);
}
