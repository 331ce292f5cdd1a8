#include "core/node/identifiers.h"

static void add_exact(struct id_list *list, uint32_t id, bool extended)
{
    list->filters[list->count++] = id_filter_exact(id, extended);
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
    for (size_t i = 0; i < ADDRESSING_COUNT && setup->diag.enabled; i++) {
        add_exact(&list, setup->diag.ids[i].functional, i == ADDRESSING_29_BIT);
        add_exact(&list, setup->diag.ids[i].request, i == ADDRESSING_29_BIT);
    }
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
    for (size_t i = 0; i < ADDRESSING_COUNT && setup->diag.enabled; i++) {
        add_exact(&list, setup->diag.ids[i].reply, i == ADDRESSING_29_BIT);
    }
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
